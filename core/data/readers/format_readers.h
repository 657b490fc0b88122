#pragma once

#include "data/readers/table_reader.h"
#include "data/readers/text_input.h"

namespace itsrec {

/// A decompressed and decoded file whose content has not been consumed yet.
struct OpenedFile {
    static constexpr size_t maxHeadBytes = 1 << 20;

    const ReadOptions& options;
    std::unique_ptr<TextInput> text;
    std::string head;  ///< The first `maxHeadBytes` of `text`, for format detection.
};

// Each function returns a reader if `file` is in its format. Otherwise it returns nullptr and consumes no input.
// To add a format, declare its function here and add it to `formatReaders` in table_reader.cpp.
std::unique_ptr<TableReader> openParquet(OpenedFile& file);
std::unique_ptr<TableReader> openJsonLines(OpenedFile& file);
std::unique_ptr<TableReader> openJsonDocument(OpenedFile& file);
std::unique_ptr<TableReader> openDelimited(OpenedFile& file);

/// Opens a worksheet of the XLSX workbook `options.file`. `members` lists the members of its zip archive.
std::unique_ptr<TableReader> openWorkbook(const ReadOptions& options, const Strings& members);

/// Returns the index in `names` of `options.sheet`, ignoring letter case, or 0 if no sheet is requested and there is
/// only one. Throws SheetRequiredError otherwise, and InputError if `names` is empty.
size_t selectSheet(const ReadOptions& options, const Strings& names);

}  // namespace itsrec
