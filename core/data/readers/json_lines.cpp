#include "data/readers/format_readers.h"
#include "data/readers/json_record.h"
#include "data/readers/python_literal.h"

namespace itsrec {
namespace {

std::vector<std::string_view> splitNonEmptyLines(std::string_view text) {
    std::vector<std::string_view> lines;
    text = trimWhitespace(text);
    while (!text.empty()) {
        const size_t end = std::min(text.find_first_of("\r\n"), text.size());
        lines.push_back(trimWhitespace(text.substr(0, end)));
        text = trimWhitespace(text.substr(end));
    }
    return lines;
}

bool isPythonLiteral(std::string_view line) { return line.starts_with("{'") || line.starts_with("{u'"); }

class JsonLinesTable : public JsonTable {
public:
    JsonLinesTable(std::unique_ptr<TextInput> text, const std::vector<std::string_view>& firstLines)
        : m_text(std::move(text)) {
        formatName = isPythonLiteral(firstLines.front()) ? "Python literals, one per line" : "JSON Lines";
        // Discover the column names from the first lines.
        for (const std::string_view sampleLine : firstLines) setRowFromCopy(sampleLine);
        clearRow();
    }

    bool readNextRow() override {
        std::string_view object;
        while (object.empty()) {
            line = m_text->getLineNumber();
            const std::string_view text = m_text->consumeLine();
            if (text.empty()) return false;
            object = trimWhitespace(text);
        }
        if (isPythonLiteral(object)) {
            setRowFromCopy(object);
        } else {
            setRow(object);
        }
        return true;
    }

    int64_t getFilePosition() const override { return m_text->getFilePosition(); }

private:
    void setRowFromCopy(std::string_view object) {
        m_rowBuffer = isPythonLiteral(object) ? convertPythonLiteralToJson(object) : std::string(object);
        m_rowBuffer.reserve(m_rowBuffer.size() + TextInput::padding);
        setRow(m_rowBuffer);
    }

    std::unique_ptr<TextInput> m_text;
    std::string m_rowBuffer;
};

}  // namespace

std::unique_ptr<TableReader> openJsonLines(OpenedFile& file) {
    const std::vector<std::string_view> lines = splitNonEmptyLines(file.head);
    const auto objectCount = std::ranges::count_if(
        lines, [](std::string_view line) { return line.starts_with('{') && line.ends_with('}'); });
    // A single object is a JSON document, unless it is a Python literal.
    if (lines.empty() ||
        (objectCount < 2 && !isPythonLiteral(lines.front()) && !(objectCount == 1 && lines.size() == 2)))
        return nullptr;
    if (lines.front() == "{" || lines.front().starts_with('[')) return nullptr;
    if (!lines.front().starts_with('{') && safeDivide(objectCount, lines.size()) < 0.5) return nullptr;
    return std::make_unique<JsonLinesTable>(std::move(file.text), lines);
}

}  // namespace itsrec
