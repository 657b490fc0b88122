#include "ops/int8_linear.h"

#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include "ops/argument_checker.h"
#include "ops/kernel.h"

namespace itsrec::ops {
namespace {

at::Tensor callOneDnnOperator(const char* name, std::vector<c10::IValue> stack) {
    c10::Dispatcher::singleton().findSchemaOrThrow(name, "").callBoxed(stack);
    return stack.front().toTensor();
}

struct QuantizationRange {
    float minValue;
    float scale;
};

/// Quantises `values` to [0, 127] and returns the parameters that dequantise them. Only 7 bits are used because CPUs
/// without VNNI add pairs of products in 16 bits, which 8-bit inputs would saturate.
ITSREC_VECTORISED QuantizationRange quantizeRow(const float* values, int64_t size, uint8_t* quantized) {
    float minValue = values[0];
    float maxValue = values[0];
#pragma omp simd reduction(min : minValue) reduction(max : maxValue)
    for (int64_t i = 0; i < size; ++i) {
        minValue = values[i] < minValue ? values[i] : minValue;
        maxValue = values[i] > maxValue ? values[i] : maxValue;
    }
    const float scale = std::max(maxValue - minValue, 1e-20F) / 127;
    const float inverseScale = 1 / scale;
    const float origin = minValue - (scale / 2);
#pragma omp simd
    for (int64_t i = 0; i < size; ++i)
        quantized[i] = static_cast<uint8_t>(static_cast<int32_t>((values[i] - origin) * inverseScale));
    return {minValue, scale};
}

ITSREC_VECTORISED void dequantizeRow(float* row, int64_t size, QuantizationRange range, const float* weightSums,
                                     const float* bias) {
#pragma omp simd
    for (int64_t i = 0; i < size; ++i) row[i] = (row[i] * range.scale) + (range.minValue * weightSums[i]) + bias[i];
}

}  // namespace

Int8Linear::Int8Linear(const at::Tensor& weight, at::Tensor bias) : m_bias(std::move(bias)) {
    ArgumentChecker checker("Int8Linear");
    checker.checkFloatTensor("weight", weight, {ArgumentChecker::anySize, ArgumentChecker::anySize});
    checker.checkCpuDevice("weight", weight);
    checker.checkRange("weight.size(1)", weight.size(1), 1);
    checker.checkContiguousFloatTensor("bias", m_bias, {weight.size(0)});

    m_inFeatures = weight.size(1);
    m_scales = weight.abs().amax(1).clamp_min(1e-20) / 127;
    m_zeroPoints = at::zeros({weight.size(0)}, at::kLong);
    const at::Tensor quantized = (weight / m_scales.unsqueeze(1)).round();
    m_weightSums = quantized.sum(1) * m_scales;
    m_packedWeight = callOneDnnOperator("onednn::qlinear_prepack", {quantized.to(at::kChar), {}});
}

at::Tensor Int8Linear::operator()(const at::Tensor& input) const {
    ArgumentChecker checker("Int8Linear");
    checker.checkFloatTensor("input", input, {ArgumentChecker::anySize, m_inFeatures});
    checker.checkCpuDevice("input", input);

    const at::Tensor contiguousInput = input.contiguous();
    const at::Tensor quantized = at::empty(input.sizes(), at::kByte);

    std::vector<QuantizationRange> ranges(input.size(0));
    for (int64_t row = 0; row < input.size(0); ++row)
        ranges[row] = quantizeRow(getFloatData(contiguousInput) + (row * m_inFeatures), m_inFeatures,
                                  quantized.data_ptr<uint8_t>() + (row * m_inFeatures));
    // The input scale is 1 and its zero point 0, because dequantizeRow() applies those of each row, and the bias.
    at::Tensor output = callOneDnnOperator("onednn::qlinear_pointwise", {quantized,
                                                                         1.0,
                                                                         0,
                                                                         m_packedWeight,
                                                                         m_scales,
                                                                         m_zeroPoints,
                                                                         {},
                                                                         1.0,
                                                                         0,
                                                                         at::kFloat,
                                                                         "none",
                                                                         c10::List<std::optional<at::Scalar>>(),
                                                                         ""});
    for (int64_t row = 0; row < output.size(0); ++row)
        dequantizeRow(getFloatData(output) + (row * output.size(1)), output.size(1), ranges[row],
                      getFloatData(m_weightSums), getFloatData(m_bias));
    return output;
}

}  // namespace itsrec::ops
