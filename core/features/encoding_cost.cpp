#include "features/encoding_cost.h"

#include "data/item_embedding_file.h"
#include "features/bert_config.h"
#include "features/field_text.h"
#include "features/item_features.h"
#include "features/model_hub.h"
#include "ops/device.h"
#include "util/hash.h"
#include "util/platform.h"
#include "util/random.h"

namespace itsrec {
namespace {

/// Estimates the token count of `sample` from its byte count, for a model whose tokenizer has not been downloaded.
double estimateTokenCount(const Strings& sample, const FeatureOptions& options) {
    constexpr double bytesPerToken = 4.3;
    double tokenCount = 0;
    for (const std::string& text : sample)
        tokenCount += std::min(static_cast<double>(options.encoder.maxTokens),
                               2 + (static_cast<double>(text.size()) / bytesPerToken));
    return tokenCount;
}

}  // namespace

EncoderShape getEncoderShape(const FeatureOptions& options) {
    const std::string name = options.encoder.name;
    if (options.fields.empty() || options.encoder.isTfidf()) return {maxTfidfSvdDim, 0};
    BertConfig config = name == miniLmModelId
                            ? BertConfig{.hiddenSize = 384, .intermediateSize = 1536, .layerCount = 6}
                            : BertConfig{.hiddenSize = 768, .intermediateSize = 3072, .layerCount = 12};
    if (const auto directory = findLocalModel(name)) config = BertConfig::fromDirectory(*directory);
    return {config.hiddenSize,
            config.layerCount * config.hiddenSize * ((4 * config.hiddenSize) + (2 * config.intermediateSize))};
}

void EncodingCostEstimator::addRun(const Split& split, const FeatureOptions& options,
                                   const std::string& encoderFingerprint, const TaskContext& context) {
    constexpr size_t sampleSize = 400;
    const bool isTfidf = options.encoder.isTfidf();
    for (const std::string& name : options.fields) {
        const FieldText field(split, options, name);
        const std::string key = field.computeCacheKey(encoderFingerprint);
        if (!m_seenFieldKeys.insert(key).second || fs::exists(getItemEmbeddingPath(m_cacheDirectory, key))) continue;

        // The TF-IDF encoder is fitted for each field, whereas a pretrained encoder encodes each distinct text once.
        std::vector<int64_t> uncachedIndices;
        const uint64_t salt = hash64(encoderFingerprint);
        for (int64_t index = 0; index < field.groups.getTextCount(); ++index) {
            if (isTfidf || m_seenTextHashes.insert(hashCombine(salt, field.textHashes[index])).second)
                uncachedIndices.push_back(index);
        }
        Strings sample;
        const size_t sampleCount = std::min(sampleSize, uncachedIndices.size());
        for (size_t sampleIndex = 0; sampleIndex < sampleCount; ++sampleIndex)
            sample.push_back(field.groups.getText(uncachedIndices[sampleIndex * uncachedIndices.size() / sampleCount]));

        const double flops =
            isTfidf || findLocalModel(options.encoder.name)
                ? openEncoder(options.encoder, m_cacheDirectory, context)->estimateFlops(sample)
                : 2 * static_cast<double>(getEncoderShape(options).weightCount) * estimateTokenCount(sample, options);
        const Precision precision = isTfidf ? Precision::Fp32 : resolvePrecision(options.encoder);
        m_seconds += flops * safeDivide(uncachedIndices.size(), sampleCount) /
                     (measureGemmFlops(precision) * getAvailableCoreCount());
    }
}

}  // namespace itsrec
