#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <set>

#include "data/split.h"
#include "features/encoder.h"

namespace itsrec {

struct EncoderShape {
    int64_t embeddingDim = 0;
    int64_t weightCount = 0;  ///< The number of weights in the dense layers, excluding embedding tables.
};

/// Returns the size of `options.encoder` without downloading it. A model that is not available locally is assumed to
/// have the size of BERT-base, unless it is MiniLM.
EncoderShape getEncoderShape(const FeatureOptions& options);

/// Estimates the total text encoding time of a set of runs. Texts that are cached, or shared with a run that was added
/// earlier, are not counted.
class EncodingCostEstimator {
public:
    explicit EncodingCostEstimator(fs::path cacheDirectory) : m_cacheDirectory(std::move(cacheDirectory)) {}

    /// Adds the encoding time of one run. `encoderFingerprint` is the encoder's fingerprint, or its name if the
    /// model has not been downloaded.
    void addRun(const Split& split, const FeatureOptions& options, const std::string& encoderFingerprint,
                const TaskContext& context);
    double getSeconds() const { return m_seconds; }

private:
    fs::path m_cacheDirectory;
    std::set<std::string> m_seenFieldKeys;
    boost::unordered_flat_set<uint64_t> m_seenTextHashes;
    double m_seconds = 0;
};

}  // namespace itsrec
