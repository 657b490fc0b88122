#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include "util/files.h"
#include "util/hash.h"
#include "util/matrix.h"

namespace itsrec {

/// An SQLite cache of one encoder's text embeddings, keyed by a hash of the token ids. Several processes may open the
/// same file.
class TextEmbeddingCache {
public:
    explicit TextEmbeddingCache(const fs::path& file);

    /// Reads the entry `key` into `embedding`, and returns its original encoding time in seconds. Returns std::nullopt
    /// if the entry is missing or corrupt.
    std::optional<double> readEmbedding(const Digest& key, std::span<float> embedding);
    /// Stores row i of `embeddings` under keys[i], in one transaction. `seconds` is the encoding time of all rows.
    void writeEmbeddings(std::span<const Digest> keys, const Matrix& embeddings, double seconds);

private:
    SQLite::Database m_database;
    SQLite::Statement m_select;
};

}  // namespace itsrec
