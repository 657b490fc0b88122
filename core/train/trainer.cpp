#include "train/trainer.h"

#include <torch/csrc/autograd/autograd.h>

#include <cmath>

#include "util/parallel.h"

namespace itsrec {

Trainer::Trainer(const Network& network, const TrainOptions& options, const TaskContext& context)
    : m_network(network),
      m_options(options),
      m_context(context),
      m_examples(network.makeExamples()),
      m_lossFunction(network, options, context.stopToken),
      m_adam(network.getParameters(), options.learningRate, options.threadCount),
      m_dropoutRate(options.dropoutRate),
      m_shards(network.getParameters().getDevice().is_cpu() ? options.threadCount : 1,
               {BatchItemIndex(network.getSplit().dataset.getItemCount())}) {
    if (m_examples.empty())
        throw InputError("There is nothing to train on: no user has at least 2 training interactions.");
}

NamedTensors Trainer::getStateDict() const {
    NamedTensors tensors = m_adam.getStateDict();
    for (const Parameter& parameter : m_network.getParameters().getAll()) tensors[parameter.name] = parameter.value;
    return tensors;
}

size_t Trainer::partitionBatch(std::span<const Example> batch) {
    constexpr int64_t minInteractionsPerShard = 64;
    int64_t interactionCount = 0;
    for (const Example& example : batch) interactionCount += example.end - example.begin;
    const int64_t shardCount = std::clamp<int64_t>(interactionCount / minInteractionsPerShard, 1, std::ssize(m_shards));

    size_t usedShardCount = 0;
    int64_t assignedCount = 0;
    for (const Example& example : batch) {
        const int64_t midpoint = assignedCount + ((example.end - example.begin) / 2);
        if (midpoint * shardCount >= static_cast<int64_t>(usedShardCount) * interactionCount &&
            std::cmp_less(usedShardCount, shardCount)) {
            m_shards[usedShardCount].examples = {&example, 0};
            ++usedShardCount;
        }
        std::span<const Example>& examples = m_shards[usedShardCount - 1].examples;
        examples = {examples.data(), examples.size() + 1};
        assignedCount += example.end - example.begin;
    }
    return usedShardCount;
}

void Trainer::computeGradients(Shard& shard, uint64_t seed) const {
    shard.gradients.clear();
    Random random(seed);
    shard.batch = {};
    for (const Example& example : shard.examples) m_network.addExample(example, random, shard.batch);
    ForwardContext forwardContext(m_dropoutRate, random.nextUint64(), std::bind_front(&Adam::readRows, &m_adam));
    const Tensor loss = m_lossFunction.computeLoss(shard.batch, shard.itemIndex, random, forwardContext);

    std::vector<Tensor> variables;
    for (const Parameter& parameter : m_network.getParameters().getAll()) {
        if (parameter.isEmbedding) continue;
        variables.push_back(parameter.value);
        shard.gradients.push_back({.parameter = parameter.value});
    }
    for (const ForwardContext::Lookup& lookup : forwardContext.getLookups()) {
        variables.push_back(lookup.values);
        shard.gradients.push_back({.parameter = lookup.table, .rows = lookup.rows});
    }
    auto values = torch::autograd::grad({loss}, variables);
    for (size_t index = 0; index < values.size(); ++index) {
        const Tensor value = std::move(values[index]);
        // Adam::step() sums gradients in place, but autograd may return views or aliases.
        const bool isExclusivelyOwned =
            value.is_contiguous() && value.use_count() == 1 && value.storage().use_count() == 1;
        shard.gradients[index].values = isExclusivelyOwned ? value : value.clone(at::MemoryFormat::Contiguous);
    }
    shard.loss = loss.item<double>();
}

double Trainer::runEpoch(int epoch) {
    Random random(hashCombine(m_options.seed, epoch));
    std::vector<Example> shuffledExamples = m_examples;
    random.shuffle(shuffledExamples);
    const size_t batchSize = m_options.batchSize;

    double loss = 0;
    int64_t predictionCount = 0;
    for (size_t first = 0; first < shuffledExamples.size(); first += batchSize) {
        m_context.throwIfCancelled();
        const size_t shardCount = partitionBatch(
            std::span(shuffledExamples).subspan(first, std::min(batchSize, shuffledExamples.size() - first)));
        const std::span shards = std::span(m_shards).first(shardCount);
        const uint64_t seed = random.nextUint64();
        parallelFor(std::ssize(shards), static_cast<int>(m_shards.size()),
                    [&](int64_t index) { computeGradients(shards[index], hashCombine(seed, index)); });

        // The shards keep ownership, because freeing a tensor on the thread that allocated it is faster.
        std::vector<const Gradient*> gradients;
        int64_t batchPredictionCount = 0;
        for (const Shard& shard : shards) {
            loss += shard.loss;
            batchPredictionCount += std::ssize(shard.batch.targets);
            for (const Gradient& gradient : shard.gradients) gradients.push_back(&gradient);
        }
        if (!std::isfinite(loss))
            throw RuntimeError("Training diverged: the loss is not finite in epoch {}. Lower train.learning_rate.",
                               epoch);
        m_adam.step(gradients, {.l2Penalty = m_options.l2Penalty,
                                .decoupledWeightDecay = m_options.decoupledWeightDecay,
                                .gradientScale = safeDivide(1, batchPredictionCount)});
        predictionCount += batchPredictionCount;
    }
    m_adam.flushDeferredUpdates();
    return safeDivide(loss, predictionCount);
}

}  // namespace itsrec
