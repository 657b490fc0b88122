#pragma once

#include "data/split.h"

namespace itsrec {

/// The selected reviews in CSR form: those of item i are at [offsets[i], offsets[i + 1]).
/// The pointers refer to elements of Dataset::reviews.
struct ReviewSelection {
    std::vector<int64_t> offsets{0};
    std::vector<const Review*> reviews;
    int64_t excludedCount = 0;  ///< The number of reviews excluded to prevent leakage.
};

/// Throws InputError if `options.strategy` requires votes or dates that `dataset` does not have.
void validateReviewStrategy(const Dataset& dataset, const ReviewOptions& options);

/// Returns the score of `review`; a strategy selects the highest scores. `reviewHash` is a seed-independent hash of its
/// text and timestamp.
using ReviewScoreFunction = int64_t (*)(const Review& review, uint64_t reviewHash, int seed);

/// Applies a review strategy to one item at a time.
class ReviewSelector {
public:
    /// Throws InputError as validateReviewStrategy() does. `split` must outlive the selector.
    ReviewSelector(const Split& split, const ReviewOptions& options);
    /// Returns the selected reviews of `item` in dataset order, and adds the excluded ones to `excludedCount`.
    std::vector<const Review*> selectItemReviews(ItemIndex item);

    int64_t excludedCount = 0;

private:
    const Split& m_split;
    ReviewScoreFunction m_scoreFunction;
    size_t m_maxReviews;
    int m_seed;
    bool m_allowsLeakage;
};

/// Returns the selected reviews of all items. With `options.permute` they are shuffled across items, and each item
/// keeps its review count.
ReviewSelection selectReviews(const Split& split, const ReviewOptions& options);

}  // namespace itsrec
