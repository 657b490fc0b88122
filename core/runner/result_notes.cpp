#include "runner/result_notes.h"

namespace itsrec {

Strings buildResultNotes(const RunConfig& config, const Split& split, const ItemFeatures& features,
                         const Evaluation& test) {
    Strings notes;
    const auto addNoteIf = [&](bool condition, const std::string& text) {
        if (condition) notes.push_back(text);
    };
    const bool usesReviews = contains(config.features.fields, "reviews");
    addNoteIf(usesReviews && config.features.reviews.allowLeakage,
              "Leaky: item embeddings include reviews of held-out interactions, so the metrics are inflated.");
    addNoteIf(features.excludedReviewCount > 0,
              fmt::format("Excluded to prevent leakage: {}.", pluralize(features.excludedReviewCount, "review")));
    addNoteIf(
        usesReviews && config.features.reviews.strategy == ReviewStrategy::Helpful,
        "The helpful strategy uses the files' vote totals, which include votes cast after the held-out interactions.");
    if (config.split.method == SplitMethod::LeaveOneOut && !split.dataset.times.empty()) {
        notes.push_back(fmt::format(
            "Of {} test targets, {} precede another user's training interactions, and {} have the same timestamp "
            "as an item of their history.",
            formatCount(std::ssize(split.test)), formatCount(split.countTargetsBeforeTrainingEnd()),
            formatCount(split.countTiedTargets())));
    }
    const double trainingFraction = safeDivide(split.countTrainingInteractions(), split.dataset.items.size());
    addNoteIf(config.split.method == SplitMethod::GlobalTime && split.holdoutItems.empty() && trainingFraction < 0.5,
              fmt::format("Only {:.1f}% of the interactions precede the first cutoff and are used for training, "
                          "because many rows have one timestamp.",
                          100 * trainingFraction));
    addNoteIf(split.testUsersWithoutHistory > 0, fmt::format("{} had no earlier interaction, and so no test case.",
                                                             pluralize(split.testUsersWithoutHistory, "user")));
    addNoteIf(test.insufficientNegativeCaseCount > 0,
              fmt::format("{} had fewer than 100 possible negatives, and used all of them.",
                          pluralize(test.insufficientNegativeCaseCount, "test case")));
    addNoteIf(!split.holdoutItems.empty(),
              fmt::format("{} held out of training. The new-items table has the cold-start metrics.",
                          pluralize(std::ssize(split.holdoutItems), "item")));
    return notes;
}

}  // namespace itsrec
