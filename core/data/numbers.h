#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace itsrec {

/// Converts a localised number ("1,234.5", "1.234,5", "4,5", "1 234") to a form with a decimal point and no thousands
/// separators. A single comma before three digits is a thousands separator, and a single point is a decimal point.
/// Returns std::nullopt if `text` is not a number.
std::optional<std::string> normalizeNumber(std::string_view text);
/// Parses a localised number or scientific notation. Returns std::nullopt if `text` is not a finite number.
std::optional<double> parseLocalizedNumber(std::string_view text);

/// Parses a vote count: "12", "1,234", "1.234", or the first number of "[3, 5]" or "3/5". Returns 0 for empty `text`,
/// and std::nullopt if it is not an integer.
std::optional<int32_t> parseVotes(std::string_view text);

}  // namespace itsrec
