#pragma once

#include "eval/ranking.h"
#include "features/item_features.h"

namespace itsrec {

/// Returns the caveats to show with the metrics of a run. `test` is its evaluation on the test cases.
Strings buildResultNotes(const RunConfig& config, const Split& split, const ItemFeatures& features,
                         const Evaluation& test);

}  // namespace itsrec
