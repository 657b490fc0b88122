#include "data/import/row_condition.h"

#include "data/columns.h"
#include "data/load.h"
#include "data/numbers.h"

namespace itsrec {
namespace {

/// Returns whether `text` is compared numerically. The rating 3.0 equals 3, but the id 007 differs from 7, and a long
/// id would lose precision as a double.
bool isNumericQuantity(std::string_view text) {
    return text.size() < 15 && !(text.size() > 1 && text[0] == '0' && isDigit(text[1])) && normalizeNumber(text);
}

}  // namespace

RowCondition::RowCondition(std::string_view text, const Strings& header, const fs::path& file) {
    const size_t operatorStart = std::min(text.find_first_of("=!<>"), text.size());
    const size_t operatorEnd = std::min(text.find_first_not_of("=!<>", operatorStart), text.size());
    m_operator = text.substr(operatorStart, operatorEnd - operatorStart);
    m_value = toLowercase(trimWhitespace(text.substr(operatorEnd)));
    m_number = parseLocalizedNumber(m_value);
    const bool isInequality = contains(Strings{"<", "<=", ">", ">="}, m_operator);
    if (isInequality ? !m_number : !contains(Strings{"=", "==", "!="}, m_operator)) {
        throw FilterError(
            "Invalid condition {} in data.exclude. Expected a column name followed by = or != and a value, or by <, "
            "<=, > or >= and a number.",
            quoteTruncated(text));
    }
    m_column = findNamedColumn(header, file, trimWhitespace(text.substr(0, operatorStart)), "data.exclude");
}

bool RowCondition::matchesRow(TableReader& table) const {
    const std::string_view cell = table.getCell(m_column);
    const bool isInequality = m_operator[0] == '<' || m_operator[0] == '>';
    const auto number = m_number && (isInequality || (isNumericQuantity(cell) && isNumericQuantity(m_value)))
                            ? parseLocalizedNumber(cell)
                            : std::nullopt;
    if (!isInequality) return (number ? number == m_number : toLowercase(cell) == m_value) == (m_operator != "!=");
    if (!number) return false;
    if (number == m_number) return m_operator.ends_with('=');
    return (number < m_number) == (m_operator[0] == '<');
}

}  // namespace itsrec
