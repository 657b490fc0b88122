#include "store/output_path.h"

#include "experiment/study.h"
#include "store/disk_usage.h"

namespace itsrec {

bool isStudyFile(const fs::path& file) {
    constexpr uintmax_t maxStudyFileSize = 4 << 20;  // A larger file is an export, which would be slow to parse.
    if (!fs::is_regular_file(file) || fs::file_size(file) > maxStudyFileSize) return false;
    try {
        const Json json = readJsonFile(file);
        Study::fromJson(json);
        return !json.empty();
    } catch (const InputError&) {
        return false;
    }
}

void validateOutputPath(const Workspace& workspace, const fs::path& outputPath,
                        const std::vector<fs::path>& otherInputs) {
    std::error_code error;  // A path that cannot be read, or that no longer exists, matches nothing.
    if (!fs::exists(outputPath, error)) return;
    const auto makeError = [&](std::string_view description) {
        return InputError("{} is {}, and is not overwritten. Choose another output file.", outputPath.string(),
                          description);
    };
    const auto rejectIfListed = [&](const std::vector<fs::path>& files, std::string_view description) {
        if (std::ranges::any_of(files, [&](const fs::path& file) { return fs::equivalent(file, outputPath, error); }))
            throw makeError(description);
    };
    rejectIfListed(otherInputs, "an input of this command");
    for (const DataSource& source : workspace.datasets.listSources()) {
        if (!source.isSample())
            rejectIfListed({source.interactions, source.items, source.reviews}, "an input file of a dataset");
    }
    if (isStudyFile(outputPath)) throw makeError("a study file");
    for (const StorageCategory& category : getStorageCategories())
        rejectIfListed(category.listFiles(workspace), "a file of the workspace");
}

}  // namespace itsrec
