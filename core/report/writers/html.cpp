#include <fmt/format.h>

#include "report/writers/markup.h"

namespace itsrec {

std::string escapeHtml(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (contains(std::string_view("&<>\"'"), c)) {
            escaped += fmt::format("&#{};", static_cast<int>(c));
        } else {
            escaped += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
        }
    }
    return escaped;
}

std::string renderHtmlTable(const Table& table) {
    const std::vector<bool> isNumeric = table.findNumericColumns();
    const Strings labels = table.getColumnLabels();
    const auto renderRow = [&](const Row& cells, std::string_view tag) {
        std::string html = "<tr>";
        for (size_t column = 0; column < cells.size(); ++column) {
            html += fmt::format(R"(<{0} class="{1}{2}">{3}</{0}>)", tag, isNumeric[column] ? "number" : "text",
                                cells[column].isBold ? " bold" : "", escapeHtml(cells[column].toDisplayString()));
        }
        return html + "</tr>\n";
    };
    std::string html = fmt::format("<div class=\"scrollable\"><table>\n<caption>{}</caption>\n{}",
                                   escapeHtml(table.caption), renderRow(Row(labels.begin(), labels.end()), "th"));
    for (int64_t index = 0; index < table.rowCount; ++index) html += renderRow(table.row(index), "td");
    html += "</table></div>\n";
    for (const std::string& note : table.notes) html += fmt::format("<p class=\"note\">{}</p>\n", escapeHtml(note));
    return html;
}

}  // namespace itsrec
