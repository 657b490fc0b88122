#pragma once

#include <memory>

#include "config/run_config.h"
#include "util/files.h"
#include "util/matrix.h"

namespace itsrec {

/// Texts partitioned into groups, such as the reviews of each item.
struct TextGroups {
    std::string name;                             ///< A plural noun for progress and error messages, such as "reviews".
    std::vector<int64_t> offsets{0};              ///< Group g consists of the texts [offsets[g], offsets[g + 1]).
    std::function<std::string(int64_t)> getText;  ///< Returns the text at an index. It must be thread-safe.
    std::vector<int32_t> trainingGroups;          ///< The only groups that an encoder may be fitted on.

    int64_t getGroupCount() const { return std::ssize(offsets) - 1; }
    int64_t getTextCount() const { return offsets.back(); }
};

struct EncodingResult {
    Matrix meanEmbeddings;    ///< [groups, embeddingDim]; the row of an empty group is zero.
    double savedSeconds = 0;  ///< The original encoding time of the embeddings that were read from the cache.
};

/// Maps texts to embeddings.
class Encoder {
public:
    virtual ~Encoder() = default;

    /// Returns the mean text embedding of each group. Throws CancelledError if `context` is cancelled.
    virtual EncodingResult encode(const TextGroups& groups, const TaskContext& context) = 0;
    /// Returns the approximate number of floating-point operations needed to encode the uncached `texts`.
    virtual double estimateFlops(const Strings& texts) = 0;
    /// Returns a string that identifies the model and every option that affects the embeddings. It is part of cache
    /// keys, and does not depend on the model's directory.
    virtual std::string getFingerprint() const = 0;
};

/// Returns the encoder that `options` specifies, and downloads its model if necessary. A pretrained encoder caches its
/// embeddings in `cacheDirectory`. Throws InputError for an unsupported model and NetworkError if the download fails.
std::unique_ptr<Encoder> openEncoder(const EncoderOptions& options, const fs::path& cacheDirectory,
                                     const TaskContext& context);

/// The maximum embedding dimension of the TF-IDF + SVD encoder. It is lower if the TF-IDF matrix has a lower rank.
constexpr int64_t maxTfidfSvdDim = 256;
/// Returns the TF-IDF + SVD encoder. Unlike openEncoder(), it ignores `options.asciiOnly`.
std::unique_ptr<Encoder> openTfidfSvdEncoder(const EncoderOptions& options);
/// Returns the BERT encoder `options.name`. Unlike openEncoder(), it ignores `options.asciiOnly`.
std::unique_ptr<Encoder> openPretrainedEncoder(const EncoderOptions& options, const fs::path& cacheDirectory,
                                               const TaskContext& context);

/// Returns `options.precision`, with Precision::Auto resolved to bf16 on a CPU that supports it and to fp32 otherwise.
/// Throws InputError for int8 on a GPU.
Precision resolvePrecision(const EncoderOptions& options);
/// Returns the `text.precision` value of resolvePrecision(options): "fp32", "bf16" or "int8".
std::string resolvePrecisionName(const EncoderOptions& options);

/// Returns the embedding of each text: [texts, embeddingDim]. The TF-IDF + SVD encoder is fitted on `texts`.
Matrix encodeTexts(Encoder& encoder, const Strings& texts, const TaskContext& context);

}  // namespace itsrec
