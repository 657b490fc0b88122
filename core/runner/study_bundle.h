#pragma once

#include "store/workspace.h"

namespace itsrec {

/// Writes the results of `study` to the bundle `file`. `includeData` adds the prepared datasets, item embeddings and
/// weights, so that another workspace can inspect the runs and train new ones without encoding the text again.
void exportStudyBundle(const Workspace& workspace, const StudyRecord& study, bool includeData, const fs::path& file,
                       const TaskContext& context);

}  // namespace itsrec
