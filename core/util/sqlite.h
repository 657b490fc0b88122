#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <filesystem>
#include <thread>

namespace itsrec {

/// Opens the database `file`, creating it if necessary. Statements wait up to 60 s for other connections' locks.
inline SQLite::Database openSqlite(const std::filesystem::path& file) {
    constexpr int busyTimeoutMs = 60'000;
    std::filesystem::create_directories(file.parent_path());
    return {file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, busyTimeoutMs};
}

/// Enables write-ahead logging, so that readers and a writer do not block each other. SQLite's busy timeout does not
/// apply to this statement, so it is retried here.
inline void enableWriteAheadLog(SQLite::Database& database) {
    for (int attempt = 0; attempt < 500 && database.tryExec("PRAGMA journal_mode = WAL") == SQLITE_BUSY; ++attempt) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

inline bool isCorruptionError(const SQLite::Exception& error) {
    return error.getErrorCode() == SQLITE_CORRUPT || error.getErrorCode() == SQLITE_NOTADB;
}

/// Returns whether `error` is one that a full disk or a read-only directory causes.
inline bool isWriteError(const SQLite::Exception& error) {
    const int code = error.getErrorCode();
    return code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN || code == SQLITE_READONLY;
}

}  // namespace itsrec
