#include "train/training_state.h"

namespace itsrec {

EpochMetrics TrainingState::getBestEpoch() const {
    return epochs.empty() ? EpochMetrics() : *std::ranges::max_element(epochs, {}, &EpochMetrics::ndcg);
}

void TrainingState::saveCheckpoint(const fs::path& file) const {
    NamedTensors tensors = current;
    for (const auto& [name, tensor] : average) tensors["average." + name] = tensor;
    for (const auto& [name, tensor] : best) tensors["best." + name] = tensor;
    writeSafetensors(file, tensors, dumpJson(epochs));
}

void TrainingState::loadCheckpoint(const fs::path& file, const TaskContext& context) {
    if (!fs::exists(file)) return;
    std::string metadata;
    NamedTensors tensors;
    try {
        tensors = readSafetensors(file, context, &metadata);
    } catch (const RuntimeError&) {
        context.onMessage(
            fmt::format("The checkpoint {} is corrupt, so training restarts from epoch 1.", file.string()));
        return;
    }
    epochs = Json::parse(metadata);
    for (const auto& [name, tensor] : current) {
        tensor.detach().copy_(tensors.at(name));
        if (!tensors.contains("best." + name)) continue;
        average[name] = tensors.at("average." + name).to(tensor.device());
        best[name] = tensors.at("best." + name).to(tensor.device());
    }
    context.onMessage(fmt::format("Resuming from the checkpoint of epoch {}.", epochs.size()));
}

}  // namespace itsrec
