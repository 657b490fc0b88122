#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace itsrec {

/// A parsed calendar date with an optional time of day and UTC offset.
struct ParsedDateTime {
    int year = 0;
    int month = 0;
    int day = 0;
    bool isOrderAmbiguous = false;         ///< True for a form like 3/4/2021; `month` is the first number.
    std::chrono::nanoseconds timeOfDay{};  ///< Relative to midnight UTC; negative for some UTC offsets.

    /// Returns nanoseconds since the Unix epoch, or std::nullopt if the date is invalid or outside 1700 to 2250.
    std::optional<int64_t> toTimestamp() const;
    ParsedDateTime swapDayAndMonth() const { return {year, day, month, isOrderAmbiguous, timeOfDay}; }
};

/// Parses ISO 8601 and common formats such as 3/14/2021, 14.03.21, "Mar 14, 2021 4:05 PM" and
/// "Sun, 14 Mar 2021 16:05:00 +0100". Returns std::nullopt if `text` matches none of them.
std::optional<ParsedDateTime> parseDateTime(std::string_view text);

}  // namespace itsrec
