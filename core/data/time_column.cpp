#include "data/time_column.h"

#include <array>
#include <cmath>

#include "data/date_parser.h"
#include "data/numbers.h"
#include "util/error.h"
#include "util/strings.h"

namespace itsrec {
namespace {

constexpr int64_t nanosecondsPerSecond = 1'000'000'000;
constexpr int64_t nanosecondsPerDay = 86'400 * nanosecondsPerSecond;
constexpr int64_t maxTimestampSeconds = 9'000'000'000;  ///< The approximate range of Time.
constexpr std::array<int64_t, 4> ticksPerSecond{1, 1'000, 1'000'000, nanosecondsPerSecond};

/// Returns the ticks per second for which `number` is a Unix timestamp between 1973 and 2255, or 0 if there is no such
/// unit.
int64_t inferTimestampUnit(int64_t number) {
    const auto* unit = std::ranges::find_if(ticksPerSecond, [&](int64_t ticks) {
        return number / ticks >= 100'000'000 && number / ticks < maxTimestampSeconds;
    });
    return unit == ticksPerSecond.end() ? 0 : *unit;
}

/// Parses `number` as YYYYMMDD, YYYYMMDDhhmm or YYYYMMDDhhmmss. Returns std::nullopt if it is not such a date.
std::optional<Time> parseCompactDate(int64_t number) {
    std::string digits = std::to_string(number);
    if (digits.size() != 8 && digits.size() != 12 && digits.size() != 14) return std::nullopt;
    const auto date = parseDateTime(digits.insert(8, " "));
    return date && date->year >= 1900 && date->year <= 2100 ? date->toTimestamp() : std::nullopt;
}

/// Returns whether `text`, the scientific notation of `number`, contains every digit of the integer part.
bool hasFullPrecision(std::string_view text, double number) {
    const auto digits = std::ranges::count_if(text.substr(0, text.find_first_of("eE")), isDigit);
    return std::abs(number) < std::min(9e18, std::pow(10.0, static_cast<double>(digits)));
}

}  // namespace

TimeColumn::TimeColumn(std::string fileName, std::string orderKey, std::string order)
    : m_fileName(std::move(fileName)), m_orderKey(std::move(orderKey)), m_order(std::move(order)) {}

void TimeColumn::appendValue(ValueKind kind, int64_t value, int32_t extra) {
    m_kinds.push_back(kind);
    m_values.push_back(value);
    m_extras.push_back(extra);
}

std::string TimeColumn::addTime(std::string_view text, int64_t line) {
    if (text.empty()) return "missing timestamp";
    if (std::ranges::all_of(text, isDigit)) return addNumber(text);
    if (const auto normalized = normalizeNumber(text)) return addNumber(*normalized);

    std::string withDecimalPoint(text);
    std::ranges::replace(withDecimalPoint, ',', '.');
    const auto scientificValue = parseLocalizedNumber(withDecimalPoint);
    if (!scientificValue) return addDate(text, line);
    if (hasFullPrecision(text, *scientificValue)) return addNumber(fmt::format("{:.6f}", *scientificValue));
    return fmt::format("timestamp {} lost precision in scientific notation; export the column with all digits",
                       quoteTruncated(text));
}

std::string TimeColumn::addNumber(std::string_view digits) {
    const size_t pointPosition = std::min(digits.find('.'), digits.size());
    const auto integerPart = parseNumber<int64_t>(digits.substr(0, pointPosition));
    if (!integerPart || *integerPart / nanosecondsPerSecond >= maxTimestampSeconds ||
        *integerPart / nanosecondsPerSecond <= -maxTimestampSeconds)
        return fmt::format("timestamp {} is out of range", quoteTruncated(digits));
    std::string fraction(digits.substr(std::min(pointPosition + 1, digits.size())));
    fraction.resize(9, '0');
    appendValue(ValueKind::Number, *integerPart,
                parseNumber<int32_t>(fraction).value_or(0) * (digits.starts_with('-') ? -1 : 1));
    return {};
}

std::string TimeColumn::addDate(std::string_view text, int64_t line) {
    const auto date = parseDateTime(text);
    if (!date) return fmt::format("timestamp {} is not a date or a number", quoteTruncated(text));
    const bool isAmbiguous = date->isOrderAmbiguous;
    const auto monthFirst = isAmbiguous && m_order == "day_first" ? std::nullopt : date->toTimestamp();
    const auto dayFirst =
        !isAmbiguous || m_order == "month_first" ? std::nullopt : date->swapDayAndMonth().toTimestamp();
    const auto recordExample = [&](std::string& example) {
        if (isAmbiguous && example.empty()) example = fmt::format("{} on line {}", quoteTruncated(text), line);
    };

    if (monthFirst && dayFirst) {
        if (*monthFirst != *dayFirst) recordExample(m_ambiguousExample);
        appendValue(ValueKind::AmbiguousOrder, *monthFirst,
                    static_cast<int32_t>((*dayFirst - *monthFirst) / nanosecondsPerDay));
    } else if (monthFirst) {
        recordExample(m_monthFirstExample);
        appendValue(ValueKind::Exact, *monthFirst);
    } else if (dayFirst) {
        recordExample(m_dayFirstExample);
        appendValue(ValueKind::Exact, *dayFirst);
    } else {
        return fmt::format("timestamp {} is not a valid calendar date", quoteTruncated(text));
    }
    return {};
}

bool TimeColumn::inferDayFirst() const {
    if (!m_dayFirstExample.empty() && !m_monthFirstExample.empty()) {
        throw InputError(
            "{} mixes day-first dates ({}) and month-first dates ({}). Correct the file, or set {} to reject the dates "
            "in the other order.",
            m_fileName, m_dayFirstExample, m_monthFirstExample, m_orderKey);
    }
    if (m_dayFirstExample.empty() && m_monthFirstExample.empty() && !m_ambiguousExample.empty()) {
        throw InputError("The day/month order in {} is ambiguous, for example {}. Set {} to day_first or month_first.",
                         m_fileName, m_ambiguousExample, m_orderKey);
    }
    return !m_dayFirstExample.empty();
}

void TimeColumn::convertNumbers() {
    bool allSpreadsheetDays = true;
    bool allCompactDates = true;
    bool allUnitsInferable = true;  // If true, the unit is inferred per value, which supports mixed units.
    int64_t maxMagnitude = 0;
    for (size_t row = 0; row < m_values.size(); ++row) {
        if (m_kinds[row] != ValueKind::Number) continue;
        const int64_t number = m_values[row];
        allSpreadsheetDays = allSpreadsheetDays && number >= 20'000 && number < 80'000;
        allCompactDates = allCompactDates && parseCompactDate(number);
        allUnitsInferable = allUnitsInferable && inferTimestampUnit(number) > 0;
        maxMagnitude = std::max(maxMagnitude, std::abs(number));
    }
    const int64_t columnUnit = *std::ranges::find_if(
        ticksPerSecond, [&](int64_t ticks) { return maxMagnitude / ticks < maxTimestampSeconds; });

    for (size_t row = 0; row < m_values.size(); ++row) {
        if (m_kinds[row] != ValueKind::Number) continue;
        int64_t& value = m_values[row];
        if (allSpreadsheetDays) {  // Serial days since 1899-12-30; the fraction is rounded to seconds.
            value = ((value - 25'569) * nanosecondsPerDay) +
                    (std::llround(m_extras[row] * 86'400e-9) * nanosecondsPerSecond);
        } else if (allCompactDates) {
            value = parseCompactDate(value).value_or(0);
        } else {
            const int64_t unit = allUnitsInferable ? inferTimestampUnit(value) : columnUnit;
            value = (value * (nanosecondsPerSecond / unit)) + (m_extras[row] / unit);
        }
    }
}

std::vector<Time> TimeColumn::resolveTimes() {
    if (inferDayFirst()) {
        for (size_t row = 0; row < m_values.size(); ++row) {
            if (m_kinds[row] == ValueKind::AmbiguousOrder) m_values[row] += m_extras[row] * nanosecondsPerDay;
        }
    }
    convertNumbers();
    m_kinds = std::vector<ValueKind>();
    m_extras = std::vector<int32_t>();
    return std::move(m_values);
}

}  // namespace itsrec
