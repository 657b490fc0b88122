#pragma once

#include <future>
#include <optional>

#include "data/readers/byte_stream.h"

struct UConverter;

namespace itsrec {

/// Decodes a byte stream to UTF-8 and provides buffered access by line or byte count. For a large file, the next block
/// is decompressed on another thread while the current one is parsed.
class TextInput {
public:
    /// Every returned view is followed by at least this many readable bytes, as simdjson requires.
    static constexpr size_t padding = 64;

    /// Error messages name `fileName` and the setting `encodingKey`. Throws InputError if `encoding` is unknown.
    TextInput(std::unique_ptr<ByteStream> bytes, std::string fileName, const std::string& encoding = "UTF-8",
              std::string encodingKey = {});

    /// Returns the next `count` bytes, or fewer at the end of the file, without consuming them. Each peek function
    /// invalidates previously returned views.
    std::string_view peek(size_t count);
    /// Returns the next line including its terminator, or an empty view at the end of the file. Throws InputError if
    /// the line exceeds limits::maxLineBytes.
    std::string_view peekLine();
    /// Consumes and returns `count` bytes that were already peeked. Throws InputError if they are not valid text.
    std::string_view consumeBytes(size_t count);
    std::string_view consumeLine() { return consumeBytes(peekLine().size()); }
    /// Returns all remaining bytes. Throws InputError if they exceed limits::maxInMemoryFileBytes.
    std::string_view peekAll();

    /// Returns the 1-based number of the next unconsumed line.
    int64_t getLineNumber() const { return m_line; }
    int64_t getFilePosition() const { return m_filePosition; }
    const std::string& getFileName() const { return m_fileName; }

private:
    struct Block {
        std::string text;
        int64_t filePosition = 0;
        bool isLast = false;
    };

    Block readBlock();
    std::string decodeToUtf8(std::string_view bytes, bool isLast);
    bool fillBuffer();
    std::string_view getBufferedText() const { return std::string_view(m_buffer).substr(m_start); }

    std::unique_ptr<ByteStream> m_bytes;
    std::string m_fileName;
    std::string m_encoding;
    std::string m_encodingKey;
    std::shared_ptr<UConverter> m_converter;  ///< Null if the input is already UTF-8.
    std::string m_buffer;
    size_t m_start = 0;
    size_t m_blockSize = 4096;  ///< Doubles with each block, so that small files allocate little.
    char m_lineEnd = '\n';
    int64_t m_line = 1;
    int64_t m_filePosition = 0;
    std::future<Block> m_nextBlock;  ///< Declared last, so that its thread is joined before members are destroyed.
};

}  // namespace itsrec
