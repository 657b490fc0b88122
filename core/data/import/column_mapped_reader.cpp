#include "data/import/column_mapped_reader.h"

#include "data/date_parser.h"
#include "data/plain_text.h"

namespace itsrec {

ColumnMappedReader::ColumnMappedReader(const ImportContext& import, FileRole role)
    : m_import(import),
      m_role(role),
      m_fileName(import.source.getFile(role).filename().string()),
      m_table(openTable(makeReadOptions(import.source, role, import.settings))) {
    if (!m_table->columns.empty()) mapColumns();
}

void ColumnMappedReader::mapColumns() {
    for (const Column column : getRoleColumns(m_import.source, m_role)) {
        if (hasColumn(column)) continue;
        m_columnIndices.at(static_cast<size_t>(column)) =
            findColumns(m_table->columns, m_import.source, m_role, column, m_import.settings);
    }
    m_mappedColumnCount = m_table->columns.size();
}

/// Throws InputError if no timestamp column is mapped but an unmapped column appears to be one. Otherwise the file
/// order would silently be used as the chronological order.
void ColumnMappedReader::checkUnmappedTimeColumns() {
    if (m_role == FileRole::Items || hasColumn(Column::Timestamp)) return;
    const std::string key = getColumnKey(m_role, Column::Timestamp);
    if (!m_import.settings.getStringList(key).empty()) return;
    for (int index = 0; index < std::ssize(m_table->columns); ++index) {
        if (std::ranges::any_of(m_columnIndices, [&](const auto& indices) { return contains(indices, index); }))
            continue;
        const std::string_view value = m_table->getCell(index);
        const double number = parseNumber<double>(value).value_or(0);
        const bool isUnixTimestamp = (number > 6e8 && number < 2.2e9) || (number > 6e11 && number < 2.2e12);
        if (!isTimeColumnName(m_table->columns[index]) && !isUnixTimestamp && !parseDateTime(value)) continue;
        throw InputError(
            "{} has no timestamp column with a recognised name, but {} may be one. Set {} to that column, or to none "
            "if the rows have no timestamps.",
            m_fileName, quoteTruncated(m_table->columns[index]), key);
    }
}

void ColumnMappedReader::forEachRow(const std::function<std::string()>& processRow) {
    ProgressReporter progress(m_import.context, "Reading " + m_fileName,
                              static_cast<int64_t>(fs::file_size(m_import.source.getFile(m_role))));
    while (m_table->readNextRow()) {
        if (m_table->columns.size() != m_mappedColumnCount) mapColumns();
        if (m_rowCount == m_rejectedCount && !isMalformed()) checkUnmappedTimeColumns();
        ++m_rowCount;
        if (m_rowCount % 256 == 0) progress.setCompleted(m_table->getFilePosition());
        const std::string reason = isMalformed() ? "" : processRow();
        if (isMalformed() || !reason.empty()) rejectRow(isMalformed() ? m_table->rowError : reason);
    }
    if (m_rowCount == 0)
        throw InputError("{} has {}no rows.", m_fileName, m_table->columns.empty() ? "" : "a header but ");
    checkRejectionRate();
    m_import.report.files.push_back(describeMapping());
}

void ColumnMappedReader::rejectRow(const std::string& reason) {
    ImportReport& report = m_import.report;
    ++report.rejectedRows;
    if (report.rejected.size() < ImportReport::maxListedRows)
        report.rejected.push_back({.file = m_fileName, .line = m_table->line, .reason = reason});
    ++m_rejectedCount;
    if (m_rejectedCount == 1) m_firstRejection = fmt::format("line {}: {}", m_table->line, reason);
    // Fail early on a large file in which every row so far was rejected.
    if (m_rejectedCount == 100'000 && m_rejectedCount == m_rowCount) checkRejectionRate();
}

void ColumnMappedReader::checkRejectionRate() const {
    if (2 * m_rejectedCount <= m_rowCount) return;
    throw InputError("More than half of the rows of {} were rejected ({} of {}). The first is on {}.", m_fileName,
                     formatCount(m_rejectedCount), formatCount(m_rowCount), m_firstRejection);
}

std::string_view ColumnMappedReader::getCell(Column column) {
    const std::vector<int>& indices = m_columnIndices.at(static_cast<size_t>(column));
    if (indices.size() == 1) return m_table->getCell(indices.front());
    std::string& joined = m_joinedCells.at(static_cast<size_t>(column));
    joined.clear();
    for (const int index : indices) joined.append(m_table->getCell(index)).append(" ");
    return trimWhitespace(joined);
}

std::string ColumnMappedReader::getPlainTextCell(Column column) {
    std::string joined;
    for (const int index : m_columnIndices.at(static_cast<size_t>(column))) {
        const std::string part = stripMarkup(m_table->getCell(index));
        joined += joined.empty() || part.empty() ? part : ' ' + part;
    }
    return joined;
}

TimeColumn ColumnMappedReader::makeTimeColumn() const {
    const std::string key = getFileSettingKey(m_role, "date_order");
    return {m_fileName, key, m_import.settings.getString(key)};
}

std::string ColumnMappedReader::describeMapping() const {
    Strings parts;
    for (const Column column : getRoleColumns(m_import.source, m_role)) {
        Strings names;
        for (const int index : m_columnIndices.at(static_cast<size_t>(column)))
            names.push_back(m_table->columns[index]);
        const std::string label = toLowercase(getSettingSpec(getColumnKey(m_role, column)).label);
        if (!names.empty()) parts.push_back(fmt::format("{} = {}", label, fmt::join(names, " + ")));
    }
    return fmt::format("{} ({}): {}", m_fileName, m_table->formatName, fmt::join(parts, ", "));
}

}  // namespace itsrec
