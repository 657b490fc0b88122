#include "report/writers/export.h"

namespace itsrec {
namespace {

/// Replaces control characters with spaces, so that text from a dataset cannot inject terminal escape sequences.
std::string replaceTerminalControlCharacters(std::string text) {
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    return text;
}

/// Returns the number of UTF-8 code points in `text`.
size_t computeTextColumnWidth(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string formatAsText(const Table& table, const TaskContext& context) {
    std::vector<Strings> lines{table.getColumnLabels()};
    for (int64_t index = 0; index < table.rowCount; ++index) {
        context.throwIfCancelled();
        lines.emplace_back();
        for (const Cell& cell : table.row(index))
            lines.back().push_back((cell.isBold ? "*" : "") + cell.toDisplayString());
    }
    std::vector<size_t> widths(table.headers.size());
    for (const Strings& line : lines) {
        context.throwIfCancelled();
        for (size_t column = 0; column < line.size(); ++column)
            widths[column] = std::max(widths[column], computeTextColumnWidth(line[column]));
    }

    const std::vector<bool> isNumeric = table.findNumericColumns();
    std::string text = replaceTerminalControlCharacters(table.caption) + '\n';
    for (const Strings& line : lines) {
        context.throwIfCancelled();
        for (size_t column = 0; column < line.size(); ++column) {
            const std::string padding(widths[column] - computeTextColumnWidth(line[column]), ' ');
            text += "  " + replaceTerminalControlCharacters(isNumeric[column] ? padding + line[column]
                                                                              : line[column] + padding);
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    for (const std::string& note : table.getFootnotes()) text += replaceTerminalControlCharacters(note) + '\n';
    return text;
}

}  // namespace itsrec
