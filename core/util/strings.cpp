#include "util/strings.h"

#include <fmt/format.h>

#include <numeric>

namespace itsrec {
namespace {

size_t computeEditDistance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char character : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.size(); ++j) {
            const size_t substitutionCost = diagonal + (character == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({substitutionCost, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string_view trimWhitespace(std::string_view text) {
    constexpr std::string_view noBreakSpace = "\xC2\xA0";
    while (!text.empty() && (isSpace(text.front()) || text.starts_with(noBreakSpace))) {
        text.remove_prefix(isSpace(text.front()) ? 1 : 2);
    }
    while (!text.empty() && (isSpace(text.back()) || text.ends_with(noBreakSpace))) {
        text.remove_suffix(isSpace(text.back()) ? 1 : 2);
    }
    return text;
}

std::string toLowercase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

Strings splitList(std::string_view text) {
    Strings parts;
    while (!text.empty()) {
        const size_t end = std::min(text.find(','), text.size());
        if (const auto part = trimWhitespace(text.substr(0, end)); !part.empty()) parts.emplace_back(part);
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return parts;
}

std::string quoteTruncated(std::string_view text) {
    size_t length = std::min<size_t>(text.size(), 60);
    while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;  // Completes a UTF-8 sequence.
    std::string prefix(text.substr(0, length));
    std::ranges::replace_if(prefix, [](unsigned char c) { return c < ' '; }, ' ');
    return fmt::format("\"{}{}\"", prefix, length < text.size() ? "…" : "");
}

std::string findClosestMatch(std::string_view word, const Strings& candidates) {
    const std::string lower = toLowercase(word);
    return *std::ranges::min_element(candidates, {}, [&](const std::string& candidate) {
        return candidate.ends_with('.' + lower) ? 0 : computeEditDistance(lower, toLowercase(candidate));
    });
}

std::string formatCount(int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string pluralize(int64_t count, std::string_view singular) {
    return fmt::format("{} {}{}", formatCount(count), singular, count == 1 ? "" : "s");
}

std::string formatBytes(int64_t bytes) {
    const auto size = static_cast<double>(bytes);
    if (size >= 1e9) return fmt::format("{:.1f} GB", size / 1e9);
    if (size >= 1e6) return fmt::format("{:.0f} MB", size / 1e6);
    return fmt::format("{:.0f} kB", size / 1e3);
}

std::string formatDuration(double seconds) {
    if (seconds >= 5400) return fmt::format("{:.1f} h", seconds / 3600);
    if (seconds >= 90) return fmt::format("{:.0f} min", seconds / 60);
    return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 1 : 0);
}

}  // namespace itsrec
