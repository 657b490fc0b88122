#pragma once

#include <cstdint>
#include <span>
#include <vector>

// The CPU kernels of lazy Adam, which operate on the rows of one parameter.

namespace itsrec {

/// The coefficients of one step: weight = weightScale weight - stepSize expAvg / (sqrt(expAvgSq) + epsilon).
struct AdamUpdate {
    static constexpr double beta1 = 0.9;
    static constexpr double beta2 = 0.999;

    float stepSize;  ///< learningRate sqrt(1 - beta2^t) / (1 - beta1^t), for step t.
    float epsilon;   ///< Adam's epsilon times sqrt(1 - beta2^t).
    float gradientScale;
    float l2Penalty;    ///< Already multiplied by gradientScale.
    float weightScale;  ///< 1 - learningRate decoupledWeightDecay.
};

/// The closed form of n consecutive steps with zero gradient, which is exact if epsilon << sqrt(expAvgSq). The weight
/// changes as in AdamUpdate, and the moments are multiplied by beta1^n and beta2^n.
struct DeferredUpdate {
    float stepSize = 0;
    float epsilon = 0;
    float weightScale = 1;
    float beta1Power = 1;
    float beta2Power = 1;

    /// Appends one zero-gradient step with the coefficients `update`.
    void accumulateStep(const AdamUpdate& update);
};

/// A view of one parameter and its moments, each [rows, rowSize]. Threads may update disjoint rows concurrently.
/// In every method, deferredUpdates[s] advances a row from step s to the latest step; the last entry is the identity.
struct AdamRows {
    float* weights;
    float* expAvg;
    float* expAvgSq;
    int64_t rowSize;
    std::vector<uint8_t> lastUpdateSteps;  ///< For each row, the index of its pending entry in deferredUpdates.
    std::vector<float*> rowGradients;      ///< For each row, its gradient in the current step, or null.

    /// Accumulates `values` [n, rowSize] into the gradients of `rows` [n], skipping rows outside [first, end). Null
    /// `rows` means 0 to n - 1. A row's first gradient is its accumulator, and appends the row to `updatedRows`.
    void addGradient(const int64_t* rows, std::span<float> values, int64_t first, int64_t end,
                     std::vector<int64_t>& updatedRows);
    /// Applies the pending deferred updates and then `update` to `rows`, and clears their gradients.
    void step(std::span<const int64_t> rows, const AdamUpdate& update, std::span<const DeferredUpdate> deferredUpdates);
    /// Applies the pending deferred updates to the rows [first, end), and resets their lastUpdateSteps to 0.
    void flushDeferredUpdates(int64_t first, int64_t end, std::span<const DeferredUpdate> deferredUpdates);
    /// Writes the weights of `rows`, with their deferred updates applied, to `output` [rows, rowSize].
    void readRows(std::span<const int64_t> rows, std::span<const DeferredUpdate> deferredUpdates, float* output) const;
};

}  // namespace itsrec
