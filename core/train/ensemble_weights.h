#pragma once

#include "models/model_input.h"

namespace itsrec {

/// Returns one non-negative weight for each of `input.members`: the point of a simplex grid with the highest NDCG@10
/// on the validation `cases` under `options.protocol`.
std::vector<float> fitEnsembleWeights(const ModelInput& input, std::span<const EvalCase> cases,
                                      const EvalOptions& options, const TaskContext& context);

}  // namespace itsrec
