#include <fmt/format.h>

#include <cmath>

#include "ops/argument_checker.h"
#include "ops/kernel.h"
#include "ops/ops.h"

namespace itsrec::ops {
namespace {

/// Computes the EMA of one sequence, whose hidden size is abs(stride). A negative `stride` iterates from the last token
/// to the first, which computes the gradient. The forward pass divides its output by the sum of the weights, so the
/// backward pass divides its input.
ITSREC_VECTORISED void emaKernel(const float* input, float* output, int64_t length, int64_t stride, float decay) {
    const int64_t hiddenSize = std::abs(stride);
    std::vector<float> buffer(hiddenSize + length);
    float* sum = buffer.data();
    float* normalizers = sum + hiddenSize;
    float weightSum = 0;
    for (int64_t token = 0; token < length; ++token) {
        weightSum = (weightSum * decay) + 1;
        normalizers[token] = 1 / weightSum;
    }
    for (int64_t token = 0; token < length; ++token, input += stride, output += stride) {
        const float inputScale = stride > 0 ? 1 : normalizers[length - 1 - token];
        const float outputScale = stride > 0 ? normalizers[token] : 1;
#pragma omp simd
        for (int64_t i = 0; i < hiddenSize; ++i) {
            const float updatedSum = (decay * sum[i]) + (inputScale * input[i]);
            sum[i] = updatedSum;
            output[i] = outputScale * updatedSum;
        }
    }
}

Tensor computeSequenceEmas(const Tensor& values, const std::vector<int64_t>& offsets, double decay, bool isBackward) {
    const Tensor input = values.contiguous();
    const int64_t hiddenSize = input.size(1);
    Tensor output = at::empty_like(input);
    for (size_t sequence = 0; sequence + 1 < offsets.size(); ++sequence) {
        const int64_t firstOffset = (isBackward ? offsets[sequence + 1] - 1 : offsets[sequence]) * hiddenSize;
        emaKernel(getFloatData(input) + firstOffset, getFloatData(output) + firstOffset,
                  offsets[sequence + 1] - offsets[sequence], isBackward ? -hiddenSize : hiddenSize,
                  static_cast<float>(decay));
    }
    return output;
}

struct EmaFunction : torch::autograd::Function<EmaFunction> {
    static Tensor forward(AutogradContext* context, const Tensor& input, const AttentionShape& shape, double decay) {
        context->saved_data["offsets"] = shape.offsets;
        context->saved_data["decay"] = decay;
        return computeSequenceEmas(input, shape.offsets, decay, false);
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradOutputs) {
        auto& saved = context->saved_data;
        return {computeSequenceEmas(gradOutputs[0], saved["offsets"].toIntVector(), saved["decay"].toDouble(), true),
                Tensor(), Tensor()};
    }
};

}  // namespace

Tensor exponentialMovingAverage(const Tensor& input, const std::vector<int64_t>& offsets, double decay) {
    ArgumentChecker checker("exponentialMovingAverage");
    checker.checkFloatTensor("input", input, {ArgumentChecker::anySize, ArgumentChecker::anySize});
    checker.checkOffsets(offsets, input.size(0), input.size(0));
    if (std::isnan(decay) || decay < 0 || decay > 1) checker.throwError("decay", "be in [0, 1]", fmt::to_string(decay));
    return input.is_cpu() ? EmaFunction::apply(input, AttentionShape{offsets}, decay)
                          : reference::exponentialMovingAverage(input, offsets, decay);
}

Tensor reference::exponentialMovingAverage(const Tensor& input, const std::vector<int64_t>& offsets, double decay) {
    const PaddedLayout padding(offsets, input.device());
    const Tensor positions = at::arange(padding.tokenIndices.size(1), input.options().requires_grad(false));
    const Tensor weights = at::pow(decay, (positions.unsqueeze(1) - positions).clamp_min(0)).tril();
    return (weights / weights.sum(1, true)).matmul(input.index({padding.tokenIndices})).index({padding.validMask});
}

}  // namespace itsrec::ops
