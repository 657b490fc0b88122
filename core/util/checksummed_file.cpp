#include "util/checksummed_file.h"

#include <array>

namespace itsrec {

void ChecksummedWriter::addBytes(std::string_view bytes) {
    m_bytes += asBytes(std::array<uint64_t, 1>{bytes.size()});
    m_bytes += bytes;
}

void ChecksummedWriter::add(const std::vector<std::string>& texts) {
    add(std::array<uint64_t, 1>{texts.size()});
    for (const std::string& text : texts) addBytes(text);
}

void ChecksummedWriter::save(const fs::path& file) {
    m_bytes += hash128(m_bytes).toHex();
    writeFile(file, m_bytes);
}

ChecksummedReader::ChecksummedReader(const fs::path& file) : m_file(file), m_bytes(readFile(file)) {
    constexpr size_t checksumSize = 32;
    const std::string_view bytes = m_bytes;
    const size_t size = bytes.size() - std::min(checksumSize, bytes.size());
    if (hash128(bytes.substr(0, size)).toHex() != bytes.substr(size))
        throw RuntimeError("{} is corrupt: its checksum does not match.", file.string());
    m_bytes.resize(size);
}

void ChecksummedReader::read(std::vector<std::string>& texts) {
    std::vector<uint64_t> count;
    read(count);
    if (count.size() != 1 || count.front() > (m_bytes.size() - m_position) / sizeof(uint64_t)) throw makeError();
    texts.resize(count.front());
    for (std::string& text : texts) read(text);
}

std::string_view ChecksummedReader::readNextBytes(size_t elementSize) {
    uint64_t size = 0;
    if (m_bytes.copy(reinterpret_cast<char*>(&size), sizeof size, m_position) != sizeof size) throw makeError();
    m_position += sizeof size;
    if (size > m_bytes.size() - m_position || size % elementSize != 0) throw makeError();
    const std::string_view bytes = std::string_view(m_bytes).substr(m_position, size);
    m_position += size;
    return bytes;
}

RuntimeError ChecksummedReader::makeError() const {
    return RuntimeError("{} is corrupt: an array size before byte {} is invalid.", m_file.string(), m_position);
}

}  // namespace itsrec
