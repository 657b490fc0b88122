#include "data/readers/python_literal.h"

#include <fmt/format.h>

#include "util/strings.h"

namespace itsrec {
namespace {

/// Appends to `json` the escape sequence that starts `remaining`, after its backslash. Returns the number of bytes
/// consumed.
size_t copyPythonEscape(std::string_view remaining, std::string& json) {
    const char letter = remaining.front();
    uint32_t codePoint = 0;
    if (letter == 'U' && remaining.size() > 8 &&
        std::from_chars(&remaining[1], &remaining[1] + 8, codePoint, 16).ec == std::errc() && codePoint > 0xFFFF) {
        json += fmt::format("\\u{:04x}\\u{:04x}", 0xD7C0 + (codePoint >> 10), 0xDC00 + (codePoint & 0x3FF));
        return 9;
    }
    if (letter == 'x') {
        json += "\\u00";
    } else {
        if (letter != '\'') json += '\\';
        json += letter;
    }
    return 1;
}

/// Appends to `json` the string literal that starts `remaining`. Returns the number of bytes consumed.
size_t copyPythonString(std::string_view remaining, std::string& json) {
    json += '"';
    for (size_t position = 1; position < remaining.size(); ++position) {
        if (remaining[position] == remaining.front()) {
            json += '"';
            return position + 1;
        }
        if (remaining[position] == '\\' && position + 1 < remaining.size()) {
            position += copyPythonEscape(remaining.substr(position + 1), json);
        } else {
            if (remaining[position] == '"') json += '\\';
            json += remaining[position];
        }
    }
    return remaining.size();
}

size_t copyPythonIdentifier(std::string_view remaining, std::string& json) {
    const std::string_view identifier =
        remaining.substr(0, std::ranges::find_if_not(remaining, isLetter) - remaining.begin());
    if (identifier == "None" || identifier == "nan") {
        json += "null";
    } else if (identifier == "True" || identifier == "False") {
        json += toLowercase(identifier);
    } else if (identifier != "u") {  // Drop the prefix of Python 2 Unicode strings.
        json += identifier;
    }
    return identifier.size();
}

}  // namespace

std::string convertPythonLiteralToJson(std::string_view literal) {
    std::string json;
    while (!literal.empty()) {
        const char first = literal.front();
        size_t consumedBytes = 1;
        if (first == '\'' || first == '"') {
            consumedBytes = copyPythonString(literal, json);
        } else if (isLetter(first)) {
            consumedBytes = copyPythonIdentifier(literal, json);
        } else {
            json += first;
        }
        literal.remove_prefix(consumedBytes);
    }
    return json;
}

}  // namespace itsrec
