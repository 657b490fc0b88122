#pragma once

#include <span>

#include "data/dataset.h"

namespace itsrec {

/// The input of one next-item prediction.
struct Query {
    static constexpr UserIndex unknownUser = -1;

    UserIndex user = unknownUser;
    std::span<const ItemIndex> history;  ///< Oldest first; never empty.
    /// The items to exclude from the candidates unless repeats are kept. It may include held-out cold-start items, so
    /// a Scorer must not read it.
    std::span<const ItemIndex> seenItems = history;
};

/// The inference interface of a fitted model. All methods are thread-safe.
class Scorer {
public:
    virtual ~Scorer() = default;

    /// Writes the score of every item for each query to `scores` [queries, items]. A higher score ranks first.
    virtual void score(std::span<const Query> queries, std::span<float> scores) const = 0;
    /// Returns one attention weight per history item, summing to 1, or an empty vector for a model without attention.
    virtual std::vector<float> computeAttentionWeights(const Query& /*query*/) const { return {}; }
    /// Returns the cosine similarity of every item's embedding to that of `item`, or an empty vector for a model
    /// without item embeddings.
    virtual std::vector<float> computeItemSimilarities(ItemIndex /*item*/) const { return {}; }
};

}  // namespace itsrec
