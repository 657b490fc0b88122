#include "data/numbers.h"

#include <cmath>

#include "util/strings.h"

namespace itsrec {
namespace {

/// Returns `digits` without thousands separators, or std::nullopt if they do not delimit groups of three digits.
std::optional<std::string> stripThousandsSeparators(std::string_view digits) {
    std::string stripped;
    size_t groupLength = 0;
    bool hasSeparator = false;
    for (size_t position = 0; position < digits.size(); ++position) {
        if (isDigit(digits[position])) {
            stripped += digits[position];
            ++groupLength;
            continue;
        }
        const std::string_view remaining = digits.substr(position);
        if (remaining.starts_with("\u00A0") || remaining.starts_with("\u202F") || remaining.starts_with("\u2019")) {
            position += remaining.starts_with("\u00A0") ? 1 : 2;
        } else if (!contains(std::string_view(",. '"), remaining.front())) {
            return std::nullopt;
        }
        if (groupLength == 0 || groupLength > 3 || (hasSeparator && groupLength != 3)) return std::nullopt;
        hasSeparator = true;
        groupLength = 0;
    }
    return hasSeparator && groupLength != 3 ? std::nullopt : std::optional(stripped);
}

}  // namespace

std::optional<std::string> normalizeNumber(std::string_view text) {
    const std::string sign = text.starts_with('-') ? "-" : "";
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    if (text.empty()) return std::nullopt;

    const size_t separatorPosition = text.find_last_of(".,");
    const bool hasSingleDecimalPoint = separatorPosition != std::string_view::npos &&
                                       text.find_first_of(".,") == separatorPosition && text[separatorPosition] == '.';
    const bool hasPointAndComma = text.find('.') != std::string_view::npos && text.find(',') != std::string_view::npos;
    if (!hasSingleDecimalPoint && !hasPointAndComma && !text.starts_with("0,")) {
        if (const auto integerPart = stripThousandsSeparators(text)) return sign + *integerPart;
    }
    if (separatorPosition == std::string_view::npos || text.find(text[separatorPosition]) != separatorPosition)
        return std::nullopt;
    const auto integerPart = stripThousandsSeparators(text.substr(0, separatorPosition));
    const std::string_view fraction = text.substr(separatorPosition + 1);
    if (!integerPart || (integerPart->empty() && fraction.empty()) || !std::ranges::all_of(fraction, isDigit))
        return std::nullopt;
    return sign + (integerPart->empty() ? "0" : *integerPart) + '.' + std::string(fraction);
}

std::optional<double> parseLocalizedNumber(std::string_view text) {
    const auto number = parseNumber<double>(normalizeNumber(text).value_or(std::string(text)));
    return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<int32_t> parseVotes(std::string_view text) {
    if (text.empty()) return 0;
    if (text.starts_with('[')) text = trimWhitespace(text.substr(1, text.find_first_of(",]") - 1));
    auto votes = parseNumber<double>(stripThousandsSeparators(text).value_or(""));
    if (!votes) votes = parseLocalizedNumber(text.substr(0, text.find_first_of(" /")));
    if (!votes || std::abs(*votes) > 2e9 || *votes != std::floor(*votes)) return std::nullopt;
    return static_cast<int32_t>(*votes);
}

}  // namespace itsrec
