#pragma once

#include "data/source.h"

namespace itsrec {

struct SyntheticDatasetOptions {
    int users = 2000;
    int items = 1200;
    /// If false, review text is random noise, although review counts still correlate with item popularity.
    bool reviewsCarrySignal = true;
};

/// Writes a deterministic synthetic dataset to `directory` and returns its file paths.
/// Each item has three latent traits: a kind, which occurs in its title; a material, in its description; and a use,
/// only in its reviews. Each user prefers one value of each trait.
DataSource writeSyntheticDataset(const fs::path& directory, const SyntheticDatasetOptions& options = {});

}  // namespace itsrec
