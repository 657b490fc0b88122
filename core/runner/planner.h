#pragma once

#include "experiment/run_hash.h"
#include "experiment/study.h"
#include "store/prepared_data.h"

namespace itsrec {

/// Returns the prepared dataset for the given data settings.
using DataSupplier = std::function<DatasetRecord(const Settings&)>;

/// Returns the plan of each variant of `study`, without its encoder id, seed and hashes. Throws InputError if a variant
/// is invalid for its dataset.
std::vector<RunPlan> planVariants(const Study& study, SplitCache& splits, const DataSupplier& getDataset,
                                  const TaskContext& context);

/// Prepares the datasets, validates every variant and downloads the encoders, and only then queues the unfinished runs.
/// Returns the study's record, which is also stored if the study has a name. Unless `threads` is set, the cores are
/// divided among the parallel runs: `workerCount` of them, or one per core if that is 0. Throws as planVariants() does.
StudyRecord queueStudy(Workspace& workspace, const Study& study, int workerCount, const TaskContext& context);

}  // namespace itsrec
