#pragma once

#include "config/run_config.h"
#include "data/cold_item_neighbors.h"
#include "data/split.h"
#include "util/matrix.h"
#include "util/task_context.h"

namespace itsrec {

/// Returns each cold-start item with its `options.neighborCount` nearest warm items, by the approximate cosine
/// similarity of their TF-IDF vectors (see computeItemTfidf()). Returns an empty vector if that count is 0.
std::vector<ColdItemNeighbors> findColdItemNeighbors(const Split& split, const FeatureOptions& options,
                                                     const TaskContext& context);

}  // namespace itsrec
