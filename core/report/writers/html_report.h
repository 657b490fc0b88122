#pragma once

#include "report/comparison.h"

namespace itsrec {

/// Writes a self-contained HTML page without scripts: every section that applies to the study, its settings, and the
/// commands that reproduce it. Throws CancelledError if `context` is cancelled. After any exception an existing `file`
/// is unchanged.
void writeHtmlReport(const Comparison& comparison, const fs::path& file, const TaskContext& context);

}  // namespace itsrec
