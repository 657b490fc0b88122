#pragma once

#include "store/workspace.h"

namespace itsrec {

/// The validated contents of a bundle, unpacked below a staging directory.
struct UnpackedBundle {
    struct StagedRun {
        RunRecord record;
        fs::path weights;  ///< Empty if the bundle has none for this run.
    };

    std::vector<StagedRun> runs;
    std::vector<StudyRecord> studies;                ///< Their run ids are indices into `runs`.
    std::vector<DatasetRecord> datasets;             ///< Each is in the staging directory, under its fingerprint.
    std::map<std::string, fs::path> itemEmbeddings;  ///< By cache key.
};

/// Unpacks the bundle `file` into `stagingDirectory`, and validates every size and checksum. Ranks are checked against
/// the dataset of the bundle or of `workspace`, if either has it. No name from the file is used as a path unless it is
/// a hash. Throws InputError if the bundle is invalid.
UnpackedBundle readBundle(const Workspace& workspace, const fs::path& file, const fs::path& stagingDirectory,
                          const TaskContext& context);

}  // namespace itsrec
