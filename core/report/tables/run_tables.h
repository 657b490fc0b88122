#pragma once

#include "experiment/study_estimate.h"
#include "report/tables/table.h"
#include "store/workspace.h"

namespace itsrec {

/// The runs of one table row: a single run, or all seeds of a variant.
using RunGroup = std::vector<const Run*>;

/// Returns one group per run or, with `mergeSeeds`, one per set of runs that differ only in their seed. Groups are in
/// order of their first run.
std::vector<RunGroup> groupRuns(std::span<const Run* const> runs, bool mergeSeeds);

/// Returns one row per group, with its metrics under its primary protocol and a column for each of the `settingKeys`.
/// The group of the run `baseline` is marked. A row's id is that of its first run.
Table makeRunListTable(const std::vector<RunGroup>& groups, const Strings& settingKeys, RunId baseline = 0);
/// Returns the status and progress of each run. Row ids are run ids.
Table makeQueueTable(std::span<const Run* const> runs);
/// Returns each variant's run counts, and the fractions of items and test cases whose input differs from the baseline.
Table makeStudyEstimateTable(const StudyEstimate& estimate);

/// Returns every validation and test metric of a finished `run`, under both protocols.
Table makeRunMetricsTable(const Run& run);
/// Returns the settings, input files, fingerprints and program version of `run`.
Table makeProvenanceTable(const Run& run);
/// Returns the log lines of `run`, each prefixed with its local time.
Strings formatLogLines(const Workspace& workspace, RunId run);
/// Returns the size of each storage category. Row ids are indices into getStorageCategories().
Table makeDiskUsageTable(const Workspace& workspace);

}  // namespace itsrec
