#include <cmath>
#include <ranges>

#include "models/model_input.h"

namespace itsrec {
namespace {

/// A Markov chain model, after PCTM. C[b, a] sums d^-1/2 over each training occurrence of a at a distance d <= 10
/// after b, and
///     score(a) = sum over the last 10 history items h of w(h) log(1 + s C[h, a]) - 0.04 log popularity(a).
/// Here s = max(1, warm items / 11250), and w(h) is proportional to 0.6^age(h) and sums to 1. A cold-start item
/// scores -1.
class MarkovChain : public Scorer {
public:
    MarkovChain(const Split& split, const TaskContext& context) : m_transitionCounts(split.dataset.getItemCount()) {
        for (UserIndex user = 0; user < split.dataset.getUserCount(); ++user) {
            context.throwIfCancelled();
            const std::span<const ItemIndex> items = split.getTrainingItems(user);
            for (size_t position = 1; position < items.size(); ++position) {
                for (size_t distance = 1; distance <= std::min(windowSize, position); ++distance) {
                    m_transitionCounts[items[position - distance]].emplace_back(
                        items[position], 1 / std::sqrt(static_cast<float>(distance)));
                }
            }
        }
        // With a scale below 1 the popularity term would dominate, and the least popular items would rank first.
        const float scale = std::max(1.F, static_cast<float>(split.warmItems.size()) / 11250);
        for (SparseVector& transitionCounts : m_transitionCounts) {
            context.throwIfCancelled();
            coalesce(transitionCounts);
            for (auto& [item, count] : transitionCounts) count = std::log1p(count * scale);
        }
        for (const int32_t interactionCount : split.popularity) {  // Cold-start items rank last.
            m_baseScores.push_back(interactionCount > 0 ? -0.04F * std::log(static_cast<float>(interactionCount)) : -1);
        }
    }

    void score(std::span<const Query> queries, std::span<float> scores) const override {
        constexpr float decay = 0.6F;
        for (const Query& query : queries) {
            std::ranges::copy(m_baseScores, scores.begin());
            const std::span<const ItemIndex> recentItems =
                query.history.last(std::min(windowSize, query.history.size()));
            float weight = (1 - decay) / (1 - std::pow(decay, static_cast<float>(recentItems.size())));
            for (const ItemIndex item : recentItems | std::views::reverse) {
                for (const auto& [nextItem, transitionScore] : m_transitionCounts[item])
                    scores[nextItem] += weight * transitionScore;
                weight *= decay;
            }
            scores = scores.subspan(m_baseScores.size());
        }
    }

private:
    static constexpr size_t windowSize = 10;

    std::vector<SparseVector> m_transitionCounts;  ///< Row h holds the pairs (a, log(1 + s C[h, a])).
    std::vector<float> m_baseScores;               ///< The popularity term, indexed by item.
};

}  // namespace

std::unique_ptr<Scorer> fitMarkovChain(const ModelInput& input, const TaskContext& context) {
    return std::make_unique<MarkovChain>(input.split, context);
}

}  // namespace itsrec
