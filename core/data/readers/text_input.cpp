#include "data/readers/text_input.h"

#include <simdjson.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "data/readers/limits.h"

namespace itsrec {
namespace {

constexpr size_t maxTextBlockBytes = 4 << 20;
static_assert(TextInput::padding >= simdjson::SIMDJSON_PADDING);

}  // namespace

TextInput::TextInput(std::unique_ptr<ByteStream> bytes, std::string fileName, const std::string& encoding,
                     std::string encodingKey)
    : m_bytes(std::move(bytes)),
      m_fileName(std::move(fileName)),
      m_encoding(encoding),
      m_encodingKey(std::move(encodingKey)) {
    if (ucnv_compareNames(encoding.c_str(), "UTF-8") != 0) {
        UErrorCode status = U_ZERO_ERROR;
        m_converter.reset(ucnv_open(encoding.c_str(), &status), ucnv_close);
        ucnv_setToUCallBack(m_converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
        if (U_FAILURE(status) != 0) {
            throw InputError("{} is set to the unknown encoding {}. Valid examples: UTF-8, windows-1252, UTF-16.",
                             m_encodingKey, quoteTruncated(encoding));
        }
    }
    m_nextBlock = std::async(std::launch::deferred, &TextInput::readBlock, this);
    if (peek(3) == "\xEF\xBB\xBF") m_start += 3;

    const std::string_view start = peek(1 << 16);
    const size_t firstLineBreak = start.find_first_of("\r\n");
    const size_t afterCarriageReturns = start.find_first_not_of('\r', firstLineBreak);
    if (afterCarriageReturns != std::string_view::npos && start[afterCarriageReturns] != '\n') m_lineEnd = '\r';
}

TextInput::Block TextInput::readBlock() {
    Block block{.text = std::string(m_blockSize, '\0')};
    block.text.resize(m_bytes->read(block.text));
    block.filePosition = m_bytes->getFilePosition();
    block.isLast = block.text.empty();
    if (m_converter) block.text = decodeToUtf8(block.text, block.isLast);
    return block;
}

std::string TextInput::decodeToUtf8(std::string_view bytes, bool isLast) {
    std::u16string utf16((2 * bytes.size()) + 8, u'\0');
    char16_t* end = utf16.data();
    const char* source = bytes.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_toUnicode(m_converter.get(), &end, end + utf16.size(), &source, source + bytes.size(), nullptr,
                   static_cast<UBool>(isLast), &status);
    if (U_FAILURE(status) != 0)
        throw InputError("{} is not valid {} text. Check {}.", m_fileName, m_encoding, m_encodingKey);
    std::string text;
    return icu::UnicodeString(0, utf16.data(), static_cast<int32_t>(end - utf16.data())).toUTF8String(text);
}

bool TextInput::fillBuffer() {
    if (!m_nextBlock.valid()) return false;
    const Block block = m_nextBlock.get();
    m_filePosition = block.filePosition;
    m_blockSize = std::min(2 * m_blockSize, maxTextBlockBytes);
    const auto launchPolicy = m_blockSize == maxTextBlockBytes ? std::launch::async : std::launch::deferred;
    if (!block.isLast) m_nextBlock = std::async(launchPolicy, &TextInput::readBlock, this);
    m_buffer.erase(0, m_start);
    m_start = 0;
    m_buffer.reserve(m_buffer.size() + block.text.size() + padding);
    m_buffer += block.text;
    return true;
}

std::string_view TextInput::peek(size_t count) {
    while (getBufferedText().size() < count && fillBuffer()) {
    }
    return getBufferedText().substr(0, count);
}

std::string_view TextInput::peekLine() {
    size_t end = getBufferedText().find(m_lineEnd);
    while (end == std::string_view::npos) {
        const size_t searchedBytes = getBufferedText().size();
        if (searchedBytes > limits::maxLineBytes) {
            throw InputError("{}, line {}: the line is longer than {} MiB, which is the limit.", m_fileName, m_line,
                             limits::maxLineBytes >> 20);
        }
        if (!fillBuffer()) return getBufferedText();
        end = getBufferedText().find(m_lineEnd, searchedBytes);
    }
    return getBufferedText().substr(0, end + 1);
}

std::string_view TextInput::peekAll() {
    const std::string_view content = peek(limits::maxInMemoryFileBytes + 1);
    if (content.size() <= limits::maxInMemoryFileBytes) return content;
    throw InputError(
        "{} must be read into memory, but exceeds the limit of {} MiB. This limit does not apply to JSON Lines, CSV, "
        "or Parquet without outer compression.",
        m_fileName, limits::maxInMemoryFileBytes >> 20);
}

std::string_view TextInput::consumeBytes(size_t count) {
    const std::string_view text = getBufferedText().substr(0, count);
    if (!simdjson::validate_utf8(text) || (m_line == 1 && text.find('\0') != std::string_view::npos)) {
        throw InputError(
            "{}, line {}: invalid {} text. If this is a text file, set {} to its encoding, such as windows-1252 or "
            "UTF-16.",
            m_fileName, m_line, m_encoding, m_encodingKey);
    }
    m_start += text.size();
    for (size_t position = text.find(m_lineEnd); position != std::string_view::npos;
         position = text.find(m_lineEnd, position + 1))
        ++m_line;
    return text;
}

}  // namespace itsrec
