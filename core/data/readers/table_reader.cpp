#include "data/readers/table_reader.h"

#include "data/readers/format_readers.h"

namespace itsrec {
namespace {

/// The readers are tried in this order. openDelimited accepts any input, so it must be last.
constexpr std::array formatReaders{openParquet, openJsonLines, openJsonDocument, openDelimited};

void rejectUnsupportedFormats(const OpenedFile& file) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> formats{{
        {"\xD0\xCF\x11\xE0", "a legacy or password-protected Excel workbook. Save it as an unencrypted .xlsx file"},
        {"BZh91AY", "compressed with bzip2, which is not supported. Decompress it, or use gzip, zstd or zip"},
        {"\xFD\x37zXZ", "compressed with xz, which is not supported. Decompress it, or use gzip, zstd or zip"},
        {"PK\3\4", "a workbook or archive nested in an archive. Extract it first"},
    }};
    for (const auto& [magic, advice] : formats) {
        if (file.head.starts_with(magic)) throw InputError("{} is {}.", file.text->getFileName(), advice);
    }
}

}  // namespace

SheetRequiredError::SheetRequiredError(const ReadOptions& options, Strings names)
    : InputError("{} contains {}{}. Set {} to one of them.", options.file.filename().string(), fmt::join(names, ", "),
                 options.sheet.empty() ? "" : ", but not " + quoteTruncated(options.sheet), options.sheetKey),
      sheets(std::move(names)) {}

size_t selectSheet(const ReadOptions& options, const Strings& names) {
    if (names.empty()) throw InputError("{} is empty.", options.file.filename().string());
    if (options.sheet.empty() && names.size() == 1) return 0;
    const std::string requestedSheet = toLowercase(options.sheet);
    const auto match = std::ranges::find_if(names, [&](const std::string& name) {
        return toLowercase(name) == requestedSheet || toLowercase(name).ends_with('/' + requestedSheet);
    });
    if (match == names.end()) throw SheetRequiredError(options, names);
    return match - names.begin();
}

std::unique_ptr<TableReader> openTable(const ReadOptions& options) {
    const Strings members = listZipMembers(options.file);
    if (contains(members, "xl/workbook.xml")) return openWorkbook(options, members);

    const std::string member = members.empty() ? "" : members[selectSheet(options, members)];
    const std::string name = (member.empty() ? options.file : fs::path(member)).filename().string();
    std::string magic(4, '\0');
    openByteStream(options.file, member)->read(magic);
    // Binary formats must not be transcoded, and TextInput passes UTF-8 through unchanged.
    const std::string encoding = magic == "PAR1" ? "UTF-8" : options.encoding;

    OpenedFile file{
        .options = options,
        .text = std::make_unique<TextInput>(openByteStream(options.file, member), name, encoding, options.encodingKey)};
    file.head = file.text->peek(OpenedFile::maxHeadBytes);
    if (trimWhitespace(file.head).empty() && file.head.size() < OpenedFile::maxHeadBytes)
        throw InputError("{} is empty.", name);
    rejectUnsupportedFormats(file);

    std::unique_ptr<TableReader> table;
    for (const auto openReader : formatReaders) {
        if (!table) table = openReader(file);
    }
    table->sheets = members;
    return table;
}

}  // namespace itsrec
