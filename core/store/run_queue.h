#pragma once

#include "store/run_repository.h"
#include "store/workspace_paths.h"
#include "util/platform.h"

namespace itsrec {

/// A run that this process executes. If the process dies, the system releases `lock`, and the run becomes interrupted.
struct Claim {
    Run run;
    FileLock lock;
};

/// Schedules the runs of a workspace among any number of processes.
class RunQueue {
public:
    RunQueue(Database& database, RunRepository& runs, const WorkspacePaths& paths)
        : m_database(database), m_runs(runs), m_paths(paths) {}

    /// Returns the run of each plan. A deleted run is restored, and any run that is not finished or running is queued.
    std::vector<RunId> enqueueRuns(const std::vector<RunPlan>& plans);
    /// Returns a run that trains the plan of `originalRunId` again, to rebuild its weights. An earlier rebuild that is
    /// unfinished is queued again; one that finished with different ranks is returned as it is.
    RunId enqueueRebuild(RunId originalRunId);
    /// Queues those of `runs` that are cancelled, failed or interrupted, at their former positions.
    void requeueRuns(const std::vector<RunId>& runs);
    /// Cancels queued runs, and requests the cancellation of running ones from whichever process executes them.
    void cancelRuns(const std::vector<RunId>& runs);
    bool isCancelRequested(RunId run) const;
    void swapPositions(RunId firstRun, RunId secondRun);

    /// Marks the first queued run of `candidateIds` as running and locks it. Returns std::nullopt if there is none.
    std::optional<Claim> claimRun(const std::vector<RunId>& candidateIds);
    void setProgress(RunId run, const std::string& progress);

    std::vector<RunId> filterRunsByStatus(RunStatus status, const std::vector<RunId>& candidateIds) const;
    /// Returns whether any run has the status `running`, even if its process has died.
    bool isAnyRunning() const;
    /// Returns whether a live process is executing any run.
    bool isAnyRunLocked() const;

    /// Marks the running runs whose process has died as interrupted.
    void markInterruptedRuns();
    /// Fails the runs that the dead process `pid` was executing. Returns whether there were any.
    bool failRunsOfProcess(int pid, const std::string& error);

private:
    /// Implements enqueueRuns() within the caller's transaction.
    std::vector<RunId> appendToQueue(std::span<const RunPlan> plans);
    std::vector<RunId> listRunningRuns() const;
    std::optional<FileLock> tryLockRun(RunId run) const;

    Database& m_database;
    RunRepository& m_runs;
    const WorkspacePaths& m_paths;
};

}  // namespace itsrec
