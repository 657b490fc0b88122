#include <arrow/csv/parser.h>
#include <arrow/memory_pool.h>

#include "data/readers/format_readers.h"
#include "data/readers/grid.h"
#include "data/readers/limits.h"

namespace itsrec {
namespace {

/// Returns `line` without the spaces between each quoted field and its separators.
std::string stripFieldPadding(std::string_view line, char separator) {
    std::string stripped;
    while (!line.empty()) {
        if (const size_t start = line.find_first_not_of(' '); start != std::string_view::npos && line[start] == '"') {
            size_t end = line.find('"', start + 1);
            while (end != std::string_view::npos && line.substr(end).starts_with("\"\"")) end = line.find('"', end + 2);
            end = std::min(end, line.size() - 1) + 1;
            stripped += line.substr(start, end - start);
            line.remove_prefix(std::min(line.find_first_not_of(' ', end), line.size()));
        }
        const std::string_view remaining = line.substr(0, std::min(line.find(separator), line.size()) + 1);
        stripped += remaining;
        line.remove_prefix(remaining.size());
    }
    return stripped;
}

/// Reads delimited text. Lines without quotes are split directly. Arrow parses the others one record at a time, so that
/// each row has a line number and an unbalanced quote affects no other row.
class DelimitedSource : public GridSource {
public:
    DelimitedSource(std::unique_ptr<TextInput> text, std::string_view separator)
        : m_text(std::move(text)), m_separator(separator) {
        m_options.delimiter = separator.front();
    }

    bool readRow(GridRow& row) override {
        row.line = m_text->getLineNumber();
        const std::string_view line = m_text->peekLine();
        if (line.empty()) return false;
        const bool mayBeQuoted = m_separator != "::" && m_separator != " " && line.find('"') != std::string_view::npos;
        if (!mayBeQuoted || !(readPaddedRow(line, row) || readQuotedRow(line.size(), row)))
            splitLine(m_text->consumeLine(), row);
        if (m_separator != " " && row.cells.size() > limits::maxColumns) {
            throw InputError("{}, line {}: the number of columns exceeds the limit of {}.", m_text->getFileName(),
                             row.line, formatCount(limits::maxColumns));
        }
        return true;
    }

    int64_t getFilePosition() const override { return m_text->getFilePosition(); }

private:
    void splitLine(std::string_view line, GridRow& row) const {
        if (m_separator == " ") line = trimWhitespace(line);
        size_t cellCount = 0;
        for (bool hasMore = true; hasMore; ++cellCount) {
            const size_t end = cellCount < limits::maxColumns ? line.find(m_separator) : std::string_view::npos;
            hasMore = end != std::string_view::npos;
            if (cellCount == row.cells.size()) row.cells.emplace_back();
            row.cells[cellCount] = trimWhitespace(line.substr(0, end));
            if (hasMore) line.remove_prefix(end + m_separator.size());
            if (m_separator == " ") line = trimWhitespace(line);
        }
        row.cells.resize(cellCount);
    }

    /// Reads a line with spaces around its quoted fields, such as `7, "Lamp, red" , 3`. Returns false, and consumes no
    /// input, for any other line.
    bool readPaddedRow(std::string_view line, GridRow& row) {
        const std::string stripped = stripFieldPadding(line, m_separator.front());
        if (stripped.size() == line.size()) return false;
        arrow::csv::BlockParser parser(arrow::system_memory_pool(), m_options, -1, -1, 1);
        uint32_t consumedBytes = 0;
        if (!parser.ParseFinal(stripped, &consumedBytes).ok() || parser.num_rows() != 1 ||
            !copyCells(parser, stripped, row))
            return false;
        m_text->consumeBytes(line.size());
        return true;
    }

    /// Reads a quoted record, which may span lines.
    /// Returns false if the quotes are literal characters, as in `"Best" cable` or `"12 inch`.
    bool readQuotedRow(size_t lineSize, GridRow& row) {
        for (size_t size = lineSize;; size *= 2) {
            const std::string_view view = m_text->peek(size);
            arrow::csv::BlockParser parser(arrow::system_memory_pool(), m_options, -1, -1, 1);
            uint32_t consumedBytes = 0;
            const bool isLast = view.size() < size;
            if ((isLast ? parser.ParseFinal(view, &consumedBytes) : parser.Parse(view, &consumedBytes)).ok() &&
                parser.num_rows() == 1) {
                if (!copyCells(parser, view.substr(0, consumedBytes), row)) return false;
                m_text->consumeBytes(consumedBytes);
                return true;
            }
            if (isLast || size > limits::maxLineBytes) return false;
        }
    }

    /// Copies the parsed cells to `row`. Returns false if text follows a closing quote: Arrow accepts that, but it
    /// indicates a literal quote.
    static bool copyCells(const arrow::csv::BlockParser& parser, std::string_view record, GridRow& row) {
        row.cells.resize(parser.num_cols());
        auto cell = row.cells.begin();
        bool isQuotingValid = true;
        const auto copyCell = [&](const uint8_t* data, uint32_t size, bool quoted) {
            const std::string_view value(reinterpret_cast<const char*>(data), size);
            const size_t encodedSize = quoted ? size + std::ranges::count(value, '"') + 2 : size;
            const std::string_view field = trimWhitespace(record.substr(0, encodedSize));
            isQuotingValid = isQuotingValid && (!quoted || (encodedSize <= record.size() && field.ends_with('"')));
            record.remove_prefix(std::min(record.size(), encodedSize + 1));
            *cell = value;
            ++cell;
            return arrow::Status::OK();
        };
        return parser.VisitLastRow(copyCell).ok() && isQuotingValid;
    }

    std::unique_ptr<TextInput> m_text;
    std::string_view m_separator;
    arrow::csv::ParseOptions m_options;
};

}  // namespace

std::unique_ptr<TableReader> openDelimited(OpenedFile& file) {
    const std::string fileName = file.text->getFileName();
    const size_t lastLineBreak = file.head.find_last_of("\r\n");
    const std::string sample =
        file.head.substr(0, file.head.size() < OpenedFile::maxHeadBytes ? std::string::npos : lastLineBreak + 1);

    std::string_view separator = " ";  // The default, unless a candidate yields a header or regular rows.
    std::pair<int, double> bestScore{0, 0.5};
    std::string_view fallbackSeparator;
    for (const std::string_view candidate : {"::", "\t", ",", ";", "|"}) {
        DelimitedSource source(
            std::make_unique<TextInput>(makeMemoryStream(sample), fileName, "UTF-8", file.options.encodingKey),
            candidate);
        const GridShape shape = inferGridShape(source, file.options);
        const auto splitRowCount =
            std::ranges::count_if(shape.rows, [](const GridRow& row) { return row.cells.size() > 1; });
        if (fallbackSeparator.empty() && safeDivide(splitRowCount, shape.rows.size()) > 0.8)
            fallbackSeparator = candidate;
        if (const std::pair score{shape.knownColumnCount, shape.regularity}; score > bestScore) {
            bestScore = score;
            separator = candidate;
        }
    }
    if (separator == " " && !fallbackSeparator.empty()) separator = fallbackSeparator;
    return readGrid(std::make_unique<DelimitedSource>(std::move(file.text), separator), file.options, fileName,
                    separator);
}

}  // namespace itsrec
