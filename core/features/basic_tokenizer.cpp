#include "features/basic_tokenizer.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <array>

#include "util/strings.h"

namespace itsrec {
namespace {

bool isIdeograph(UChar32 c) {
    constexpr std::array<std::pair<UChar32, UChar32>, 7> blocks{{{0x4E00, 0x9FFF},
                                                                 {0x3400, 0x4DBF},
                                                                 {0x20000, 0x2A6DF},
                                                                 {0x2A700, 0x2B81F},
                                                                 {0x2B920, 0x2CEAF},
                                                                 {0xF900, 0xFAFF},
                                                                 {0x2F800, 0x2FA1F}}};
    return std::ranges::any_of(blocks, [&](const auto& block) { return c >= block.first && c <= block.second; });
}

bool hasCategory(UChar32 c, uint32_t categories) { return ((1U << u_charType(c)) & categories) != 0; }

/// Returns `text` with `options` applied, non-ASCII control characters removed, and spaces around the characters that
/// are separate tokens.
std::string normalizeUnicode(std::string_view text, const NormalizerOptions& options) {
    const icu::UnicodeString source = icu::UnicodeString::fromUTF8(text);
    icu::UnicodeString cleaned;
    for (int32_t position = 0; position < source.length(); position = source.moveIndex32(position, 1)) {
        const UChar32 c = source.char32At(position);
        if (c >= 0x80 && (c == 0xFFFD || hasCategory(c, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK))) continue;
        const bool isSeparateToken = options.splitIdeographs && isIdeograph(c);
        if (isSeparateToken) cleaned.append(u' ');
        cleaned.append(c >= 0x80 && u_isUWhiteSpace(c) != 0 ? UChar32{' '} : c);
        if (isSeparateToken) cleaned.append(u' ');
    }
    UErrorCode status = U_ZERO_ERROR;
    if (options.stripAccents) cleaned = icu::Normalizer2::getNFDInstance(status)->normalize(cleaned, status);

    icu::UnicodeString spaced;
    for (int32_t position = 0; position < cleaned.length(); position = cleaned.moveIndex32(position, 1)) {
        const UChar32 c = cleaned.char32At(position);
        if (options.stripAccents && hasCategory(c, U_GC_MN_MASK)) continue;
        const bool isSeparateToken = hasCategory(c, U_GC_P_MASK);
        if (isSeparateToken) spaced.append(u' ');
        spaced.append(options.lowercase ? u_tolower(c) : c);
        if (isSeparateToken) spaced.append(u' ');
    }
    std::string utf8;
    return spaced.toUTF8String(utf8);
}

}  // namespace

void forEachToken(std::string_view text, const NormalizerOptions& options,
                  const std::function<bool(std::string_view)>& visit) {
    const auto isNonAscii = [](char c) { return (c & 0x80) != 0; };
    const std::string normalized = std::ranges::any_of(text, isNonAscii) ? normalizeUnicode(text, options)
                                   : options.lowercase                   ? toLowercase(text)
                                                                         : std::string(text);
    std::string token;
    const auto flushToken = [&] {
        const bool shouldContinue = token.empty() || visit(token);
        token.clear();
        return shouldContinue;
    };
    for (const char& c : normalized) {
        if (isLetter(c) || isDigit(c) || isNonAscii(c)) {
            token += c;
        } else if (c == ' ' || c == '\t' || c == '\n' || c == '\r') {
            if (!flushToken()) return;
        } else if (c > ' ' && c != '\x7F') {  // Punctuation is a separate token; control characters are dropped.
            if (!flushToken() || !visit({&c, 1})) return;
        }
    }
    flushToken();
}

std::string removeNonAscii(std::string text) {
    std::erase_if(text, [](char byte) { return (byte & 0x80) != 0; });
    return text;
}

}  // namespace itsrec
