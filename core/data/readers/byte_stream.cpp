#include "data/readers/byte_stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/util/compression.h>

#include "data/readers/limits.h"
#include "util/platform.h"

namespace itsrec {
namespace {

InputError makeCorruptFileError(const fs::path& file, std::string_view cause) {
    return InputError("{} is truncated or corrupt ({}). Download or copy it again.", file.filename().string(), cause);
}

/// Rejects decompression bombs: addBytes() throws InputError when limits::maxCompressionRatio is exceeded.
class CompressionRatioGuard {
public:
    void addBytes(int64_t decompressedBytes, int64_t compressedBytes, const fs::path& file) {
        m_decompressedBytes += decompressedBytes;
        if (m_decompressedBytes <=
            limits::decompressionAllowanceBytes + (limits::maxCompressionRatio * compressedBytes))
            return;
        throw InputError(
            "{} decompresses to more than {} times its size, which is the limit. If the file is valid, decompress it "
            "first.",
            file.filename().string(), limits::maxCompressionRatio);
    }

private:
    int64_t m_decompressedBytes = 0;
};

class ArrowStream : public ByteStream {
public:
    ArrowStream(fs::path file, std::shared_ptr<arrow::io::InputStream> rawStream, arrow::Compression::type compression)
        : m_file(std::move(file)), m_rawStream(std::move(rawStream)), m_stream(m_rawStream) {
        if (compression == arrow::Compression::UNCOMPRESSED) return;
        m_codec = unwrapResult(arrow::util::Codec::Create(compression));
        m_stream = unwrapResult(arrow::io::CompressedInputStream::Make(m_codec.get(), m_rawStream));
    }

    size_t read(std::span<char> buffer) override {
        const int64_t byteCount = unwrapResult(m_stream->Read(std::ssize(buffer), buffer.data()));
        m_guard.addBytes(byteCount, getFilePosition(), m_file);
        return byteCount;
    }

    int64_t getFilePosition() const override { return m_rawStream->Tell().ValueOr(0); }

private:
    template <typename Value>
    Value unwrapResult(arrow::Result<Value> result) const {
        if (!result.ok()) throw makeCorruptFileError(m_file, trimWhitespace(result.status().message()));
        return std::move(result).ValueUnsafe();
    }

    fs::path m_file;
    std::unique_ptr<arrow::util::Codec> m_codec;
    std::shared_ptr<arrow::io::InputStream> m_rawStream;
    std::shared_ptr<arrow::io::InputStream> m_stream;
    CompressionRatioGuard m_guard;
};

class ZipStream : public ByteStream {
public:
    explicit ZipStream(fs::path file) : m_file(std::move(file)) {
        archive_read_support_format_zip_seekable(m_zip.get());
        if (archive_read_open_filename(m_zip.get(), m_file.c_str(), 1 << 16) != ARCHIVE_OK) {
            throw makeCorruptFileError(m_file, "the zip archive has no central directory");
        }
    }

    /// Advances to the next member and returns its name, or std::nullopt at the end of the archive.
    std::optional<std::string> readNextMember() {
        const Utf8Locale utf8Locale;
        archive_entry* entry = nullptr;
        const int status = archive_read_next_header(m_zip.get(), &entry);
        if (status == ARCHIVE_EOF) return std::nullopt;
        checkStatus(status != ARCHIVE_WARN ? status : ARCHIVE_OK);
        const char* name = archive_entry_pathname(entry);
        return name != nullptr ? name : "unnamed";
    }

    size_t read(std::span<char> buffer) override {
        const la_ssize_t byteCount = archive_read_data(m_zip.get(), buffer.data(), buffer.size());
        checkStatus(byteCount);
        m_guard.addBytes(byteCount, m_fileSize, m_file);
        return byteCount;
    }

    int64_t getFilePosition() const override { return archive_filter_bytes(m_zip.get(), -1); }

private:
    void checkStatus(int64_t status) const {
        if (status >= 0) return;
        const char* cause = archive_error_string(m_zip.get());
        throw makeCorruptFileError(m_file, trimWhitespace(cause != nullptr ? cause : "not a zip archive"));
    }

    fs::path m_file;
    int64_t m_fileSize = static_cast<int64_t>(fs::file_size(m_file));
    std::unique_ptr<archive, decltype(&archive_read_free)> m_zip{archive_read_new(), archive_read_free};
    CompressionRatioGuard m_guard;
};

}  // namespace

std::string readFirstBytes(const fs::path& file, size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(openInputFile(file).read(bytes.data(), std::ssize(bytes)).gcount());
    return bytes;
}

Strings listZipMembers(const fs::path& file) {
    Strings members;
    if (readFirstBytes(file, 4) != "PK\3\4") return members;
    ZipStream zip(file);
    while (const auto name = zip.readNextMember()) {
        if (!name->ends_with('/') && !fs::path(*name).filename().string().starts_with('.')) members.push_back(*name);
    }
    return members;
}

std::unique_ptr<ByteStream> openByteStream(const fs::path& file, const std::string& member) {
    if (!member.empty()) {
        auto zip = std::make_unique<ZipStream>(file);
        while (const auto name = zip->readNextMember()) {
            if (*name == member) return zip;
        }
        throw makeCorruptFileError(file, "missing member " + member);
    }
    const std::string magic = readFirstBytes(file, 4);
    auto compression = arrow::Compression::UNCOMPRESSED;
    if (magic.starts_with("\x1F\x8B")) compression = arrow::Compression::GZIP;
    if (magic == "\x28\xB5\x2F\xFD") compression = arrow::Compression::ZSTD;
    auto rawStream = arrow::io::ReadableFile::Open(file.string());
    if (!rawStream.ok()) throw InputError("Cannot open {}: {}", file.string(), rawStream.status().message());
    return std::make_unique<ArrowStream>(file, *rawStream, compression);
}

std::unique_ptr<ByteStream> makeMemoryStream(std::string bytes) {
    auto reader = std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(bytes)));
    return std::make_unique<ArrowStream>("", reader, arrow::Compression::UNCOMPRESSED);
}

}  // namespace itsrec
