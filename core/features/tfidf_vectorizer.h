#pragma once

#include "data/string_interner.h"
#include "features/encoder.h"

namespace itsrec {

/// TF-IDF with sublinear term frequency and smoothed IDF. Terms are indexed by descending document frequency.
class TfidfVectorizer {
public:
    /// Fits a vocabulary of at most `maxTerms` terms on the texts of `trainingGroups`. With 50 or more texts, terms
    /// with
    /// a document frequency of 1 are dropped, because they contribute to no similarity.
    TfidfVectorizer(const TextGroups& groups, std::span<const int32_t> trainingGroups, size_t maxTerms,
                    const TaskContext& context);

    int64_t getTermCount() const { return m_terms.size(); }
    /// Returns the mean of the L2-normalised TF-IDF vectors of the texts in `group`.
    SparseVector computeMeanTfidf(const TextGroups& groups, int64_t group, const TaskContext& context) const;

private:
    StringInterner m_terms;
    std::vector<float> m_idf;
};

/// Scales `row` to an L2 norm of 1. `row` must be empty or have a non-zero value.
void normalizeL2(SparseVector& row);

}  // namespace itsrec
