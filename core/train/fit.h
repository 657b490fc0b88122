#pragma once

#include "experiment/epoch_metrics.h"
#include "models/model_input.h"

namespace itsrec {

/// Early stopping and ensemble weights use a fixed sample of at most this many validation cases.
constexpr size_t maxValidationCaseCount = 25'000;

/// The checkpoint files of one run.
struct CheckpointPaths {
    fs::path weights;     ///< The best weights, written when training ends.
    fs::path resume;      ///< The training state, written periodically at the end of an epoch.
    std::string runHash;  ///< Stored in `weights`, and verified when they are loaded.
};

struct FitResult {
    std::unique_ptr<Scorer> scorer;
    int bestEpoch = 0;    ///< 0 for a model without epochs.
    std::string summary;  ///< One line about the fitted parameters, for the run's log; may be empty.
};

using EpochCallback = std::function<void(const EpochMetrics&)>;

/// Fits the model of `input.options` and writes its weights to `paths.weights`. A network resumes from `paths.resume`
/// if that exists, and stops early on validation NDCG@10. `onEpoch` is called for every epoch, restored ones included.
/// Test cases are never read.
FitResult fitModel(const ModelInput& input, const TrainOptions& trainOptions, const EvalOptions& evalOptions,
                   const CheckpointPaths& paths, const EpochCallback& onEpoch, const TaskContext& context);

/// The stored weights of a run are absent, corrupt, or those of another model.
class MissingWeightsError : public RuntimeError {
public:
    using RuntimeError::RuntimeError;
};

/// Returns the model that fitModel() produced, from `paths.weights`. Throws MissingWeightsError if it cannot.
std::unique_ptr<Scorer> restoreModel(const ModelInput& input, const CheckpointPaths& paths, const TaskContext& context);

}  // namespace itsrec
