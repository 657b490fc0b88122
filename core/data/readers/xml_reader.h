#pragma once

#include <libxml/xmlreader.h>

#include "data/readers/byte_stream.h"

namespace itsrec {

/// A streaming reader of the elements of one XML member of a zip archive. It does not resolve entities.
class XmlReader {
public:
    XmlReader(const fs::path& archive, const std::string& member);
    XmlReader(const XmlReader&) = delete;
    XmlReader& operator=(const XmlReader&) = delete;

    /// Advances to the next descendant of the element at `parentDepth`. Returns false at the end of that element.
    /// Throws InputError if the XML is malformed.
    bool readNextElement(int parentDepth = -1);
    /// Returns the depth of the current element, or std::nullopt if it is self-closing (`<name/>`).
    std::optional<int> getContentDepth() const;

    bool hasName(std::string_view localName) const;
    /// Returns the value of the current element's attribute `localName`, or an empty string if it is absent.
    std::string getAttribute(std::string_view localName);
    /// Consumes the current element and returns its text content.
    std::string readText();
    int64_t getFilePosition() const { return m_bytes->getFilePosition(); }

private:
    bool readNextNode();

    std::string m_archiveName;
    std::unique_ptr<ByteStream> m_bytes;
    std::exception_ptr m_error;
    std::unique_ptr<xmlTextReader, decltype(&xmlFreeTextReader)> m_reader{nullptr, xmlFreeTextReader};
};

}  // namespace itsrec
