#pragma once

#include <map>
#include <vector>

#include "util/files.h"

namespace itsrec {

/// Reads a safetensors file without LibTorch. The file holds the size of its header in 8 bytes, a JSON header with the
/// dtype, shape and byte range of each tensor, and then the data. Every method throws RuntimeError if it is corrupt.
class SafetensorsReader {
public:
    /// The keys of `__metadata__` that checkpoints of this program have.
    static constexpr const char* checksumKey = "itsrec_xxh3";
    static constexpr const char* metadataKey = "itsrec_note";

    struct TensorEntry {
        std::string dtype;  ///< "F32", "F16" or "BF16".
        std::vector<int64_t> shape;
        uint64_t fileOffset = 0;
        uint64_t byteCount = 0;
    };

    /// Parses the header, and validates each shape against its byte range and each range against the file size.
    explicit SafetensorsReader(const fs::path& file);

    /// Returns the floating-point tensors by name. Tensors of other dtypes are skipped.
    const std::map<std::string, TensorEntry>& getTensors() const { return m_tensors; }
    /// Returns the text that was stored with a checkpoint, or an empty string.
    const std::string& getMetadata() const { return m_metadata; }
    bool hasChecksum() const { return !m_checksum.empty(); }

    /// Copies the `entry.byteCount` bytes of a tensor to `destination`.
    void readTensor(const TensorEntry& entry, char* destination);
    /// Reads every tensor, and throws unless the file has a checksum that matches them and the metadata.
    void verifyChecksum(const TaskContext& context);

private:
    void parseHeader(const std::string& headerText, uint64_t dataOffset, uint64_t dataSize);
    RuntimeError makeError(std::string_view reason) const;

    fs::path m_file;
    std::ifstream m_stream;
    std::map<std::string, TensorEntry> m_tensors;
    std::string m_checksum;
    std::string m_metadata;
};

/// Returns the checksum of a checkpoint with this `metadata`. `getBytes` returns the data of each of the sorted
/// `names`.
std::string computeCheckpointChecksum(const std::string& metadata, const std::vector<std::string>& names,
                                      const std::function<std::string_view(const std::string& name)>& getBytes);

}  // namespace itsrec
