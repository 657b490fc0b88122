#pragma once

#include "store/workspace.h"

namespace itsrec {

/// One category of the files of a workspace.
struct StorageCategory {
    std::string name;  ///< As `itsrec disk --free` takes it.
    std::string label;
    std::string deletionWarning;  ///< The consequence of freeing it; empty if it cannot be freed.
    /// Returns the files that the workspace created. A workspace may be a directory that also holds the user's files,
    /// so each is recorded in the database or named by the workspace's own scheme. Some of the paths may not exist.
    std::vector<fs::path> (*listFiles)(const Workspace& workspace) = nullptr;
};

const std::vector<StorageCategory>& getStorageCategories();

/// Returns the size in bytes of the files of the category with this name.
int64_t computeDiskUsage(const Workspace& workspace, const std::string& category);

/// Deletes the files of a category. Only the results of deleted runs are lost. It works on a full disk.
/// Throws InputError if the category cannot be freed, or while a run is executing.
void freeStorage(const Workspace& workspace, const std::string& category);

}  // namespace itsrec
