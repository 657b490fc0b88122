#pragma once

#include "train/adam.h"
#include "train/loss_function.h"

namespace itsrec {

/// The training loop of a network. The tensors are too small for LibTorch's intra-op parallelism, so training is
/// data-parallel: each thread computes the gradients of one shard of the batch, and they are summed in a fixed order.
class Trainer {
public:
    /// All arguments must outlive the trainer. Throws InputError if the split has no training example.
    Trainer(const Network& network, const TrainOptions& options, const TaskContext& context);

    /// Trains for one epoch and returns the mean loss per prediction. The seed and `epoch` determine the example order,
    /// the negatives and the dropout masks. Throws RuntimeError if the loss is not finite.
    double runEpoch(int epoch);
    int64_t getExampleCount() const { return std::ssize(m_examples); }
    /// Returns the weights and the optimiser state. The tensors alias those that training updates.
    NamedTensors getStateDict() const;

private:
    struct Shard {
        BatchItemIndex itemIndex;
        std::span<const Example> examples;
        PackedBatch batch;
        std::vector<Gradient> gradients;
        double loss = 0;
    };

    /// Splits `batch` into contiguous shards of similar interaction counts, and returns the number of shards used.
    size_t partitionBatch(std::span<const Example> batch);
    /// Stores the summed loss of `shard.examples` and its gradients in `shard`.
    void computeGradients(Shard& shard, uint64_t seed) const;

    const Network& m_network;
    const TrainOptions& m_options;
    const TaskContext& m_context;
    std::vector<Example> m_examples;
    LossFunction m_lossFunction;
    Adam m_adam;
    double m_dropoutRate;
    std::vector<Shard> m_shards;
};

}  // namespace itsrec
