#include "config/run_config.h"

namespace itsrec {
namespace {

template <typename Enum>
Enum parseEnumSetting(const Settings& settings, std::string_view key) {
    const Strings& choices = getSettingSpec(key).choices;
    return static_cast<Enum>(std::ranges::find(choices, settings.getString(key)) - choices.begin());
}

DataOptions parseDataOptions(const Settings& settings) {
    return {.excludeConditions = settings.getStringList("data.exclude"),
            .userFraction = settings.getDouble("data.user_share"),
            .requiredFields = settings.getStringList("data.require"),
            .keepRepeats = settings.keepsRepeats(),
            .minUserInteractions = settings.getInt("data.min_user"),
            .minItemInteractions = settings.getInt("data.min_item"),
            .shuffleTies = settings.getString("data.ties") == "shuffle"};
}

FeatureOptions parseFeatureOptions(const Settings& settings) {
    return {.fields = settings.getTextFields(),
            .encoder = {.name = settings.getString("text.encoder"),
                        .precision = parseEnumSetting<Precision>(settings, "text.precision"),
                        .maxTokens = settings.getInt("text.max_tokens"),
                        .asciiOnly = settings.getBool("text.english_only"),
                        .device = parseEnumSetting<Device>(settings, "device"),
                        .threadCount = settings.getThreadCount()},
            .reviews = {.strategy = parseEnumSetting<ReviewStrategy>(settings, "reviews.strategy"),
                        .maxReviewsPerItem = settings.getInt("reviews.count"),
                        .allowLeakage = settings.getBool("reviews.leak"),
                        .permute = settings.getBool("reviews.placebo"),
                        .seed = settings.getInt("seed")},
            .neighborCount = settings.isApplicable("text.neighbours") ? settings.getInt("text.neighbours") : 0};
}

ModelOptions parseModelOptions(const Settings& settings) {
    return {.kind = settings.getModel().kind,
            .hiddenSize = settings.getInt("model.width"),
            .layerCount = settings.isApplicable("model.layers") ? settings.getInt("model.layers") : 1,
            .headCount = settings.isApplicable("model.heads") ? settings.getInt("model.heads") : 1,
            .maxLength = settings.getInt("model.max_length"),
            .recencyWeight = settings.isApplicable("model.recency") ? settings.getDouble("model.recency") : 0,
            .idDropoutRate = settings.getDouble("model.id_dropout"),
            .maskProbability = settings.getDouble("model.mask_share"),
            .textInCandidates = settings.getBool("text.in_candidates"),
            .useAllWindows = settings.getString("train.windows") == "all",
            .seed = settings.getInt("seed"),
            .device = parseEnumSetting<Device>(settings, "device")};
}

TrainOptions parseTrainOptions(const Settings& settings) {
    return {.loss = parseEnumSetting<Loss>(settings, "train.loss"),
            .negativeCount = settings.getInt("train.negatives"),
            .popularNegativeFraction = settings.getDouble("train.popular_negatives"),
            .keepRepeats = settings.keepsRepeats(),
            .dropoutRate = settings.getDouble("model.dropout"),
            .batchSize = settings.getInt("train.batch"),
            .learningRate = settings.getDouble("train.learning_rate"),
            .l2Penalty = settings.getDouble("train.weight_decay"),
            .decoupledWeightDecay = settings.getDouble("train.shrinkage"),
            .emaDecay = settings.getDouble("train.averaging"),
            .maxEpochs = settings.getInt("train.epochs"),
            .earlyStoppingPatience = settings.getInt("train.patience"),
            .checkpointIntervalSeconds = settings.getDouble("train.checkpoint_seconds"),
            .seed = settings.getInt("seed"),
            .threadCount = settings.getThreadCount()};
}

}  // namespace

RunConfig parseRunConfig(const Settings& settings) {
    return {.data = parseDataOptions(settings),
            .split = {.method = parseEnumSetting<SplitMethod>(settings, "split.method"),
                      .holdoutItemFraction = settings.getDouble("split.hidden_items")},
            .features = parseFeatureOptions(settings),
            .model = parseModelOptions(settings),
            .train = parseTrainOptions(settings),
            .eval = {.protocol = parseEnumSetting<Protocol>(settings, "eval.protocol"),
                     .keepRepeats = settings.keepsRepeats(),
                     .threadCount = settings.getThreadCount()}};
}

std::string getPrecisionName(Precision precision) {
    return getSettingSpec("text.precision").choices.at(static_cast<size_t>(precision));
}

}  // namespace itsrec
