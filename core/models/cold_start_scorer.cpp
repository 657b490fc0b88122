#include "models/cold_start_scorer.h"

#include <cmath>

#include "ops/kernel.h"
#include "ops/tensors.h"

// With `best` the maximum score of a warm item outside the query's history:
//     relevance(j) = min(1, exp((score(j) - best) / 2))       for an item j outside the history,
//     relevance(j) = lastItemRelevance * historyDecay^age(j)  for a history item, whose logit is not trained,
//     score(i)     = best + 2 log(sum_j weight(i, j) relevance(j)) - coldItemPenalty  for a cold-start item i.
// The sum is over i and its neighbours, and the weights of i sum to 1. Relevances below e^-60 are flushed to zero, so
// a score more than 100 below `best` is inexact.

namespace itsrec {
namespace {

// The constants were tuned on the validation cases of Scientific, Beauty and MovieLens.
constexpr float similarityExponent = 3;  // A neighbour's weight is its cosine similarity to this power.
constexpr float selfWeight = 0.03F;      // Equals the weight of a neighbour with a cosine similarity of 0.31.
constexpr float lastItemRelevance = 3;
constexpr float historyDecay = 0.775F;
constexpr float coldItemPenalty = 1;  // A smaller penalty loses more warm hits than it gains cold-start hits.

constexpr float excludedItemPenalty = std::numeric_limits<float>::lowest();

ITSREC_VECTORISED float computeMaxPenalizedScore(const float* scores, const float* penalties, size_t size) {
    // Returned if every item is excluded. It is below any score, yet small enough for a float precision of 1e-4.
    float maxScore = -1000;
#pragma omp simd reduction(max : maxScore)
    for (size_t item = 0; item < size; ++item) maxScore = std::max(maxScore, scores[item] + penalties[item]);
    return maxScore;
}

constexpr size_t queryPanelSize = 16;

/// One value for each query of a panel. It fills exactly one cache line, because neighbours are read in random order.
struct alignas(64) QueryPanel {
    std::array<float, queryPanelSize> values;
};

/// Fills `relevances`, one panel per entry of `neighborItems`, from `scores` [bestScores.size(), items]. Panel entries
/// from index bestScores.size() onwards are unspecified.
ITSREC_VECTORISED void computeRelevances(std::span<QueryPanel> relevances, std::span<const ItemIndex> neighborItems,
                                         std::span<const float> scores, std::span<const float> bestScores) {
    constexpr size_t tileSize = 256;  // In neighbours; their panels stay in the L1 cache while they are filled.
    const size_t itemCount = scores.size() / bestScores.size();
    for (size_t first = 0; first < neighborItems.size(); first += tileSize) {
        const size_t end = std::min(first + tileSize, neighborItems.size());
        for (size_t query = 0; query < bestScores.size(); ++query) {
            const float* row = &scores[query * itemCount];
            for (size_t neighborIndex = first; neighborIndex < end; ++neighborIndex)
                relevances[neighborIndex].values[query] = row[neighborItems[neighborIndex]] - bestScores[query];
        }
        for (QueryPanel& panel : relevances.subspan(first, end - first)) {
#pragma omp simd
            for (size_t query = 0; query < queryPanelSize; ++query)
                panel.values[query] = ops::fastExp(std::min(panel.values[query], 0.F) / 2);
        }
    }
}

/// Writes sum_j weight(j) relevances[j] to `mean` [queryPanelSize].
ITSREC_VECTORISED void computeWeightedMeanRelevance(float* mean,
                                                    std::span<const SparseVector::value_type> neighborWeights,
                                                    std::span<const QueryPanel> relevances) {
    using HalfPanel = ops::SimdVector<queryPanelSize / 2>;
    HalfPanel::Type low = HalfPanel::Type{} + 1e-30F;  // The offset keeps the logarithm of the mean finite.
    HalfPanel::Type high = low;
    for (const auto& [neighborIndex, weight] : neighborWeights) {
        low += weight * HalfPanel::at(relevances[neighborIndex].values.data());
        high += weight * HalfPanel::at(&relevances[neighborIndex].values[queryPanelSize / 2]);
    }
    HalfPanel::at(mean) = low;
    HalfPanel::at(mean + (queryPanelSize / 2)) = high;
}

class KnnColdStartScorer : public Scorer {
public:
    KnnColdStartScorer(std::unique_ptr<Scorer> model, const ModelInput& input)
        : m_model(std::move(model)),
          m_penalties(input.split.dataset.getItemCount()),
          m_neighborIndexByItem(m_penalties.size(), noNeighborIndex) {
        for (const auto& [item, neighbors] : input.coldItems) {
            const size_t first = m_neighborWeights.size();
            m_neighborWeights.emplace_back(item, selfWeight);
            float totalWeight = selfWeight;
            for (const auto& [neighbor, cosine] : neighbors) {
                const float weight = std::pow(cosine, similarityExponent);
                m_neighborWeights.emplace_back(neighbor, weight);
                totalWeight += weight;
            }
            for (auto& [neighborIndex, weight] : std::span(m_neighborWeights).subspan(first)) weight /= totalWeight;
            m_coldItems.push_back({item, first, m_neighborWeights.size() - first});
            m_penalties[item] = excludedItemPenalty;
        }
        assignNeighborIndices();
    }

    void score(std::span<const Query> queries, std::span<float> scores) const override {
        m_model->score(queries, scores);
        const size_t itemCount = m_penalties.size();
        for (size_t first = 0; first < queries.size(); first += queryPanelSize) {
            const size_t queryCount = std::min(queryPanelSize, queries.size() - first);
            scoreColdItems(queries.subspan(first, queryCount),
                           scores.subspan(first * itemCount, queryCount * itemCount));
        }
    }

    std::vector<float> computeAttentionWeights(const Query& query) const override {
        return m_model->computeAttentionWeights(query);
    }
    std::vector<float> computeItemSimilarities(ItemIndex item) const override {
        return m_model->computeItemSimilarities(item);
    }

private:
    static constexpr int32_t noNeighborIndex = -1;

    struct ColdItemEntry {
        ItemIndex item;
        size_t weightOffset;
        size_t weightCount;
    };

    /// Replaces the item indices in m_neighborWeights with dense neighbour indices. These are in ascending item order,
    /// so that computeRelevances() reads each score row sequentially.
    void assignNeighborIndices() {
        for (const auto& [item, weight] : m_neighborWeights) m_neighborIndexByItem[item] = 0;
        for (ItemIndex item = 0; item < std::ssize(m_neighborIndexByItem); ++item) {
            if (m_neighborIndexByItem[item] == noNeighborIndex) continue;
            m_neighborIndexByItem[item] = static_cast<int32_t>(m_neighborItems.size());
            m_neighborItems.push_back(item);
        }
        for (auto& [index, weight] : m_neighborWeights) index = m_neighborIndexByItem[index];
    }

    /// Overwrites the cold-start items' columns of `scores` [queries, items], for at most queryPanelSize queries.
    void scoreColdItems(std::span<const Query> queries, std::span<float> scores) const {
        const std::vector<float> bestScores = computeBestCandidateScores(queries, scores);
        thread_local std::vector<QueryPanel> relevances;  // Indexed by neighbour; reused to avoid large allocations.
        relevances.resize(m_neighborItems.size());
        computeRelevances(relevances, m_neighborItems, scores, bestScores);
        for (size_t query = 0; query < queries.size(); ++query) {
            const std::span<const ItemIndex> history = queries[query].history;
            for (size_t position = 0; position < history.size(); ++position) {
                if (const int32_t neighborIndex = m_neighborIndexByItem[history[position]];
                    neighborIndex != noNeighborIndex)
                    relevances[neighborIndex].values[query] =
                        lastItemRelevance * std::pow(historyDecay, static_cast<float>(history.size() - 1 - position));
            }
        }

        const Tensor means = at::empty({std::ssize(m_coldItems), queryPanelSize});
        float* mean = ops::getFloatData(means);
        for (size_t row = 0; const auto& [item, weightOffset, weightCount] : m_coldItems) {
            computeWeightedMeanRelevance(mean + (queryPanelSize * row),
                                         std::span(m_neighborWeights).subspan(weightOffset, weightCount), relevances);
            ++row;
        }
        means.log_();
        for (const ColdItemEntry& coldItem : m_coldItems) {
            for (size_t query = 0; query < queries.size(); ++query)
                scores[(query * m_penalties.size()) + coldItem.item] =
                    bestScores[query] + (2 * mean[query]) - coldItemPenalty;
            mean += queryPanelSize;
        }
    }

    /// Returns, for each query, the maximum score of a warm item outside its history.
    std::vector<float> computeBestCandidateScores(std::span<const Query> queries, std::span<const float> scores) const {
        std::vector<float> bestScores;
        std::vector<float> penalties = m_penalties;
        for (const Query& query : queries) {
            for (const ItemIndex item : query.history) penalties[item] = excludedItemPenalty;
            bestScores.push_back(computeMaxPenalizedScore(&scores[bestScores.size() * penalties.size()],
                                                          penalties.data(), penalties.size()));
            for (const ItemIndex item : query.history) penalties[item] = m_penalties[item];
        }
        return bestScores;
    }

    std::unique_ptr<Scorer> m_model;
    std::vector<float> m_penalties;  ///< Indexed by item: excludedItemPenalty for a cold-start item, otherwise 0.
    std::vector<int32_t> m_neighborIndexByItem;
    std::vector<ItemIndex> m_neighborItems;
    std::vector<ColdItemEntry> m_coldItems;
    /// (neighbour index, weight) pairs of all cold-start items, stored contiguously because every panel reads them all.
    /// The weights of one item sum to 1.
    SparseVector m_neighborWeights;
};

}  // namespace

std::unique_ptr<Scorer> addColdStartScoring(std::unique_ptr<Scorer> model, const ModelInput& input) {
    return input.coldItems.empty() ? std::move(model) : std::make_unique<KnnColdStartScorer>(std::move(model), input);
}

}  // namespace itsrec
