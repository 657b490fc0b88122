#pragma once

#include "models/network.h"

namespace itsrec {

/// A pre-norm Transformer encoder over packed histories:
///     x  = dropout(sqrt(hiddenSize) inputs + positionEmbedding)
///     x += recencyWeight EMA(x), with a causal EMA of decay 2/3 over each history
///     x += dropout(attention(norm(x)));  x += dropout(feedForward(norm(x)))   in each block
///     output = norm(x)
class Transformer {
public:
    /// If `isCausal` is set, a token attends only to itself and to earlier tokens.
    Transformer(Parameters& parameters, const ModelOptions& options, bool isCausal);

    /// Returns the hidden states [tokens, hiddenSize] for `inputs` [tokens, hiddenSize]. `positions` holds each token's
    /// index into the position embeddings, which must be below ModelOptions::maxLength.
    Tensor operator()(const PackedBatch& batch, const Tensor& inputs, const std::vector<int32_t>& positions,
                      ForwardContext& forwardContext) const;

private:
    struct Block {
        LayerNorm attentionNorm;
        Linear qkv;
        Linear outputProjection;
        LayerNorm feedForwardNorm;
        Linear hidden;
        Linear output;
    };

    int64_t m_hiddenSize;
    int64_t m_headCount;
    bool m_isCausal;
    double m_recencyWeight;
    Tensor m_positionEmbeddings;
    std::vector<Block> m_blocks;
    LayerNorm m_finalNorm;
};

}  // namespace itsrec
