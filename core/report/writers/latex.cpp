#include <map>
#include <ranges>

#include "report/writers/export.h"

namespace itsrec {
namespace {

/// Uses only commands that work in LaTeX's default font encoding, so that booktabs is the only required package.
std::string escapeLatex(std::string_view text) {
    static const std::map<std::string_view, std::string_view> commands{{"\\", "\\textbackslash{}"},
                                                                       {"~", "\\textasciitilde{}"},
                                                                       {"^", "\\textasciicircum{}"},
                                                                       {"<", "\\textless{}"},
                                                                       {">", "\\textgreater{}"},
                                                                       {"|", "\\textbar{}"},
                                                                       {"[", "{[}"},
                                                                       {"]", "{]}"},
                                                                       {"*", "{*}"},
                                                                       {"\"", "\\texttt{\\char34}"},
                                                                       {"±", "$\\pm$"}};
    std::string escaped;
    while (!text.empty()) {
        const std::string_view character = text.substr(0, text.starts_with("±") ? 2 : 1);
        text.remove_prefix(character.size());
        if (contains(std::string_view("&%$#_{}"), character.front())) escaped += '\\';
        escaped += commands.contains(character)                          ? commands.at(character)
                   : static_cast<unsigned char>(character.front()) < ' ' ? " "
                                                                         : character;
    }
    return escaped;
}

std::string formatLatexCell(const Cell& cell) {
    std::string text = escapeLatex(cell.toDisplayString());
    if (cell.isSigned) {
        constexpr std::string_view minusSign = "$-$";
        for (size_t position = text.find('-'); position != std::string::npos;
             position = text.find('-', position + minusSign.size()))
            text.replace(position, 1, minusSign);
    }
    // The interval is set on a second line, which halves the column width.
    if (cell.interval)
        text = R"(\begin{tabular}[t]{@{}r@{}})" + text.replace(text.find(' '), 1, R"(\\)") + R"(\end{tabular})";
    return cell.isBold ? "\\textbf{" + text + "}" : text;
}

std::string formatLatexRow(const Row& cells) {
    return fmt::format("{} \\\\\n", fmt::join(cells | std::views::transform(formatLatexCell), " & "));
}

constexpr std::string_view latexTablePrologue =
    R"(% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit.
\begin{table}
\centering\footnotesize\setlength{\tabcolsep}{3pt}
\providecommand{\resizebox}[3]{#3}
)";

constexpr std::string_view latexTableEpilogue = R"(\bottomrule
\end{tabular}}
\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi
)";

}  // namespace

void writeLatex(const Table& table, const fs::path& file, const TaskContext& context) {
    OutputFile output(file);
    output.write(fmt::format("{}\\caption{{{}}}\n\\sbox0{{\\begin{{tabular}}{{", latexTablePrologue,
                             escapeLatex(table.caption)));
    for (const bool isNumeric : table.findNumericColumns()) output.write(isNumeric ? "r" : "l");
    const Strings labels = table.getColumnLabels();
    output.write("}\n\\toprule\n" + formatLatexRow(Row(labels.begin(), labels.end())) + "\\midrule\n");
    table.forEachRow(context, [&](const Row& row) { output.write(formatLatexRow(row)); });
    output.write(latexTableEpilogue);
    if (!table.getFootnotes().empty())
        output.write(fmt::format("\\par\\smallskip\\raggedright {}\n",
                                 escapeLatex(fmt::format("{}", fmt::join(table.getFootnotes(), " ")))));
    output.write("\\end{table}\n");
    output.close();
}

}  // namespace itsrec
