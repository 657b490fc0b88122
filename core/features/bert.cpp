#include "features/bert.h"

#include <c10/core/InferenceMode.h>

#include "ops/int8_linear.h"
#include "ops/ops.h"

namespace itsrec {

Bert::Bert(const fs::path& directory, const BertConfig& config, Precision precision, at::Device device,
           const TaskContext& context)
    : m_config(config) {
    NamedTensors tensors = readSafetensors(directory / "model.safetensors", context);
    // The original BERT checkpoints use the prefix "bert." and name the LayerNorm parameters gamma and beta.
    const auto extractTensor = [&](const std::string& name, const char* suffix, const char* legacySuffix) {
        for (const std::string& key :
             {name + suffix, name + legacySuffix, "bert." + name + suffix, "bert." + name + legacySuffix}) {
            if (auto entry = tensors.extract(key)) return entry.mapped().to(device);
        }
        throw InputError("{} is not a BERT checkpoint: the tensor {}{} is missing.",
                         (directory / "model.safetensors").string(), name, suffix);
    };
    const auto extractEmbeddingTable = [&](const char* name) {
        return extractTensor(fmt::format("embeddings.{}_embeddings", name), ".weight", ".weight");
    };
    const auto extractWeights = [&](const std::string& name) {
        return Weights{extractTensor(name, ".weight", ".gamma"), extractTensor(name, ".bias", ".beta")};
    };

    m_wordEmbeddings = extractEmbeddingTable("word");
    m_positionEmbeddings = extractEmbeddingTable("position") + extractEmbeddingTable("token_type")[0];
    m_embeddingLayerNorm = extractWeights("embeddings.LayerNorm");
    for (int64_t index = 0; index < config.layerCount; ++index) {
        const std::string layer = fmt::format("encoder.layer.{}.", index);
        const Weights query = extractWeights(layer + "attention.self.query");
        const Weights key = extractWeights(layer + "attention.self.key");
        const Weights value = extractWeights(layer + "attention.self.value");
        const Weights qkv{at::cat({query.weight, key.weight, value.weight}),
                          at::cat({query.bias, key.bias, value.bias})};
        m_layers.push_back(
            {.qkv = makeDenseLayer(qkv, precision),
             .attentionOutput = makeDenseLayer(extractWeights(layer + "attention.output.dense"), precision),
             .intermediate = makeDenseLayer(extractWeights(layer + "intermediate.dense"), precision),
             .output = makeDenseLayer(extractWeights(layer + "output.dense"), precision),
             .attentionLayerNorm = extractWeights(layer + "attention.output.LayerNorm"),
             .outputLayerNorm = extractWeights(layer + "output.LayerNorm")});
    }
}

Bert::DenseLayer Bert::makeDenseLayer(const Weights& weights, Precision precision) {
    if (precision == Precision::Int8) return ops::Int8Linear(weights.weight, weights.bias);
    const at::ScalarType dtype = precision == Precision::Bf16 ? at::kBFloat16 : at::kFloat;
    return [weight = weights.weight.to(dtype), bias = weights.bias.to(dtype)](const Tensor& x) {
        return at::linear(x.to(weight.dtype()), weight, bias).to(at::kFloat);
    };
}

Tensor Bert::applyLayerNorm(const Tensor& x, const Weights& weights) const {
    return at::layer_norm(x, {m_config.hiddenSize}, weights.weight, weights.bias, m_config.layerNormEpsilon);
}

Matrix Bert::encode(const std::vector<TokenIds>& texts, const TaskContext& context) const {
    const c10::InferenceMode inference;
    TokenIds ids;
    TokenIds positions;
    ops::AttentionShape shape{.offsets = {0}, .headCount = m_config.headCount, .isCausal = false};
    for (const TokenIds& text : texts) {
        ids.insert(ids.end(), text.begin(), text.end());
        shape.offsets.push_back(std::ssize(ids));
        for (int32_t position = 0; position < std::ssize(text); ++position) positions.push_back(position);
    }

    // GEMM kernels round differently for small or unaligned row counts. Padding the batch to a multiple of 16 tokens,
    // and to at least 128, makes the embedding of a text independent of the other cache misses in its batch.
    const at::Device device = m_wordEmbeddings.device();
    if (device.is_cpu()) ids.resize(std::max<size_t>(128, (ids.size() + 15) / 16 * 16));
    positions.resize(ids.size());

    Tensor x = applyLayerNorm(m_wordEmbeddings.index_select(0, toIndexTensor(ids, device)) +
                                  m_positionEmbeddings.index_select(0, toIndexTensor(positions, device)),
                              m_embeddingLayerNorm);
    for (const Layer& layer : m_layers) {
        context.throwIfCancelled();
        x = applyLayerNorm(x.add_(layer.attentionOutput(ops::attention(layer.qkv(x), shape))),
                           layer.attentionLayerNorm);
        x = applyLayerNorm(x.add_(layer.output(ops::gelu(layer.intermediate(x)))), layer.outputLayerNorm);
    }

    std::vector<Tensor> pooled;
    for (size_t text = 0; text < texts.size(); ++text)
        pooled.push_back(
            x.narrow(0, shape.offsets[text], m_config.usesClsPooling ? 1 : std::ssize(texts[text])).mean(0));
    const Tensor embeddings = at::stack(pooled);
    return toMatrix(m_config.normalizesOutput ? embeddings / embeddings.norm(2, {1}, true).clamp_min(1e-12)
                                              : embeddings);
}

}  // namespace itsrec
