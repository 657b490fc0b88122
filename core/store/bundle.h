#pragma once

#include "store/workspace.h"

namespace itsrec {

// A bundle is a zip file. Its member bundle.json lists the runs, studies, datasets and item embeddings, and since
// format 2 the checksum of every other member: ranks/RUN_HASH, weights/RUN_HASH, datasets/FINGERPRINT/FILE and
// vectors/KEY.
constexpr int bundleFormatVersion = 2;

/// Selects what exportBundle() writes.
struct BundleContent {
    std::vector<StudyRecord> studies;
    std::vector<RunId> runIds;  ///< In addition to the studies' runs. The members of an ensemble are always added.
    bool includeWeights = false;
    bool includeData = false;  ///< The prepared datasets.
    Strings embeddingKeys;     ///< The cached item embeddings to include.
};

/// Atomically writes `content` to the zip `file`.
void exportBundle(const Workspace& workspace, const BundleContent& content, const fs::path& file,
                  const TaskContext& context);

struct BundleImportResult {
    Strings studyNames;  ///< As they are named in this workspace.
    int64_t runCount = 0;
    int64_t newResultCount = 0;

    std::string formatSummary() const;
};

/// Adds what the workspace lacks from the bundle `file`. A run that finished here with different ranks is kept, and the
/// bundle's is added as a duplicate. Throws InputError, before anything is stored, if a size or checksum is wrong.
BundleImportResult importBundle(Workspace& workspace, const fs::path& file, const TaskContext& context);

}  // namespace itsrec
