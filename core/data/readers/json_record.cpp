#include "data/readers/json_record.h"

#include "data/readers/limits.h"
#include "data/readers/text_input.h"

namespace itsrec {
namespace {

/// Python's json module writes a missing number as the non-standard token NaN.
bool isMissingJsonToken(std::string_view token) { return token == "null" || token == "NaN"; }

void appendJsonText(simdjson::ondemand::value value, int depth, std::string& text) {
    if (depth > limits::maxNestingDepth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const std::string_view token = trimWhitespace(value.raw_json_token());
    if (token.starts_with('[')) {
        for (auto entry : value.get_array()) appendJsonText(entry.value(), depth + 1, text);
    } else if (token.starts_with('{')) {
        for (auto field : value.get_object()) appendJsonText(field.value().value(), depth + 1, text);
    } else if (!isMissingJsonToken(token)) {
        const std::string_view part = token.starts_with('"') ? trimWhitespace(value.get_string(true).value()) : token;
        // The comma prevents [12, 345] from being parsed as the number "12 345".
        if (!text.empty() && !part.empty()) text += token.starts_with('"') ? " " : ", ";
        text += part;
    }
}

}  // namespace

std::string JsonFlattener::flatten(std::string_view rawJson) {
    m_paddedJson.reserve(rawJson.size() + 2 + TextInput::padding);
    m_paddedJson.assign("[").append(rawJson).append("]");
    simdjson::ondemand::document document =
        m_parser.iterate(m_paddedJson.data(), m_paddedJson.size(), m_paddedJson.capacity());
    std::string text;
    appendJsonText(document.get_value(), 0, text);
    if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
    return text;
}

void JsonTable::clearRow() {
    for (const int column : m_filledColumns) m_rawCells[column] = {};
    m_filledColumns.clear();
    m_decodedCells.clear();
    rowError.clear();
}

void JsonTable::setCell(std::string_view column, std::string_view rawJson) {
    const int index = m_columnIndex.add(column);
    if (index == std::ssize(columns)) {
        if (index == limits::maxColumns)
            throw InputError("Line {}: the number of distinct JSON keys exceeds the limit of {}.", line,
                             formatCount(index));
        columns.emplace_back(column);
        m_rawCells.emplace_back();
    }
    m_rawCells[index] = trimWhitespace(rawJson);
    m_filledColumns.push_back(index);
}

void JsonTable::setRow(std::string_view object) {
    clearRow();
    try {
        simdjson::ondemand::document document =
            m_parser.iterate(object.data(), object.size(), object.size() + TextInput::padding);
        for (auto field : document.get_object()) {
            const std::string_view key = field.unescaped_key(true);
            setCell(key, field.value().raw_json());
        }
        if (!document.at_end()) rowError = "trailing content after the JSON object";
    } catch (const simdjson::simdjson_error&) {
        rowError = "invalid or incomplete JSON object: " + quoteTruncated(object);
    }
}

std::string_view JsonTable::getCell(int column) {
    const std::string_view rawJson = m_rawCells[column];
    if (rawJson.empty() || isMissingJsonToken(rawJson)) return {};
    const bool isString = rawJson.starts_with('"');
    if (isString && rawJson.find('\\') == std::string_view::npos)
        return trimWhitespace(rawJson.substr(1, rawJson.size() - 2));
    if (!isString && !rawJson.starts_with('[') && !rawJson.starts_with('{')) return rawJson;
    try {
        return m_decodedCells.emplace_back(m_flattener.flatten(rawJson));
    } catch (const simdjson::simdjson_error& error) {
        rowError = error.error() == simdjson::DEPTH_ERROR
                       ? fmt::format("the value of {} is nested deeper than {} levels, which is the limit",
                                     columns[column], limits::maxNestingDepth)
                       : fmt::format("the value of {} is not valid JSON: {}", columns[column], quoteTruncated(rawJson));
        return {};
    }
}

}  // namespace itsrec
