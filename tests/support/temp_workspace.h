#pragma once

#include "data/load.h"
#include "runner/planner.h"
#include "support/suite.h"

namespace itsrec::test {

/// A table of strings whose first row is the header.
using Cells = std::vector<Strings>;

/// Parses `assignments` of the form KEY=VALUE.
Settings makeSettings(const Strings& assignments);

/// A temporary directory with a workspace in its subdirectory `workspace`, and the operations that most tests need.
class TempWorkspace {
public:
    fs::path getPath(const std::string& name) const { return m_directory.getPath() / name; }
    fs::path createFile(const std::string& name, std::string_view bytes) const;

    /// Loads a dataset with data.min_user=1, unless `assignments` override it.
    LoadedData loadFromSource(const DataSource& source, const Strings& assignments = {}) const;
    LoadedData loadFromText(std::string_view interactions, const Strings& assignments = {}) const;

    Workspace& getWorkspace();
    /// Queues and executes `study` in this process. `startedRunCount` receives the number of runs that were not reused.
    StudyRecord runStudy(const Study& study, int* startedRunCount = nullptr);
    /// Executes one run, by default with the TF-IDF encoder and three epochs, and returns it.
    Run trainModel(const DataSource& source, const Strings& assignments);

private:
    TemporaryPath m_directory{fs::temp_directory_path()};
    std::unique_ptr<Workspace> m_workspace;
};

/// Returns random interactions with the columns user, item, time, review and votes. Timestamps include ties.
Cells makeRandomInteractions(uint64_t seed, int userCount = 60, int itemCount = 40);
/// Returns the item ids in the history of `user`, separated by spaces.
std::string formatUserHistory(const Dataset& dataset, const std::string& user);

struct CliResult {
    int exitCode = 0;
    std::string standardOutput;
    std::string standardError;
};

/// Runs the `itsrec` executable on `tempWorkspace`, and waits for it to exit.
CliResult runCli(const TempWorkspace& tempWorkspace, const Strings& arguments);

}  // namespace itsrec::test
