#include "util/safetensors_reader.h"

#include "util/hash.h"
#include "util/json.h"
#include "util/strings.h"

namespace itsrec {

SafetensorsReader::SafetensorsReader(const fs::path& file) : m_file(file), m_stream(openInputFile(file)) {
    constexpr uint64_t maxHeaderSize = 100'000'000;  // The limit of the format's reference implementation.
    const uint64_t fileSize = fs::file_size(file);
    uint64_t headerSize = 0;
    if (!m_stream.read(reinterpret_cast<char*>(&headerSize), sizeof headerSize) ||
        headerSize > std::min(maxHeaderSize, fileSize - sizeof headerSize)) {
        throw makeError("the header is truncated");
    }
    std::string headerText(headerSize, '\0');
    m_stream.read(headerText.data(), std::ssize(headerText));
    try {
        const uint64_t dataOffset = sizeof headerSize + headerSize;
        parseHeader(headerText, dataOffset, fileSize - dataOffset);
    } catch (const Json::exception& error) {
        throw makeError(error.what());
    }
}

void SafetensorsReader::parseHeader(const std::string& headerText, uint64_t dataOffset, uint64_t dataSize) {
    static const std::map<std::string, uint64_t> elementSizes{{"F32", 4}, {"F16", 2}, {"BF16", 2}};
    const auto limitDepth = [&](int depth, Json::parse_event_t, const Json&) {
        if (depth > 3) throw makeError("the header is nested too deeply");
        return true;
    };
    const Json header = Json::parse(headerText, limitDepth);
    if (!header.is_object()) throw makeError("the header is not a JSON object");

    uint64_t totalByteCount = 0;
    for (const auto& [name, description] : header.items()) {
        if (name == "__metadata__") {
            m_checksum = description.value(checksumKey, "");
            m_metadata = description.value(metadataKey, "");
            continue;
        }
        TensorEntry entry{.dtype = description.at("dtype")};
        if (!elementSizes.contains(entry.dtype)) continue;
        const auto parseSize = [&](const Json& value) {
            if (!value.is_number_unsigned() || value.get<uint64_t>() > dataSize)
                throw makeError(fmt::format("tensor {} has a size or offset outside the file", quoteTruncated(name)));
            return value.get<uint64_t>();
        };
        entry.byteCount = elementSizes.at(entry.dtype);
        bool hasOverflowed = false;
        for (const Json& size : description.at("shape")) {
            entry.shape.push_back(static_cast<int64_t>(parseSize(size)));
            hasOverflowed = __builtin_mul_overflow(entry.byteCount, parseSize(size), &entry.byteCount) || hasOverflowed;
        }
        const uint64_t begin = parseSize(description.at("data_offsets").at(0));
        const uint64_t end = parseSize(description.at("data_offsets").at(1));
        if (hasOverflowed || begin > end || end - begin != entry.byteCount)
            throw makeError(fmt::format("the shape of tensor {} does not match its byte range", quoteTruncated(name)));
        totalByteCount += entry.byteCount;
        if (totalByteCount > dataSize) throw makeError("its tensors overlap");
        entry.fileOffset = dataOffset + begin;
        m_tensors[name] = std::move(entry);
    }
}

void SafetensorsReader::readTensor(const TensorEntry& entry, char* destination) {
    m_stream.seekg(static_cast<std::streamoff>(entry.fileOffset));
    if (!m_stream.read(destination, static_cast<std::streamsize>(entry.byteCount)))
        throw makeError("the data is truncated");
}

void SafetensorsReader::verifyChecksum(const TaskContext& context) {
    const auto names = std::views::keys(m_tensors);
    std::string buffer;
    const auto readBytes = [&](const std::string& name) -> std::string_view {
        context.throwIfCancelled();
        buffer.resize(m_tensors.at(name).byteCount);
        readTensor(m_tensors.at(name), buffer.data());
        return buffer;
    };
    if (computeCheckpointChecksum(m_metadata, {names.begin(), names.end()}, readBytes) != m_checksum)
        throw makeError("the checksum does not match");
}

RuntimeError SafetensorsReader::makeError(std::string_view reason) const {
    return RuntimeError("{} is corrupt: {}.", m_file.string(), reason);
}

std::string computeCheckpointChecksum(const std::string& metadata, const std::vector<std::string>& names,
                                      const std::function<std::string_view(const std::string& name)>& getBytes) {
    Hasher hasher;
    if (!metadata.empty()) hasher.add(metadata);
    for (const std::string& name : names) hasher.add(name).add(getBytes(name));
    return hasher.getDigest().toHex();
}

}  // namespace itsrec
