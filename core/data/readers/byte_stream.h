#pragma once

#include <memory>
#include <span>
#include <string>

#include "util/files.h"
#include "util/strings.h"

namespace itsrec {

/// A sequential stream of the decompressed content of a file.
class ByteStream {
public:
    virtual ~ByteStream() = default;

    /// Reads up to `buffer.size()` bytes. Returns the number of bytes read, which is 0 at the end of the stream.
    /// Throws InputError if the file is corrupt or exceeds limits::maxCompressionRatio.
    virtual size_t read(std::span<char> buffer) = 0;
    /// Returns the byte offset in the file on disk, for progress reporting.
    virtual int64_t getFilePosition() const = 0;
};

/// Returns the first `count` bytes of `file` without decompressing them, or fewer if the file is shorter.
std::string readFirstBytes(const fs::path& file, size_t count);

/// Returns the member names of the zip archive `file`, except directories and hidden files. The result is empty if
/// `file` is not a zip archive.
Strings listZipMembers(const fs::path& file);

/// Opens an uncompressed, gzip or zstd `file` or, if `member` is not empty, that member of a zip archive.
/// Throws InputError if it cannot be opened.
std::unique_ptr<ByteStream> openByteStream(const fs::path& file, const std::string& member = {});
std::unique_ptr<ByteStream> makeMemoryStream(std::string bytes);

}  // namespace itsrec
