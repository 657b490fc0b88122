#include "data/readers/xml_reader.h"

namespace itsrec {
namespace {

std::string_view toXmlStringView(const xmlChar* text) {
    return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

}  // namespace

XmlReader::XmlReader(const fs::path& archive, const std::string& member)
    : m_archiveName(archive.filename().string()), m_bytes(openByteStream(archive, member)) {
    const auto readCallback = [](void* self, char* buffer, int size) {
        auto* reader = static_cast<XmlReader*>(self);
        try {
            return static_cast<int>(reader->m_bytes->read({buffer, static_cast<size_t>(size)}));
        } catch (...) {
            reader->m_error = std::current_exception();
            return -1;
        }
    };
    m_reader.reset(xmlReaderForIO(readCallback, nullptr, this, nullptr, nullptr,
                                  XML_PARSE_NONET | XML_PARSE_NO_XXE | XML_PARSE_NOERROR | XML_PARSE_NOWARNING));
}

bool XmlReader::readNextNode() {
    const int status = xmlTextReaderRead(m_reader.get());
    if (m_error) std::rethrow_exception(m_error);
    if (status < 0)
        throw InputError(
            "{} is a corrupt workbook: its XML is malformed. Open it in a spreadsheet application and save it again.",
            m_archiveName);
    return status == 1;
}

bool XmlReader::readNextElement(int parentDepth) {
    while (readNextNode() && xmlTextReaderDepth(m_reader.get()) > parentDepth) {
        if (xmlTextReaderNodeType(m_reader.get()) == XML_READER_TYPE_ELEMENT) return true;
    }
    return false;
}

std::optional<int> XmlReader::getContentDepth() const {
    if (xmlTextReaderIsEmptyElement(m_reader.get()) != 0) return std::nullopt;
    return xmlTextReaderDepth(m_reader.get());
}

bool XmlReader::hasName(std::string_view localName) const {
    return toXmlStringView(xmlTextReaderConstLocalName(m_reader.get())) == localName;
}

std::string XmlReader::getAttribute(std::string_view localName) {
    std::string value;
    while (xmlTextReaderMoveToNextAttribute(m_reader.get()) == 1) {
        if (hasName(localName)) value = toXmlStringView(xmlTextReaderConstValue(m_reader.get()));
    }
    xmlTextReaderMoveToElement(m_reader.get());
    return value;
}

std::string XmlReader::readText() {
    std::string content;
    const std::optional<int> depth = getContentDepth();
    while (depth && readNextNode() && xmlTextReaderDepth(m_reader.get()) > *depth)
        content += toXmlStringView(xmlTextReaderConstValue(m_reader.get()));
    return content;
}

}  // namespace itsrec
