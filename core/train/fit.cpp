#include "train/fit.h"

#include "eval/ranking.h"
#include "models/cold_start_scorer.h"
#include "models/model_factory.h"
#include "models/weighted_ensemble.h"
#include "ops/device.h"
#include "train/ensemble_weights.h"
#include "train/trainer.h"
#include "train/training_state.h"
#include "train/weight_ema.h"

namespace itsrec {
namespace {

/// Returns the validation cases for early stopping and ensemble weights, which are the same for every model and seed.
/// Cases whose target is a held-out cold-start item are excluded.
std::vector<EvalCase> sampleValidationCases(const Split& split) {
    std::vector<EvalCase> cases = split.validation;
    std::erase_if(cases, [&](const EvalCase& evalCase) { return split.isHoldoutItem(evalCase.target); });
    if (cases.size() > maxValidationCaseCount) Random(1).shuffle(cases);
    cases.resize(std::min(cases.size(), maxValidationCaseCount));
    return cases;
}

/// The remaining time is a lower bound, because each new best epoch increases `lastEpoch`.
Progress computeTrainingProgress(const std::vector<EpochMetrics>& epochs, int lastEpoch) {
    Progress progress{.stage = fmt::format("Epoch {}", epochs.size() + 1),
                      .fraction = safeDivide(epochs.size(), lastEpoch)};
    if (!epochs.empty())
        progress.remainingSeconds =
            (epochs.back().trainSeconds + epochs.back().validationSeconds) * (lastEpoch - epochs.back().number);
    return progress;
}

std::unique_ptr<Scorer> makeInferenceScorer(const std::shared_ptr<const Network>& network, const ModelInput& input,
                                            const TaskContext& context) {
    return addColdStartScoring(makeScorer(network, context), input);
}

FitResult fitNetwork(const ModelInput& input, const TrainOptions& options, const EvalOptions& evalOptions,
                     const CheckpointPaths& paths, const EpochCallback& onEpoch, const TaskContext& context) {
    const std::shared_ptr<const Network> network = makeNetwork(input);
    const Parameters& parameters = network->getParameters();
    Trainer trainer(*network, options, context);
    const std::vector<EvalCase> cases = sampleValidationCases(input.split);
    const Protocol protocol = evalOptions.protocol;

    TrainingState state{.current = trainer.getStateDict()};
    state.loadCheckpoint(paths.resume, context);
    std::ranges::for_each(state.epochs, onEpoch);
    const auto getLastEpoch = [&] {
        return std::min(options.maxEpochs, state.getBestEpoch().number + options.earlyStoppingPatience);
    };
    Stopwatch checkpointTimer;
    for (int epochNumber = static_cast<int>(state.epochs.size()) + 1; epochNumber <= getLastEpoch(); ++epochNumber) {
        context.onProgress(computeTrainingProgress(state.epochs, getLastEpoch()));
        const Stopwatch epochTimer;
        EpochMetrics epoch{.number = epochNumber,
                           .loss = trainer.runEpoch(epochNumber),
                           .trainSeconds = epochTimer.getElapsedSeconds(),
                           .exampleCount = trainer.getExampleCount()};
        // Validation and the best checkpoint use the weight EMA; training continues from the unaveraged weights.
        const NamedTensors trainedWeights = parameters.cloneStateDict();
        updateWeightEma(state.average, trainedWeights, epochNumber, options.emaDecay);
        parameters.loadStateDict(state.average);
        const Ranks ranks = evaluateScorer(*makeInferenceScorer(network, input, context), input.split,
                                           SplitPart::Validation, cases, evalOptions, context)
                                .ranks;
        parameters.loadStateDict(trainedWeights);
        epoch.hitRate = hitRate10.computeMean(ranks.getRanks(protocol));
        epoch.ndcg = primaryMetric.computeMean(ranks.getRanks(protocol));
        epoch.validationSeconds = epochTimer.getElapsedSeconds() - epoch.trainSeconds;
        state.epochs.push_back(epoch);
        if (state.getBestEpoch().number == epochNumber) state.best = state.average;
        if (checkpointTimer.getElapsedSeconds() >= options.checkpointIntervalSeconds) {
            state.saveCheckpoint(paths.resume);
            checkpointTimer = {};
        }
        onEpoch(epoch);
    }
    parameters.loadStateDict(state.best);
    writeSafetensors(paths.weights, state.best, paths.runHash);
    return {makeInferenceScorer(network, input, context), state.getBestEpoch().number};
}

FitResult fitEnsemble(const ModelInput& input, const EvalOptions& options, const CheckpointPaths& paths,
                      const TaskContext& context) {
    const std::vector<float> weights = fitEnsembleWeights(input, sampleValidationCases(input.split), options, context);
    writeSafetensors(paths.weights, {{"weights", at::tensor(weights)}}, paths.runHash);
    Strings terms;
    for (size_t memberIndex = 0; memberIndex < weights.size(); ++memberIndex)
        terms.push_back(fmt::format("{:.3g} × {}", weights[memberIndex], input.members[memberIndex].name));
    return {.scorer = std::make_unique<WeightedEnsemble>(input.members, weights),
            .summary = fmt::format("Ensemble score = {}.", fmt::join(terms, " + "))};
}

/// Returns the tensors of `paths.weights`, which must have the names and shapes of `expected`.
NamedTensors loadWeights(const CheckpointPaths& paths, const NamedTensors& expected, const TaskContext& context) {
    const std::string file = paths.weights.string();
    if (!fs::exists(paths.weights)) throw MissingWeightsError("{} does not exist.", file);
    NamedTensors stored;
    std::string storedRunHash;
    try {
        stored = readSafetensors(paths.weights, context, &storedRunHash);
    } catch (const RuntimeError& error) {
        throw MissingWeightsError("{}", error.what());
    }
    // Checkpoints of workspace formats 1 and 2 hold no run hash. The caller's check of the stored ranks covers them.
    if (!storedRunHash.empty() && storedRunHash != paths.runHash)
        throw MissingWeightsError("{} belongs to run hash {}, not {}.", file, storedRunHash, paths.runHash);
    for (const auto& [name, tensor] : expected) {
        if (!stored.contains(name) || stored.at(name).sizes() != tensor.sizes())
            throw MissingWeightsError("{} has no tensor {} of shape [{}].", file, name,
                                      fmt::join(tensor.sizes(), ", "));
    }
    return stored;
}

}  // namespace

FitResult fitModel(const ModelInput& input, const TrainOptions& trainOptions, const EvalOptions& evalOptions,
                   const CheckpointPaths& paths, const EpochCallback& onEpoch, const TaskContext& context) {
    setThreadCount(trainOptions.threadCount);
    const ModelFamily family = input.options.getDescriptor().family;
    if (family == ModelFamily::Heuristic) return {fitHeuristicModel(input, context)};
    if (family == ModelFamily::Ensemble) return fitEnsemble(input, evalOptions, paths, context);
    return fitNetwork(input, trainOptions, evalOptions, paths, onEpoch, context);
}

std::unique_ptr<Scorer> restoreModel(const ModelInput& input, const CheckpointPaths& paths,
                                     const TaskContext& context) {
    const ModelFamily family = input.options.getDescriptor().family;
    if (family == ModelFamily::Heuristic) return fitHeuristicModel(input, context);
    if (family == ModelFamily::Ensemble) {
        const Tensor stored =
            loadWeights(paths, {{"weights", at::empty({std::ssize(input.members)})}}, context).at("weights");
        return std::make_unique<WeightedEnsemble>(input.members, toMatrix(stored.unsqueeze(0)).values);
    }
    const std::shared_ptr<const Network> network = makeNetwork(input);
    network->getParameters().loadStateDict(loadWeights(paths, network->getParameters().cloneStateDict(), context));
    return makeInferenceScorer(network, input, context);
}

}  // namespace itsrec
