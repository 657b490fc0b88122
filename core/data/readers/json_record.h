#pragma once

#include <simdjson.h>

#include <deque>

#include "data/readers/table_reader.h"
#include "data/string_interner.h"

namespace itsrec {

/// Converts JSON values to cell text. Numbers are copied verbatim, which preserves ids such as 1e5 or a 20-digit
/// integer.
class JsonFlattener {
public:
    /// Returns the scalars in `rawJson`, concatenated with a space before each string and a comma before each number.
    /// Throws simdjson_error if `rawJson` is invalid.
    std::string flatten(std::string_view rawJson);

private:
    simdjson::ondemand::parser m_parser;
    std::string m_paddedJson;
};

/// A table whose rows are JSON objects. Values are decoded lazily by getCell().
class JsonTable : public TableReader {
public:
    std::string_view getCell(int column) override;

protected:
    /// Parses `object` as the current row, and sets `rowError` if it is invalid. TextInput::padding readable bytes must
    /// follow `object`.
    void setRow(std::string_view object);
    void clearRow();
    void setCell(std::string_view column, std::string_view rawJson);

private:
    simdjson::ondemand::parser m_parser;
    JsonFlattener m_flattener;
    StringInterner m_columnIndex;
    std::vector<std::string_view> m_rawCells;  ///< The undecoded JSON of each column in the current row.
    std::vector<int> m_filledColumns;          ///< The columns that are present in the current row.
    std::deque<std::string> m_decodedCells;
};

}  // namespace itsrec
