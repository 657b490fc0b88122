#include <cmath>

#include "ops/argument_checker.h"
#include "ops/kernel.h"
#include "ops/ops.h"

namespace itsrec::ops {
namespace {

/// Replaces each value x with x * Phi(x), where Phi is the standard normal CDF. It uses the erf approximation 7.1.26 of
/// Abramowitz and Stegun, whose absolute error is at most 1.5e-7.
ITSREC_VECTORISED void applyGelu(float* values, int64_t size) {
#pragma omp simd
    for (int64_t i = 0; i < size; ++i) {
        const float x = values[i];
        const float t = 1 / (1 + (0.231641888F * std::abs(x)));
        const float highOrderTerms = (((0.530702714F * t) - 0.726576013F) * t) + 0.710706871F;
        const float tailProbability =
            ((((highOrderTerms * t) - 0.142248368F) * t) + 0.127414796F) * t * fastExp(-0.5F * x * x);
        values[i] = x * (x > 0 ? 1 - tailProbability : tailProbability);
    }
}

}  // namespace

Tensor gelu(Tensor input) {
    ArgumentChecker checker("gelu");
    checker.checkFloatTensor("input", input);
    checker.checkNoGradient("input", input);
    if (!input.is_cpu() || !input.is_contiguous()) return at::gelu_(input);
    applyGelu(getFloatData(input), input.numel());
    return input;
}

}  // namespace itsrec::ops
