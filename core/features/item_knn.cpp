#include "features/item_knn.h"

#include "features/item_tfidf.h"
#include "util/parallel.h"

namespace itsrec {
namespace {

/// Each posting list keeps only its highest weights, so the cost of a query is independent of the catalogue size.
constexpr size_t maxPostingsPerTerm = 300;

/// Keeps the `k` entries of `row` with the largest values, in descending order. Ties are broken by index.
void keepTopK(SparseVector& row, size_t k) {
    const auto getSortKey = [](const auto& entry) { return std::pair(-entry.second, entry.first); };
    k = std::min(k, row.size());
    std::ranges::partial_sort(row, row.begin() + static_cast<int64_t>(k), {}, getSortKey);
    row.resize(k);
    row.shrink_to_fit();
}

/// Returns the posting list of each term: (warm item, TF-IDF weight) pairs, truncated to maxPostingsPerTerm.
std::vector<SparseVector> buildInvertedIndex(const ItemTfidf& tfidf, const Split& split, int threadCount,
                                             const TaskContext& context) {
    std::vector<SparseVector> invertedIndex(tfidf.termCount);
    for (const ItemIndex item : split.warmItems) {
        context.throwIfCancelled();
        for (const auto& [term, weight] : tfidf.itemVectors[item]) invertedIndex[term].emplace_back(item, weight);
    }
    parallelFor(tfidf.termCount, threadCount, [&](int64_t term) { keepTopK(invertedIndex[term], maxPostingsPerTerm); });
    return invertedIndex;
}

/// Returns (item, cosine similarity) pairs for the indexed items that have a term of `query`. `accumulators` is a
/// scratch buffer with one element per item; it must be zero on entry, and is zero on return.
SparseVector computeSparseCosines(const SparseVector& query, const std::vector<SparseVector>& invertedIndex,
                                  std::vector<float>& accumulators) {
    SparseVector cosines;
    for (const auto& [term, weight] : query) {
        for (const auto& [item, itemWeight] : invertedIndex[term]) {
            if (accumulators[item] == 0) cosines.emplace_back(item, 0);
            accumulators[item] += weight * itemWeight;
        }
    }
    for (auto& [item, cosine] : cosines) cosine = std::exchange(accumulators[item], 0);
    return cosines;
}

}  // namespace

std::vector<ColdItemNeighbors> findColdItemNeighbors(const Split& split, const FeatureOptions& options,
                                                     const TaskContext& context) {
    const size_t k = options.neighborCount;
    std::vector<ColdItemNeighbors> coldItems;
    for (ItemIndex item = 0; k > 0 && item < split.dataset.getItemCount(); ++item) {
        if (split.popularity[item] == 0) coldItems.push_back({item});
    }
    if (coldItems.empty()) return {};

    const ItemTfidf tfidf = computeItemTfidf(split, options, context);
    const ProgressReporter progress(context, "Finding the nearest neighbours of cold-start items");
    const int threadCount = options.encoder.threadCount;
    const std::vector<SparseVector> invertedIndex = buildInvertedIndex(tfidf, split, threadCount, context);
    parallelFor(threadCount, threadCount, [&](int64_t threadIndex) {
        std::vector<float> accumulators(split.dataset.getItemCount());
        for (int64_t index = threadIndex; index < std::ssize(coldItems); index += threadCount) {
            context.throwIfCancelled();
            auto& [item, neighbors] = coldItems[index];
            neighbors = computeSparseCosines(tfidf.itemVectors[item], invertedIndex, accumulators);
            keepTopK(neighbors, k);
        }
    });
    return coldItems;
}

}  // namespace itsrec
