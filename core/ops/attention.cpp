#include <fmt/format.h>

#include <cmath>

#include "ops/argument_checker.h"
#include "ops/gemm.h"
#include "ops/kernel.h"
#include "ops/ops.h"

namespace itsrec::ops {
namespace {

/// One attention head of one sequence. In `qkv`, a token's query, key and value are `hiddenSize` floats apart, and
/// the row stride is 3 * `hiddenSize`. The attention weights are stored as [keys, queries], with rows padded to a
/// multiple of 8, so that the softmax is vectorised over 8 queries.
struct AttentionHead {
    int64_t length;
    int64_t headDim;
    int64_t hiddenSize;
    bool isCausal;

    int64_t getPaddedLength() const { return (length + 7) / 8 * 8; }
    float getScale() const { return 1 / std::sqrt(static_cast<float>(headDim)); }
    MatrixView getQueries(const float* qkv) const { return {qkv, 3 * hiddenSize}; }
    MatrixView getKeys(const float* qkv) const { return {qkv + hiddenSize, 3 * hiddenSize}; }
    MatrixView getValues(const float* qkv) const { return {qkv + (2 * hiddenSize), 3 * hiddenSize}; }

    /// Computes scores = keys @ queries^T from two [length, headDim] matrices. `scratch` must hold
    /// headDim * getPaddedLength() finite floats, because its padding columns are multiplied too.
    void computeScores(MatrixView keys, MatrixView queries, float* scratch, float* scores) const {
        transpose(queries, length, headDim, scratch, getPaddedLength());
        Gemm{.m = length,
             .n = getPaddedLength(),
             .k = headDim,
             .a = keys,
             .b = {scratch, getPaddedLength()},
             .c = scores,
             .ldc = getPaddedLength()}
            .compute();
    }
    /// Computes output = scores @ values. scores: [length, length]; values and output: [length, headDim].
    void computeWeightedSum(MatrixView scores, MatrixView values, float* output, int64_t outputStride) const {
        Gemm{.m = length, .n = headDim, .k = length, .a = scores, .b = values, .c = output, .ldc = outputStride}
            .compute();
    }
};

/// Calls visit(head, inputOffset, outputOffset, weightOffset) for each head of each sequence, with its offsets into
/// `qkv`, the output and the attention weights. Returns the total number of attention weights, including padding.
int64_t forEachHead(const AttentionShape& shape, int64_t hiddenSize, const auto& visit) {
    int64_t weightOffset = 0;
    for (size_t sequence = 0; sequence + 1 < shape.offsets.size(); ++sequence) {
        const int64_t start = shape.offsets[sequence];
        const AttentionHead head{.length = shape.offsets[sequence + 1] - start,
                                 .headDim = hiddenSize / shape.headCount,
                                 .hiddenSize = hiddenSize,
                                 .isCausal = shape.isCausal};
        for (int64_t column = 0; column < hiddenSize; column += head.headDim) {
            visit(head, (3 * hiddenSize * start) + column, (start * hiddenSize) + column, weightOffset);
            weightOffset += head.length * head.getPaddedLength();
        }
    }
    return weightOffset;
}

int64_t getMaxPaddedLength(const AttentionShape& shape) {
    int64_t maxLength = 0;
    forEachHead(shape, shape.headCount,
                [&](AttentionHead head, auto...) { maxLength = std::max(maxLength, head.getPaddedLength()); });
    return maxLength;
}

/// Replaces the scores in `weights` with their scaled and masked softmax over the keys.
ITSREC_VECTORISED void attentionSoftmaxForward(AttentionHead head, float* weights) {
    using Simd8 = SimdVector<8>;
    const Simd8::Type maskedLogits = Simd8::Type{} - 1e30F;
    const float scale = head.getScale();
    for (int64_t firstQuery = 0; firstQuery < head.length; firstQuery += 8) {
        const Simd8::Type queryPositions = Simd8::Type{0, 1, 2, 3, 4, 5, 6, 7} + static_cast<float>(firstQuery);
        const int64_t visibleKeyCount = head.isCausal ? std::min(head.length, firstQuery + 8) : head.length;
        const auto getRow = [&](int64_t key) { return weights + (key * head.getPaddedLength()) + firstQuery; };
        Simd8::Type maxLogits = maskedLogits;
        for (int64_t key = 0; key < visibleKeyCount; ++key) {
            Simd8::Type logits = Simd8::at(getRow(key)) * scale;
            if (head.isCausal) logits = queryPositions < static_cast<float>(key) ? maskedLogits : logits;
            Simd8::at(getRow(key)) = logits;
            maxLogits = logits > maxLogits ? logits : maxLogits;
        }
        Simd8::Type expSums{};
        for (int64_t key = 0; key < visibleKeyCount; ++key) {
            float* values = getRow(key);
            Simd8::at(values) -= maxLogits;
#pragma omp simd
            for (int lane = 0; lane < 8; ++lane) values[lane] = fastExp(values[lane]);
            expSums += Simd8::at(values);
        }
        const Simd8::Type inverseSums = 1 / expSums;
        for (int64_t key = 0; key < head.length; ++key)
            Simd8::at(getRow(key)) = key < visibleKeyCount ? Simd8::at(getRow(key)) * inverseSums : Simd8::Type{};
    }
}

/// Replaces `gradient`, the gradient of the attention weights, with the gradient of the unscaled scores.
ITSREC_VECTORISED void attentionSoftmaxBackward(AttentionHead head, const float* weights, float* gradient) {
    using Simd8 = SimdVector<8>;
    const int64_t end = head.length * head.getPaddedLength();
    const float scale = head.getScale();
    for (int64_t firstQuery = 0; firstQuery < head.length; firstQuery += 8) {
        Simd8::Type weightedGradientSum{};
        for (int64_t offset = firstQuery; offset < end; offset += head.getPaddedLength())
            weightedGradientSum += Simd8::at(weights + offset) * Simd8::at(gradient + offset);
        for (int64_t offset = firstQuery; offset < end; offset += head.getPaddedLength())
            Simd8::at(gradient + offset) =
                scale * Simd8::at(weights + offset) * (Simd8::at(gradient + offset) - weightedGradientSum);
    }
}

struct AttentionFunction : torch::autograd::Function<AttentionFunction> {
    static Tensor forward(AutogradContext* context, const Tensor& qkv, const AttentionShape& shape, bool saveWeights) {
        const int64_t hiddenSize = qkv.size(1) / 3;
        const int64_t maxLength = getMaxPaddedLength(shape);
        Tensor output = at::empty({qkv.size(0), hiddenSize});
        output.narrow(0, shape.offsets.back(), qkv.size(0) - shape.offsets.back()).zero_();
        const Tensor allWeights =
            at::empty({saveWeights ? forEachHead(shape, hiddenSize, [](auto...) {}) : maxLength * maxLength});
        std::vector<float> scratch(maxLength * hiddenSize / shape.headCount);
        forEachHead(shape, hiddenSize,
                    [&](AttentionHead head, int64_t inputOffset, int64_t outputOffset, int64_t weightOffset) {
                        const float* input = getFloatData(qkv) + inputOffset;
                        float* weights = getFloatData(allWeights) + (saveWeights ? weightOffset : 0);
                        head.computeScores(head.getKeys(input), head.getQueries(input), scratch.data(), weights);
                        attentionSoftmaxForward(head, weights);
                        head.computeWeightedSum({weights, 1, head.getPaddedLength()}, head.getValues(input),
                                                getFloatData(output) + outputOffset, hiddenSize);
                    });
        context->save_for_backward({qkv, allWeights});
        context->saved_data["offsets"] = shape.offsets;
        context->saved_data["headCount"] = shape.headCount;
        return output;
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradOutputs) {
        const AttentionShape shape{context->saved_data["offsets"].toIntVector(),
                                   context->saved_data["headCount"].toInt()};
        const variable_list saved = context->get_saved_variables();
        const Tensor gradOutput = gradOutputs[0].contiguous();
        const Tensor gradQkv = at::empty_like(saved[0]);
        const int64_t hiddenSize = gradOutput.size(1);
        const int64_t maxLength = getMaxPaddedLength(shape);
        std::vector<float> scratch(maxLength * hiddenSize / shape.headCount);
        std::vector<float> gradScores(maxLength * maxLength);
        // Padding tokens belong to no sequence, so the loop below does not write their gradients.
        std::fill(getFloatData(gradQkv) + (3 * hiddenSize * shape.offsets.back()),
                  getFloatData(gradQkv) + gradQkv.numel(), 0.F);
        forEachHead(
            shape, hiddenSize,
            [&](AttentionHead head, int64_t inputOffset, int64_t outputOffset, int64_t weightOffset) {
                const float* input = getFloatData(saved[0]) + inputOffset;
                const float* weights = getFloatData(saved[1]) + weightOffset;
                const MatrixView gradOutputView{getFloatData(gradOutput) + outputOffset, hiddenSize};
                const MatrixView gradScoresView{gradScores.data(), head.getPaddedLength()};
                float* gradInput = getFloatData(gradQkv) + inputOffset;
                head.computeScores(head.getValues(input), gradOutputView, scratch.data(), gradScores.data());
                attentionSoftmaxBackward(head, weights, gradScores.data());
                head.computeWeightedSum(gradScoresView.transpose(), head.getKeys(input), gradInput, 3 * hiddenSize);
                head.computeWeightedSum(gradScoresView, head.getQueries(input), gradInput + hiddenSize, 3 * hiddenSize);
                head.computeWeightedSum({weights, head.getPaddedLength()}, gradOutputView, gradInput + (2 * hiddenSize),
                                        3 * hiddenSize);
            });
        return {gradQkv, Tensor(), Tensor()};
    }
};

}  // namespace

Tensor attention(const Tensor& qkv, const AttentionShape& shape) {
    ArgumentChecker checker("attention");
    checker.checkFloatTensor("qkv", qkv, {ArgumentChecker::anySize, ArgumentChecker::anySize});
    checker.checkRange("headCount", shape.headCount, 1);
    if (qkv.size(1) == 0 || qkv.size(1) % (3 * shape.headCount) != 0) {
        checker.throwError("qkv.size(1)",
                           fmt::format("be a positive multiple of 3 * headCount = {}", 3 * shape.headCount),
                           std::to_string(qkv.size(1)));
    }
    checker.checkOffsets(shape.offsets, qkv.is_cpu() ? 0 : qkv.size(0), qkv.size(0));
    return qkv.is_cpu() ? AttentionFunction::apply(qkv.contiguous(), shape, qkv.requires_grad())
                        : reference::attention(qkv, shape);
}

reference::PaddedLayout::PaddedLayout(const std::vector<int64_t>& offsets, at::Device device) {
    const Tensor offsetTensor = toIndexTensor(offsets);
    const Tensor lengths = offsetTensor.diff().unsqueeze(1);
    const Tensor positions = at::arange(lengths.max().item<int64_t>());
    validMask = (positions < lengths).to(device);
    tokenIndices = (offsetTensor.slice(0, 0, -1).unsqueeze(1) + positions).clamp_max(offsets.back() - 1).to(device);
}

Tensor reference::attention(const Tensor& qkv, const AttentionShape& shape) {
    const auto [tokenIndices, validMask] = PaddedLayout(shape.offsets, qkv.device());
    const auto projections =
        qkv.index({tokenIndices}).unflatten(2, {3, shape.headCount, -1}).permute({2, 0, 3, 1, 4}).unbind(0);
    const auto mask = shape.isCausal ? std::nullopt : std::optional(validMask.unsqueeze(1).unsqueeze(1));
    return at::scaled_dot_product_attention(projections[0], projections[1], projections[2], mask, 0, shape.isCausal)
        .transpose(1, 2)
        .flatten(2)
        .index({validMask});
}

}  // namespace itsrec::ops
