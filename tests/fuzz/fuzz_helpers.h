#pragma once

#include "data/columns.h"
#include "util/hash.h"

namespace itsrec::fuzz {

/// Writes `bytes` to `file` without flushing them to disk, which would dominate the time of an iteration.
inline void writeInput(const fs::path& file, std::string_view bytes) {
    std::ofstream(file, std::ios::binary).write(bytes.data(), std::ssize(bytes));
}

/// Returns `bytes` as a checksummed file, so that mutations reach the code behind the checksum.
inline std::string appendChecksum(std::string_view bytes) { return std::string(bytes) + hash128(bytes).toHex(); }

/// Removes and returns the text of `input` before the first `separator`, or all of it.
inline std::string_view takeSection(std::string_view& input, std::string_view separator) {
    const std::string_view section = input.substr(0, input.find(separator));
    input.remove_prefix(std::min(input.size(), section.size() + separator.size()));
    return section;
}

/// Reads every cell of a file that holds `bytes`. Any exception but an InputError is a finding.
inline void readAllCells(std::string_view bytes) {
    static const TemporaryPath file(fs::temp_directory_path());
    static const ReadOptions options = makeReadOptions({.interactions = file.getPath()}, FileRole::Interactions, {});
    writeInput(file.getPath(), bytes);
    try {
        const auto table = openTable(options);
        while (table->readNextRow()) {
            for (int column = 0; column < std::ssize(table->columns); ++column) quoteTruncated(table->getCell(column));
        }
    } catch (const InputError&) {
        return;
    }
}

}  // namespace itsrec::fuzz
