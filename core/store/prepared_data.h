#pragma once

#include "store/workspace.h"

namespace itsrec {

/// Returns the dataset in `directory` after verifying its checksums, its indices, its review text, and that its
/// fingerprint is the directory's name. Throws RuntimeError otherwise.
Dataset loadVerifiedDataset(const fs::path& directory, const TaskContext& context);
/// Moves the verified dataset in `stagingDirectory` into the workspace, unless a valid copy is already there.
void installDataset(const WorkspacePaths& paths, const fs::path& stagingDirectory, const std::string& fingerprint,
                    const TaskContext& context);

/// Imports `source` into the workspace, unless the same bytes were imported with the same data settings before.
/// If a file no longer exists, it returns the previous import and reports that through `context`; it throws InputError
/// if another of the files has changed since.
DatasetRecord prepareData(Workspace& workspace, const DataSource& source, const Settings& settings,
                          const TaskContext& context);
/// Like prepareData(), but returns a previous import of these paths without checking whether the files have changed.
DatasetRecord findOrPrepareData(Workspace& workspace, const DataSource& source, const Settings& settings,
                                const TaskContext& context);

/// Returns the split of a prepared dataset under `settings`. The pointer also owns the dataset.
std::shared_ptr<const Split> loadSharedSplit(const Workspace& workspace, const std::string& fingerprint,
                                             const Settings& settings);

/// Caches the most recently used dataset and split, which consecutive runs usually have in common.
class SplitCache {
public:
    explicit SplitCache(const Workspace& workspace) : m_workspace(workspace) {}

    /// The returned references are valid until a different dataset or split is requested.
    const Dataset& getDataset(const std::string& fingerprint);
    const Split& getSplit(const std::string& fingerprint, const Settings& settings);
    const Split& getSplit(const RunPlan& plan) { return getSplit(plan.datasetFingerprint, plan.settings); }

private:
    const Workspace& m_workspace;
    Dataset m_dataset;
    SplitOptions m_splitOptions;
    std::unique_ptr<Split> m_split;
};

}  // namespace itsrec
