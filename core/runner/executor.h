#pragma once

#include "store/prepared_data.h"

namespace itsrec {

using RunSupplier = std::function<std::vector<RunId>()>;

/// Claims and executes the runs that `getRunIds` returns, one at a time in this process, until none of them is queued.
/// A run that fails or is cancelled gets that status, and does not affect the others. If `context` is cancelled, the
/// current run is cancelled, the others remain queued, and CancelledError is thrown.
void executeQueuedRuns(Workspace& workspace, const RunSupplier& getRunIds, const TaskContext& context);

/// Like executeQueuedRuns(), but also waits for `runs` that other processes execute, and resumes those whose process
/// dies.
void executeRunsUntilDone(Workspace& workspace, const std::vector<RunId>& runs, const TaskContext& context);

/// Queues those of `runs` whose process has died.
void requeueInterruptedRuns(Workspace& workspace, const std::vector<RunId>& runs);
/// Returns how many of `runs` are queued or running.
int64_t countActiveRuns(const Workspace& workspace, const std::vector<RunId>& runs);

}  // namespace itsrec
