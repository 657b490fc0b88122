#pragma once

#include "models/forward_context.h"
#include "models/model_input.h"
#include "models/parameters.h"

namespace itsrec {

/// The embeddings of some items, each of shape [items, embeddingDim].
struct ItemEmbeddingPair {
    Tensor input;      ///< Represents an item in a history.
    Tensor candidate;  ///< The output embedding, which scores an item against a hidden state.
};

/// embedding(i) = idDropout(idEmbedding(i)) + features(i) projection.
/// A cold-start item has a zero ID embedding. A model without text has the ID embedding alone, and no ID dropout.
class ItemEmbedding {
public:
    ItemEmbedding(Parameters& parameters, const ModelInput& input, int64_t embeddingDim);

    /// Returns the embeddings of `items`, which may include the mask token. Unless ModelOptions::textInCandidates is
    /// set, the candidate embeddings are the ID embeddings alone.
    ItemEmbeddingPair operator()(std::span<const ItemIndex> items, ForwardContext& forwardContext) const;
    /// Returns the index after the last item. Its learned embedding serves as both the mask and the padding token.
    ItemIndex getMaskToken() const { return static_cast<ItemIndex>(m_rowByItem.size()) - 1; }

private:
    std::vector<int32_t> m_rowByItem;
    Tensor m_idEmbeddings;
    Tensor m_features;    ///< [items + 1, text dimension]; undefined for a model without text.
    Tensor m_projection;  ///< [text dimension, embeddingDim]: the projections of all text fields, stacked.
    double m_idDropoutRate = 0;
    bool m_textInCandidates = false;
};

/// A learned embedding for each user with training interactions, and a zero embedding for every other user.
class UserEmbedding {
public:
    UserEmbedding(Parameters& parameters, const Split& split, int64_t embeddingDim);

    /// Returns [users, embeddingDim]. `users` may include Query::unknownUser.
    Tensor operator()(std::span<const UserIndex> users, ForwardContext& forwardContext) const;

private:
    std::vector<int32_t> m_rowByUser;
    Tensor m_embeddings;
};

}  // namespace itsrec
