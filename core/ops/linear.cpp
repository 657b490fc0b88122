#include "ops/argument_checker.h"
#include "ops/gemm.h"
#include "ops/kernel.h"
#include "ops/ops.h"

namespace itsrec::ops {
namespace {

/// Copies `values` to `output`, with zero where `activations` <= 0. This is both the forward pass of ReLU, with
/// values = activations, and its backward pass. NaN activations are not masked.
ITSREC_VECTORISED void applyReluMask(float* output, const float* values, const float* activations, int64_t size) {
#pragma omp simd
    for (int64_t i = 0; i < size; ++i) output[i] = activations[i] <= 0 ? 0 : values[i];
}

struct LinearFunction : torch::autograd::Function<LinearFunction> {
    static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& weight, const Tensor& bias,
                          bool applyRelu) {
        const int64_t inFeatures = weight.size(0);
        const int64_t outFeatures = weight.size(1);
        Tensor output = at::empty({input.size(0), outFeatures});
        Gemm{.m = input.size(0),
             .n = outFeatures,
             .k = inFeatures,
             .a = {getFloatData(input), inFeatures},
             .b = {getFloatData(weight), outFeatures},
             .c = getFloatData(output),
             .ldc = outFeatures,
             .bias = {getFloatData(bias), 0}}
            .compute();
        if (applyRelu) applyReluMask(getFloatData(output), getFloatData(output), getFloatData(output), output.numel());
        context->save_for_backward({input, weight, applyRelu ? output : Tensor()});
        return output;
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradOutputs) {
        const variable_list saved = context->get_saved_variables();
        const Tensor& input = saved[0];
        const Tensor& weight = saved[1];
        const int64_t rowCount = input.size(0);
        const int64_t inFeatures = weight.size(0);
        const int64_t outFeatures = weight.size(1);
        const Tensor gradOutput = gradOutputs[0].contiguous();
        const Tensor gradPreActivation = saved[2].defined() ? at::empty_like(gradOutput) : gradOutput;
        if (saved[2].defined())
            applyReluMask(getFloatData(gradPreActivation), getFloatData(gradOutput), getFloatData(saved[2]),
                          gradPreActivation.numel());

        const Tensor transposedWeight = at::empty({outFeatures, inFeatures});
        const Tensor gradInput = at::empty_like(input);
        const Tensor gradWeight = at::empty_like(weight);
        const Tensor gradBias = at::empty({outFeatures});
        const MatrixView gradView{getFloatData(gradPreActivation), outFeatures};
        const float one = 1;
        transpose({getFloatData(weight), outFeatures}, inFeatures, outFeatures, getFloatData(transposedWeight),
                  inFeatures);
        Gemm{.m = rowCount,
             .n = inFeatures,
             .k = outFeatures,
             .a = gradView,
             .b = {getFloatData(transposedWeight), inFeatures},
             .c = getFloatData(gradInput),
             .ldc = inFeatures}
            .compute();
        Gemm{.m = inFeatures,
             .n = outFeatures,
             .k = rowCount,
             .a = {getFloatData(input), 1, inFeatures},
             .b = gradView,
             .c = getFloatData(gradWeight),
             .ldc = outFeatures}
            .compute();
        // The bias gradient is the column sum, computed as the product with a broadcast row of ones.
        Gemm{.m = 1,
             .n = outFeatures,
             .k = rowCount,
             .a = {&one, 0, 0},
             .b = gradView,
             .c = getFloatData(gradBias),
             .ldc = outFeatures}
            .compute();
        return {gradInput, gradWeight, gradBias, Tensor()};
    }
};

}  // namespace

Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias, bool applyRelu) {
    ArgumentChecker checker("linear");
    checker.checkFloatTensor("input", input, {ArgumentChecker::anySize, ArgumentChecker::anySize});
    checker.checkContiguousFloatTensor("weight", weight, {input.size(1), ArgumentChecker::anySize});
    checker.checkContiguousFloatTensor("bias", bias, {weight.size(1)});
    return input.is_cpu() ? LinearFunction::apply(input.contiguous(), weight, bias, applyRelu)
                          : reference::linear(input, weight, bias, applyRelu);
}

Tensor reference::linear(const Tensor& input, const Tensor& weight, const Tensor& bias, bool applyRelu) {
    return applyRelu ? at::addmm(bias, input, weight).relu() : at::addmm(bias, input, weight);
}

}  // namespace itsrec::ops
