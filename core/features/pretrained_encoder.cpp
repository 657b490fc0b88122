#include <mutex>

#include "features/bert.h"
#include "features/encoder.h"
#include "features/model_hub.h"
#include "features/text_embedding_cache.h"
#include "ops/device.h"
#include "util/parallel.h"

namespace itsrec {
namespace {

/// Returns a hash of the model files in `directory`. A study requests it for every run, so it is memoised by the
/// paths, sizes and modification times of the files.
std::string computeModelRevision(const fs::path& directory, const TaskContext& context) {
    static std::mutex mutex;
    static std::map<std::string, std::string> revisionCache;
    std::vector<fs::path> files;
    std::string fileSignature;
    for (const char* name : {"model.safetensors", "config.json", "vocab.txt", "tokenizer_config.json"}) {
        const fs::path file =
            directory /
            (std::string_view(name) == "vocab.txt" && !fs::exists(directory / name) ? "tokenizer.json" : name);
        if (!fs::exists(file)) continue;
        files.push_back(file);
        fileSignature += fmt::format("{} {} {}\n", fs::absolute(file).string(), fs::file_size(file),
                                     fs::last_write_time(file).time_since_epoch().count());
    }
    const std::scoped_lock lock(mutex);
    if (!revisionCache.contains(fileSignature)) {
        Hasher hasher;
        for (const fs::path& file : files) hasher.addFile(file, context);
        revisionCache[fileSignature] = hasher.getDigest().toHex().substr(0, 16);
    }
    return revisionCache[fileSignature];
}

struct TokenizedText {
    Digest key;  ///< The cache key: a hash of the token ids.
    int64_t tokenCount = 0;
    int64_t index = 0;  ///< The index of the text in its TextGroups.
};

using TextBatch = std::vector<TokenizedText>;

class PretrainedEncoder : public Encoder {
public:
    PretrainedEncoder(const EncoderOptions& options, const fs::path& cacheDirectory, const TaskContext& context)
        : m_directory(locateModel(options.name, context)),
          m_config(BertConfig::fromDirectory(m_directory)),
          m_precision(resolvePrecision(options)),
          m_device(resolveDeviceName(options.device)),
          m_threadCount(options.threadCount),
          m_maxTokens(std::min<int64_t>(m_config.maxTokens, options.maxTokens)),
          m_modelFingerprint(fmt::format("{}-{}{}-{}", computeModelRevision(m_directory, context),
                                         m_config.usesClsPooling ? "cls" : "mean",
                                         m_config.normalizesOutput ? "-unit" : "", getPrecisionName(m_precision))),
          m_cacheFile(cacheDirectory / (m_modelFingerprint + ".sqlite")) {}

    std::string getFingerprint() const override { return fmt::format("{}-{}", m_modelFingerprint, m_maxTokens); }

    double estimateFlops(const Strings& texts) override {
        if (!m_tokenizer) m_tokenizer = std::make_unique<Tokenizer>(m_directory);
        TextEmbeddingCache cache(m_cacheFile);
        std::vector<float> scratchEmbedding(m_config.hiddenSize);
        int64_t flops = 0;
        for (const std::string& text : texts) {
            const TokenIds tokens = m_tokenizer->encode(text, m_maxTokens);
            if (cache.readEmbedding(hash128(asBytes(tokens)), scratchEmbedding)) continue;
            // The multiply-adds per token, layer and hidden unit: projections, feed-forward layers and attention.
            const int64_t multiplyAddCount =
                (4 * m_config.hiddenSize) + (2 * m_config.intermediateSize) + (2 * std::ssize(tokens));
            flops += 2 * std::ssize(tokens) * m_config.layerCount * m_config.hiddenSize * multiplyAddCount;
        }
        return static_cast<double>(flops);
    }

    EncodingResult encode(const TextGroups& groups, const TaskContext& context) override {
        if (!m_tokenizer) m_tokenizer = std::make_unique<Tokenizer>(m_directory);
        TextEmbeddingCache cache(m_cacheFile);
        const std::vector<TokenizedText> texts = tokenizeGroups(groups, context);
        double savedSeconds = 0;
        encodeBatches(makeUncachedBatches(texts, cache, savedSeconds, context), groups, cache, context);

        Matrix means{groups.getGroupCount(), m_config.hiddenSize};
        std::vector<float> embedding(m_config.hiddenSize);
        ProgressReporter progress(context, "Averaging " + groups.name, groups.getTextCount());
        for (int64_t group = 0; group < means.rowCount; ++group) {
            const auto textCount = static_cast<float>(groups.offsets[group + 1] - groups.offsets[group]);
            for (int64_t index = groups.offsets[group]; index < groups.offsets[group + 1]; ++index) {
                progress.setCompleted(index);
                if (!cache.readEmbedding(texts[index].key, embedding))
                    throw RuntimeError(
                        "The embedding of text {} is missing from the cache {} or corrupt; the file was modified "
                        "during encoding.",
                        index, m_cacheFile.string());
                std::ranges::transform(means.getRow(group), embedding, means.getRow(group).begin(),
                                       [&](float sum, float value) { return sum + (value / textCount); });
            }
        }
        return {std::move(means), savedSeconds};
    }

private:
    TokenIds tokenizeText(const TextGroups& groups, int64_t index) const {
        return m_tokenizer->encode(groups.getText(index), m_maxTokens);
    }

    /// Returns the cache key and token count of each text. The token ids are discarded, because they would take
    /// gigabytes for millions of reviews.
    std::vector<TokenizedText> tokenizeGroups(const TextGroups& groups, const TaskContext& context) const {
        constexpr int64_t blockSize = 4096;
        std::vector<TokenizedText> texts(groups.getTextCount());
        ProgressReporter progress(context, "Tokenising " + groups.name, groups.getTextCount());
        for (int64_t first = 0; first < groups.getTextCount(); first += blockSize) {
            progress.setCompleted(first);
            parallelFor(std::min(blockSize, groups.getTextCount() - first), m_threadCount, [&](int64_t offset) {
                const TokenIds tokens = tokenizeText(groups, first + offset);
                texts[first + offset] = {hash128(asBytes(tokens)), std::ssize(tokens), first + offset};
            });
        }
        return texts;
    }

    /// Returns the distinct uncached `texts` in batches, and adds the encoding time of cached ones to `savedSeconds`.
    /// Batch boundaries are computed over all texts, and each batch is cached atomically, so a resumed task forms the
    /// same batches.
    std::vector<TextBatch> makeUncachedBatches(std::vector<TokenizedText> texts, TextEmbeddingCache& cache,
                                               double& savedSeconds, const TaskContext& context) const {
        const int64_t maxBatchTokens = m_device == "cpu" ? 1024 : 32768;
        std::ranges::sort(texts, {}, [](const TokenizedText& text) { return std::pair(text.tokenCount, text.key); });
        const auto duplicates = std::ranges::unique(texts, {}, &TokenizedText::key);
        texts.erase(duplicates.begin(), duplicates.end());

        std::vector<TextBatch> batches;
        std::vector<float> scratchEmbedding(m_config.hiddenSize);
        int64_t batchTokenCount = maxBatchTokens;
        for (const TokenizedText& text : texts) {
            context.throwIfCancelled();
            batchTokenCount += text.tokenCount;
            if (batchTokenCount > maxBatchTokens) {
                batches.emplace_back();
                batchTokenCount = text.tokenCount;
            }
            const std::optional<double> cachedSeconds = cache.readEmbedding(text.key, scratchEmbedding);
            if (!cachedSeconds) batches.back().push_back(text);
            savedSeconds += cachedSeconds.value_or(0);
        }
        std::erase_if(batches, [](const TextBatch& batch) { return batch.empty(); });
        return batches;
    }

    void encodeBatches(const std::vector<TextBatch>& batches, const TextGroups& groups, TextEmbeddingCache& cache,
                       const TaskContext& context) {
        if (batches.empty()) return;
        int64_t textCount = 0;
        int64_t tokenCount = 0;
        for (const TokenizedText& text : batches | std::views::join) {
            ++textCount;
            tokenCount += text.tokenCount;
        }
        // Each batch is computed by one thread, so that the embeddings do not depend on the thread count.
        setThreadCount(1);
        if (!m_bert) m_bert = std::make_unique<Bert>(m_directory, m_config, m_precision, at::Device(m_device), context);
        reportEncodingEstimate(groups.name, textCount, tokenCount, context);

        ProgressReporter progress(context, "Encoding " + groups.name, tokenCount);
        std::mutex mutex;
        int64_t encodedTokenCount = 0;
        progress.setCompleted(encodedTokenCount);
        const int workerCount = m_device == "cpu" ? m_threadCount : 1;
        parallelFor(std::ssize(batches), workerCount, [&](int64_t index) {
            const Stopwatch stopwatch;
            std::vector<TokenIds> inputs;
            std::vector<Digest> keys;
            for (const TokenizedText& text : batches[index]) {
                inputs.push_back(tokenizeText(groups, text.index));
                keys.push_back(text.key);
            }
            const Matrix embeddings = m_bert->encode(inputs, context);
            const std::scoped_lock lock(mutex);
            cache.writeEmbeddings(keys, embeddings, stopwatch.getElapsedSeconds() / workerCount);
            for (const TokenIds& input : inputs) encodedTokenCount += std::ssize(input);
            progress.setCompleted(encodedTokenCount);
        });
    }

    /// Reports the estimated time and disk space of a large encoding task, extrapolated from a timed trial batch.
    /// Throws RuntimeError if the cache directory has insufficient free space.
    void reportEncodingEstimate(const std::string& name, int64_t textCount, int64_t tokenCount,
                                const TaskContext& context) const {
        constexpr int64_t trialLength = 64;
        constexpr int64_t trialTextCount = 4;
        const int64_t requiredBytes = textCount * (m_config.hiddenSize * 4 + 64) * 11 / 10;
        const uintmax_t availableBytes = fs::space(m_cacheFile.parent_path()).available;
        if (static_cast<uintmax_t>(requiredBytes) > availableBytes) {
            throw RuntimeError("Encoding the {} requires {} of disk space in {}, but only {} is available.", name,
                               formatBytes(requiredBytes), m_cacheFile.parent_path().string(),
                               formatBytes(static_cast<int64_t>(availableBytes)));
        }
        if (tokenCount < 10'000) return;
        const Stopwatch stopwatch;
        parallelFor(m_threadCount, m_threadCount,
                    [&](int64_t) { m_bert->encode(std::vector(trialTextCount, TokenIds(trialLength)), context); });
        const double seconds =
            stopwatch.getElapsedSeconds() * safeDivide(tokenCount, m_threadCount * trialTextCount * trialLength);
        context.onMessage(
            fmt::format("Encoding {} uncached {} ({} tokens) will take about {} and {} of disk space. Completed "
                        "batches stay cached if you cancel.",
                        formatCount(textCount), name, formatCount(tokenCount), formatDuration(seconds),
                        formatBytes(requiredBytes)));
    }

    fs::path m_directory;
    BertConfig m_config;
    Precision m_precision;
    std::string m_device;
    int m_threadCount;
    int64_t m_maxTokens;
    std::string m_modelFingerprint;  ///< Identifies all inputs of an embedding except its token ids.
    fs::path m_cacheFile;
    std::unique_ptr<Tokenizer> m_tokenizer;  ///< Loaded on first use.
    std::unique_ptr<Bert> m_bert;            ///< Loaded on the first cache miss.
};

}  // namespace

std::unique_ptr<Encoder> openPretrainedEncoder(const EncoderOptions& options, const fs::path& cacheDirectory,
                                               const TaskContext& context) {
    return std::make_unique<PretrainedEncoder>(options, cacheDirectory, context);
}

}  // namespace itsrec
