#include "runner/study_estimator.h"

#include "features/encoding_cost.h"
#include "features/item_features.h"
#include "features/model_hub.h"
#include "ops/device.h"
#include "runner/planner.h"
#include "runner/resource_estimate.h"

namespace itsrec {
namespace {

/// Returns the duration of `plan` on one core. It is scaled from the latest finished run of the same model and dataset,
/// or else derived from the processor's GEMM throughput.
double estimateRunSeconds(const Workspace& workspace, const RunPlan& plan, const Split& split) {
    constexpr double typicalEpochCount = 40;
    constexpr double typicalEfficiency = 0.55;
    const Settings& settings = plan.settings;
    const auto clampEpochCount = [&](double epochCount) {
        return settings.getModel().family == ModelFamily::Neural
                   ? std::min(epochCount, settings.getDouble("train.epochs"))
                   : 0;
    };
    const double flopsPerEpoch = ResourceEstimate(plan.parseConfig(), split).flopsPerEpoch;
    const auto previousRun =
        workspace.runs.findLatestFinishedRun(plan.datasetFingerprint, settings.getString("model.kind"));
    const std::vector<EpochMetrics> epochs =
        previousRun ? workspace.runs.getEpochs(previousRun->id) : std::vector<EpochMetrics>();
    if (!previousRun || epochs.empty())
        return (2 + clampEpochCount(typicalEpochCount)) * flopsPerEpoch / (typicalEfficiency * measureGemmFlops());

    double seconds = 0;
    for (const EpochMetrics& epoch : epochs) seconds += epoch.trainSeconds + epoch.validationSeconds;
    const Settings& previousSettings = previousRun->plan.settings;
    const bool stoppedEarly = std::ssize(epochs) < previousSettings.getInt("train.epochs");
    return safeDivide(seconds * previousSettings.getThreadCount(), epochs.size()) * flopsPerEpoch /
           ResourceEstimate(previousRun->plan.parseConfig(), split).flopsPerEpoch *
           (1 + clampEpochCount(stoppedEarly ? static_cast<double>(epochs.size()) : typicalEpochCount));
}

/// Identifies a model's input: the hash of each item's text, and the maximum history length.
struct InputSignature {
    InputSignature(const Split& split, const Settings& settings)
        : textHashes(computeItemTextHashes(split, parseRunConfig(settings).features)),
          maxLength(settings.isApplicable("model.max_length") ? settings.getInt("model.max_length")
                                                              : std::numeric_limits<int>::max()) {}

    std::vector<uint64_t> textHashes;
    int32_t maxLength;
};

/// Stores in `result` the fractions of items and of test cases whose input differs between `current` and `other`.
void compareInputSignatures(const Split& split, const InputSignature& current, const InputSignature& other,
                            StudyEstimate::VariantEstimate& result) {
    const auto hasDifferentText = [&](ItemIndex item) { return current.textHashes[item] != other.textHashes[item]; };
    result.changedItemFraction =
        safeDivide(std::ranges::count_if(std::views::iota(0, split.dataset.getItemCount()), hasDifferentText),
                   current.textHashes.size());
    const auto isChanged = [&](const EvalCase& evalCase) {
        const int32_t length = std::min(evalCase.historyLength, current.maxLength);
        return length != std::min(evalCase.historyLength, other.maxLength) || hasDifferentText(evalCase.target) ||
               std::ranges::any_of(split.getHistory(evalCase).last(length), hasDifferentText);
    };
    result.changedCaseFraction = safeDivide(std::ranges::count_if(split.test, isChanged), split.test.size());
}

}  // namespace

StudyEstimate estimateStudy(Workspace& workspace, const Study& study, int workerCount, const TaskContext& context) {
    SplitCache splits(workspace);
    const auto getDataset = [&](const Settings& settings) {
        return findOrPrepareData(workspace, study.data, settings, context);
    };
    std::vector<RunPlan> plans = planVariants(study, splits, getDataset, context);
    const RunPlan& baseline =
        study.baseline.empty() ? plans.front() : *std::ranges::find(plans, study.baseline, &RunPlan::name);

    StudyEstimate estimate;
    EncodingCostEstimator encoding(workspace.paths.getEmbeddingDirectory());
    Strings countedRunHashes;
    std::map<const RunPlan*, InputSignature> inputs;
    const auto isFinished = [&](const RunPlan& run) {
        const auto existingId = workspace.runs.findRunByHash(run.runHash);
        return existingId && workspace.runs.getRun(*existingId).status == RunStatus::Finished;
    };
    for (RunPlan& plan : plans) {
        context.throwIfCancelled();
        const Split& split = splits.getSplit(plan);
        StudyEstimate::VariantEstimate& variant = estimate.variants.emplace_back(
            StudyEstimate::VariantEstimate{.name = plan.name, .isBaseline = plan.name == baseline.name});
        // The reference is the first variant with the same text fields, if there is one. Against a baseline without
        // reviews, every review strategy would change all inputs, however similar the strategies are.
        const RunPlan& sameFieldsPlan = *std::ranges::find(
            plans, plan.settings.getTextFields(), [](const RunPlan& other) { return other.settings.getTextFields(); });
        const RunPlan& reference =
            &sameFieldsPlan == &plan || baseline.settings.getTextFields() == plan.settings.getTextFields()
                ? baseline
                : sameFieldsPlan;
        const auto getInputSignature = [&](const RunPlan& inputPlan) -> const InputSignature& {
            return inputs.try_emplace(&inputPlan, split, inputPlan.settings).first->second;
        };
        if (plan.getIncomparabilityReason(reference).empty())
            compareInputSignatures(split, getInputSignature(plan), getInputSignature(reference), variant);
        const std::string encoder = plan.settings.getString("text.encoder");
        if (!plan.settings.getTextFields().empty()) {
            const bool isAvailableLocally = encoder == tfidfEncoderName || findLocalModel(encoder);
            plan.encoderId = isAvailableLocally ? openEncoder(parseRunConfig(plan.settings).features.encoder,
                                                              workspace.paths.getEmbeddingDirectory(), context)
                                                      ->getFingerprint()
                                                : encoder;
        }

        const std::function<void(const RunPlan&)> addCost = [&](const RunPlan& run) {
            if (contains(countedRunHashes, run.runHash)) return;
            countedRunHashes.push_back(run.runHash);
            for (const RunPlan& memberPlan : getEnsembleMemberPlans(run)) {
                if (!isFinished(memberPlan)) addCost(memberPlan);
            }
            estimate.trainingSeconds += estimateRunSeconds(workspace, run, split);
            encoding.addRun(split, run.parseConfig().features, run.encoderId, context);
        };
        for (const int seed :
             std::span(study.seeds).first(plan.settings.isApplicable("seed") ? study.seeds.size() : 1)) {
            plan.settings.set("seed", seed);
            const RunPlan run = computeRunHashes(plan);
            ++variant.runCount;
            if (isFinished(run)) {
                ++variant.finishedCount;
            } else {
                addCost(run);
            }
        }
    }
    const int threadCount = study.settings.getInt("threads");
    estimate.trainingSeconds /= threadCount > 0 && workerCount > 0
                                    ? std::min(getAvailableCoreCount(), threadCount * workerCount)
                                    : getAvailableCoreCount();
    estimate.encodingSeconds = encoding.getSeconds();
    return estimate;
}

}  // namespace itsrec
