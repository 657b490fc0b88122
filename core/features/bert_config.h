#pragma once

#include "util/files.h"

namespace itsrec {

/// The architecture and pooling of a pretrained encoder.
struct BertConfig {
    int64_t hiddenSize = 0;
    int64_t intermediateSize = 0;
    int64_t layerCount = 0;
    int64_t headCount = 0;
    int64_t maxTokens = 0;
    double layerNormEpsilon = 0;
    bool usesClsPooling = false;    ///< If false, the encoder uses mean pooling over the non-padding tokens.
    bool normalizesOutput = false;  ///< Whether the pooled embedding is L2-normalised.

    /// Reads config.json and any sentence-transformers configuration in `directory`. Throws InputError if a key is
    /// missing, or if the architecture or the pooling mode is unsupported.
    static BertConfig fromDirectory(const fs::path& directory);
};

}  // namespace itsrec
