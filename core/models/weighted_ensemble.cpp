#include "models/weighted_ensemble.h"

namespace itsrec {
namespace {

std::vector<float> findLastNonEmptyResult(const std::vector<ModelInput::EnsembleMember>& members,
                                          const auto& queryScorer) {
    std::vector<float> result;
    for (auto member = members.rbegin(); member != members.rend() && result.empty(); ++member)
        result = queryScorer(*member->scorer);
    return result;
}

}  // namespace

void WeightedEnsemble::score(std::span<const Query> queries, std::span<float> scores) const {
    // The buffer holds megabytes, so it is reused to avoid an mmap call and page faults for each block of queries.
    thread_local std::vector<float> memberScores;
    memberScores.resize(scores.size());
    std::ranges::fill(scores, 0);
    for (size_t memberIndex = 0; memberIndex < m_members.size(); ++memberIndex) {
        if (m_weights[memberIndex] == 0) continue;
        m_members[memberIndex].scorer->score(queries, memberScores);
        const float weight = m_weights[memberIndex];
        const float* addend = memberScores.data();
        float* sum = scores.data();
        const size_t size = scores.size();
#pragma omp simd
        for (size_t index = 0; index < size; ++index) sum[index] += weight * addend[index];
    }
}

std::vector<float> WeightedEnsemble::computeAttentionWeights(const Query& query) const {
    return findLastNonEmptyResult(m_members,
                                  [&](const Scorer& scorer) { return scorer.computeAttentionWeights(query); });
}

std::vector<float> WeightedEnsemble::computeItemSimilarities(ItemIndex item) const {
    return findLastNonEmptyResult(m_members,
                                  [&](const Scorer& scorer) { return scorer.computeItemSimilarities(item); });
}

}  // namespace itsrec
