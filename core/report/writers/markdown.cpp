#include "report/writers/export.h"

namespace itsrec {
namespace {

std::string escapeMarkdown(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (c == '<' || c == '>' || c == '&') {
            escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;";
            continue;
        }
        if (contains(std::string_view("\\`*_[]|~$#"), c)) escaped += '\\';
        escaped += isSpace(c) ? ' ' : c;
    }
    return escaped;
}

}  // namespace

void writeMarkdown(const Table& table, const fs::path& file, const TaskContext& context) {
    OutputFile output(file);
    output.write("Table: " + escapeMarkdown(table.caption) + "\n\n|");
    for (const std::string& label : table.getColumnLabels()) output.write(' ' + escapeMarkdown(label) + " |");
    output.write("\n|");
    for (const bool isNumeric : table.findNumericColumns()) output.write(isNumeric ? "---:|" : "---|");
    table.forEachRow(context, [&](const Row& row) {
        output.write("\n|");
        for (const Cell& cell : row) {
            output.write(fmt::format(
                " {1}{0}{1} |",
                cell.number && cell.text.empty() ? cell.toDisplayString() : escapeMarkdown(cell.getDisplayText()),
                cell.isBold ? "**" : ""));
        }
    });
    for (const std::string& note : table.getFootnotes()) output.write("\n\n" + escapeMarkdown(note));
    output.write("\n");
    output.close();
}

}  // namespace itsrec
