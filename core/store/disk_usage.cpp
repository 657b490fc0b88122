#include "store/disk_usage.h"

#include <regex>

#include "data/amazon.h"
#include "data/item_embedding_file.h"
#include "util/sqlite.h"

namespace itsrec {
namespace {

using Paths = std::vector<fs::path>;

int64_t computeRecursiveSize(const fs::path& path) {
    std::error_code error;  // Other processes create and remove files concurrently.
    if (!fs::is_directory(fs::symlink_status(path, error))) {
        const uintmax_t size = fs::file_size(path, error);
        return error ? 0 : static_cast<int64_t>(size);
    }
    int64_t bytes = 0;
    for (const auto& entry : fs::directory_iterator(path, error)) bytes += computeRecursiveSize(entry.path());
    return bytes;
}

/// Appends the entries of `directory` that have this `type` and whose whole name matches `pattern`.
void appendMatchingEntries(Paths& paths, const fs::path& directory, const std::string& pattern,
                           fs::file_type type = fs::file_type::regular) {
    const std::regex expression(pattern);
    std::error_code ignoredError;
    for (const auto& entry : fs::directory_iterator(directory, ignoredError)) {
        if (entry.status(ignoredError).type() == type && std::regex_match(entry.path().filename().string(), expression))
            paths.push_back(entry.path());
    }
}

Paths listDatabaseFiles(const Workspace& workspace) {
    Paths paths;
    appendMatchingEntries(paths, workspace.paths.getRoot(), R"(workspace\.(format\d+\.)?sqlite(-wal|-shm)?)");
    return paths;
}

Paths listDatasetFiles(const Workspace& workspace) {
    Paths directories;
    appendMatchingEntries(directories, workspace.paths.getDatasetRoot(), "[0-9a-f]{32}", fs::file_type::directory);
    Paths paths;
    for (const fs::path& directory : directories) {
        if (fs::exists(Dataset::getDataFilePath(directory)))
            paths.insert(paths.end(), {Dataset::getReviewFilePath(directory), Dataset::getDataFilePath(directory)});
    }
    return paths;
}

fs::path getItemEmbeddingDirectory(const Workspace& workspace) {
    return getItemEmbeddingPath(workspace.paths.getEmbeddingDirectory(), "");
}

Paths listEmbeddingFiles(const Workspace& workspace) {
    Paths paths;
    appendMatchingEntries(paths, workspace.paths.getEmbeddingDirectory(),
                          R"([0-9a-f]{16}-(cls|mean)(-unit)?-(fp32|bf16|int8)\.sqlite(-wal|-shm)?)");
    appendMatchingEntries(paths, getItemEmbeddingDirectory(workspace), "[0-9a-f]{32}");
    return paths;
}

void appendCheckpointFiles(Paths& paths, const Workspace& workspace, const Run& run) {
    if (run.plan.settings.getModel().family == ModelFamily::Heuristic) return;
    paths.insert(paths.end(), {workspace.paths.getCheckpointFile(run.id), workspace.paths.getResumeFile(run.plan)});
}

Paths listCheckpointFiles(const Workspace& workspace) {
    Paths paths;
    int64_t initialRevision = 0;  // Every run has changed since then, deleted ones included.
    for (const Run& run : workspace.runs.listChangedRuns(initialRevision)) appendCheckpointFiles(paths, workspace, run);
    return paths;
}

Paths listDownloadedFiles(const Workspace& workspace) {
    Paths paths;
    const AmazonCatalog catalog = AmazonCatalog::load(workspace.paths.getRoot());
    for (const AmazonRelease& release : catalog.releases) {
        for (const std::string& category : release.categories) {
            const DataSource files = getAmazonCategoryFiles(release, category, workspace.paths.getDownloadDirectory());
            for (const char* suffix : {"", ".part", ".part-version"})
                paths.insert(paths.end(), {files.interactions.string() + suffix, files.items.string() + suffix});
        }
    }
    return paths;
}

/// Returns the files of deleted runs and unreferenced datasets, and the temporary files of killed processes.
Paths listOrphanedFiles(const Workspace& workspace) {
    const Strings referencedFingerprints = workspace.datasets.listReferencedFingerprints();
    Paths paths = listDatasetFiles(workspace);
    std::erase_if(
        paths, [&](const fs::path& file) { return contains(referencedFingerprints, file.parent_path().filename()); });
    const std::string temporaryName = fmt::format(R"(\{}[0-9a-f]{{16}})", TemporaryPath::prefix);
    for (const fs::path& directory : {workspace.paths.getRoot(), workspace.paths.getDatasetRoot(),
                                      workspace.paths.getCheckpointDirectory(), getItemEmbeddingDirectory(workspace)}) {
        for (const auto type : {fs::file_type::regular, fs::file_type::directory})
            appendMatchingEntries(paths, directory, temporaryName, type);
    }
    const auto cutoffTime = fs::file_time_type::clock::now() - std::chrono::hours(1);
    std::erase_if(paths, [&](const fs::path& path) {  // Another process may still be using a newer one.
        std::error_code ignoredError;
        return fs::last_write_time(path, ignoredError) >= cutoffTime;
    });

    for (const RunId id : workspace.runs.listPurgeableRuns())
        appendCheckpointFiles(paths, workspace, workspace.runs.getRun(id));
    return paths;
}

const StorageCategory* findStorageCategory(const std::string& name) {
    const auto found = std::ranges::find(getStorageCategories(), name, &StorageCategory::name);
    return found == getStorageCategories().end() ? nullptr : &*found;
}

}  // namespace

const std::vector<StorageCategory>& getStorageCategories() {
    static const std::vector<StorageCategory> categories{
        {"results", "Results", "", listDatabaseFiles},
        {"datasets", "Prepared data", "", listDatasetFiles},
        {"vectors", "Text embeddings", "Text is encoded again when it is next needed.", listEmbeddingFiles},
        {"checkpoints", "Trained weights", "A run must be trained again before it can recommend.", listCheckpointFiles},
        {"downloads", "Amazon downloads", "Prepared data remains; other filters need the download again.",
         listDownloadedFiles},
        {"leftovers", "Deleted runs and orphaned files", "Deleted runs can no longer be restored.", listOrphanedFiles},
    };
    return categories;
}

int64_t computeDiskUsage(const Workspace& workspace, const std::string& category) {
    const StorageCategory* found = findStorageCategory(category);
    if (found == nullptr) throw InputError("There is no storage category {}.", quoteTruncated(category));
    int64_t bytes = 0;
    for (const fs::path& path : found->listFiles(workspace)) bytes += computeRecursiveSize(path);
    return bytes;
}

void freeStorage(const Workspace& workspace, const std::string& category) {
    const StorageCategory* found = findStorageCategory(category);
    if (found == nullptr || found->deletionWarning.empty())
        throw InputError("Only vectors, checkpoints, downloads and leftovers can be freed, not {}.",
                         quoteTruncated(category));
    if (workspace.queue.isAnyRunLocked())
        throw InputError("A run is executing and may need these files. Try again when it has ended.");

    const std::vector<RunId> purgeableRuns = workspace.runs.listPurgeableRuns();
    for (const fs::path& path : found->listFiles(workspace)) {
        if (!fs::exists(path)) continue;
        fs::remove_all(path);
        const fs::path parent = path.parent_path();
        if (parent.parent_path() == workspace.paths.getDatasetRoot() && fs::is_empty(parent)) fs::remove(parent);
    }
    if (found->listFiles != listOrphanedFiles) return;
    try {
        // A new connection, because `workspace` is read-only if the disk was full when it was opened.
        Workspace(workspace.paths.getRoot()).runs.purgeRuns(purgeableRuns);
    } catch (const SQLite::Exception& error) {
        // Even deleting rows needs space for the journal. The rows stay hidden, and other categories can be freed.
        if (!isWriteError(error)) throw;
    }
}

}  // namespace itsrec
