#pragma once

#include "features/item_features.h"
#include "store/workspace.h"
#include "train/fit.h"

namespace itsrec {

/// The model of a run, with the item features and the ensemble members that it scores with.
class RunModel {
public:
    using Members = std::vector<std::unique_ptr<RunModel>>;

    /// Computes the item features of `run`. `split` must outlive the model. `members` are those of an ensemble.
    RunModel(const WorkspacePaths& paths, const Run& run, const Split& split, Members members,
             const TaskContext& context);

    /// Trains the model, from the run's resume file if it exists, and writes the run's checkpoint.
    void fitWeights(const EpochCallback& onEpoch, const TaskContext& context);
    /// Reads the run's checkpoint. Throws MissingWeightsError if it is absent, corrupt or another run's.
    void loadWeights(const TaskContext& context);

    /// Valid after fitWeights() or loadWeights().
    const Scorer& getScorer() const { return *m_fitResult.scorer; }
    const FitResult& getFitResult() const { return m_fitResult; }
    /// Returns the item features; for an ensemble, those of its member with text.
    const ItemFeatures& getFeatures() const;
    Strings listMemberHashes() const;

private:
    ModelInput makeModelInput() const;

    RunPlan m_plan;
    RunConfig m_config;
    CheckpointPaths m_checkpointPaths;
    const Split& m_split;
    Members m_members;
    ItemFeatures m_features;
    FitResult m_fitResult;
};

}  // namespace itsrec
