#pragma once

#include "support/temp_workspace.h"

// Writers of test input in each file format. They have no code in common with the readers under test.

namespace itsrec::test {

std::string toCsv(const Cells& cells, char separator = ',');
std::string toJsonLines(const Cells& cells);
std::string toParquet(const Cells& cells);

/// `codec` is "gzip" or "zstd".
std::string compressBytes(std::string_view bytes, const std::string& codec);
std::string makeZipArchive(const std::vector<std::pair<std::string, std::string>>& members);

/// Writes an XLSX `file` and returns its path. Integers become numeric cells, or date cells in a column named "time".
fs::path writeWorkbook(const fs::path& file, const std::vector<std::pair<std::string, Cells>>& sheets);

}  // namespace itsrec::test
