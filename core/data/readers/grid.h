#pragma once

#include <deque>

#include "data/readers/table_reader.h"

// The header detection and row reading that delimited text and worksheets share. The header is optional, and title rows
// may precede it.

namespace itsrec {

struct GridRow {
    int64_t line = 0;
    Strings cells;
};

class GridSource {
public:
    virtual ~GridSource() = default;

    /// Reads the next row into `row`. Returns false at the end of the input.
    virtual bool readRow(GridRow& row) = 0;
    virtual int64_t getFilePosition() const = 0;
};

/// The structure of a grid, inferred from a sample of its first rows.
struct GridShape {
    std::deque<GridRow> rows;           ///< The sampled rows, excluding empty ones.
    std::optional<size_t> headerIndex;  ///< An index into `rows`; std::nullopt if there is no header.
    int knownColumnCount = 0;           ///< The number of header cells with a recognised column name.
    size_t columnCount = 0;             ///< The mode of the cell count, among rows with multiple cells.
    double regularity = 0;              ///< The fraction of `rows` that have `columnCount` cells.
};

/// Consumes the first rows of `source`, and returns them with the inferred header and column count.
GridShape inferGridShape(GridSource& source, const ReadOptions& options);

/// Returns a reader of the rows of `source`. `separator` is empty for a worksheet.
/// Throws InputError, which names `fileName`, if there are no rows.
std::unique_ptr<TableReader> readGrid(std::unique_ptr<GridSource> source, const ReadOptions& options,
                                      const std::string& fileName, std::string_view separator);

}  // namespace itsrec
