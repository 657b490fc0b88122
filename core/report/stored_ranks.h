#pragma once

#include "store/workspace.h"

namespace itsrec {

/// Returns the stored test ranks of `run` under `protocol`. Reports read ranks only through this function, because an
/// imported run may not match its dataset.
/// Throws RuntimeError unless there are `expectedCount` ranks, all of them positive. `countSource` names the origin of
/// `expectedCount` in the message, for example "its split" or "run 3".
std::vector<Rank> loadTestRanks(const Workspace& workspace, RunId run, Protocol protocol, int64_t expectedCount,
                                std::string_view countSource);

/// Returns the test ranks of `run`, one for each case of `split.test`. Throws RuntimeError if their count differs.
std::vector<Rank> loadTestRanks(const Workspace& workspace, RunId run, Protocol protocol, const Split& split);

}  // namespace itsrec
