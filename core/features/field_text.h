#pragma once

#include "data/split.h"
#include "features/encoder.h"

namespace itsrec {

/// The texts of one field that a run may use, grouped by item.
struct FieldText {
    /// `field` is "title", "description" or "reviews". The dataset of `split` must outlive this object.
    FieldText(const Split& split, const FeatureOptions& options, const std::string& field);

    /// Returns the cache key of the item embeddings that the encoder `encoderFingerprint` computes from these texts.
    std::string computeCacheKey(const std::string& encoderFingerprint) const;

    TextGroups groups;
    std::vector<uint64_t> textHashes;  ///< One per text of `groups`.
    int64_t excludedReviewCount = 0;   ///< The number of reviews excluded to prevent leakage.
};

}  // namespace itsrec
