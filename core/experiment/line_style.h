#pragma once

#include <cstdint>
#include <set>

namespace itsrec {

// Each variant has a style index, which plots map to a line style. Consecutive indices cycle through the colors, and
// then through the colors again with the next dash pattern.
constexpr int lineColorCount = 6;
constexpr int lineDashCount = 4;

/// Returns the first index from `firstCandidate` on whose color differs from those of `usedIndices`, or whose line
/// style does once every color is in use.
int64_t findDistinctStyleIndex(const std::set<int64_t>& usedIndices, int64_t firstCandidate);

}  // namespace itsrec
