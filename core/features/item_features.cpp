#include "features/item_features.h"

#include <cmath>
#include <numeric>

#include "data/item_embedding_file.h"
#include "data/review_selection.h"
#include "features/field_text.h"
#include "util/platform.h"
#include "util/random.h"

namespace itsrec {
namespace {

/// A disk cache of the mean item embeddings of each field. The encoder is opened on the first cache miss, and a file
/// lock per encoder prevents processes from encoding the same texts concurrently.
class ItemEmbeddingCache {
public:
    ItemEmbeddingCache(const FeatureOptions& options, const std::string& encoderFingerprint, const fs::path& directory,
                       const TaskContext& context)
        : m_options(options), m_encoderFingerprint(encoderFingerprint), m_directory(directory), m_context(context) {}

    fs::path getCachePath(const FieldText& field) const {
        return getItemEmbeddingPath(m_directory, field.computeCacheKey(m_encoderFingerprint));
    }

    FieldEmbeddings getOrCompute(const FieldText& field) {
        const fs::path file = getCachePath(field);
        if (auto means = readCacheFile(file, field.groups.getGroupCount())) return std::move(*means);
        fs::create_directories(file.parent_path());
        while (true) {
            if (const auto lock = FileLock::tryLock(m_directory / (hash128(m_encoderFingerprint).toHex() + ".lock"))) {
                auto means = readCacheFile(file, field.groups.getGroupCount());
                return means ? std::move(*means) : computeAndStore(field, file);
            }
            const ProgressReporter progress(m_context, "Waiting for another process to encode text");
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
    }

private:
    std::optional<FieldEmbeddings> readCacheFile(const fs::path& file, int64_t itemCount) const {
        if (!fs::exists(file)) return std::nullopt;
        try {
            return readItemEmbeddings(file, itemCount);
        } catch (const RuntimeError&) {
            m_context.onMessage(
                fmt::format("The item embedding cache {} is corrupt and will be recomputed.", file.string()));
            fs::remove(file);
            return std::nullopt;
        }
    }

    FieldEmbeddings computeAndStore(const FieldText& field, const fs::path& file) {
        if (!m_encoder) m_encoder = openEncoder(m_options.encoder, m_directory, m_context);
        if (m_encoder->getFingerprint() != m_encoderFingerprint) {
            throw RuntimeError(
                "The encoder {} has changed since this run was queued: expected fingerprint {}, found {}. Run the "
                "study again.",
                m_options.encoder.name, m_encoderFingerprint, m_encoder->getFingerprint());
        }
        const Stopwatch stopwatch;
        EncodingResult encoded = m_encoder->encode(field.groups, m_context);
        FieldEmbeddings means{std::move(encoded.meanEmbeddings), stopwatch.getElapsedSeconds() + encoded.savedSeconds};
        writeItemEmbeddings(file, means);
        return means;
    }

    const FeatureOptions& m_options;
    const std::string& m_encoderFingerprint;
    const fs::path& m_directory;
    const TaskContext& m_context;
    std::unique_ptr<Encoder> m_encoder;
};

/// Subtracts the centroid of the training groups from each non-empty group's row of `means`, and L2-normalises it.
/// The norm of a mean depends on the number of reviews in it, so it would otherwise leak item popularity.
void centerAndL2Normalize(Matrix& means, const TextGroups& groups) {
    const auto hasText = [&](int64_t item) { return groups.offsets[item] < groups.offsets[item + 1]; };
    const auto trainingItemCount = static_cast<double>(std::ranges::count_if(groups.trainingGroups, hasText));
    std::vector<double> centroid(means.columnCount);
    for (const ItemIndex item : groups.trainingGroups) {
        if (hasText(item))
            std::ranges::transform(centroid, means.getRow(item), centroid.begin(),
                                   [&](double sum, float value) { return sum + (value / trainingItemCount); });
    }
    for (int64_t item = 0; item < means.rowCount; ++item) {
        if (!hasText(item)) continue;
        const std::span<float> row = means.getRow(item);
        std::ranges::transform(row, centroid, row.begin(),
                               [](float value, double mean) { return static_cast<float>(value - mean); });
        const float l2Norm = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.F));
        for (float& value : row) value = l2Norm > 1e-5F ? value / l2Norm : 0;
    }
}

/// Returns the column-wise concatenation of `fields`, with an additional zero row for the mask token.
Matrix concatColumns(std::vector<Matrix> fields) {
    int64_t columnCount = 0;
    for (const Matrix& field : fields) columnCount += field.columnCount;
    Matrix concatenated{fields.front().rowCount + 1, columnCount};
    int64_t column = 0;
    for (Matrix& field : fields) {
        for (int64_t item = 0; item < field.rowCount; ++item)
            std::ranges::copy(field.getRow(item), concatenated.getRow(item).begin() + column);
        column += field.columnCount;
        field = {};  // Releasing each field once it is copied lowers the peak memory.
    }
    return concatenated;
}

}  // namespace

void validateFeatureOptions(const Split& split, const FeatureOptions& options) {
    const Dataset& dataset = split.dataset;
    const Strings datasetFields = dataset.getTextFields();
    for (const std::string& field : options.fields) {
        if (contains(datasetFields, field)) continue;
        throw InputError("text.fields requests {}, which is not in the dataset. Available fields: {}.", field,
                         datasetFields.empty() ? "none" : fmt::format("{}", fmt::join(datasetFields, ", ")));
    }
    if (!contains(options.fields, "reviews")) return;
    validateReviewStrategy(dataset, options.reviews);
    if (!options.reviews.allowLeakage &&
        std::ranges::none_of(dataset.reviews, [&](const Review& review) { return split.isLeakFree(review); })) {
        throw InputError(
            "All reviews are excluded to prevent leakage: split.method=time requires review timestamps, and "
            "leave_one_out requires review authors. Map those columns, change split.method, or remove reviews from "
            "text.fields.");
    }
}

ItemFeatures computeItemFeatures(const Split& split, const FeatureOptions& options,
                                 const std::string& encoderFingerprint, const fs::path& cacheDirectory,
                                 const TaskContext& context) {
    validateFeatureOptions(split, options);
    ItemEmbeddingCache cache(options, encoderFingerprint, cacheDirectory, context);
    ItemFeatures features{.coldItems = findColdItemNeighbors(split, options, context)};
    std::vector<Matrix> fields;
    for (const std::string& name : options.fields) {
        const FieldText field(split, options, name);
        FieldEmbeddings means = cache.getOrCompute(field);
        features.inputHash += field.computeCacheKey(encoderFingerprint).substr(0, 16);
        features.encodingSeconds += means.encodingSeconds;
        features.excludedReviewCount += field.excludedReviewCount;
        centerAndL2Normalize(fields.emplace_back(std::move(means.embeddings)), field.groups);
        context.throwIfCancelled();
    }
    if (!fields.empty()) features.embeddings = concatColumns(std::move(fields));
    return features;
}

Strings cacheItemEmbeddings(const Split& split, const FeatureOptions& options, const std::string& encoderFingerprint,
                            const fs::path& cacheDirectory, const TaskContext& context) {
    ItemEmbeddingCache cache(options, encoderFingerprint, cacheDirectory, context);
    Strings keys;
    for (const std::string& name : options.fields) {
        const FieldText field(split, options, name);
        if (!fs::exists(cache.getCachePath(field))) cache.getOrCompute(field);
        keys.push_back(field.computeCacheKey(encoderFingerprint));
    }
    return keys;
}

std::vector<uint64_t> computeItemTextHashes(const Split& split, const FeatureOptions& options) {
    std::vector<uint64_t> hashes(split.dataset.getItemCount());
    const uint64_t encoderHash = hash64(options.encoder.name);
    for (const std::string& name : options.fields) {
        const FieldText field(split, options, name);
        for (ItemIndex item = 0; item < std::ssize(hashes); ++item) {
            for (int64_t text = field.groups.offsets[item]; text < field.groups.offsets[item + 1]; ++text)
                hashes[item] += hashCombine(encoderHash, field.textHashes[text]);
        }
    }
    return hashes;
}

}  // namespace itsrec
