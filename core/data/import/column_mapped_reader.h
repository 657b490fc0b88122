#pragma once

#include "config/run_config.h"
#include "data/columns.h"
#include "data/import_report.h"
#include "data/time_column.h"

namespace itsrec {

/// The inputs and the report that all import steps share.
struct ImportContext {
    const DataSource& source;
    const Settings& settings;  ///< Provides the column mappings, sheets, encodings and date orders.
    const TaskContext& context;
    ImportReport& report;
    DataOptions options;  ///< The row filters, parsed from `settings`.
};

/// Reads one source file by semantic Column instead of by column index, and records rejected rows in the report.
class ColumnMappedReader {
public:
    /// Opens the file with `role` and maps its columns. Throws InputError as openTable() and findColumns() do.
    ColumnMappedReader(const ImportContext& import, FileRole role);

    /// Calls `processRow` for each well-formed row. The callback returns the reason for rejecting the row, or an empty
    /// string to accept it. Throws InputError if the file has no rows, or if more than half of them are rejected.
    void forEachRow(const std::function<std::string()>& processRow);

    bool hasColumn(Column column) const { return !m_columnIndices.at(static_cast<size_t>(column)).empty(); }
    /// Returns the cell of `column` in the current row; multiple mapped columns are joined with spaces.
    /// The view is valid until the next row is read.
    std::string_view getCell(Column column);
    /// Returns the cell as getCell() does, with stripMarkup() applied to each mapped column separately.
    std::string getPlainTextCell(Column column);
    /// Returns whether the current row is malformed. Cells are decoded lazily, so getCell() can change the result.
    bool isMalformed() const { return !m_table->rowError.empty(); }

    /// Returns an empty TimeColumn that uses this file's date order setting.
    TimeColumn makeTimeColumn() const;
    TableReader& getTable() { return *m_table; }
    const std::string& getFileName() const { return m_fileName; }

private:
    void mapColumns();
    void checkUnmappedTimeColumns();
    void rejectRow(const std::string& reason);
    void checkRejectionRate() const;
    std::string describeMapping() const;

    const ImportContext& m_import;
    FileRole m_role;
    std::string m_fileName;
    std::unique_ptr<TableReader> m_table;
    std::array<std::vector<int>, columnTypeCount> m_columnIndices;
    std::array<std::string, columnTypeCount> m_joinedCells;
    size_t m_mappedColumnCount = 0;
    int64_t m_rowCount = 0;
    int64_t m_rejectedCount = 0;
    std::string m_firstRejection;
};

}  // namespace itsrec
