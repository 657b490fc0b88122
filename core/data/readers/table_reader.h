#pragma once

#include <functional>
#include <memory>

#include "util/files.h"
#include "util/strings.h"

namespace itsrec {

/// Reads a file of any supported format row by row, as text cells in named columns.
class TableReader {
public:
    virtual ~TableReader() = default;

    /// Advances to the next non-empty row. Returns false at the end of the file.
    virtual bool readNextRow() = 0;
    /// Returns the trimmed cell at index `column` of the current row. A missing value is empty, and the elements of a
    /// list are joined. The view is valid until the next readNextRow().
    virtual std::string_view getCell(int column) = 0;
    /// Returns the byte offset in the file on disk, for progress reporting.
    virtual int64_t getFilePosition() const = 0;

    std::string formatName;  ///< The display name of the format, such as "JSON Lines".
    Strings columns;         ///< JSON readers append a column when they encounter a new key.
    Strings sheets;          ///< The worksheets of a workbook, or the members of an archive.
    int64_t line = 0;        ///< The 1-based line on which the current row starts.
    std::string rowError;    ///< The reason why the current row is malformed; empty if it is valid.
};

struct ReadOptions {
    fs::path file;
    std::string sheet;
    std::string sheetKey = "data.sheet";  ///< Error messages name this setting and `encodingKey`.
    std::string encoding = "UTF-8";
    std::string encodingKey = "data.encoding";
    bool allowsSequenceFormat = false;  ///< A file without a header may contain one user sequence per line.
    /// Returns whether a cell is a recognised column name, which distinguishes the header from title rows above it.
    std::function<bool(std::string_view)> isKnownColumn = [](std::string_view) { return false; };
};

/// Thrown if a workbook or archive has several sheets and none is selected, or if the selected one does not exist.
class SheetRequiredError : public InputError {
public:
    SheetRequiredError(const ReadOptions& options, Strings names);

    Strings sheets;
};

/// Detects the format of `options.file` from its content and returns a reader for it. Throws InputError if the file is
/// empty, corrupt or in an unsupported format.
std::unique_ptr<TableReader> openTable(const ReadOptions& options);

}  // namespace itsrec
