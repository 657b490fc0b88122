#pragma once

#include "util/json.h"

namespace itsrec {

/// The metrics of one training epoch. HR@10 and NDCG@10 are on validation cases, under the run's primary protocol.
struct EpochMetrics {
    int number = 0;  ///< Starts at 1.
    double loss = 0;
    double hitRate = 0;
    double ndcg = 0;
    double trainSeconds = 0;
    double validationSeconds = 0;
    int64_t exampleCount = 0;
};

// NOLINTBEGIN(readability-identifier-naming): nlohmann/json finds these by name.
void to_json(Json& json, const EpochMetrics& epoch);
void from_json(const Json& json, EpochMetrics& epoch);
// NOLINTEND(readability-identifier-naming)

}  // namespace itsrec
