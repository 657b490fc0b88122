#include "runner/planner.h"

#include "features/item_features.h"
#include "ops/device.h"

namespace itsrec {
namespace {

/// Replaces a `text.fields` keyword that expands to several fields by the fields that `dataset` has.
void resolveTextFields(Settings& settings, const Dataset& dataset) {
    const Strings fields = settings.getTextFields();
    if (fields != Strings{availableFields} && fields != Strings{metadataFields}) return;
    Strings datasetFields = dataset.getTextFields();
    if (fields == Strings{metadataFields}) std::erase(datasetFields, "reviews");
    settings.set("text.fields", datasetFields);
}

/// Unless `train.batch` is set, halves the default batch size until an epoch has minStepsPerEpoch optimiser steps.
void reduceDefaultBatchSize(Settings& settings, const Split& split) {
    constexpr int64_t minStepsPerEpoch = 16;
    constexpr int minBatchSize = 8;
    if (settings.isSet("train.batch")) return;
    const int64_t exampleCount =
        settings.getModel().trainsPerInteraction
            ? split.countTrainingInteractions()
            : std::ranges::count_if(split.trainingLength, [](int32_t length) { return length >= 2; });
    int batchSize = settings.getInt("train.batch");
    while (batchSize > minBatchSize && exampleCount < minStepsPerEpoch * batchSize) batchSize /= 2;
    settings.set("train.batch", batchSize);
}

void validateSplit(const Settings& settings, const Split& split) {
    const SplitOptions options = parseRunConfig(settings).split;
    const std::string method = settings.getString("split.method");
    const bool isTimeSplit = options.method == SplitMethod::GlobalTime;
    if (split.countTrainingInteractions() == 0) {
        throw InputError("split.method={} leaves no training interaction in this data.{}", method,
                         isTimeSplit ? " At least 80% of the rows have the earliest timestamp, so none precedes the "
                                       "first cutoff. Check the time column, or try leave_one_out."
                                     : "");
    }
    if (split.validation.empty() || split.test.empty()) {
        throw InputError(
            "split.method={} leaves no {} case in this data: a case needs an earlier interaction of the same user.{}",
            method, split.test.empty() ? "test" : "validation", isTimeSplit ? " Try leave_one_out." : "");
    }
    const auto hasHoldoutTarget = [&](const EvalCase& evalCase) { return split.isHoldoutItem(evalCase.target); };
    if (options.holdoutItemFraction > 0 && std::ranges::none_of(split.test, hasHoldoutTarget))
        throw InputError(
            "split.hidden_items={} holds out no test target in this data. Increase the cold-start holdout fraction.",
            options.holdoutItemFraction);
    if (std::ranges::all_of(split.validation, hasHoldoutTarget)) {
        throw InputError(
            "split.hidden_items={} holds out every validation target, which leaves none for early stopping. Decrease "
            "the cold-start holdout fraction.",
            options.holdoutItemFraction);
    }
}

void validateRunConfig(const RunConfig& config, const Split& split) {
    const ModelOptions& model = config.model;
    if (model.hiddenSize % model.headCount != 0)
        throw InputError("model.heads ({}) must divide model.width ({}).", model.headCount, model.hiddenSize);
    if (model.getDescriptor().requiresText && config.features.fields.empty())
        throw InputError("model.kind={} needs text, but the data has none or text.fields is empty.",
                         model.getDescriptor().name);
    validateFeatureOptions(split, config.features);
    resolveDeviceName(model.device);  // Throws if a requested GPU is unavailable.
}

class VariantPlanner {
public:
    VariantPlanner(SplitCache& splits, const DataSupplier& getDataset) : m_splits(splits), m_getDataset(getDataset) {}

    RunPlan makePlan(const Variant& variant) {
        Settings settings = variant.settings;
        const DatasetRecord& data = getPreparedDataset(settings);
        const Dataset& dataset = m_splits.getDataset(data.report.fingerprint);
        if (dataset.times.empty() && !settings.isSet("split.method")) settings.set("split.method", "leave_one_out");
        const Split& split = m_splits.getSplit(dataset.fingerprint, settings);
        resolveTextFields(settings, dataset);
        reduceDefaultBatchSize(settings, split);
        validateSplit(settings, split);
        const RunConfig config = parseRunConfig(settings);
        validateRunConfig(config, split);

        const EncoderOptions& encoder = config.features.encoder;
        settings.set("text.precision", resolvePrecisionName(encoder));
        if (!encoder.isTfidf() && fs::is_directory(encoder.name))
            settings.set("text.encoder", fs::absolute(encoder.name).string());
        return {.name = variant.name.empty() ? describeModel(settings) : variant.name,
                .datasetFingerprint = dataset.fingerprint,
                .source = data.source,
                .settings = settings};
    }

private:
    const DatasetRecord& getPreparedDataset(const Settings& settings) {
        const std::string key = dumpJson(settings.getDataSettings().getOverrides());
        if (!m_preparedDatasets.contains(key)) m_preparedDatasets[key] = m_getDataset(settings);
        return m_preparedDatasets[key];
    }

    SplitCache& m_splits;
    const DataSupplier& m_getDataset;
    std::map<std::string, DatasetRecord> m_preparedDatasets;
};

/// Sets `threads` in each run where it is 0. The count depends on all runs of the study, including the finished ones,
/// so that a resumed study produces the same results.
void assignThreadCounts(std::vector<RunPlan>& runs, int workerCount) {
    const auto isNeural = [](const RunPlan& run) { return run.settings.getModel().family == ModelFamily::Neural; };
    const int64_t parallelRunCount = std::min<int64_t>(workerCount > 0 ? workerCount : getAvailableCoreCount(),
                                                       std::ranges::count_if(runs, isNeural));
    for (RunPlan& run : runs) {
        if (run.settings.getInt("threads") == 0)
            run.settings.set("threads",
                             std::max<int64_t>(1, getAvailableCoreCount() / std::max<int64_t>(1, parallelRunCount)));
    }
}

}  // namespace

std::vector<RunPlan> planVariants(const Study& study, SplitCache& splits, const DataSupplier& getDataset,
                                  const TaskContext& context) {
    if (study.data.interactions.empty())
        throw InputError("The study names no data. Pass it after the study file: itsrec run STUDY.json DATA.");
    VariantPlanner planner(splits, getDataset);
    std::vector<RunPlan> plans;
    for (const Variant& variant : study.expandVariants()) {
        try {
            plans.push_back(planner.makePlan(variant));
        } catch (const InputError& error) {
            if (variant.name.empty()) throw;
            throw InputError("{} (in the variant {})", error.what(), quoteTruncated(variant.name));
        }
    }
    if (!study.baseline.empty() && std::ranges::count(plans, study.baseline, &RunPlan::name) == 0) {
        Strings names;
        for (const RunPlan& plan : plans) names.push_back(plan.name);
        throw InputError("The baseline {} is not a variant of the study. Did you mean {}?",
                         quoteTruncated(study.baseline), quoteTruncated(findClosestMatch(study.baseline, names)));
    }
    // If no variant uses reviews, variants that differ in a reviews.* setting would be identical.
    const auto hasReviewSetting = [](const Json& values) {
        return std::ranges::any_of(getSettingsSchema(), [&](const SettingSpec& spec) {
            return spec.key.starts_with("reviews.") && values.contains(spec.key);
        });
    };
    const auto usesReviews = [](const RunPlan& plan) { return plan.settings.isApplicable("reviews.strategy"); };
    const auto variesReviews = [&](const Variant& variant) {
        return hasReviewSetting(variant.settings.getOverrides());
    };
    if ((hasReviewSetting(study.grid) || std::ranges::any_of(study.variants, variesReviews)) &&
        std::ranges::none_of(plans, usesReviews)) {
        throw InputError(
            "The study varies a reviews.* setting, but the data has no reviews or text.fields excludes them.");
    }
    for (const auto& entry : study.settings.getOverrides().items()) {
        const auto usesSetting = [&](const RunPlan& plan) { return plan.settings.isApplicable(entry.key()); };
        if (entry.key() != "seed" && std::ranges::none_of(plans, usesSetting))
            context.onMessage(fmt::format("{} does not apply to any variant, and has no effect.", entry.key()));
    }
    return plans;
}

StudyRecord queueStudy(Workspace& workspace, const Study& study, int workerCount, const TaskContext& context) {
    SplitCache splits(workspace);
    std::vector<RunPlan> variants = planVariants(
        study, splits, [&](const Settings& settings) { return prepareData(workspace, study.data, settings, context); },
        context);
    for (RunPlan& plan : variants) {  // Follows validation, because opening an encoder can download it.
        if (!plan.settings.getTextFields().empty())
            plan.encoderId = openEncoder(parseRunConfig(plan.settings).features.encoder,
                                         workspace.paths.getEmbeddingDirectory(), context)
                                 ->getFingerprint();
    }

    // Runs are ordered by seed, so that every variant has a first result early.
    std::vector<RunPlan> runs;
    for (const int seed : study.seeds) {
        for (RunPlan plan : variants) {
            plan.settings.set("seed", seed);
            runs.push_back(computeRunHashes(std::move(plan)));
        }
    }
    assignThreadCounts(runs, workerCount);
    const std::vector<RunId> ids = workspace.queue.enqueueRuns(runs);

    StudyRecord record{
        .name = study.name, .file = study.toJson(), .datasetFingerprint = variants.front().datasetFingerprint};
    for (const RunPlan& plan : variants) record.variants.push_back({plan.name});
    for (size_t index = 0; index < ids.size(); ++index) {
        std::vector<RunId>& variantRunIds = record.variants[index % variants.size()].runIds;
        if (!contains(variantRunIds, ids[index])) variantRunIds.push_back(ids[index]);
    }
    if (study.name.empty()) return record;
    if (const auto archivedName = workspace.studies.saveStudy(record))
        context.onMessage(fmt::format(R"(The earlier study of this name is kept as "{}".)", *archivedName));
    return record;
}

}  // namespace itsrec
