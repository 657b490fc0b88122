#include "runner/resource_estimate.h"

#include "features/encoding_cost.h"
#include "train/fit.h"

namespace itsrec {

ResourceEstimate::ResourceEstimate(const RunConfig& config, const Split& split) {
    const auto itemCount = static_cast<double>(split.dataset.getItemCount());
    const auto interactionCount = static_cast<double>(split.countTrainingInteractions());
    const auto userCount = static_cast<double>(split.dataset.getUserCount());
    const double validationCaseCount =
        std::min<double>(static_cast<double>(split.validation.size()), maxValidationCaseCount);
    const double textDimension =
        static_cast<double>(config.features.fields.size() * getEncoderShape(config.features).embeddingDim);
    const double scoreBufferSize = config.train.threadCount * 64 * itemCount;
    diskBytes = 16 * std::ssize(split.test) * 4;
    if (config.model.getDescriptor().family == ModelFamily::Heuristic) {
        memoryBytes =
            static_cast<int64_t>(4 * ((2 * itemCount * textDimension) + scoreBufferSize + (20 * interactionCount)));
        flopsPerEpoch =
            (2 * validationCaseCount * itemCount * std::max(textDimension, 8.0)) + (1000 * interactionCount);
        return;
    }

    const double hiddenSize = config.model.hiddenSize;
    const double layerCount = config.model.layerCount;
    const double sequenceLength = config.model.getDescriptor().trainsPerInteraction
                                      ? 1
                                      : std::min<double>(interactionCount / userCount, config.model.maxLength);
    const double tokensPerStep = std::min(interactionCount, config.train.batchSize * sequenceLength);
    const double denseParameterCount = layerCount * 6 * hiddenSize * hiddenSize;
    const double parameterCount =
        ((itemCount + (config.model.getDescriptor().trainsPerInteraction ? userCount : 0)) * hiddenSize) +
        denseParameterCount + (textDimension * hiddenSize);
    const Loss loss = config.train.loss;
    const double negativeCount = loss == Loss::Softmax ? itemCount
                                 : loss == Loss::SampledSoftmax
                                     ? std::min<double>(itemCount, config.train.negativeCount)
                                     : 2;

    // Includes Adam's two moments, the weight EMA, the best weights and the scorer's copy.
    constexpr double parameterCopyCount = 8;
    constexpr double activationsPerBlock = 24;
    memoryBytes =
        static_cast<int64_t>(4 * ((parameterCopyCount * parameterCount) + (2 * itemCount * textDimension) +
                                  scoreBufferSize + (activationsPerBlock * tokensPerStep * hiddenSize * layerCount) +
                                  (3 * config.train.threadCount * negativeCount * hiddenSize)));
    // The weights, and two resume files of five parameter copies each, which coexist while one replaces the other.
    diskBytes += static_cast<int64_t>(4 * 11 * parameterCount);
    const double flopsPerToken = 2 * (denseParameterCount + (layerCount * 2 * sequenceLength * hiddenSize));
    flopsPerEpoch = (interactionCount *
                     ((3 * flopsPerToken) + (6 * negativeCount * hiddenSize) + (4 * textDimension * hiddenSize))) +
                    (40 * parameterCount * interactionCount / std::max(tokensPerStep, 1.0)) +
                    (validationCaseCount * ((sequenceLength * flopsPerToken) + (2 * itemCount * hiddenSize)));
}

void ResourceEstimate::checkAvailableResources(int64_t freeMemoryBytes, int64_t freeDiskBytes) const {
    if (memoryBytes > freeMemoryBytes) {
        throw RuntimeError(
            "This run needs about {} of memory, and {} is free. Lower model.width or train.batch, use fewer parallel "
            "runs (--jobs), or "
            "close other programs.",
            formatBytes(memoryBytes), formatBytes(freeMemoryBytes));
    }
    if (diskBytes > freeDiskBytes) {
        throw RuntimeError(
            "This run needs about {} of disk space, and {} is free. `itsrec disk` lists what the workspace can free.",
            formatBytes(diskBytes), formatBytes(freeDiskBytes));
    }
}

}  // namespace itsrec
