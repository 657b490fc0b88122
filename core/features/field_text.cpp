#include "features/field_text.h"

#include "data/review_selection.h"
#include "util/hash.h"

namespace itsrec {

FieldText::FieldText(const Split& split, const FeatureOptions& options, const std::string& field)
    : groups{.name = field == "reviews" ? field : field + 's', .trainingGroups = split.warmItems} {
    const Dataset& dataset = split.dataset;
    if (field == "reviews") {
        ReviewSelection selection = selectReviews(split, options.reviews);
        excludedReviewCount = selection.excludedCount;
        groups.offsets = std::move(selection.offsets);
        for (const Review* review : selection.reviews) textHashes.push_back(review->textHash);
        groups.getText = [reader = std::make_shared<ReviewReader>(dataset), reviews = std::move(selection.reviews)](
                             int64_t index) { return reader->readText(*reviews[index]); };
        return;
    }
    std::vector<const std::string*> nonEmptyTexts;
    for (const std::string& text : field == "title" ? dataset.titles : dataset.descriptions) {
        if (!text.empty()) {
            nonEmptyTexts.push_back(&text);
            textHashes.push_back(hash64(text));
        }
        groups.offsets.push_back(std::ssize(nonEmptyTexts));
    }
    groups.getText = [nonEmptyTexts = std::move(nonEmptyTexts)](int64_t index) { return *nonEmptyTexts[index]; };
}

std::string FieldText::computeCacheKey(const std::string& encoderFingerprint) const {
    return Hasher()
        .add(encoderFingerprint)
        .add(asBytes(groups.offsets))
        .add(asBytes(textHashes))
        .add(asBytes(groups.trainingGroups))
        .getDigest()
        .toHex();
}

}  // namespace itsrec
