#pragma once

#include <memory>

#include "models/model_input.h"

namespace itsrec {

class Network;

/// Returns the fitted model of `input.options.kind`, whose family must be ModelFamily::Heuristic.
std::unique_ptr<Scorer> fitHeuristicModel(const ModelInput& input, const TaskContext& context);
/// Returns the untrained network of `input.options.kind`, whose family must be ModelFamily::Neural.
std::unique_ptr<Network> makeNetwork(const ModelInput& input);

}  // namespace itsrec
