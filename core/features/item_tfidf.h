#pragma once

#include "config/run_config.h"
#include "data/split.h"
#include "util/matrix.h"
#include "util/task_context.h"

namespace itsrec {

struct ItemTfidf {
    int64_t termCount = 0;                  ///< The vocabulary size.
    std::vector<SparseVector> itemVectors;  ///< One per item: L2-normalised, or empty if it has no known term.
};

/// Returns the TF-IDF vector of each item's title and description, limited to those in `options.fields`. Terms that
/// recur in consecutive interactions of a user, such as brands and model numbers, are upweighted. The vocabulary and
/// the weights are fitted only on warm items and training interactions.
ItemTfidf computeItemTfidf(const Split& split, const FeatureOptions& options, const TaskContext& context);

}  // namespace itsrec
