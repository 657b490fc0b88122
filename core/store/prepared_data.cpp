#include "store/prepared_data.h"

#include "data/load.h"
#include "util/hash.h"

namespace itsrec {
namespace {

std::vector<FileRole> listSourceFileRoles(const DataSource& source) {
    std::vector<FileRole> roles;
    for (const FileRole role : fileRoles) {
        if (!source.isSample() && !source.getFile(role).empty()) roles.push_back(role);
    }
    return roles;
}

std::string hashSourceFile(const fs::path& file, const TaskContext& context) {
    const ProgressReporter progressReporter(context, "Checking the files");
    return hashFile(file, context);
}

bool hasSourceFileChanged(const DatasetRecord& record, FileRole role, const TaskContext& context) {
    const fs::path& file = record.source.getFile(role);
    if (const auto hash = record.fileHashes.find(getRoleName(role)); hash != record.fileHashes.end())
        return hash->second != hashSourceFile(file, context);
    const auto modificationTime = fs::file_time_type::clock::to_sys(fs::last_write_time(file));
    return std::chrono::duration<double>(modificationTime.time_since_epoch()).count() > record.lastUsedAt;
}

/// Returns the previous import of `request.source` if one of its files no longer exists.
std::optional<DatasetRecord> findImportOfMissingFile(const Workspace& workspace, const DatasetRecord& request,
                                                     const TaskContext& context) {
    const DataSource& source = request.source;
    const std::vector<FileRole> roles = listSourceFileRoles(source);
    const auto isMissing = [&](FileRole role) { return !fs::exists(source.getFile(role)); };
    const auto missingRole = std::ranges::find_if(roles, isMissing);
    if (missingRole == roles.end()) return std::nullopt;
    std::optional<DatasetRecord> previous = workspace.datasets.findLatestDataset(source, request.settings);
    if (!previous) return std::nullopt;

    const std::string missingFile = source.getFile(*missingRole).string();
    for (const FileRole role : roles) {
        if (isMissing(role) || !hasSourceFileChanged(*previous, role, context)) continue;
        throw InputError(
            "{} has changed since it was imported, and {} no longer exists, so the data cannot be imported again. "
            "Restore the missing file, or specify its new path.",
            source.getFile(role).string(), missingFile);
    }
    context.onMessage(fmt::format("{} no longer exists, so the copy in the workspace is used.", missingFile));
    return previous;
}

bool isDatasetValid(const fs::path& directory, const TaskContext& context) {
    try {
        loadVerifiedDataset(directory, context);
        return true;
    } catch (const RuntimeError&) {
        return false;
    }
}

}  // namespace

Dataset loadVerifiedDataset(const fs::path& directory, const TaskContext& context) {
    Dataset dataset = Dataset::load(directory);
    if (!dataset.isConsistent() || dataset.fingerprint != directory.filename())
        throw RuntimeError("{} is corrupt: an index is out of range, or the fingerprint differs.", directory.string());
    dataset.verifyReviewText(context);
    return dataset;
}

void installDataset(const WorkspacePaths& paths, const fs::path& stagingDirectory, const std::string& fingerprint,
                    const TaskContext& context) {
    const fs::path directory = paths.getDatasetDirectory(fingerprint);
    if (fs::exists(directory) && !isDatasetValid(directory, context)) {
        fs::remove(Dataset::getDataFilePath(directory));
        fs::remove(Dataset::getReviewFilePath(directory));
    }
    flushToDisk(Dataset::getReviewFilePath(stagingDirectory));
    std::error_code error;  // The rename fails if other files, or another process, produced the same dataset.
    fs::rename(stagingDirectory, directory, error);
    if (!fs::exists(Dataset::getDataFilePath(directory)))
        throw RuntimeError("Cannot create {}: {}.", directory.string(), error.message());
}

DatasetRecord prepareData(Workspace& workspace, const DataSource& source, const Settings& settings,
                          const TaskContext& context) {
    DatasetRecord record{.source = source.resolvePaths({}), .settings = settings.getDataSettings()};
    std::optional<DatasetRecord> previous = findImportOfMissingFile(workspace, record, context);
    if (!previous) {
        for (const FileRole role : listSourceFileRoles(record.source))
            record.fileHashes[getRoleName(role)] = hashSourceFile(record.source.getFile(role), context);
        record.key = Hasher()
                         .add(loaderVersion)
                         .add(dumpJson(record.settings.getOverrides()))
                         .add(dumpJson(record.source.toJson()))
                         .add(dumpJson(record.fileHashes))
                         .getDigest()
                         .toHex();
        previous = workspace.datasets.findDatasetByKey(record.key);
    }

    if (previous && isDatasetValid(workspace.paths.getDatasetDirectory(previous->report.fingerprint), context)) {
        record = std::move(*previous);
    } else {
        const TemporaryPath staging(workspace.paths.getDatasetRoot());
        record.report = loadData(record.source, settings, staging.getPath(), context).report;
        installDataset(workspace.paths, staging.getPath(), record.report.fingerprint, context);
    }
    workspace.datasets.saveDataset(record);
    return record;
}

DatasetRecord findOrPrepareData(Workspace& workspace, const DataSource& source, const Settings& settings,
                                const TaskContext& context) {
    const auto previous = workspace.datasets.findLatestDataset(source.resolvePaths({}), settings.getDataSettings());
    if (previous && fs::exists(workspace.paths.getDatasetDirectory(previous->report.fingerprint))) return *previous;
    return prepareData(workspace, source, settings, context);
}

std::shared_ptr<const Split> loadSharedSplit(const Workspace& workspace, const std::string& fingerprint,
                                             const Settings& settings) {
    if (!fs::exists(workspace.paths.getDatasetDirectory(fingerprint)))
        throw InputError(
            "This workspace has the results but not their data. Load the files, or import a bundle that has them.");
    const auto cache = std::make_shared<SplitCache>(workspace);
    return {cache, &cache->getSplit(fingerprint, settings)};
}

const Dataset& SplitCache::getDataset(const std::string& fingerprint) {
    if (m_dataset.fingerprint != fingerprint) {
        m_split.reset();
        m_dataset = Dataset::load(m_workspace.paths.getDatasetDirectory(fingerprint));
        if (m_dataset.fingerprint != fingerprint)
            throw RuntimeError("{} holds a different dataset. Load the files again.", m_dataset.directory.string());
    }
    return m_dataset;
}

const Split& SplitCache::getSplit(const std::string& fingerprint, const Settings& settings) {
    const Dataset& dataset = getDataset(fingerprint);
    const SplitOptions options = parseRunConfig(settings).split;
    if (!m_split || m_splitOptions != options) m_split = std::make_unique<Split>(dataset, options);
    m_splitOptions = options;
    return *m_split;
}

}  // namespace itsrec
