#include "store/zip_file.h"

#include <archive.h>
#include <archive_entry.h>

#include "util/platform.h"
#include "util/strings.h"

namespace itsrec {
namespace {

const char* getArchiveError(archive* zip) {
    const char* message = archive_error_string(zip);
    return message != nullptr ? message : "it is truncated";
}

}  // namespace

void writeZip(const ZipMembers& members, const fs::path& file, const TaskContext& context) {
    replaceFile(file, [&](const fs::path& path) {
        const std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(), archive_write_free);
        const auto checkWriteResult = [&](int64_t result) {
            if (result < 0) throw RuntimeError("Cannot write {}: {}.", file.string(), getArchiveError(zip.get()));
        };
        checkWriteResult(archive_write_set_format_zip(zip.get()));
        checkWriteResult(archive_write_set_options(zip.get(), "zip:compression-level=1"));
        checkWriteResult(archive_write_open_filename(zip.get(), path.c_str()));
        for (const auto& [name, source] : members) {
            const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                                      archive_entry_free);
            archive_entry_set_pathname(entry.get(), name.c_str());
            archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
            archive_entry_set_size(entry.get(), static_cast<int64_t>(fs::file_size(source)));
            checkWriteResult(archive_write_header(zip.get(), entry.get()));
            forEachBlock(source, context, [&](std::string_view block) {
                checkWriteResult(archive_write_data(zip.get(), block.data(), block.size()));
            });
        }
        checkWriteResult(archive_write_close(zip.get()));
    });
}

ZipMembers unpackZip(const fs::path& file, const fs::path& directory, const TaskContext& context) {
    constexpr int64_t maxCompressionRatio = 1000;
    constexpr size_t maxMemberCount = 100'000;
    openInputFile(file);
    const Utf8Locale utf8Locale;
    const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(), archive_read_free);
    const auto checkReadResult = [&](int64_t result) {
        if (result < 0)
            throw InputError("{} is not a valid zip archive: {}.", file.string(), getArchiveError(zip.get()));
        return result;
    };
    archive_read_support_format_zip_seekable(zip.get());
    checkReadResult(archive_read_open_filename(zip.get(), file.c_str(), 1 << 16));

    fs::create_directories(directory);
    int64_t remainingByteLimit = std::min(static_cast<int64_t>(fs::file_size(file)) * maxCompressionRatio,
                                          static_cast<int64_t>(fs::space(directory).available));
    ZipMembers members;
    std::string block(1 << 20, '\0');
    for (archive_entry* entry = nullptr; checkReadResult(archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
        if (members.size() == maxMemberCount)
            throw InputError("{} has too many members to be a bundle.", file.string());
        const char* name = archive_entry_pathname(entry);
        members.emplace_back(name != nullptr ? name : "", directory / std::to_string(members.size()));
        OutputFile output(members.back().second);
        while (const int64_t bytesRead = checkReadResult(archive_read_data(zip.get(), block.data(), block.size()))) {
            context.throwIfCancelled();
            remainingByteLimit -= bytesRead;
            if (remainingByteLimit < 0) {
                throw InputError("{} unpacks to more than the disk has free, or to over {} times its size.",
                                 file.string(), maxCompressionRatio);
            }
            output.write(std::string_view(block).substr(0, bytesRead));
        }
        output.close();
        flushToDisk(members.back().second);
    }
    return members;
}

}  // namespace itsrec
