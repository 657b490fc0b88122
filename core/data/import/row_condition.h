#pragma once

#include "data/readers/table_reader.h"

namespace itsrec {

/// One entry of `data.exclude`, such as "rating<3" or "status=returned".
class RowCondition {
public:
    /// Parses `text`. Throws InputError if its syntax is invalid, or if its column is not in the `header` of `file`.
    RowCondition(std::string_view text, const Strings& header, const fs::path& file);

    /// Returns whether the current row of `table` satisfies the condition.
    bool matchesRow(TableReader& table) const;

private:
    int m_column = 0;
    std::string m_operator;
    std::string m_value;  ///< Converted to lower case, because comparisons ignore case.
    std::optional<double> m_number;
};

}  // namespace itsrec
