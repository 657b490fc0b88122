#include "data/plain_text.h"

#include <libxml/HTMLparser.h>
#include <unicode/normalizer2.h>

#include <array>

#include "data/readers/json_record.h"
#include "data/readers/python_literal.h"

namespace itsrec {
namespace {

struct HtmlTextExtractor {
    std::string text;
    bool isInScriptOrStyle = false;

    static void handleTag(void* self, const xmlChar* tag, bool isStartTag) {
        constexpr std::array inlineTags{"a", "b", "i", "u", "em", "strong", "span", "font", "sub", "sup", "small"};
        auto& extractor = *static_cast<HtmlTextExtractor*>(self);
        const std::string_view name = reinterpret_cast<const char*>(tag);
        if (name == "script" || name == "style") extractor.isInScriptOrStyle = isStartTag;
        if (!contains(inlineTags, name)) extractor.text += ' ';
    }

    static void handleText(void* self, const xmlChar* characters, int size) {
        auto& extractor = *static_cast<HtmlTextExtractor*>(self);
        if (!extractor.isInScriptOrStyle) extractor.text.append(reinterpret_cast<const char*>(characters), size);
    }
};

/// Returns whether `text` may contain an HTML tag or entity. Text such as "R&D" or "a<b" must bypass the HTML parser.
bool hasMarkup(std::string_view text) {
    const auto hasDelimiterPair = [&](char opening, char closing) {
        const size_t start = text.find(opening);
        return start != std::string_view::npos && text.find(closing, start) != std::string_view::npos;
    };
    return hasDelimiterPair('<', '>') || hasDelimiterPair('&', ';');
}

std::string stripHtml(std::string_view html) {
    htmlSAXHandler handler{};
    handler.startElement = [](void* self, const xmlChar* tag, const xmlChar**) {
        HtmlTextExtractor::handleTag(self, tag, true);
    };
    handler.endElement = [](void* self, const xmlChar* tag) { HtmlTextExtractor::handleTag(self, tag, false); };
    handler.characters = HtmlTextExtractor::handleText;
    handler.ignorableWhitespace = HtmlTextExtractor::handleText;

    HtmlTextExtractor result;
    const std::unique_ptr<htmlParserCtxt, decltype(&htmlFreeParserCtxt)> parser(htmlNewSAXParserCtxt(&handler, &result),
                                                                                htmlFreeParserCtxt);
    htmlCtxtReadMemory(parser.get(), html.data(), static_cast<int>(html.size()), nullptr, "UTF-8",
                       HTML_PARSE_HTML5 | HTML_PARSE_HUGE | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING);
    return std::move(result.text);
}

bool isListLiteral(std::string_view cell) {
    return cell.starts_with('[') && cell.ends_with(']') && trimWhitespace(cell.substr(1)).find_first_of("'\"[]") == 0;
}

std::string flattenListLiteral(std::string_view list) {
    try {
        return JsonFlattener().flatten(convertPythonLiteralToJson(list));
    } catch (const simdjson::simdjson_error&) {
        return std::string(list);
    }
}

void collapseSpaces(std::string& text) {
    constexpr std::string_view noBreakSpace = "\xC2\xA0";
    for (size_t position = text.find(noBreakSpace); position != std::string::npos;
         position = text.find(noBreakSpace, position))
        text.replace(position, noBreakSpace.size(), noBreakSpace.size(), ' ');
    for (char& c : text) c = static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    if (text.find("  ") != std::string::npos) {
        text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
                   text.end());
    }
    if (text.ends_with(' ')) text.pop_back();
    if (text.starts_with(' ')) text.erase(0, 1);
}

/// Composes combining characters, so that both encodings of an accented letter compare equal.
void normalizeToNfc(std::string& text) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* normalizer = icu::Normalizer2::getNFCInstance(status);
    if (normalizer->isNormalizedUTF8(text, status) != 0) return;
    std::string composed;
    icu::StringByteSink<std::string> sink(&composed);
    normalizer->normalizeUTF8(0, text, sink, nullptr, status);
    text = std::move(composed);
}

}  // namespace

std::string stripMarkup(std::string_view cell) {
    std::string text = isListLiteral(cell) ? flattenListLiteral(cell) : std::string(cell);
    if (hasMarkup(text)) text = stripHtml(text);
    collapseSpaces(text);
    normalizeToNfc(text);
    return text;
}

bool hasPlainText(std::string_view cell) {
    return !cell.empty() && (isLetter(cell.front()) || isDigit(cell.front()) || !stripMarkup(cell).empty());
}

}  // namespace itsrec
