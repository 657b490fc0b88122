#pragma once

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/ranges.h>

#include "util/files.h"
#include "util/json.h"

namespace itsrec {

/// Returns `ids` as an SQL list, such as "(1,2,3)".
inline std::string formatSqlList(const std::vector<int64_t>& ids) { return fmt::format("({})", fmt::join(ids, ",")); }

inline Json parseJsonColumn(const SQLite::Statement& row, const char* column) {
    return Json::parse(row.getColumn(column).getText());
}

/// A connection to a workspace's SQLite file. In each method, `values` are bound to the parameters of `sql` in order.
class Database {
public:
    /// Opens `file` and migrates it to the current format. If it cannot be written to, as on a full disk, the
    /// connection is to a read-only copy in memory.
    explicit Database(fs::path file);

    /// Replaces a read-only copy by a connection to the file, if that has become writable.
    void reopenIfReadOnly();

    SQLite::Statement prepareQuery(const std::string& sql, const auto&... values) const {
        SQLite::Statement statement(m_connection, sql);
        [[maybe_unused]] int index = 0;
        (statement.bind(++index, values), ...);
        return statement;
    }

    void execute(const std::string& sql, const auto&... values) { prepareQuery(sql, values...).exec(); }

    /// Returns the first column of each row.
    std::vector<int64_t> queryIntColumn(const std::string& sql, const auto&... values) const {
        std::vector<int64_t> column;
        for (auto row = prepareQuery(sql, values...); row.executeStep();) column.push_back(row.getColumn(0).getInt64());
        return column;
    }

    /// Returns the first column of each row.
    std::vector<std::string> queryStringColumn(const std::string& sql, const auto&... values) const {
        std::vector<std::string> column;
        for (auto row = prepareQuery(sql, values...); row.executeStep();)
            column.push_back(row.getColumn(0).getString());
        return column;
    }

    /// Returns the first column of the first row, which must exist.
    int64_t queryInt(const std::string& sql, const auto&... values) const {
        return queryIntColumn(sql, values...).at(0);
    }

    /// Acquires the write lock immediately, so that two writers wait for each other instead of failing on upgrade.
    SQLite::Transaction beginTransaction() {
        return SQLite::Transaction(m_connection, SQLite::TransactionBehavior::IMMEDIATE);
    }

private:
    fs::path m_file;
    SQLite::Database m_connection;
};

}  // namespace itsrec
