#include "store/workspace.h"

#include "store/database.h"
#include "util/sqlite.h"

namespace itsrec {
namespace {

/// Creates the subdirectories of a workspace, and opens its database.
std::unique_ptr<Database> initializeWorkspace(const WorkspacePaths& paths) {
    for (const fs::path& directory :
         {paths.getDatasetRoot(), paths.getCheckpointDirectory(), paths.getLockDirectory()}) {
        std::error_code error;
        fs::create_directories(directory, error);
        if (error) throw InputError("Cannot use {} as a workspace: {}.", paths.getRoot().string(), error.message());
    }
    return std::make_unique<Database>(paths.getDatabaseFile());
}

}  // namespace

Workspace::Workspace(const fs::path& directory)
    : m_database(initializeWorkspace(WorkspacePaths(directory))),
      paths(directory),
      datasets(*m_database),
      runs(*m_database),
      studies(*m_database),
      queue(*m_database, runs, paths) {
    try {
        queue.markInterruptedRuns();
    } catch (const SQLite::Exception& error) {
        if (!isWriteError(error)) throw;  // Reading and freeing space must work on a full disk.
    }
}

Workspace::~Workspace() = default;

void Workspace::reopenIfReadOnly() { m_database->reopenIfReadOnly(); }

fs::path Workspace::getDefaultDirectory() {
    const fs::path configuredDirectory = getEnvironmentVariable("ITSREC_WORKSPACE");
    return configuredDirectory.empty() ? getUserDataDirectory() / "itsrec" : configuredDirectory;
}

}  // namespace itsrec
