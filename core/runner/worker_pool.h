#pragma once

#include "runner/executor.h"
#include "store/prepared_data.h"

namespace itsrec {

/// Caches the item embeddings of those of `runs` that are queued, using every core, and returns their cache keys.
/// It throws only CancelledError: any other error occurs again in the run, which records it.
Strings encodeQueuedRunTexts(Workspace& workspace, SplitCache& splits, const std::vector<RunId>& runs,
                             const TaskContext& context);

/// Like executeRunsUntilDone(), but in up to `workerCount` worker processes. If `workerCount` is 0, the maximum is what
/// the cores and the memory allow for the runs that are queued or running at each moment. `getRequestedRuns` is polled,
/// so runs can be added to a busy pool. A worker that crashes fails only its own run, and is replaced.
void runWorkerPool(Workspace& workspace, const RunSupplier& getRequestedRuns, int workerCount,
                   const TaskContext& context);

}  // namespace itsrec
