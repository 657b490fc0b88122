#pragma once

#include "train/adam.h"
#include "train/fit.h"

namespace itsrec {

/// The complete state needed to resume training after an epoch. The random streams are derived from the seed and the
/// epoch number, and the early-stopping state from `epochs`.
struct TrainingState {
    NamedTensors current;  ///< The weights and the optimiser state; these tensors alias those of the Trainer.
    NamedTensors average;  ///< The weight EMA.
    NamedTensors best;     ///< The weight EMA at the best epoch.
    std::vector<EpochMetrics> epochs;

    /// Returns the earliest epoch with the highest validation NDCG@10, or one with number 0 if `epochs` is empty.
    EpochMetrics getBestEpoch() const;
    void saveCheckpoint(const fs::path& file) const;
    /// Restores the state from `file`, copying into `current` in place. Does nothing if `file` is missing or corrupt.
    void loadCheckpoint(const fs::path& file, const TaskContext& context);
};

}  // namespace itsrec
