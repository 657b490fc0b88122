#pragma once

#include "features/bert_config.h"
#include "features/tokenizer.h"
#include "ops/safetensors.h"
#include "util/compute_options.h"

namespace itsrec {

/// A BERT encoder for inference. It packs the texts of a batch without per-text padding, and encode() is thread-safe.
class Bert {
public:
    /// Loads model.safetensors from `directory`. `precision` applies to the dense layers; attention, residual
    /// connections and LayerNorm stay in fp32. Throws InputError if a BERT tensor is missing.
    Bert(const fs::path& directory, const BertConfig& config, Precision precision, at::Device device,
         const TaskContext& context);

    /// Returns the pooled embedding of each text: [texts, hiddenSize].
    Matrix encode(const std::vector<TokenIds>& texts, const TaskContext& context) const;

private:
    struct Weights {
        Tensor weight;
        Tensor bias;
    };
    using DenseLayer = std::function<Tensor(const Tensor&)>;
    struct Layer {
        DenseLayer qkv, attentionOutput, intermediate, output;
        Weights attentionLayerNorm, outputLayerNorm;
    };

    static DenseLayer makeDenseLayer(const Weights& weights, Precision precision);
    Tensor applyLayerNorm(const Tensor& x, const Weights& weights) const;

    BertConfig m_config;
    Tensor m_wordEmbeddings;
    Tensor m_positionEmbeddings;  ///< Includes the embedding of token type 0.
    Weights m_embeddingLayerNorm;
    std::vector<Layer> m_layers;
};

}  // namespace itsrec
