#include "experiment/line_style.h"

#include <algorithm>

namespace itsrec {

int64_t findDistinctStyleIndex(const std::set<int64_t>& usedIndices, int64_t firstCandidate) {
    constexpr int64_t styleCount = int64_t{lineColorCount} * lineDashCount;
    const int64_t period = std::ssize(usedIndices) < lineColorCount ? lineColorCount : styleCount;
    int64_t index = firstCandidate;
    const auto hasSameStyle = [&](int64_t other) { return other % period == index % period; };
    while (std::ssize(usedIndices) < styleCount && std::ranges::any_of(usedIndices, hasSameStyle)) ++index;
    return index;
}

}  // namespace itsrec
