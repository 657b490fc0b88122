#include "runner/model_loader.h"

#include "data/load.h"
#include "eval/ranking.h"
#include "store/prepared_data.h"

namespace itsrec {
namespace {

/// Scores a sample of the test cases again. A run hash does not identify weights, which also depend on the thread count
/// and the processor, nor the item embeddings and ensemble members that they were fitted with. The stored ranks do.
void verifyStoredRanks(const Workspace& workspace, const Run& run, const Scorer& scorer, const Split& split,
                       const TaskContext& context) {
    constexpr size_t maxSampleSize = 256;
    // Another processor rounds differently, which reorders nearly equal scores. Other weights change almost every rank.
    constexpr double rankTolerance = 0.01;
    constexpr double maxMismatchFraction = 0.05;

    const std::vector<Rank> storedRanks = workspace.runs.getRanks(run.id, SplitPart::Test, Protocol::Full);
    if (storedRanks.size() != split.test.size()) {
        throw MissingWeightsError("It has {} test ranks, but its split has {} test cases.", storedRanks.size(),
                                  split.test.size());
    }
    const size_t stride = (storedRanks.size() + maxSampleSize - 1) / maxSampleSize;
    std::vector<EvalCase> cases;
    for (size_t index = 0; index < split.test.size(); index += stride) cases.push_back(split.test[index]);
    const std::vector<Rank> ranks =
        evaluateScorer(scorer, split, SplitPart::Test, cases, run.plan.parseConfig().eval, context).ranks.full;

    size_t mismatchCount = 0;
    for (size_t index = 0; index < ranks.size(); ++index) {
        const double expected = storedRanks[index * stride];
        if (std::abs(ranks[index] - expected) > 1 + (rankTolerance * expected)) ++mismatchCount;
    }
    if (safeDivide(mismatchCount, ranks.size()) > maxMismatchFraction)
        throw MissingWeightsError("The model's ranks differ from the stored ranks in {} of {} sampled test cases.",
                                  mismatchCount, ranks.size());
}

std::unique_ptr<RunModel> loadUnverifiedModel(const Workspace& workspace, const Run& run, const Split& split,
                                              const TaskContext& context) {
    RunModel::Members members;
    for (const std::string& memberHash : run.result.memberHashes) {
        const std::optional<RunId> memberId = workspace.runs.findRunByHash(memberHash);
        const Run member = memberId ? workspace.runs.getRun(*memberId) : Run();
        if (member.status != RunStatus::Finished || !member.result.memberHashes.empty() ||
            member.plan.datasetFingerprint != run.plan.datasetFingerprint)
            throw MissingWeightsError("Its member with run hash {} is not a finished run of this workspace.",
                                      memberHash);
        members.push_back(loadUnverifiedModel(workspace, member, split, context));
    }
    auto model = std::make_unique<RunModel>(workspace.paths, run, split, std::move(members), context);
    model->loadWeights(context);
    return model;
}

/// Owns everything that a Recommender refers to.
struct LoadedRun {
    Dataset dataset;
    std::optional<Split> split;
    std::unique_ptr<RunModel> model;
};

void validateColdItemSupport(RunId id, const RunConfig& config) {
    const Strings& fields = config.features.fields;
    if ((!contains(fields, "title") && !contains(fields, "description")) || !config.model.textInCandidates)
        throw InputError(
            "Run {} has no titles or descriptions in its output embeddings, so it cannot rank cold-start items.", id);
}

}  // namespace

std::unique_ptr<RunModel> loadRunModel(const Workspace& workspace, const Run& run, const Split& split,
                                       const TaskContext& context) {
    try {
        auto model = loadUnverifiedModel(workspace, run, split, context);
        verifyStoredRanks(workspace, run, model->getScorer(), split, context);
        return model;
    } catch (const MissingWeightsError& error) {
        throw MissingWeightsError("The weights of run {} are missing or invalid. {}", run.id, error.what());
    }
}

std::shared_ptr<const Recommender> loadRecommender(const Workspace& workspace, RunId id, const fs::path& coldItemsFile,
                                                   const TaskContext& context) {
    const Run run = workspace.runs.getRun(id);
    if (run.isDeleted) throw InputError("Run {} has been deleted.", id);
    if (run.status != RunStatus::Finished)
        throw InputError("Run {} is {}; only a finished run can recommend.", id, getStatusName(run.status));
    const RunConfig config = run.plan.parseConfig();
    if (!coldItemsFile.empty()) validateColdItemSupport(id, config);

    const auto loaded = std::make_shared<LoadedRun>();
    loaded->dataset = Dataset::load(workspace.paths.getDatasetDirectory(run.plan.datasetFingerprint));
    const Split* split = &loaded->split.emplace(loaded->dataset, config.split);
    loaded->model = loadRunModel(workspace, run, *split, context);
    if (!coldItemsFile.empty()) {  // After the verification, because more candidates change the ranks.
        loaded->model.reset();
        const int64_t coldItemCount = appendColdItems(loaded->dataset, coldItemsFile, run.plan.settings, context);
        context.onMessage(fmt::format("{} has {} without interactions.", coldItemsFile.filename().string(),
                                      pluralize(coldItemCount, "item")));
        split = &loaded->split.emplace(loaded->dataset, config.split);
        loaded->model = loadUnverifiedModel(workspace, run, *split, context);
    }
    return std::make_shared<Recommender>(run, std::shared_ptr<const Split>(loaded, split),
                                         std::shared_ptr<const Scorer>(loaded, &loaded->model->getScorer()));
}

bool isRebuildAccepted(const Workspace& workspace, const Run& rebuild) {
    return rebuild.status == RunStatus::Finished &&
           workspace.runs.findAllRanks(rebuild.id) == workspace.runs.findAllRanks(rebuild.originalRunId);
}

void throwIfRebuildRejected(const Workspace& workspace, RunId rebuildId) {
    const Run rebuild = workspace.runs.getRun(rebuildId);
    if (isRebuildAccepted(workspace, rebuild)) return;
    if (rebuild.status != RunStatus::Finished) {
        throw RuntimeError("Run {}, which rebuilds the weights of run {}, is {}. {}", rebuildId, rebuild.originalRunId,
                           getStatusName(rebuild.status), rebuild.error);
    }
    throw RuntimeError(
        "Training run {0} again did not reproduce its ranks, as happens with another processor or program version. "
        "The result is kept as a new run, {1}, with its own metrics. Use run {1}, or import a bundle with the weights "
        "of run {0}.",
        rebuild.originalRunId, rebuildId);
}

}  // namespace itsrec
