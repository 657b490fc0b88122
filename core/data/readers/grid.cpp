#include "data/readers/grid.h"

#include <map>
#include <set>

#include "data/readers/limits.h"

namespace itsrec {
namespace {

constexpr size_t maxSampleRows = 200;
constexpr size_t maxTitleRows = 30;

/// Returns the number of cells in `row`, excluding trailing blank cells.
size_t countCellsToLastValue(const GridRow& row) {
    size_t columnCount = row.cells.size();
    while (columnCount > 0 && trimWhitespace(row.cells[columnCount - 1]).empty()) --columnCount;
    return columnCount;
}

bool readNonEmptyRow(GridSource& source, GridRow& row) {
    while (source.readRow(row)) {
        if (countCellsToLastValue(row) > 0) return true;
    }
    return false;
}

bool isHeaderRow(const GridRow& row, const ReadOptions& options) {
    if (std::ranges::any_of(row.cells,
                            [](const auto& cell) { return parseNumber<double>(trimWhitespace(cell)).has_value(); }))
        return false;
    return std::ranges::any_of(row.cells, options.isKnownColumn) ||
           std::ranges::none_of(row.cells, [](const auto& cell) { return std::ranges::any_of(cell, isDigit); });
}

/// Yields the rows that inferGridShape() sampled, then the remaining rows of the source.
class GridTable : public TableReader {
public:
    GridTable(std::unique_ptr<GridSource> source, std::deque<GridRow> sampleRows)
        : m_source(std::move(source)), m_sampleRows(std::move(sampleRows)) {}

    int64_t getFilePosition() const override { return m_source->getFilePosition(); }

protected:
    bool fetchRow(GridRow& row) {
        if (!m_sampleRows.empty()) {
            row = std::move(m_sampleRows.front());
            m_sampleRows.pop_front();
        } else if (!readNonEmptyRow(*m_source, row)) {
            return false;
        }
        line = row.line;
        rowError.clear();
        return true;
    }

private:
    std::unique_ptr<GridSource> m_source;
    std::deque<GridRow> m_sampleRows;
};

class ColumnTable : public GridTable {
public:
    using GridTable::GridTable;

    bool readNextRow() override {
        do {  // Skip repeated headers, which occur in concatenated files.
            if (!fetchRow(m_row)) return false;
        } while (std::ranges::equal(m_row.cells, columns, {}, trimWhitespace));
        if (rejectsExtraFields && countCellsToLastValue(m_row) > columns.size()) {
            rowError = fmt::format("the row has {} fields, but the header has {}", countCellsToLastValue(m_row),
                                   columns.size());
        }
        return true;
    }

    std::string_view getCell(int column) override {
        return column < std::ssize(m_row.cells) ? trimWhitespace(m_row.cells[column]) : std::string_view();
    }

    bool rejectsExtraFields = false;  ///< Extra fields indicate an unquoted separator.

private:
    GridRow m_row;
};

/// Reads rows that contain a user id followed by item ids, and yields one (user, item) row per item.
class SequenceTable : public GridTable {
public:
    using GridTable::GridTable;

    bool readNextRow() override {
        ++m_position;
        if (m_position < m_ids.size()) return true;
        do {
            if (!fetchRow(m_row)) return false;
            splitIds();
        } while (!m_ids.empty() && m_ids.front().starts_with('#'));
        if (m_ids.size() < 2) rowError = "the sequence has a user id but no item ids";
        m_ids.resize(std::max<size_t>(m_ids.size(), 2));
        m_position = 1;
        return true;
    }

    std::string_view getCell(int column) override { return m_ids[column == 0 ? 0 : m_position]; }

private:
    void splitIds() {
        m_ids.clear();
        for (const std::string& text : m_row.cells) {
            for (std::string_view remaining = trimWhitespace(text); !remaining.empty();) {
                m_ids.push_back(remaining.substr(0, remaining.find_first_of(" \t")));
                remaining = trimWhitespace(remaining.substr(m_ids.back().size()));
            }
        }
    }

    GridRow m_row;
    std::vector<std::string_view> m_ids;
    size_t m_position = 0;
};

/// Returns whether a grid without a header contains user sequences. A few columns of constant count could also be user,
/// item, rating and timestamp, so they are not treated as sequences.
bool isSequenceFormat(const GridShape& shape, std::string_view separator) {
    if (shape.columnCount == 2) return true;
    if (shape.regularity > 0.8 && (separator != " " || shape.columnCount <= 4)) return false;
    std::set<std::string_view> users;
    for (const GridRow& row : shape.rows) users.insert(row.cells.empty() ? std::string_view() : row.cells.front());
    return safeDivide(users.size(), shape.rows.size()) > 0.9;
}

/// Returns column names for a file without a header: the documented names for MovieLens files, and otherwise 1-based
/// column numbers for the user to map.
Strings inferColumnNames(const std::string& fileName, std::string_view separator, size_t columnCount) {
    if (columnCount == 4 && (separator == "::" || fileName == "u.data")) return {"user", "item", "rating", "timestamp"};
    if (columnCount == 3 && separator == "::") return {"item", "title", "genres"};
    Strings columns;
    if (fileName == "u.item") columns = {"item", "title"};
    while (columns.size() < columnCount) columns.push_back(std::to_string(columns.size() + 1));
    return columns;
}

}  // namespace

GridShape inferGridShape(GridSource& source, const ReadOptions& options) {
    GridShape shape;
    std::map<size_t, int> rowCountByColumnCount;
    size_t sampleBytes = 0;
    for (GridRow row;
         shape.rows.size() < maxSampleRows && sampleBytes < limits::maxLineBytes && readNonEmptyRow(source, row);) {
        ++rowCountByColumnCount[row.cells.size()];
        for (const std::string& cell : row.cells) sampleBytes += sizeof(std::string) + cell.size();
        shape.rows.push_back(row);
    }
    for (const auto& [columnCount, rowCount] : rowCountByColumnCount) {
        if (const double fraction = safeDivide(rowCount, shape.rows.size());
            columnCount > 1 && fraction >= shape.regularity) {
            shape.columnCount = columnCount;
            shape.regularity = fraction;
        }
    }

    const size_t candidateCount = std::min(shape.rows.size(), maxTitleRows);
    for (size_t index = 0; index < candidateCount; ++index) {
        const auto matchCount = static_cast<int>(std::ranges::count_if(shape.rows[index].cells, options.isKnownColumn));
        if (matchCount < 2 || matchCount <= shape.knownColumnCount) continue;
        shape.knownColumnCount = matchCount;
        shape.headerIndex = index;
    }
    // Without recognised names, the header is the first complete row, unless that row appears to be data.
    for (size_t index = 0; index < candidateCount && !shape.headerIndex && shape.regularity > 0.5; ++index) {
        if (countCellsToLastValue(shape.rows[index]) < shape.columnCount) continue;
        if (isHeaderRow(shape.rows[index], options)) shape.headerIndex = index;
        break;
    }
    return shape;
}

std::unique_ptr<TableReader> readGrid(std::unique_ptr<GridSource> source, const ReadOptions& options,
                                      const std::string& fileName, std::string_view separator) {
    GridShape shape = inferGridShape(*source, options);
    if (shape.rows.empty()) throw InputError("{} is empty.", fileName);

    if (!shape.headerIndex && options.allowsSequenceFormat && !separator.empty() &&
        isSequenceFormat(shape, separator)) {
        if (std::ranges::any_of(shape.rows.front().cells, options.isKnownColumn)) shape.rows.pop_front();
        auto table = std::make_unique<SequenceTable>(std::move(source), std::move(shape.rows));
        table->formatName = "user sequences, one per line";
        table->columns = {"user", "item"};
        return table;
    }

    Strings columns = inferColumnNames(fileName, separator, std::max<size_t>(shape.columnCount, 1));
    if (shape.headerIndex) {
        columns.clear();
        for (const std::string& cell : shape.rows[*shape.headerIndex].cells) columns.emplace_back(trimWhitespace(cell));
        shape.rows.erase(shape.rows.begin(), shape.rows.begin() + static_cast<ptrdiff_t>(*shape.headerIndex) + 1);
    }
    auto table = std::make_unique<ColumnTable>(std::move(source), std::move(shape.rows));
    table->formatName = separator.empty() ? "worksheet" : fmt::format("text separated by {:?}", separator);
    table->columns = std::move(columns);
    table->rejectsExtraFields = !separator.empty();
    return table;
}

}  // namespace itsrec
