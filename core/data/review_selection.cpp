#include "data/review_selection.h"

#include <map>

#include "util/random.h"

namespace itsrec {
namespace {

ReviewScoreFunction getReviewScoreFunction(ReviewStrategy strategy) {
    static const std::map<ReviewStrategy, ReviewScoreFunction> scoreFunctions{
        {ReviewStrategy::All, [](const Review&, uint64_t, int) { return int64_t{0}; }},
        {ReviewStrategy::Helpful, [](const Review& review, uint64_t, int) { return int64_t{review.votes}; }},
        {ReviewStrategy::Recent, [](const Review& review, uint64_t, int) { return review.time; }},
        {ReviewStrategy::Random, [](const Review&, uint64_t reviewHash,
                                    int seed) { return static_cast<int64_t>(hashCombine(reviewHash, seed)); }},
    };
    return scoreFunctions.at(strategy);
}

}  // namespace

void validateReviewStrategy(const Dataset& dataset, const ReviewOptions& options) {
    if (options.strategy == ReviewStrategy::Helpful && !dataset.hasVotes()) {
        throw InputError(
            "reviews.strategy=helpful needs votes, and no review has any. Map them with data.columns.votes.");
    }
    if (options.strategy == ReviewStrategy::Recent && !dataset.hasReviewDates()) {
        throw InputError("reviews.strategy=recent needs dates, and no review has one.");
    }
}

ReviewSelector::ReviewSelector(const Split& split, const ReviewOptions& options)
    : m_split(split),
      m_scoreFunction(getReviewScoreFunction(options.strategy)),
      m_maxReviews(options.strategy == ReviewStrategy::All ? split.dataset.reviews.size() : options.maxReviewsPerItem),
      m_seed(options.seed),
      m_allowsLeakage(options.allowLeakage) {
    validateReviewStrategy(split.dataset, options);
}

std::vector<const Review*> ReviewSelector::selectItemReviews(ItemIndex item) {
    std::vector<const Review*> eligibleReviews;
    for (const Review& review : std::ranges::equal_range(m_split.dataset.reviews, item, {}, &Review::item)) {
        if (m_allowsLeakage || m_split.isLeakFree(review)) {
            eligibleReviews.push_back(&review);
        } else {
            ++excludedCount;
        }
    }
    if (eligibleReviews.size() <= m_maxReviews) return eligibleReviews;
    std::ranges::stable_sort(eligibleReviews, std::greater(), [&](const Review* review) {
        const uint64_t reviewHash = hashCombine(review->textHash, review->time);
        return std::pair(m_scoreFunction(*review, reviewHash, m_seed), reviewHash);
    });
    eligibleReviews.resize(m_maxReviews);
    // Restore dataset order, so that equal selections produce identical floating-point sums under every strategy.
    std::ranges::sort(eligibleReviews);
    return eligibleReviews;
}

ReviewSelection selectReviews(const Split& split, const ReviewOptions& options) {
    ReviewSelector selector(split, options);
    ReviewSelection selection;
    for (ItemIndex item = 0; item < split.dataset.getItemCount(); ++item) {
        std::ranges::copy(selector.selectItemReviews(item), std::back_inserter(selection.reviews));
        selection.offsets.push_back(std::ssize(selection.reviews));
    }
    selection.excludedCount = selector.excludedCount;
    if (options.permute) Random(hashCombine(options.seed, selection.reviews.size())).shuffle(selection.reviews);
    return selection;
}

}  // namespace itsrec
