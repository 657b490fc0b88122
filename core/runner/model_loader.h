#pragma once

#include "experiment/recommender.h"
#include "runner/run_model.h"

namespace itsrec {

// Loading never changes a run or trains a model. If the weights of a run are absent, corrupt, another run's, or do not
// reproduce its stored ranks, these functions throw MissingWeightsError, and RunQueue::enqueueRebuild() is the remedy.

/// Returns the verified model of the finished `run`. `split` must be the run's split, and outlive the model.
std::unique_ptr<RunModel> loadRunModel(const Workspace& workspace, const Run& run, const Split& split,
                                       const TaskContext& context);

/// Returns a recommender for the run `id`. If `coldItemsFile` is not empty, the items that only that file has are
/// ranked too, by their text. Throws InputError if the run is deleted or unfinished.
std::shared_ptr<const Recommender> loadRecommender(const Workspace& workspace, RunId id, const fs::path& coldItemsFile,
                                                   const TaskContext& context);

/// Returns whether `rebuild` has finished with exactly the ranks of its original run, which can then be loaded again.
bool isRebuildAccepted(const Workspace& workspace, const Run& rebuild);
/// Throws RuntimeError, with the reason, unless isRebuildAccepted() is true for the run `rebuildId`.
void throwIfRebuildRejected(const Workspace& workspace, RunId rebuildId);

}  // namespace itsrec
