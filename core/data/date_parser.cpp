#include "data/date_parser.h"

#include <array>

#include "util/strings.h"

namespace itsrec {
namespace {

/// Returns the 1-based index of the first of `names` that starts with `word`, or 0 if there is none or `word` has fewer
/// than 3 letters.
int findNameByPrefix(const auto& names, std::string_view word) {
    const auto match =
        std::ranges::find_if(names, [&](std::string_view name) { return word.size() >= 3 && name.starts_with(word); });
    return match == names.end() ? 0 : static_cast<int>(match - names.begin()) + 1;
}

/// A single-pass date scanner. Each private scan method consumes one token and returns false if it is invalid.
class DateScanner {
public:
    explicit DateScanner(std::string_view text) : m_remaining(text) {}

    std::optional<ParsedDateTime> scanDateTime() {
        while (!m_remaining.empty()) {
            const char nextCharacter = m_remaining.front();
            bool isValid = true;
            if (isDigit(nextCharacter)) {
                isValid = scanNumber();
            } else if (isLetter(nextCharacter)) {
                isValid = scanWord();
            } else if (m_hasTimeOfDay && (nextCharacter == '+' || nextCharacter == '-')) {
                isValid = scanUtcOffset();
            } else {
                isValid = skipAnyCharacter(" \t,./-") || skipPrefix("\u00A0") || skipPrefix("\u202F");
            }
            if (!isValid) return std::nullopt;
        }
        return buildDateTime();
    }

private:
    static int parseDigits(std::string_view digits) { return parseNumber<int>(digits).value_or(0); }

    std::string_view consumeWhile(bool (*predicate)(char), size_t maxLength = std::string_view::npos) {
        const std::string_view token = m_remaining.substr(
            0, std::min<size_t>(maxLength, std::ranges::find_if_not(m_remaining, predicate) - m_remaining.begin()));
        m_remaining.remove_prefix(token.size());
        return token;
    }

    bool skipPrefix(std::string_view text) {
        if (!m_remaining.starts_with(text)) return false;
        m_remaining.remove_prefix(text.size());
        return true;
    }

    bool skipAnyCharacter(std::string_view characters) {
        return !m_remaining.empty() && contains(characters, m_remaining.front()) &&
               skipPrefix(m_remaining.substr(0, 1));
    }

    bool scanNumber() {
        const std::string_view digits = consumeWhile(isDigit);
        const bool isDateComplete = m_numberCount + (m_month > 0 ? 1 : 0) == 3;
        if (m_remaining.starts_with(':') || isDateComplete) return scanTimeOfDay(digits);
        if (digits.size() == 8 && m_numberCount == 0 && m_month == 0) {
            m_numbers = {digits.substr(0, 4), digits.substr(4, 2), digits.substr(6)};
            m_numberCount = 3;
            return true;
        }
        if (m_numberCount == 3 || digits.size() > 4) return false;
        m_numbers.at(m_numberCount) = digits;
        ++m_numberCount;
        return true;
    }

    /// Scans a time of day whose first token is `digits`: the hour, or a compact time such as 160500.
    bool scanTimeOfDay(std::string_view digits) {
        if (m_hasTimeOfDay || digits.size() > 6 || (digits.size() > 2 && digits.size() % 2 == 1)) return false;
        m_hasTimeOfDay = true;
        m_hour = parseDigits(digits.substr(0, 2));
        const auto parseTimeField = [&](size_t offset) {
            if (digits.size() > offset) return parseDigits(digits.substr(offset, 2));
            return skipAnyCharacter(":.") ? parseDigits(consumeWhile(isDigit, 2)) : 0;
        };
        const int minute = parseTimeField(2);
        const int second = parseTimeField(4);
        m_timeOfDay += std::chrono::minutes(minute) + std::chrono::seconds(second);
        if (m_remaining.size() > 1 && isDigit(m_remaining[1]) && skipAnyCharacter(".,")) {
            std::string fraction(consumeWhile(isDigit));
            fraction.resize(9, '0');
            m_timeOfDay += std::chrono::nanoseconds(parseDigits(fraction));
        }
        return m_hour <= 24 && minute < 60 && second <= 60;
    }

    bool scanUtcOffset() {
        const int sign = m_remaining.front() == '-' ? -1 : 1;
        skipAnyCharacter("+-");
        const std::string_view hours = consumeWhile(isDigit, 2);
        skipPrefix(":");
        m_timeOfDay -= sign * (std::chrono::hours(parseDigits(hours)) +
                               std::chrono::minutes(parseDigits(consumeWhile(isDigit, 2))));
        return !hours.empty() && parseDigits(hours) <= 14;
    }

    bool scanWord() {
        constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                          "may",       "june",     "july",     "august",
                                                          "september", "october",  "november", "december"};
        constexpr std::array<std::string_view, 7> weekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                           "friday", "saturday", "sunday"};
        constexpr std::array ignoredWords{"t", "z", "utc", "gmt", "st", "nd", "rd", "th", "at", "of"};
        std::string word = toLowercase(consumeWhile(isLetter));
        if ((word == "a" || word == "p") && (skipPrefix(".m") || skipPrefix(".M"))) word += 'm';
        if (word == "am" || word == "pm") {
            if (!m_hasTimeOfDay || m_hour > 12) return false;
            m_hour = (m_hour % 12) + (word == "pm" ? 12 : 0);
            return true;
        }
        if (const int month = findNameByPrefix(months, word); month > 0) {
            if (m_month != 0) return false;
            m_month = month;
            return true;
        }
        return findNameByPrefix(weekdays, word) > 0 || contains(ignoredWords, word);
    }

    std::optional<ParsedDateTime> buildDateTime() const {
        if (m_numberCount != (m_month > 0 ? 2 : 3)) return std::nullopt;
        const bool isYearFirst = m_numbers[0].size() == 4;
        const std::string_view year = m_numbers.at(isYearFirst ? 0 : m_numberCount - 1);
        if (year.size() != 2 && year.size() != 4) return std::nullopt;

        ParsedDateTime date{
            .year = parseDigits(year), .month = m_month, .timeOfDay = m_timeOfDay + std::chrono::hours(m_hour)};
        if (year.size() == 2) date.year += date.year < 69 ? 2000 : 1900;
        const size_t firstNonYearIndex = isYearFirst ? 1 : 0;
        date.day = parseDigits(m_numbers.at(m_month > 0 ? firstNonYearIndex : firstNonYearIndex + 1));
        if (m_month == 0) date.month = parseDigits(m_numbers.at(firstNonYearIndex));
        date.isOrderAmbiguous = m_month == 0 && !isYearFirst;
        return date;
    }

    std::string_view m_remaining;
    std::array<std::string_view, 3> m_numbers;
    size_t m_numberCount = 0;
    int m_month = 0;  ///< Non-zero only if the month is written as a name.
    bool m_hasTimeOfDay = false;
    int m_hour = 0;
    std::chrono::nanoseconds m_timeOfDay{};  ///< Excludes `m_hour`, which AM/PM may still change.
};

}  // namespace

std::optional<int64_t> ParsedDateTime::toTimestamp() const {
    if (year < 1700 || year > 2250 || month > 12 || day > 31) return std::nullopt;
    const auto date = std::chrono::year(year) / month / day;
    if (!date.ok()) return std::nullopt;
    return (std::chrono::sys_days(date).time_since_epoch() + timeOfDay).count();
}

std::optional<ParsedDateTime> parseDateTime(std::string_view text) { return DateScanner(text).scanDateTime(); }

}  // namespace itsrec
