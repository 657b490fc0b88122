#pragma once

#include "report/tables/table.h"
#include "util/files.h"

namespace itsrec {

struct ExportFormat {
    std::string extension;  ///< In lowercase, with the leading dot.
    std::string label;
    void (*write)(const Table& table, const fs::path& file, const TaskContext& context);
};

const std::vector<ExportFormat>& getExportFormats();

/// Writes `table` to `file` atomically, in the format of the file's extension. Throws InputError for an unknown
/// extension, and CancelledError if `context` is cancelled. After any exception an existing file is unchanged.
void exportTable(const Table& table, const fs::path& file, const TaskContext& context = {});

/// Returns `table` as aligned text for a terminal, with its caption and footnotes. Throws CancelledError if `context`
/// is cancelled.
std::string formatAsText(const Table& table, const TaskContext& context = {});
/// Returns the columns of the CSV export as tab-separated values, for pasting into a spreadsheet.
std::string formatAsTsv(const Table& table);

// The writers of the formats write directly to `file`. Each throws CancelledError if `context` is cancelled.
void writeCsv(const Table& table, const fs::path& file, const TaskContext& context);
void writeXlsx(const Table& table, const fs::path& file, const TaskContext& context);
void writeLatex(const Table& table, const fs::path& file, const TaskContext& context);
void writeMarkdown(const Table& table, const fs::path& file, const TaskContext& context);
void writeJson(const Table& table, const fs::path& file, const TaskContext& context);

}  // namespace itsrec
