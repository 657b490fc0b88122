#pragma once

#include "models/model_input.h"

namespace itsrec {

/// Returns a scorer that replaces the score of each item in `input.coldItems` with a k-NN estimate from its warm
/// neighbours, and keeps the other scores of `model`, which must be logits. Returns `model` itself if
/// `input.coldItems` is empty.
std::unique_ptr<Scorer> addColdStartScoring(std::unique_ptr<Scorer> model, const ModelInput& input);

}  // namespace itsrec
