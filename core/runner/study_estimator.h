#pragma once

#include "experiment/study.h"
#include "experiment/study_estimate.h"
#include "store/workspace.h"

namespace itsrec {

/// Estimates the work of `study` with `workerCount` workers, or 0 for one per core. It enqueues and downloads nothing.
/// Throws the InputError that queueStudy() would.
StudyEstimate estimateStudy(Workspace& workspace, const Study& study, int workerCount, const TaskContext& context);

}  // namespace itsrec
