#pragma once

#include "experiment/study.h"
#include "experiment/study_record.h"

namespace itsrec {

/// Returns the keys of the settings that take more than one value among `runs`, in schema order. The seed and
/// runtime-only settings are excluded.
Strings findDifferingSettings(std::span<const Run* const> runs);

/// Returns a study that is not stored (its id is 0), in which runs that differ only in their seed form one variant. Its
/// baseline is the variant of the run `baseline`, or else the first variant. Throws InputError if `runs` is empty.
StudyRecord makeStudyFromRuns(const std::vector<Run>& runs, RunId baseline);

/// Returns the `itsrec train` shell command that reproduces `run`.
std::string buildCommandLine(const Run& run);
/// Returns shell commands that write `study` to a new file in the working directory and run it. They overwrite no file.
std::string buildCommandLine(const Study& study);

}  // namespace itsrec
