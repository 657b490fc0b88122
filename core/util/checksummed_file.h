#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "util/files.h"
#include "util/hash.h"

namespace itsrec {

/// Serialises a sequence of length-prefixed arrays. save() appends their checksum and writes the file atomically.
class ChecksummedWriter {
public:
    void add(const auto& values) { addBytes(asBytes(values)); }
    void add(const std::vector<std::string>& texts);
    void save(const fs::path& file);

private:
    void addBytes(std::string_view bytes);

    std::string m_bytes;
};

/// Reads the arrays of a ChecksummedWriter in the order in which they were added. The constructor throws RuntimeError
/// if the checksum does not match.
class ChecksummedReader {
public:
    explicit ChecksummedReader(const fs::path& file);

    template <typename T>
    void read(std::vector<T>& values) {
        const std::string_view bytes = readNextBytes(sizeof(T));
        values.resize(bytes.size() / sizeof(T));
        if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    }
    void read(std::string& text) { text = readNextBytes(sizeof(char)); }
    void read(std::vector<std::string>& texts);

private:
    std::string_view readNextBytes(size_t elementSize);
    RuntimeError makeError() const;

    fs::path m_file;
    std::string m_bytes;
    size_t m_position = 0;
};

}  // namespace itsrec
