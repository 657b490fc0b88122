#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace itsrec {

/// Nanoseconds since the Unix epoch, in UTC.
using Time = int64_t;
constexpr Time noTime = std::numeric_limits<Time>::min();

/// Parses a column of timestamps. The unit of numeric values and the day/month order of dates are inferred from the
/// whole column, so values are collected first and converted by resolveTimes().
class TimeColumn {
public:
    /// `order` is "auto", "day_first" or "month_first". Error messages name `fileName` and the setting `orderKey`.
    TimeColumn(std::string fileName, std::string orderKey, std::string order);

    /// Appends the timestamp in `text`, which is on source line `line`. Returns an empty string on success; otherwise
    /// appends no value and returns the reason for rejecting the row.
    std::string addTime(std::string_view text, int64_t line);
    void addMissing() { appendValue(ValueKind::Exact, noTime); }
    /// Returns one timestamp per appended value, and empties the column. Throws InputError if the day/month order is
    /// ambiguous or inconsistent.
    std::vector<Time> resolveTimes();

private:
    enum class ValueKind : uint8_t { Exact, Number, AmbiguousOrder };

    void appendValue(ValueKind kind, int64_t value, int32_t extra = 0);
    std::string addNumber(std::string_view digits);
    std::string addDate(std::string_view text, int64_t line);
    bool inferDayFirst() const;
    void convertNumbers();

    std::string m_fileName;
    std::string m_orderKey;
    std::string m_order;
    std::vector<ValueKind> m_kinds;
    std::vector<int64_t> m_values;  ///< A timestamp (month-first if ambiguous), or a number's integer part.
    std::vector<int32_t> m_extras;  ///< The day-first offset in days, or a number's fraction in units of 1e-9.
    std::string m_dayFirstExample;  ///< The first date that is valid only day-first, for error messages.
    std::string m_monthFirstExample;
    std::string m_ambiguousExample;
};

}  // namespace itsrec
