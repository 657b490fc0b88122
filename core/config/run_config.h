#pragma once

#include "config/settings.h"
#include "util/compute_options.h"

namespace itsrec {

// Each enum lists its enumerators in the order of its setting's choices in schema.cpp, which holds their names.
enum class SplitMethod : uint8_t { GlobalTime, LeaveOneOut };
enum class ReviewStrategy : uint8_t { All, Helpful, Recent, Random };
enum class Loss : uint8_t { SampledSoftmax, BinaryCrossEntropy, Softmax, Bpr };
/// The candidates that a target is ranked against: all items, or 100 sampled negatives.
enum class Protocol : uint8_t { Full, Sampled };

/// The row filters of an import. Column mappings stay in Settings, because import errors name their keys.
struct DataOptions {
    Strings excludeConditions;
    double userFraction = 1;  ///< The fraction of users to sample.
    Strings requiredFields;   ///< Rows that lack one of these text fields are dropped.
    bool keepRepeats = false;
    int minUserInteractions = 1;  ///< The k-core threshold of users.
    int minItemInteractions = 1;  ///< The k-core threshold of items.
    bool shuffleTies = true;      ///< Order equal timestamps by a hash instead of by file order.
};

struct SplitOptions {
    SplitMethod method = SplitMethod::GlobalTime;
    double holdoutItemFraction = 0;  ///< The fraction of items that is held out of training as cold-start items.

    bool operator==(const SplitOptions&) const = default;
};

struct ReviewOptions {
    ReviewStrategy strategy = ReviewStrategy::All;
    int maxReviewsPerItem = 0;  ///< Ignored under ReviewStrategy::All.
    bool allowLeakage = false;  ///< Also use reviews of held-out interactions.
    bool permute = false;       ///< Shuffle the selected reviews among items, as a control.
    int seed = 0;
};

struct EncoderOptions {
    std::string name;  ///< tfidfEncoderName, a Hugging Face model id, or a directory.
    Precision precision = Precision::Auto;
    int maxTokens = 0;
    bool asciiOnly = false;
    Device device = Device::Auto;
    int threadCount = 1;

    bool isTfidf() const { return name == tfidfEncoderName; }
};

struct FeatureOptions {
    Strings fields;  ///< Empty for a model without text.
    EncoderOptions encoder;
    ReviewOptions reviews;
    int neighborCount = 0;  ///< k of the cold-start k-NN; 0 disables cold-start scoring.
};

struct ModelOptions {
    ModelKind kind{};
    int hiddenSize = 0;
    int layerCount = 0;
    int headCount = 0;
    int maxLength = 0;         ///< The number of most recent items that the model receives.
    double recencyWeight = 0;  ///< The weight of the input EMA; 0 disables it.
    double idDropoutRate = 0;
    double maskProbability = 0;
    bool textInCandidates = true;  ///< Add text projections to the output embeddings too.
    bool useAllWindows = true;     ///< Train on every window of a long history, not only the last.
    int seed = 0;                  ///< Of the initial weights.
    Device device = Device::Auto;

    const ModelDescriptor& getDescriptor() const { return getModelDescriptor(kind); }
};

struct TrainOptions {
    Loss loss = Loss::SampledSoftmax;
    int negativeCount = 0;
    double popularNegativeFraction = 0;  ///< The fraction of negatives that is sampled by popularity.
    bool keepRepeats = false;            ///< A user's seen items may be softmax negatives.
    double dropoutRate = 0;
    int batchSize = 0;  ///< In training examples.
    double learningRate = 0;
    double l2Penalty = 0;             ///< `train.weight_decay`: added to the gradient.
    double decoupledWeightDecay = 0;  ///< `train.shrinkage`: as in AdamW.
    double emaDecay = 0;              ///< Of the weight EMA, per epoch.
    int maxEpochs = 0;
    int earlyStoppingPatience = 0;  ///< In epochs.
    double checkpointIntervalSeconds = 0;
    int seed = 0;  ///< Of the example order, the negatives and dropout.
    int threadCount = 1;
};

struct EvalOptions {
    Protocol protocol = Protocol::Full;  ///< Used for early stopping and model selection.
    bool keepRepeats = false;            ///< A user's seen items remain candidates.
    int threadCount = 1;
};

/// The typed, complete configuration of one run. Setting keys are read here and nowhere below the runner.
struct RunConfig {
    DataOptions data;
    SplitOptions split;
    FeatureOptions features;
    ModelOptions model;
    TrainOptions train;
    EvalOptions eval;
};

/// Returns the typed form of `settings`. Keys that are not set take the defaults of the preset and the model, so parse
/// a stored run with RunPlan::parseConfig(), which rejects missing keys.
RunConfig parseRunConfig(const Settings& settings);

/// Returns the value of `text.precision` that corresponds to `precision`.
std::string getPrecisionName(Precision precision);

}  // namespace itsrec
