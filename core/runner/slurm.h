#pragma once

#include "store/workspace.h"

namespace itsrec {

struct SlurmOptions {
    fs::path directory;               ///< The Slurm directory, which must be at the same path on every node.
    Strings sbatchOptions;            ///< Passed to sbatch unchanged.
    double squeueRetrySeconds = 600;  ///< How long consecutive squeue failures are retried.
};

/// Executes those of `runs` that are queued as a Slurm job array, and imports each result when it arrives. The Slurm
/// directory holds only bundles, checkpoints and logs, never a database. A run whose task ends without a result is
/// cancelled. Throws RuntimeError if sbatch fails or squeue keeps failing. After that error or a CancelledError the job
/// keeps running, and the next call waits for it instead of submitting its runs again.
void executeSlurmArray(Workspace& workspace, const std::vector<RunId>& runs, const SlurmOptions& options,
                       const TaskContext& context);

/// Executes the task with this array `index`, in a temporary workspace under TMPDIR, and writes its result bundle to
/// the Slurm directory. Throws RuntimeError if the run does not finish.
void executeSlurmTask(const fs::path& submissionDirectory, int index, const TaskContext& context);

}  // namespace itsrec
