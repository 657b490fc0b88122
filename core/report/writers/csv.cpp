#include "report/writers/export.h"

namespace itsrec {
namespace {

/// Quotes `text` if necessary. Text that a spreadsheet would evaluate as a formula is prefixed with an apostrophe.
std::string escapeCsvField(std::string_view text) {
    const bool isFormula = trimWhitespace(text).find_first_of("=+-@") == 0;
    std::string escaped = isFormula ? "'" : "";
    for (const char c : text) escaped.append(c == '"' ? 2 : 1, c);
    return escaped.find_first_of(",;\t\"\r\n") == std::string::npos ? escaped : '"' + escaped + '"';
}

/// The caption and notes are in an additional column of the first row, so that the output has one header line and rows
/// of equal length.
void writeDelimitedLines(const Table& table, char separator, const TaskContext& context,
                         const std::function<void(const std::string&)>& write) {
    const Table exported = table.toMachineReadable();
    for (const std::string& header : exported.headers) write(escapeCsvField(header) + separator);
    write("Caption\n");
    std::string captionField =
        escapeCsvField(trimWhitespace(fmt::format("{} {}", exported.caption, fmt::join(exported.notes, " "))));
    exported.forEachRow(context, [&](const Row& row) {
        std::string line;
        for (const Cell& cell : row)
            line += (cell.number ? fmt::format("{}", *cell.number) : escapeCsvField(cell.text)) + separator;
        write(line + captionField + '\n');
        captionField.clear();
    });
}

}  // namespace

void writeCsv(const Table& table, const fs::path& file, const TaskContext& context) {
    OutputFile output(file);
    writeDelimitedLines(table, ',', context, [&](const std::string& text) { output.write(text); });
    output.close();
}

std::string formatAsTsv(const Table& table) {
    std::string output;
    writeDelimitedLines(table, '\t', {}, [&](const std::string& text) { output += text; });
    return output;
}

}  // namespace itsrec
