#pragma once

#include "store/dataset_repository.h"
#include "store/run_queue.h"
#include "store/study_repository.h"

namespace itsrec {

/// A directory with the history database and the files that it refers to. Each thread and process opens its own.
class Workspace {
    std::unique_ptr<Database> m_database;  // Declared first, because the members below refer to it.

public:
    /// Creates or migrates the workspace in `directory`. If its disk is full, the workspace is opened read-only.
    explicit Workspace(const fs::path& directory);
    ~Workspace();

    /// A read-only workspace is a snapshot. A long-lived one calls this to see later changes once its disk has space.
    void reopenIfReadOnly();

    /// Returns ITSREC_WORKSPACE if it is set, and otherwise `itsrec` in the user's data directory.
    static fs::path getDefaultDirectory();

    WorkspacePaths paths;
    DatasetRepository datasets;
    RunRepository runs;
    StudyRepository studies;
    RunQueue queue;
};

}  // namespace itsrec
