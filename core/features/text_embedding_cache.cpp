#include "features/text_embedding_cache.h"

#include <cstring>

#include "util/sqlite.h"

namespace itsrec {
namespace {

SQLite::Database openEmbeddingDatabase(const fs::path& file) {
    SQLite::Database database = openSqlite(file);
    database.exec("PRAGMA page_size = 16384");  // A 16 KiB page holds several embeddings.
    enableWriteAheadLog(database);
    database.exec(
        "PRAGMA synchronous = NORMAL; CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, checksum INTEGER, "
        "seconds REAL, vector BLOB)");
    return database;
}

}  // namespace

TextEmbeddingCache::TextEmbeddingCache(const fs::path& file)
    : m_database(openEmbeddingDatabase(file)),
      m_select(m_database, "SELECT checksum, vector, seconds FROM vectors WHERE key = ?") {}

std::optional<double> TextEmbeddingCache::readEmbedding(const Digest& key, std::span<float> embedding) {
    std::optional<double> seconds;
    m_select.bind(1, &key, sizeof key);
    if (m_select.executeStep() && m_select.getColumn(1).getBytes() == std::ssize(asBytes(embedding))) {
        std::memcpy(embedding.data(), m_select.getColumn(1).getBlob(), embedding.size_bytes());
        if (static_cast<int64_t>(hash64(asBytes(embedding))) == m_select.getColumn(0).getInt64())
            seconds = m_select.getColumn(2).getDouble();
    }
    m_select.reset();
    return seconds;
}

void TextEmbeddingCache::writeEmbeddings(std::span<const Digest> keys, const Matrix& embeddings, double seconds) {
    SQLite::Transaction transaction(m_database, SQLite::TransactionBehavior::IMMEDIATE);
    SQLite::Statement insert(m_database, "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)");
    for (int64_t index = 0; index < embeddings.rowCount; ++index) {
        const std::string_view bytes = asBytes(embeddings.getRow(index));
        insert.bind(1, &keys[index], sizeof(Digest));
        insert.bind(2, static_cast<int64_t>(hash64(bytes)));
        insert.bind(3, seconds / static_cast<double>(embeddings.rowCount));
        insert.bind(4, bytes.data(), static_cast<int>(bytes.size()));
        insert.exec();
        insert.reset();
    }
    transaction.commit();
}

}  // namespace itsrec
