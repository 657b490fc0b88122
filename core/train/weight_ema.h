#pragma once

#include "ops/safetensors.h"

namespace itsrec {

/// Updates the exponential moving average `average` with the `weights` at the end of `epoch`, which starts at 1:
///     average = d average + (1 - d) weights,  with d = min(decay, (epoch - 1) / (epoch + 3)).
/// The second term is a warm-up, which discounts the poorly trained weights of early epochs. If d is 0, as in epoch 1,
/// `average` may be empty, and it aliases `weights` afterwards. No tensor is modified in place.
void updateWeightEma(NamedTensors& average, const NamedTensors& weights, int epoch, double decay);

}  // namespace itsrec
