#include "store/database.h"

#include <SQLiteCpp/Backup.h>

#include "store/migrations.h"
#include "util/sqlite.h"

namespace itsrec {
namespace {

int readSchemaVersion(SQLite::Database& connection, const fs::path& file) {
    // One statement, so that both values are from the same state of a file that another process is creating.
    SQLite::Statement row(connection,
                          "SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version");
    row.executeStep();
    const int version = row.getColumn(0).getInt();
    if (version > workspaceFormatVersion) {
        throw InputError("{} has format {}, and this program reads up to {}. Use a newer version.", file.string(),
                         version, workspaceFormatVersion);
    }
    if (version < 0 || (version == 0 && row.getColumn(1).getInt() > 0))
        throw InputError("{} is the database of another program. Use a different directory as the workspace.",
                         file.string());
    return version;
}

/// Migrates in one transaction, after copying the file to workspace.formatN.sqlite.
void backUpAndMigrate(SQLite::Database& connection, const fs::path& file) {
    SQLite::Transaction transaction(connection, SQLite::TransactionBehavior::IMMEDIATE);
    const int version = readSchemaVersion(connection, file);  // Another process may have migrated it meanwhile.
    if (version > 0 && version < workspaceFormatVersion) {
        replaceFile(fs::path(file).replace_extension(fmt::format("format{}.sqlite", version)),
                    [&](const fs::path& backupPath) {
                        openSqlite(file).backup(backupPath.c_str(), SQLite::Database::BackupType::Save);
                    });
    }
    migrateWorkspace(connection, version);
    transaction.commit();
}

SQLite::Database openWritableDatabase(const fs::path& file) {
    SQLite::Database connection = openSqlite(file);
    const int version = readSchemaVersion(connection, file);
    enableWriteAheadLog(connection);
    connection.exec("PRAGMA foreign_keys = ON");
    if (version < workspaceFormatVersion) backUpAndMigrate(connection, file);
    readSchemaVersion(connection, file);  // The first read in WAL mode allocates the index, which needs disk space.
    return connection;
}

/// Copies `file` into memory without writing to its disk. In exclusive locking mode SQLite keeps the WAL index on the
/// heap instead of in a file. The VFS takes no locks, so this connection must not checkpoint or delete the WAL on
/// close.
SQLite::Database openReadOnlySnapshot(const fs::path& file) {
    SQLite::Database source(file.string(), SQLite::OPEN_READONLY, /*aBusyTimeoutMs=*/0, "unix-none");
    sqlite3_db_config(source.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    source.exec("PRAGMA locking_mode = EXCLUSIVE");
    SQLite::Database snapshot(":memory:", SQLite::OPEN_READWRITE);
    const int version = readSchemaVersion(source, file);
    SQLite::Backup(snapshot, source).executeStep();
    migrateWorkspace(snapshot, version);
    snapshot.exec("PRAGMA query_only = ON");
    return snapshot;
}

SQLite::Database openWorkspaceDatabase(const fs::path& file) {
    try {
        try {
            return openWritableDatabase(file);
        } catch (const SQLite::Exception& error) {
            if (!isWriteError(error) || !fs::exists(file)) throw;
            return openReadOnlySnapshot(file);
        }
    } catch (const SQLite::Exception& error) {
        throw RuntimeError("Cannot open {}: {}", file.string(), formatException(error));
    }
}

}  // namespace

Database::Database(fs::path file) : m_file(std::move(file)), m_connection(openWorkspaceDatabase(m_file)) {}

void Database::reopenIfReadOnly() {
    if (queryInt("PRAGMA query_only") == 0) return;
    try {
        m_connection = openWritableDatabase(m_file);
    } catch (const std::exception&) {  // The copy remains readable, and the next write reports the cause.
        return;
    }
}

}  // namespace itsrec
