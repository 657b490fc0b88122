#pragma once

#include <optional>

#include "util/files.h"
#include "util/matrix.h"

namespace itsrec {

/// The mean text embedding of each item for one text field, as it is cached in a workspace and shipped in a bundle.
struct FieldEmbeddings {
    Matrix embeddings;           ///< [items, embedding dimension]
    double encodingSeconds = 0;  ///< The time that encoding took when the file was written.
};

/// Returns the path of the cache file with this `key` below a workspace's `embeddingDirectory`.
fs::path getItemEmbeddingPath(const fs::path& embeddingDirectory, const std::string& key);
/// Returns the embeddings in `file`. Throws RuntimeError if its checksum is wrong, or if it does not contain
/// `itemCount` rows of equal length.
FieldEmbeddings readItemEmbeddings(const fs::path& file, int64_t itemCount);
/// Writes `field` to `file` with a checksum.
void writeItemEmbeddings(const fs::path& file, const FieldEmbeddings& field);

}  // namespace itsrec
