#pragma once

#include "experiment/run.h"

namespace itsrec {

/// Part of every run hash. Increment it when a change alters results, so that older runs are not reused.
constexpr int methodVersion = 4;

/// Returns `plan` with its defaults resolved and its `configHash` and `runHash` computed under `version`.
RunPlan computeRunHashes(RunPlan plan, int version = methodVersion);

/// Returns the plans of the members of an ensemble, in the order of its weights; empty for any other model.
std::vector<RunPlan> getEnsembleMemberPlans(const RunPlan& plan, int version = methodVersion);

// Equal run hashes do not imply equal weights: results depend on the thread count and the processor too. A second run
// of the same plan is therefore stored as a duplicate, whose run hash is "BASE-SUFFIX".

/// Returns `plan` as a duplicate, with a run hash suffix derived from `discriminator`.
RunPlan makeDuplicatePlan(RunPlan plan, std::string_view discriminator);
/// Returns `runHash` without the suffix of a duplicate.
std::string getBaseRunHash(std::string_view runHash);
/// Returns whether `text` has the form of a run hash, and so is safe as a file name.
bool isValidRunHash(std::string_view text);

}  // namespace itsrec
