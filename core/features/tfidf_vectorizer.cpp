#include "features/tfidf_vectorizer.h"

#include <cmath>

#include "features/basic_tokenizer.h"

namespace itsrec {
namespace {

/// Returns the term frequencies of `text`, without punctuation. getTermIndex(term) returns the index of a term, or
/// std::nullopt to skip it.
SparseVector countTerms(const std::string& text, const auto& getTermIndex) {
    SparseVector counts;
    forEachToken(text, {}, [&](std::string_view term) {
        const bool isPunctuation = term.size() == 1 && !isLetter(term[0]) && !isDigit(term[0]);
        if (const std::optional<int32_t> column = isPunctuation ? std::nullopt : getTermIndex(term))
            counts.emplace_back(*column, 1.F);
        return true;
    });
    coalesce(counts);
    return counts;
}

}  // namespace

TfidfVectorizer::TfidfVectorizer(const TextGroups& groups, std::span<const int32_t> trainingGroups, size_t maxTerms,
                                 const TaskContext& context) {
    StringInterner seenTerms;
    std::vector<int32_t> documentFrequency;
    int64_t documentCount = 0;
    ProgressReporter progress(context, "Building the TF-IDF vocabulary of " + groups.name, groups.getGroupCount());
    for (const int32_t group : trainingGroups) {
        for (int64_t index = groups.offsets[group]; index < groups.offsets[group + 1]; ++index, ++documentCount) {
            progress.setCompleted(group);
            const SparseVector counts = countTerms(
                groups.getText(index), [&](std::string_view term) { return std::optional(seenTerms.add(term)); });
            documentFrequency.resize(seenTerms.size());
            for (const auto& [term, count] : counts) ++documentFrequency[term];
        }
    }
    std::vector<std::pair<int32_t, std::string_view>> rankedTerms;
    for (int32_t term = 0; term < seenTerms.size(); ++term) {
        if (documentFrequency[term] > 1 || documentCount < 50)
            rankedTerms.emplace_back(-documentFrequency[term], seenTerms[term]);
    }
    std::ranges::sort(rankedTerms);
    for (const auto& [negatedCount, term] : std::span(rankedTerms).first(std::min(rankedTerms.size(), maxTerms))) {
        m_terms.add(term);
        m_idf.push_back(static_cast<float>(1 + std::log(safeDivide(1 + documentCount, 1 - negatedCount))));
    }
}

SparseVector TfidfVectorizer::computeMeanTfidf(const TextGroups& groups, int64_t group,
                                               const TaskContext& context) const {
    const auto documentCount = static_cast<float>(groups.offsets[group + 1] - groups.offsets[group]);
    SparseVector mean;
    for (int64_t index = groups.offsets[group]; index < groups.offsets[group + 1]; ++index) {
        context.throwIfCancelled();
        SparseVector row = countTerms(groups.getText(index), [&](std::string_view term) { return m_terms.find(term); });
        for (auto& [term, weight] : row) weight = (1 + std::log(weight)) * m_idf[term];
        normalizeL2(row);
        for (const auto& [term, weight] : row) mean.emplace_back(term, weight / documentCount);
    }
    coalesce(mean);
    mean.shrink_to_fit();
    return mean;
}

void normalizeL2(SparseVector& row) {
    float squaredNorm = 0;
    for (const auto& [term, weight] : row) squaredNorm += weight * weight;
    for (auto& [term, weight] : row) weight /= std::sqrt(squaredNorm);
}

}  // namespace itsrec
