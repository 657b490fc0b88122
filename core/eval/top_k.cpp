#include "eval/top_k.h"

#include "util/platform.h"

namespace itsrec {
namespace {

/// Returns the first index from `startIndex` whose score exceeds `threshold`, or scores.size() if there is none. Few
/// scores do, so a vectorised loop skips whole chunks.
ITSREC_VECTORISED size_t findFirstAboveThreshold(std::span<const float> scores, size_t startIndex, float threshold) {
    constexpr size_t chunkSize = 32;
    for (; startIndex + chunkSize <= scores.size(); startIndex += chunkSize) {
        const float* values = &scores[startIndex];
        int hasMatch = 0;
#pragma omp simd reduction(| : hasMatch)
        for (size_t index = 0; index < chunkSize; ++index) hasMatch |= values[index] > threshold ? 1 : 0;
        if (hasMatch != 0) break;
    }
    return std::find_if(scores.begin() + static_cast<int64_t>(startIndex), scores.end(),
                        [&](float score) { return score > threshold; }) -
           scores.begin();
}

}  // namespace

std::vector<ScoredItem> selectTopK(std::span<const float> scores, size_t k) {
    const auto isBetter = [](const ScoredItem& a, const ScoredItem& b) {
        return std::pair(-a.score, a.item) < std::pair(-b.score, b.item);
    };
    std::vector<ScoredItem> heap;  // The front is the lowest-ranked item.
    float threshold = maskedScore;
    for (size_t item = findFirstAboveThreshold(scores, 0, threshold); item < scores.size();
         item = findFirstAboveThreshold(scores, item + 1, threshold)) {
        heap.push_back({static_cast<ItemIndex>(item), scores[item]});
        std::ranges::push_heap(heap, isBetter);
        if (heap.size() <= k) continue;
        std::ranges::pop_heap(heap, isBetter);
        heap.pop_back();
        threshold = heap.front().score;
    }
    std::ranges::sort_heap(heap, isBetter);
    return heap;
}

}  // namespace itsrec
