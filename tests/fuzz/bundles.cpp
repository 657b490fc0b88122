#include "fuzz_helpers.h"
#include "store/bundle.h"
#include "store/bundle_reader.h"
#include "store/zip_file.h"

namespace {

using namespace itsrec;

/// Zips `input`, in which each member is its name, a newline, its contents and the separator.
void writeFuzzedBundle(std::string_view input, const fs::path& directory, const fs::path& file) {
    constexpr size_t maxMemberCount = 16;
    ZipMembers members;
    while (!input.empty() && members.size() < maxMemberCount) {
        std::string_view contents = fuzz::takeSection(input, "\n--member--\n");
        const std::string name(fuzz::takeSection(contents, "\n"));
        const bool isChecksummed = name.ends_with("dataset.bin") || name.starts_with("vectors/");
        members.emplace_back(name, directory / std::to_string(members.size()));
        fuzz::writeInput(members.back().second, isChecksummed ? fuzz::appendChecksum(contents) : std::string(contents));
    }
    writeZip(members, file, {});
}

}  // namespace

// The input is a zip archive, or else the members of one. Any exception of the reader but an InputError is a finding,
// and so is any exception when a bundle that it accepted is imported and listed.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    static const TemporaryPath emptyDirectory(fs::temp_directory_path());
    static const Workspace emptyWorkspace(emptyDirectory.getPath());
    const TemporaryPath directory(fs::temp_directory_path());
    fs::create_directories(directory.getPath());
    const fs::path file = directory.getPath() / "bundle.zip";
    const std::string_view input(data, size);
    try {
        if (input.starts_with("PK")) {
            fuzz::writeInput(file, input);
        } else {
            writeFuzzedBundle(input, directory.getPath(), file);
        }
    } catch (const RuntimeError&) {  // A member name that the zip writer rejects.
        return 0;
    }
    try {
        readBundle(emptyWorkspace, file, directory.getPath() / "staging", {});
    } catch (const InputError&) {
        return 0;
    }
    Workspace workspace(directory.getPath() / "workspace");
    importBundle(workspace, file, {});
    for (const Run& run : workspace.runs.listRuns()) run.toJson(workspace.runs.getEpochs(run.id));
    workspace.studies.listStudies();
    workspace.datasets.listRecentDatasets();
    return 0;
}
