#pragma once

#include "models/parameters.h"
#include "train/adam_rows.h"

namespace itsrec {

/// The dense gradient of one parameter, or the sparse gradient of some rows of an embedding table.
struct Gradient {
    Tensor parameter;
    Tensor values;  ///< Of the parameter's shape if dense, or [rows, embeddingDim] if sparse.
    Tensor rows;    ///< The row indices, which may repeat; undefined for a dense gradient.
};

struct StepOptions {
    double l2Penalty = 0;             ///< gradient += l2Penalty * weight.
    double decoupledWeightDecay = 0;  ///< weight *= 1 - learningRate * decoupledWeightDecay, as in AdamW.
    double gradientScale = 1;         ///< Multiplies the gradient, the L2 penalty included.
};

/// Adam with lazy row updates. An embedding row without a gradient is not updated in that step; the skipped momentum
/// updates are applied in closed form on its next read or update. A step costs O(rows in the batch), unless the L2
/// penalty is positive.
class Adam {
public:
    Adam(const Parameters& parameters, double learningRate, int threadCount);

    /// Takes one step with the sum of `gradients`. Their values must be contiguous and must not alias each other,
    /// because they are summed in place.
    void step(std::span<const Gradient* const> gradients, StepOptions options);
    /// Takes the same step with LibTorch's dense Adam. It is used on GPUs, and as the reference in tests.
    void referenceStep(std::span<const Gradient* const> gradients, StepOptions options);

    /// Returns a copy of table[rows] with the deferred updates applied. Concurrent calls are safe.
    Tensor readRows(const Tensor& table, const Tensor& rows) const;
    /// Applies the deferred updates to every row. Call it before reading a table directly or saving the state.
    void flushDeferredUpdates();

    /// Returns the first and second moments and the step count. The tensors alias the optimiser's state.
    NamedTensors getStateDict() const;

private:
    /// The optimiser state of one parameter.
    struct Slot {
        std::string name;
        Tensor weights;
        Tensor expAvg;
        Tensor expAvgSq;
        AdamRows rows;
    };

    size_t findSlotIndex(const Tensor& parameter) const;
    /// Splits the rows of every slot into one shard per thread, and calls `visit` on the shards in parallel.
    void forEachRowShard(const std::function<void(size_t slot, int64_t firstRow, int64_t endRow)>& visit) const;

    double m_learningRate;
    int m_threadCount;
    std::vector<Slot> m_slots;
    Tensor m_stepCount = at::zeros({1});
    /// Entry s advances a row from step s, counted from the last flushDeferredUpdates(), to the latest step.
    std::vector<DeferredUpdate> m_deferredUpdates{DeferredUpdate()};
};

}  // namespace itsrec
