#pragma once

#include "experiment/run.h"

namespace itsrec {

/// The approximate memory, disk space and computation of a run, derived from its model and dataset sizes.
struct ResourceEstimate {
    ResourceEstimate(const RunConfig& config, const Split& split);

    int64_t memoryBytes = 0;  ///< Excludes the program and the dataset.
    int64_t diskBytes = 0;
    double flopsPerEpoch = 0;  ///< Floating-point operations of one epoch, including its validation.

    /// Throws RuntimeError, with a remedy, if the estimate exceeds `freeMemoryBytes` or `freeDiskBytes`.
    void checkAvailableResources(int64_t freeMemoryBytes, int64_t freeDiskBytes) const;
};

}  // namespace itsrec
