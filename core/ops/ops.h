#pragma once

#include <stop_token>
#include <vector>

#include "ops/tensors.h"

// The operations that dominate training time. On the CPU each is a fused kernel with a handwritten backward pass.
// Namespace `reference` has the same operations in standard LibTorch calls, for other devices and for the tests.
//
// Value tensors must be float32, index tensors int64, and all tensors of a call on one device. Parameters and indices
// must be contiguous; an activation that is not is copied. An argument with the wrong dtype, device, strides, shape or
// range throws std::invalid_argument (see ArgumentChecker). The reference implementations do not check arguments.

namespace itsrec::ops {

/// Returns table[indices], like index_select. table: [rows, dim]; indices: [n]; result: [n, dim].
Tensor gather(const Tensor& table, const Tensor& indices);
/// Adds values[i] to table[indices[i]] in place, like index_add_. It is not differentiable.
/// table: [rows, dim]; indices: [n]; values: [n, dim].
void scatterAdd(const Tensor& table, const Tensor& indices, const Tensor& values);

/// Returns input @ weight + bias, followed by a ReLU if `applyRelu` is true.
/// input: [n, inFeatures]; weight: [inFeatures, outFeatures], the transpose of nn.Linear's; bias: [outFeatures].
Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias, bool applyRelu);
/// Returns table[indices] @ weight without materialising the gathered rows. `table` must not require a gradient.
/// table: [rows, inFeatures]; indices: [n]; weight: [inFeatures, outFeatures].
Tensor gatherMatmul(const Tensor& table, const Tensor& indices, const Tensor& weight);
/// Returns the LayerNorm of each row, with epsilon 1e-5. input: [n, hiddenSize]; weight and bias: [hiddenSize].
Tensor layerNorm(const Tensor& input, const Tensor& weight, const Tensor& bias);
/// Applies the erf form of GELU to `input` in place and returns it. `input` must not require a gradient.
Tensor gelu(Tensor input);

/// Returns residual + dropout(input), for a `rate` in [0, 1). `residual` is undefined or has the shape of `input`.
/// On the CPU the mask depends only on `seed`, `rate` and the element index.
Tensor dropout(const Tensor& input, const Tensor& residual, double rate, uint64_t seed);

/// Describes packed variable-length sequences and the self-attention over them.
struct AttentionShape {
    std::vector<int64_t> offsets;  ///< Sequence s consists of the tokens [offsets[s], offsets[s + 1]).
    int64_t headCount = 1;
    bool isCausal = true;
};

/// Returns the multi-head self-attention softmax(Q @ K^T / sqrt(headDim)) @ V of each sequence.
/// qkv: [tokens, 3 * hiddenSize]; result: [tokens, hiddenSize].
/// On the CPU, padding tokens may follow the last sequence; their outputs and gradients are zero.
Tensor attention(const Tensor& qkv, const AttentionShape& shape);

/// Returns, for each token t, the weighted mean of the tokens i <= t of its sequence, with weights decay^(t - i).
/// input and result: [tokens, hiddenSize]; `offsets` is as in AttentionShape; `decay` is in [0, 1].
Tensor exponentialMovingAverage(const Tensor& input, const std::vector<int64_t>& offsets, double decay);

/// Returns scores[c, i] = dot(states[i], items[indices[c, i]]).
/// states: [n, hiddenSize]; items: [itemCount, hiddenSize]; indices and result: [candidates, n].
Tensor computePairScores(const Tensor& states, const Tensor& items, const Tensor& indices);

/// The targets and shared negatives of sampledSoftmaxLoss(). All indices are rows of its `items`.
struct SampledSoftmaxArgs {
    int64_t negativeCount = 0;     ///< The negatives are the first `negativeCount` rows.
    std::vector<int64_t> targets;  ///< One per prediction. A target is masked out of its own negatives.
    std::vector<std::span<const int32_t>> excludedNegatives;  ///< The other negatives to mask, per prediction.
    std::vector<float> logQCorrection;  ///< Added to the logits of each negative; empty for no correction.
    std::stop_token stopToken;          ///< Polled during the call, which takes seconds on a large catalogue.
};

/// Returns the cross-entropy of each target against the negatives, summed over the predictions.
/// states: [predictions, hiddenSize]; items: [itemCount, hiddenSize]. The CPU kernel stores the logits of only one
/// block of predictions at a time, and throws CancelledError if `args.stopToken` requests a stop.
Tensor sampledSoftmaxLoss(const Tensor& states, const Tensor& items, const SampledSoftmaxArgs& args);

namespace reference {
/// Maps packed sequences to a right-padded batch.
struct PaddedLayout {
    PaddedLayout(const std::vector<int64_t>& offsets, at::Device device);

    Tensor tokenIndices;  ///< [sequences, maxLength]: the packed index of each position.
    Tensor validMask;     ///< [sequences, maxLength]: false at padding positions.
};

Tensor computePairScores(const Tensor& states, const Tensor& items, const Tensor& indices);
Tensor exponentialMovingAverage(const Tensor& input, const std::vector<int64_t>& offsets, double decay);
Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias, bool applyRelu);
Tensor gatherMatmul(const Tensor& table, const Tensor& indices, const Tensor& weight);
Tensor layerNorm(const Tensor& input, const Tensor& weight, const Tensor& bias);
Tensor attention(const Tensor& qkv, const AttentionShape& shape);
Tensor sampledSoftmaxLoss(const Tensor& states, const Tensor& items, const SampledSoftmaxArgs& args);
}  // namespace reference

}  // namespace itsrec::ops
