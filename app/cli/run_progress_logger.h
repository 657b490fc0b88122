#pragma once

#include <set>

#include "store/workspace.h"
#include "terminal.h"

namespace itsrec::cli {

/// Prints the latest epoch metrics and the final status of `runs` until it is destroyed. A background thread polls the
/// database, so the runs can execute in any process.
class RunProgressLogger {
public:
    RunProgressLogger(const fs::path& workspace, const std::vector<RunId>& runs, Terminal& terminal);

private:
    void reportChangedRuns();

    Workspace m_workspace;
    std::set<RunId> m_pendingRunIds;  ///< The runs whose final status has not been printed.
    int64_t m_revision = 0;
    Terminal& m_terminal;
    std::jthread m_thread;
};

}  // namespace itsrec::cli
