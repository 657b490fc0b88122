#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace itsrec {

using Strings = std::vector<std::string>;

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

bool contains(const auto& range, const auto& value) {
    return std::find(range.begin(), range.end(), value) != range.end();
}

/// Returns `text` without leading and trailing whitespace, including no-break spaces.
std::string_view trimWhitespace(std::string_view text);
/// Converts the ASCII letters of `text` to lower case, independently of the locale.
std::string toLowercase(std::string_view text);
/// Returns the trimmed, non-empty elements of the comma-separated `text`.
Strings splitList(std::string_view text);
/// Returns about the first 60 bytes of `text` in quotes, with control characters replaced, for an error message.
std::string quoteTruncated(std::string_view text);
/// Returns the element of the non-empty `candidates` with the minimum case-insensitive edit distance to `word`.
std::string findClosestMatch(std::string_view word, const Strings& candidates);

/// Returns std::nullopt unless all of `text` is a valid `Number`.
template <typename Number>
std::optional<Number> parseNumber(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return number;
}

/// Returns `numerator` / `denominator`, or 0 if `denominator` is 0.
constexpr double safeDivide(auto numerator, auto denominator) {
    return denominator == 0 ? 0 : static_cast<double>(numerator) / static_cast<double>(denominator);
}

std::string formatCount(int64_t count);                           ///< "12,345"
std::string pluralize(int64_t count, std::string_view singular);  ///< "1 run", "2 runs"
std::string formatBytes(int64_t bytes);                           ///< "1.2 GB"
std::string formatDuration(double seconds);                       ///< "45 s", "6 min", "2.5 h"

}  // namespace itsrec
