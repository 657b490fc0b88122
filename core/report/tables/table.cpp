#include "report/tables/table.h"

#include <fmt/format.h>

namespace itsrec {
namespace {

/// The Table::row function that setRows() installs. As a named type it can be detected, which avoids copying rows.
struct StoredRows {
    std::shared_ptr<const std::vector<Row>> rows;

    Row operator()(int64_t index) const { return (*rows)[index]; }
};

std::vector<bool> findMatchingColumns(const Table& table, bool (*predicate)(const Cell&)) {
    std::vector<bool> columns(table.headers.size());
    const auto scanRow = [&](const Row& row) {
        for (size_t column = 0; column < row.size(); ++column) {
            if (predicate(row[column])) columns[column] = true;
        }
    };
    const auto* stored = table.row.target<StoredRows>();
    constexpr int64_t maxScannedRowCount = 10'000;
    for (int64_t index = 0; index < std::min(table.rowCount, maxScannedRowCount); ++index) {
        if (stored != nullptr) {
            scanRow((*stored->rows)[index]);
        } else {
            scanRow(table.row(index));
        }
    }
    return columns;
}

}  // namespace

Cell Cell::fromCount(int64_t value) { return fromNumber(static_cast<double>(value), 0); }

Cell Cell::fromNumber(std::optional<double> value, int decimals) {
    Cell cell;
    cell.number = value;
    cell.decimals = decimals;
    return cell;
}

Cell Cell::fromLabeledText(std::string value, std::string displayLabel) {
    Cell cell(std::move(value));
    cell.label = std::move(displayLabel);
    return cell;
}

std::string Cell::toDisplayString() const {
    if (!number || !text.empty()) return getDisplayText();
    if (decimals == 0) return formatCount(static_cast<int64_t>(*number));
    const auto formatValue = [&](double value) {
        return isSigned ? fmt::format("{:+.{}f}", value, decimals) : fmt::format("{:.{}f}", value, decimals);
    };
    if (deviation) return fmt::format("{} ± {}", formatValue(*number), formatValue(*deviation));
    if (interval)
        return fmt::format("{} [{}, {}]", formatValue(*number), formatValue(interval->first),
                           formatValue(interval->second));
    return formatValue(*number);
}

Strings Table::getColumnLabels() const {
    Strings columnLabels;
    for (const std::string& name : headers) columnLabels.push_back(labels.contains(name) ? labels.at(name) : name);
    return columnLabels;
}

std::optional<size_t> Table::findColumn(std::string_view name) const {
    const auto header = std::ranges::find(headers, name);
    if (header == headers.end()) return std::nullopt;
    return header - headers.begin();
}

Strings Table::getFootnotes() const {
    Strings footnotes = conclusions;
    footnotes.insert(footnotes.end(), notes.begin(), notes.end());
    return footnotes;
}

void Table::setRows(std::vector<Row> rows) {
    rowCount = std::ssize(rows);
    row = StoredRows{std::make_shared<std::vector<Row>>(std::move(rows))};
}

std::shared_ptr<const std::vector<Row>> Table::getAllRows() const {
    if (const auto* stored = row.target<StoredRows>(); stored != nullptr && std::ssize(*stored->rows) == rowCount)
        return stored->rows;
    const auto rows = std::make_shared<std::vector<Row>>();
    for (int64_t index = 0; index < rowCount; ++index) rows->push_back(row(index));
    return rows;
}

void Table::forEachRow(const TaskContext& context, const std::function<void(const Row&)>& visit) const {
    ProgressReporter progress(context, "Exporting the table", rowCount);
    for (int64_t index = 0; index < rowCount; ++index) {
        visit(row(index));
        progress.setCompleted(index + 1);
    }
}

Table Table::toTransposed(const std::string& firstColumnName) const {
    Table result{.caption = caption, .headers = {firstColumnName}, .conclusions = conclusions, .notes = notes};
    const Strings columnLabels = getColumnLabels();
    std::vector<Row> rows;
    for (size_t column = 1; column < headers.size(); ++column)
        rows.push_back({Cell::fromLabeledText(headers[column], columnLabels[column])});
    for (int64_t index = 0; index < rowCount; ++index) {
        const Row cells = row(index);
        result.headers.push_back(cells.front().toDisplayString());
        for (size_t column = 1; column < cells.size(); ++column) rows[column - 1].push_back(cells[column]);
    }
    result.setRows(std::move(rows));
    return result;
}

Table Table::toMachineReadable() const {
    const std::vector<bool> hasDeviation =
        findMatchingColumns(*this, [](const Cell& cell) { return cell.deviation.has_value(); });
    const std::vector<bool> hasInterval =
        findMatchingColumns(*this, [](const Cell& cell) { return cell.interval.has_value(); });
    Table expanded{.caption = caption, .notes = getFootnotes(), .rowCount = rowCount};
    for (size_t column = 0; column < headers.size(); ++column) {
        expanded.headers.push_back(headers[column]);
        if (hasDeviation[column]) expanded.headers.push_back(headers[column] + " SD");
        if (hasInterval[column])
            expanded.headers.insert(expanded.headers.end(), {headers[column] + " low", headers[column] + " high"});
    }
    expanded.row = [getSourceRow = row, hasDeviation, hasInterval](int64_t index) {
        const Row sourceCells = getSourceRow(index);
        Row cells;
        for (size_t column = 0; column < sourceCells.size(); ++column) {
            const Cell& cell = sourceCells[column];
            const auto appendNumber = [&](std::optional<double> value) {
                cells.push_back(Cell::fromNumber(value, cell.decimals));
            };
            Cell& valueCell = cells.emplace_back(cell);
            valueCell.label.clear();
            valueCell.deviation.reset();
            valueCell.interval.reset();
            if (hasDeviation[column]) appendNumber(cell.deviation);
            if (!hasInterval[column]) continue;
            appendNumber(cell.interval ? std::optional(cell.interval->first) : std::nullopt);
            appendNumber(cell.interval ? std::optional(cell.interval->second) : std::nullopt);
        }
        return cells;
    };
    return expanded;
}

std::vector<bool> Table::findNumericColumns() const {
    return findMatchingColumns(*this, [](const Cell& cell) { return cell.number.has_value(); });
}

}  // namespace itsrec
