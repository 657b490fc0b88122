#include "models/transformer.h"

namespace itsrec {

Transformer::Transformer(Parameters& parameters, const ModelOptions& options, bool isCausal)
    : m_hiddenSize(options.hiddenSize),
      m_headCount(options.headCount),
      m_isCausal(isCausal),
      m_recencyWeight(options.recencyWeight),
      m_positionEmbeddings(parameters.addNormal("positions", {options.maxLength, m_hiddenSize}, 0.02)),
      m_finalNorm(parameters, "norm", m_hiddenSize) {
    for (int layer = 0; layer < options.layerCount; ++layer) {
        const std::string name = fmt::format("block{}.", layer);
        m_blocks.push_back({.attentionNorm = {parameters, name + "attention_norm", m_hiddenSize},
                            .qkv = {parameters, name + "qkv", m_hiddenSize, 3 * m_hiddenSize},
                            .outputProjection = {parameters, name + "mix", m_hiddenSize, m_hiddenSize},
                            .feedForwardNorm = {parameters, name + "feed_forward_norm", m_hiddenSize},
                            .hidden = {parameters, name + "hidden", m_hiddenSize, m_hiddenSize},
                            .output = {parameters, name + "output", m_hiddenSize, m_hiddenSize}});
    }
}

Tensor Transformer::operator()(const PackedBatch& batch, const Tensor& inputs, const std::vector<int32_t>& positions,
                               ForwardContext& forwardContext) const {
    const ops::AttentionShape shape{batch.offsets, m_headCount, m_isCausal};
    // Item embeddings are initialised small to keep the logits small. The factor sqrt(hiddenSize) brings them to the
    // scale of the blocks' outputs.
    Tensor x = forwardContext.dropout(at::add(
        ops::gather(m_positionEmbeddings, toIndexTensor(positions, inputs.device())), inputs, std::sqrt(m_hiddenSize)));
    if (m_recencyWeight > 0)
        x = at::add(x, ops::exponentialMovingAverage(x, batch.offsets, /*decay=*/2.0 / 3), m_recencyWeight);
    for (const Block& block : m_blocks) {
        x = forwardContext.dropout(
            block.outputProjection(forwardContext.attention(block.qkv(block.attentionNorm(x)), shape)), x);
        x = forwardContext.dropout(block.output(block.hidden.forwardWithRelu(block.feedForwardNorm(x))), x);
    }
    return m_finalNorm(x);
}

}  // namespace itsrec
