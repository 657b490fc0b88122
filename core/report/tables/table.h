#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "util/strings.h"
#include "util/task_context.h"

namespace itsrec {

/// A table cell: text, or a number with an optional standard deviation or confidence interval.
struct Cell {
    Cell() = default;
    // NOLINTBEGIN(google-explicit-constructor): rows are written as initializer lists.
    Cell(std::string content) : text(std::move(content)) {}
    Cell(const char* content) : text(content) {}
    // NOLINTEND(google-explicit-constructor)

    static Cell fromCount(int64_t value);
    /// Returns a numeric cell with `decimals` displayed digits, or an empty cell if `value` is std::nullopt.
    static Cell fromNumber(std::optional<double> value, int decimals = 4);
    /// Returns a cell that CSV, XLSX and JSON store as `value`, and that is displayed as `displayLabel`.
    static Cell fromLabeledText(std::string value, std::string displayLabel);

    /// Returns `label`, or `text` if there is no label.
    const std::string& getDisplayText() const { return label.empty() ? text : label; }
    /// Returns the display text or, if that is empty, the formatted number: "0.0512 ± 0.0007" or
    /// "+0.0031 [+0.0012, +0.0050]".
    std::string toDisplayString() const;

    std::string text;   ///< Exported only if there is no `number`.
    std::string label;  ///< Displayed instead of `text`, unless it is empty.
    std::optional<double> number;
    std::optional<double> deviation;
    std::optional<std::pair<double, double>> interval;
    int decimals = 0;
    bool isSigned = false;
    bool isBold = false;
    bool isMuted = false;   ///< The window draws the cell in grey.
    float barFraction = 0;  ///< The window draws a bar over this fraction of the cell's width.
};

using Row = std::vector<Cell>;

/// The table type of the window, the terminal and every export. Rows can be generated on demand, so a table with one
/// row per interaction need not fit in memory.
///
/// Each column has a stable name, which code and the CSV, XLSX and JSON formats use, and which must never change. The
/// window, the terminal, Markdown, LaTeX and HTML display its label instead.
struct Table {
    std::string caption;
    Strings headers;                            ///< The stable name of each column.
    std::map<std::string, std::string> labels;  ///< Maps a column name to its label, where the two differ.
    /// Maps the name of a test metric column to the validation column that the window sorts by instead.
    std::map<std::string, std::string> sortRedirects;
    Strings conclusions;  ///< Sentences that interpret the results.
    Strings notes;
    std::vector<int64_t> ids;  ///< The run id, item index or user index of each row; may be empty.
    int64_t rowCount = 0;
    std::function<Row(int64_t)> row;  ///< Returns the row with an index in [0, rowCount).

    /// Returns the label of each column, which defaults to its name.
    Strings getColumnLabels() const;
    /// Returns the index of the first column with this stable `name`, or std::nullopt.
    std::optional<size_t> findColumn(std::string_view name) const;
    /// Returns the conclusions followed by the notes.
    Strings getFootnotes() const;

    void setRows(std::vector<Row> rows);
    /// Returns all rows, without a copy if they were passed to setRows().
    std::shared_ptr<const std::vector<Row>> getAllRows() const;
    /// Calls `visit` with each row in order and reports progress. Throws CancelledError if `context` is cancelled.
    void forEachRow(const TaskContext& context, const std::function<void(const Row&)>& visit) const;

    /// Returns the table with rows and columns swapped. `firstColumnName` names the column of the former headers.
    Table toTransposed(const std::string& firstColumnName) const;
    /// Returns the table as CSV, XLSX and JSON store it: without labels, and with standard deviations and interval
    /// bounds in the additional columns "NAME SD", "NAME low" and "NAME high".
    Table toMachineReadable() const;
    /// Returns whether each column has a number in any of the first 10,000 rows.
    std::vector<bool> findNumericColumns() const;
};

}  // namespace itsrec
