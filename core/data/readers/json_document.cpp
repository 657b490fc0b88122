#include "data/readers/format_readers.h"
#include "data/readers/json_record.h"
#include "data/readers/limits.h"

namespace itsrec {
namespace {

/// Reads a file that is a single JSON value: `[{...}]`, `{item: {...}}`, `{user: [items]}` or `{user: [{...}]}`.
class JsonDocumentTable : public JsonTable {
public:
    explicit JsonDocumentTable(std::unique_ptr<TextInput> text) : m_text(std::move(text)) {
        formatName = "JSON";
        m_json = m_text->consumeBytes(m_text->peekAll().size());
        simdjson::ondemand::parser parser;
        simdjson::ondemand::document document;
        try {
            document = parser.iterate(m_json.data(), m_json.size(), m_json.size() + TextInput::padding);
            collectEntries(document);
        } catch (const simdjson::simdjson_error& error) {
            throw InputError("{} is truncated or is not valid JSON ({})", m_text->getFileName(), error.what());
        }
        // Discover the column names from the first entries.
        for (size_t index = 0; index < std::min<size_t>(m_entries.size(), 1000); ++index) loadEntry(m_entries[index]);
    }

    bool readNextRow() override {
        if (m_nextIndex == m_entries.size()) return false;
        const Entry& entry = m_entries[m_nextIndex];
        ++m_nextIndex;
        m_lineBreakCount += std::count(m_json.data() + m_offset, entry.value.data(), '\n');
        line = 1 + m_lineBreakCount;
        m_offset = entry.value.data() - m_json.data();
        loadEntry(entry);
        return true;
    }

    int64_t getFilePosition() const override {
        return static_cast<int64_t>(safeDivide(m_offset, m_json.size()) *
                                    static_cast<double>(m_text->getFilePosition()));
    }

private:
    struct Entry {
        std::string_view key;  ///< Includes the quotes; empty for an element of a top-level array.
        std::string_view value;
        bool isInList = false;
    };

    void collectEntries(simdjson::ondemand::document& document) {
        if (trimWhitespace(m_json).starts_with('[')) {
            for (auto element : document.get_array())
                m_entries.push_back({.value = trimWhitespace(element.raw_json())});
        } else if (!collectKeyedEntries(document)) {
            m_entries = {{.value = trimWhitespace(m_json)}};
            return;
        }
        if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
    }

    /// Collects the entries of a top-level object. Returns false if the object is itself a single record.
    bool collectKeyedEntries(simdjson::ondemand::document& document) {
        for (auto field : document.get_object()) {
            const std::string_view key = trimWhitespace(field.key_raw_json_token());
            simdjson::ondemand::value value = field.value();
            if (value.raw_json_token().starts_with('{')) {
                m_entries.push_back({.key = key, .value = trimWhitespace(value.raw_json())});
            } else if (value.raw_json_token().starts_with('[')) {
                for (auto element : value.get_array())
                    m_entries.push_back({.key = key, .value = trimWhitespace(element.raw_json()), .isInList = true});
            } else if (!value.raw_json_token().starts_with("null")) {
                return false;
            }
        }
        return true;
    }

    void loadEntry(const Entry& entry) {
        const bool isObject = entry.value.starts_with('{');
        if (isObject || entry.key.empty()) {
            setRow(entry.value);
        } else {
            clearRow();
        }
        if (!entry.key.empty()) setCell(entry.isInList ? "user key" : "item key", entry.key);
        if (!isObject && !entry.key.empty()) setCell("item", entry.value);
    }

    std::unique_ptr<TextInput> m_text;
    std::string_view m_json;
    std::vector<Entry> m_entries;
    size_t m_nextIndex = 0;
    size_t m_offset = 0;
    int64_t m_lineBreakCount = 0;
};

/// Throws InputError if `file.head` exceeds limits::maxNestingDepth, before the whole file is read into memory.
void checkNestingDepth(const OpenedFile& file) {
    int depth = 0;
    bool inString = false;
    for (size_t position = 0; position < file.head.size() && depth <= limits::maxNestingDepth; ++position) {
        const char c = file.head[position];
        if (c == '\\') ++position;
        if (c == '"') inString = !inString;
        if (!inString && (c == '[' || c == '{')) ++depth;
        if (!inString && (c == ']' || c == '}')) --depth;
    }
    if (depth > limits::maxNestingDepth)
        throw InputError("{} is nested deeper than {} levels, which is the limit.", file.text->getFileName(),
                         limits::maxNestingDepth);
}

}  // namespace

std::unique_ptr<TableReader> openJsonDocument(OpenedFile& file) {
    const std::string_view head = trimWhitespace(file.head);
    const bool isList = head.starts_with('[') && trimWhitespace(head.substr(1)).find_first_of("{[]") == 0;
    if (!head.starts_with('{') && !isList) return nullptr;
    checkNestingDepth(file);
    return std::make_unique<JsonDocumentTable>(std::move(file.text));
}

}  // namespace itsrec
