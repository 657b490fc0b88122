#pragma once

#include "data/split.h"
#include "features/encoder.h"
#include "features/item_knn.h"

namespace itsrec {

struct ItemFeatures {
    /// [itemCount + 1, sum of the fields' embedding dimensions]; empty for a run without text. Each field is centred on
    /// the mean of the warm items and L2-normalised, or is zero if the item has no text in it. The last row belongs to
    /// the mask token and is zero.
    Matrix embeddings;
    /// A hash of the encoded texts and the encoder, which identifies runs with the same input.
    std::string inputHash;
    /// The encoding time of the fields, including the original time of cached embeddings.
    double encodingSeconds = 0;
    int64_t excludedReviewCount = 0;           ///< The number of reviews excluded to prevent leakage.
    std::vector<ColdItemNeighbors> coldItems;  ///< The result of findColdItemNeighbors().
};

/// Throws InputError if the dataset has no text for one of `options.fields`, lacks a column that the review strategy
/// requires, or has no leak-free review.
void validateFeatureOptions(const Split& split, const FeatureOptions& options);

/// Returns the item features of a run. The encoder is opened only for fields that are not in `cacheDirectory`.
/// Throws InputError as validateFeatureOptions() does, and RuntimeError if the fingerprint of the opened encoder
/// differs from `encoderFingerprint`.
ItemFeatures computeItemFeatures(const Split& split, const FeatureOptions& options,
                                 const std::string& encoderFingerprint, const fs::path& cacheDirectory,
                                 const TaskContext& context);

/// Encodes the fields that are not yet in `cacheDirectory`, and returns the cache key of every field.
Strings cacheItemEmbeddings(const Split& split, const FeatureOptions& options, const std::string& encoderFingerprint,
                            const fs::path& cacheDirectory, const TaskContext& context);

/// Returns, for each item, an order-independent hash of the encoder name and the texts that `options` selects.
std::vector<uint64_t> computeItemTextHashes(const Split& split, const FeatureOptions& options);

}  // namespace itsrec
