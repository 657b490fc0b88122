#include "train/weight_ema.h"

#include "util/strings.h"

namespace itsrec {

void updateWeightEma(NamedTensors& average, const NamedTensors& weights, int epoch, double decay) {
    decay = std::min(decay, safeDivide(epoch - 1, epoch + 3));
    for (const auto& [name, weight] : weights)
        average[name] = decay > 0 ? at::lerp(weight, average[name], decay) : weight;
}

}  // namespace itsrec
