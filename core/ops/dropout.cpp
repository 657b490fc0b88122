#include <ATen/core/Generator.h>
#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "ops/argument_checker.h"
#include "ops/kernel.h"
#include "ops/ops.h"

namespace itsrec::ops {
namespace {

/// Computes output = residual + dropout(input); `residual` may be null. The mask is a hash of `seed` and the element
/// index, so the backward pass recomputes it instead of storing it.
ITSREC_VECTORISED void dropoutAddKernel(float* output, const float* residual, const float* input, uint32_t size,
                                        double rate, uint64_t seed) {
    const auto threshold = static_cast<uint32_t>(rate * 0x1p32);
    const auto scale = static_cast<float>(1 / (1 - rate));
    const auto offset = static_cast<uint32_t>(seed);
    const auto salt = static_cast<uint32_t>(seed >> 32);
    // Without a residual, the loop reads `input` and masks it to zero, which avoids a branch.
    const uint32_t residualMask = residual != nullptr ? ~0U : 0U;
    if (residual == nullptr) residual = input;
#pragma omp simd
    for (size_t i = 0; i < size; ++i) {
        uint32_t hash = (static_cast<uint32_t>(i) + offset) * 0x9e3779b1U;
        hash = (hash ^ (hash >> 15) ^ salt) * 0x85ebca6bU;
        hash = (hash ^ (hash >> 13)) * 0xc2b2ae35U;
        output[i] = std::bit_cast<float>(std::bit_cast<uint32_t>(residual[i]) & residualMask) +
                    (input[i] * std::bit_cast<float>(hash >= threshold ? std::bit_cast<uint32_t>(scale) : 0U));
    }
}

Tensor applyDropoutAdd(const std::optional<Tensor>& residual, const Tensor& input, double rate, int64_t seed) {
    Tensor output = at::empty(input.sizes());
    dropoutAddKernel(getFloatData(output), residual ? getFloatData(residual->contiguous()) : nullptr,
                     getFloatData(input.contiguous()), static_cast<uint32_t>(input.numel()), rate, seed);
    return output;
}

struct DropoutFunction : torch::autograd::Function<DropoutFunction> {
    static Tensor forward(AutogradContext* context, const Tensor& input, const std::optional<Tensor>& residual,
                          double rate, int64_t seed) {
        context->saved_data["rate"] = rate;
        context->saved_data["seed"] = seed;
        context->saved_data["hasResidual"] = residual.has_value();
        return applyDropoutAdd(residual, input, rate, seed);
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradOutputs) {
        auto& saved = context->saved_data;
        return {applyDropoutAdd(std::nullopt, gradOutputs[0], saved["rate"].toDouble(), saved["seed"].toInt()),
                saved["hasResidual"].toBool() ? gradOutputs[0] : Tensor(), Tensor(), Tensor()};
    }
};

Tensor applyDeviceDropout(const Tensor& input, double rate, uint64_t seed) {
    at::Generator generator = at::globalContext().defaultGenerator(input.device()).clone();
    generator.set_current_seed(seed);
    return input * at::empty_like(input).bernoulli_(1 - rate, generator).div_(1 - rate);
}

}  // namespace

Tensor dropout(const Tensor& input, const Tensor& residual, double rate, uint64_t seed) {
    ArgumentChecker checker("dropout");
    checker.checkFloatTensor("input", input);
    if (residual.defined()) checker.checkFloatTensor("residual", residual, input.sizes());
    if (std::isnan(rate) || rate < 0 || rate >= 1) checker.throwError("rate", "be in [0, 1)", fmt::to_string(rate));
    if (rate > 0 && input.is_cpu()) {
        checker.checkRange("input.numel()", input.numel(), 0, std::numeric_limits<uint32_t>::max());
        return DropoutFunction::apply(input, residual.defined() ? std::optional(residual) : std::nullopt, rate,
                                      static_cast<int64_t>(seed));
    }
    const Tensor dropped = rate > 0 ? applyDeviceDropout(input, rate, seed) : input;
    return residual.defined() ? residual + dropped : dropped;
}

}  // namespace itsrec::ops
