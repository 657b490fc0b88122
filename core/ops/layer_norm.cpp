#include <cmath>

#include "ops/argument_checker.h"
#include "ops/kernel.h"
#include "ops/ops.h"

namespace itsrec::ops {
namespace {

constexpr float layerNormEpsilon = 1e-5F;

/// The arguments shared by the forward and backward kernels. For each row,
/// output = weight * (input - mean) * inverseStd + bias, where inverseStd = 1 / sqrt(variance + epsilon).
struct LayerNormArgs {
    int64_t rowCount;
    int64_t hiddenSize;
    const float* input;
    const float* weight;
    float* statistics;  ///< [rowCount, 2]: the mean and inverseStd of each row, written by the forward kernel.
};

ITSREC_VECTORISED void layerNormForward(LayerNormArgs args, const float* bias, float* output) {
    const int64_t hiddenSize = args.hiddenSize;
    const std::vector<float> meanWeights(hiddenSize, 1 / static_cast<float>(hiddenSize));
    // Scaling is a separate loop, so that the latency of each square root overlaps with the next rows.
    for (int64_t row = 0; row < args.rowCount; ++row) {
        const float* input = args.input + (row * hiddenSize);
        float* centered = output + (row * hiddenSize);
        const float mean = dot(input, meanWeights.data(), hiddenSize);
#pragma omp simd
        for (int64_t i = 0; i < hiddenSize; ++i) centered[i] = input[i] - mean;
        args.statistics[2 * row] = mean;
        args.statistics[(2 * row) + 1] =
            1 / std::sqrt((dot(centered, centered, hiddenSize) * meanWeights[0]) + layerNormEpsilon);
    }
    for (int64_t row = 0; row < args.rowCount; ++row, output += hiddenSize) {
        const float inverseStd = args.statistics[(2 * row) + 1];
#pragma omp simd
        for (int64_t i = 0; i < hiddenSize; ++i) output[i] = (output[i] * inverseStd * args.weight[i]) + bias[i];
    }
}

ITSREC_VECTORISED void layerNormBackward(LayerNormArgs args, const float* gradOutput, float* gradInput,
                                         float* gradWeight, float* gradBias) {
    const int64_t hiddenSize = args.hiddenSize;
    const float inverseSize = 1 / static_cast<float>(hiddenSize);
    std::vector<float> buffer(hiddenSize);
    float* normalized = buffer.data();
    for (int64_t row = 0; row < args.rowCount;
         ++row, args.input += hiddenSize, gradOutput += hiddenSize, gradInput += hiddenSize) {
        const float mean = args.statistics[2 * row];
        const float inverseStd = args.statistics[(2 * row) + 1];
#pragma omp simd
        for (int64_t i = 0; i < hiddenSize; ++i) {
            normalized[i] = (args.input[i] - mean) * inverseStd;
            gradInput[i] = gradOutput[i] * args.weight[i];
            gradWeight[i] += gradOutput[i] * normalized[i];
            gradBias[i] += gradOutput[i];
        }
        const float meanGradient = dot(gradOutput, args.weight, hiddenSize) * inverseSize;
        const float meanProjection = dot(gradInput, normalized, hiddenSize) * inverseSize;
#pragma omp simd
        for (int64_t i = 0; i < hiddenSize; ++i)
            gradInput[i] = (gradInput[i] - meanGradient - (meanProjection * normalized[i])) * inverseStd;
    }
}

struct LayerNormFunction : torch::autograd::Function<LayerNormFunction> {
    static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& weight, const Tensor& bias) {
        Tensor output = at::empty_like(input);
        const Tensor statistics = at::empty({input.size(0), 2});
        layerNormForward({.rowCount = input.size(0),
                          .hiddenSize = input.size(1),
                          .input = getFloatData(input),
                          .weight = getFloatData(weight),
                          .statistics = getFloatData(statistics)},
                         getFloatData(bias), getFloatData(output));
        context->save_for_backward({input, weight, statistics});
        return output;
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradOutputs) {
        const variable_list saved = context->get_saved_variables();
        const Tensor& input = saved[0];
        const Tensor& weight = saved[1];
        const Tensor gradInput = at::empty_like(input);
        const Tensor gradWeight = at::zeros_like(weight);
        const Tensor gradBias = at::zeros_like(weight);
        layerNormBackward({.rowCount = input.size(0),
                           .hiddenSize = input.size(1),
                           .input = getFloatData(input),
                           .weight = getFloatData(weight),
                           .statistics = getFloatData(saved[2])},
                          getFloatData(gradOutputs[0].contiguous()), getFloatData(gradInput), getFloatData(gradWeight),
                          getFloatData(gradBias));
        return {gradInput, gradWeight, gradBias};
    }
};

}  // namespace

Tensor layerNorm(const Tensor& input, const Tensor& weight, const Tensor& bias) {
    ArgumentChecker checker("layerNorm");
    checker.checkFloatTensor("input", input, {ArgumentChecker::anySize, ArgumentChecker::anySize});
    checker.checkRange("input.size(1)", input.size(1), 1);
    checker.checkContiguousFloatTensor("weight", weight, {input.size(1)});
    checker.checkContiguousFloatTensor("bias", bias, {input.size(1)});
    return input.is_cpu() ? LayerNormFunction::apply(input.contiguous(), weight, bias)
                          : reference::layerNorm(input, weight, bias);
}

Tensor reference::layerNorm(const Tensor& input, const Tensor& weight, const Tensor& bias) {
    return at::layer_norm(input, weight.sizes(), weight, bias, layerNormEpsilon);
}

}  // namespace itsrec::ops
