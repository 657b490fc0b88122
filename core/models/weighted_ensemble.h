#pragma once

#include "models/model_input.h"

namespace itsrec {

/// score = sum_m weights[m] score_m, over the member models m, which must outlive the ensemble.
class WeightedEnsemble : public Scorer {
public:
    WeightedEnsemble(std::vector<ModelInput::EnsembleMember> members, std::vector<float> weights)
        : m_members(std::move(members)), m_weights(std::move(weights)) {}

    void score(std::span<const Query> queries, std::span<float> scores) const override;
    /// Returns the attention weights of the last member that has any, which is the member with text if there is one.
    std::vector<float> computeAttentionWeights(const Query& query) const override;
    /// Returns the item similarities of the last member that has item embeddings.
    std::vector<float> computeItemSimilarities(ItemIndex item) const override;

private:
    std::vector<ModelInput::EnsembleMember> m_members;
    std::vector<float> m_weights;
};

}  // namespace itsrec
