#include <archive.h>
#include <archive_entry.h>

#include "fuzz_helpers.h"

// The input is a workbook's XML files, separated by form feeds: zipping them here produces valid archive checksums.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    std::string_view remaining(data, size);
    std::string bytes(size + 4096, '\0');
    size_t writtenBytes = 0;
    archive* zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    archive_write_open_memory(zip, bytes.data(), bytes.size(), &writtenBytes);
    for (const char* name :
         {"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "xl/sharedStrings.xml", "xl/s.xml"}) {
        const std::string_view content = itsrec::fuzz::takeSection(remaining, "\f");
        archive_entry* entry = archive_entry_new();
        archive_entry_set_pathname(entry, name);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_write_header(zip, entry);
        archive_write_data(zip, content.data(), content.size());
        archive_entry_free(entry);
    }
    archive_write_free(zip);
    itsrec::fuzz::readAllCells({bytes.data(), writtenBytes});
    return 0;
}
