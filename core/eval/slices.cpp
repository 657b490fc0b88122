#include "eval/slices.h"

namespace itsrec {
namespace {

std::string formatCountRange(int32_t minCount, int32_t maxCount, std::string_view unit) {
    return minCount == maxCount ? pluralize(minCount, unit)
                                : fmt::format("{} to {}", formatCount(minCount), pluralize(maxCount, unit));
}

/// Appends the terciles of the test cases by `getCaseCount` to `slices`. Cases with equal counts stay in one slice, and
/// those with a count of zero (cold-start targets) form an additional slice.
void addTercileSlices(const Split& split, const std::string& dimension, std::string_view unit, const auto& getCaseCount,
                      std::vector<Slice>& slices) {
    std::vector<std::pair<int32_t, int32_t>> sorted;
    for (int32_t index = 0; index < std::ssize(split.test); ++index)
        sorted.emplace_back(getCaseCount(split.test[index]), index);
    std::ranges::sort(sorted);
    auto begin = sorted.begin();
    for (int remainingSliceCount = begin != sorted.end() && begin->first == 0 ? 4 : 3; begin != sorted.end();
         --remainingSliceCount) {
        const int32_t maxCount =
            remainingSliceCount == 4 ? 0 : begin[(sorted.end() - begin - 1) / remainingSliceCount].first;
        Slice& slice = slices.emplace_back(Slice{dimension, formatCountRange(begin->first, maxCount, unit)});
        for (; begin != sorted.end() && begin->first <= maxCount; ++begin) slice.cases.push_back(begin->second);
    }
}

}  // namespace

std::vector<Slice> computeTestSlices(const Split& split) {
    std::vector<Slice> slices;
    addTercileSlices(
        split, "Target's popularity", "training interaction",
        [&](const EvalCase& evalCase) { return split.popularity[evalCase.target]; }, slices);
    addTercileSlices(
        split, "History length", "item", [](const EvalCase& evalCase) { return evalCase.historyLength; }, slices);
    if (split.dataset.times.empty()) return slices;

    std::array tieSlices{Slice{"Tied times", "unique timestamp"}, Slice{"Tied times", "tied timestamp"}};
    for (int32_t index = 0; index < std::ssize(split.test); ++index) {
        tieSlices.at(hasTiedTimestamp(split.dataset, split.test[index].user, split.test[index].position) ? 1 : 0)
            .cases.push_back(index);
    }
    std::ranges::copy_if(tieSlices, std::back_inserter(slices),
                         [](const Slice& slice) { return !slice.cases.empty(); });
    return slices;
}

}  // namespace itsrec
