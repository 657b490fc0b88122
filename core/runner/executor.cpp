#include "runner/executor.h"

#include "eval/ranking.h"
#include "experiment/run_hash.h"
#include "ops/device.h"
#include "runner/model_loader.h"
#include "runner/resource_estimate.h"
#include "runner/result_notes.h"
#include "runner/run_monitor.h"

namespace itsrec {
namespace {

/// Returns the runs to fit `ensemble` with, queueing those that are unfinished. A rebuild uses its original's members.
std::vector<RunId> enqueueEnsembleMembers(Workspace& workspace, const Run& ensemble) {
    const std::vector<RunPlan> plans = getEnsembleMemberPlans(ensemble.plan);
    const Strings originalHashes =
        ensemble.originalRunId != 0 ? workspace.runs.getRun(ensemble.originalRunId).result.memberHashes : Strings();
    std::vector<RunId> ids;

    for (size_t index = 0; index < plans.size(); ++index) {
        const auto originalId =
            index < originalHashes.size() ? workspace.runs.findRunByHash(originalHashes[index]) : std::nullopt;
        const bool isReusable = originalId && workspace.runs.getRun(*originalId).status == RunStatus::Finished;
        ids.push_back(isReusable ? *originalId : workspace.queue.enqueueRuns({plans[index]}).front());
    }
    return ids;
}

/// Finishes and loads the member `id` of an ensemble. If its weights cannot be rebuilt, the new run replaces it.
std::unique_ptr<RunModel> prepareEnsembleMember(Workspace& workspace, RunId id, const Split& split,
                                                const TaskContext& context) {
    const Run member = workspace.runs.getRun(id);
    if (member.status != RunStatus::Finished)
        throw RuntimeError("Its member {}, run {}, is {}. {}", member.plan.name, id, getStatusName(member.status),
                           member.error);
    try {
        return loadRunModel(workspace, member, split, context);
    } catch (const MissingWeightsError& error) {
        context.onMessage(error.what());
    }
    const RunId rebuildId = workspace.queue.enqueueRebuild(id);
    executeRunsUntilDone(workspace, {rebuildId}, context);
    const Run rebuild = workspace.runs.getRun(rebuildId);
    if (isRebuildAccepted(workspace, rebuild)) return loadRunModel(workspace, member, split, context);
    return prepareEnsembleMember(workspace, rebuildId, split, context);
}

RunModel::Members prepareEnsembleMembers(Workspace& workspace, const Run& run, const Split& split,
                                         const TaskContext& context) {
    const std::vector<RunId> ids = enqueueEnsembleMembers(workspace, run);
    if (!ids.empty()) executeRunsUntilDone(workspace, ids, context);
    RunModel::Members members;
    for (const RunId id : ids) members.push_back(prepareEnsembleMember(workspace, id, split, context));
    return members;
}

/// Moves the weights of `rebuild` to its original run if every rank is equal, and otherwise keeps it as a run of its
/// own.
void saveRebuildResult(Workspace& workspace, const Run& rebuild, RunResult result, const RunRanks& ranks) {
    if (workspace.runs.findAllRanks(rebuild.originalRunId) != ranks) {
        result.notes.push_back(fmt::format("This is a new run: it repeats run {}, but did not reproduce its ranks.",
                                           rebuild.originalRunId));
        workspace.runs.saveResult(rebuild.id, result, ranks);
        return;
    }
    if (rebuild.plan.settings.getModel().family != ModelFamily::Heuristic)
        fs::rename(workspace.paths.getCheckpointFile(rebuild.id),
                   workspace.paths.getCheckpointFile(rebuild.originalRunId));
    workspace.runs.saveAcceptedRebuild(rebuild, result, ranks);
}

void validateMethodVersion(const Run& run) {
    const std::string currentHash = computeRunHashes(run.plan).runHash;
    if (run.originalRunId != 0 || currentHash == getBaseRunHash(run.plan.runHash)) return;
    throw RuntimeError(
        "Cannot train run {}: its run hash {} differs from {}, computed with method version {}. Run the study again to "
        "create a new run.",
        run.id, run.plan.runHash, currentHash, methodVersion);
}

void executeRun(const Run& run, Workspace& workspace, SplitCache& splits, const TaskContext& parentContext) {
    RunMonitor monitor(workspace.paths.getRoot(), run.id, parentContext);
    const TaskContext& context = monitor.getContext();
    const RunConfig config = run.plan.parseConfig();
    const std::string deviceName = resolveDeviceName(config.model.device);
    monitor.appendLog(fmt::format("Started on {} with {}, in version {}.", deviceName,
                                  pluralize(config.train.threadCount, "thread"), run.version));
    validateMethodVersion(run);
    const Split& split = splits.getSplit(run.plan);
    const auto freeDiskBytes = static_cast<int64_t>(fs::space(workspace.paths.getRoot()).available);
    ResourceEstimate(config, split).checkAvailableResources(getAvailableMemory(), freeDiskBytes);

    RunModel model(workspace.paths, run, split, prepareEnsembleMembers(workspace, run, split, context), context);
    model.fitWeights([&](const EpochMetrics& epoch) { workspace.runs.addEpoch(run.id, epoch); }, context);
    if (!model.getFitResult().summary.empty()) monitor.appendLog(model.getFitResult().summary);

    const ProgressReporter progressReporter(context, "Ranking the held-out cases");
    const auto evaluatePart = [&](SplitPart part) {
        return evaluateScorer(model.getScorer(), split, part, split.getCases(part), config.eval, context);
    };
    const Evaluation validation = evaluatePart(SplitPart::Validation);
    const Evaluation test = evaluatePart(SplitPart::Test);
    RunResult result{.bestEpoch = model.getFitResult().bestEpoch,
                     .validation = validation.ranks.toSummaryJson(),
                     .test = test.ranks.toSummaryJson(),
                     .coverage = test.coverage,
                     .encodingSeconds = model.getFeatures().encodingSeconds,
                     .textInput = model.getFeatures().inputHash,
                     .notes = buildResultNotes(config, split, model.getFeatures(), test),
                     .device = deviceName,
                     .memberHashes = model.listMemberHashes()};
    if (!split.holdoutItems.empty()) {
        result.coldStartMetrics = {
            {"validation", computeColdStartMetrics(split, SplitPart::Validation, validation, config.eval)},
            {"test", computeColdStartMetrics(split, SplitPart::Test, test, config.eval)}};
    }
    const RunRanks ranks{.validation = validation.ranks, .test = test.ranks};
    if (run.originalRunId != 0) {
        saveRebuildResult(workspace, run, result, ranks);
    } else {
        workspace.runs.saveResult(run.id, result, ranks);
    }
    fs::remove(workspace.paths.getResumeFile(run.plan));
}

}  // namespace

void executeQueuedRuns(Workspace& workspace, const RunSupplier& getRunIds, const TaskContext& context) {
    SplitCache splits(workspace);
    context.throwIfCancelled();
    while (const std::optional<Claim> claim = workspace.queue.claimRun(getRunIds())) {
        const RunId id = claim->run.id;
        try {
            executeRun(claim->run, workspace, splits, context);
        } catch (const CancelledError&) {
            workspace.runs.setFinalStatus(id, RunStatus::Cancelled, "");
        } catch (const std::exception& error) {
            workspace.runs.setFinalStatus(id, RunStatus::Failed, formatException(error));
        }
        const Run endedRun = workspace.runs.getRun(id);
        workspace.runs.appendLog(id, fmt::format("The run is {}. {}", getStatusName(endedRun.status), endedRun.error));
        context.throwIfCancelled();
    }
}

void requeueInterruptedRuns(Workspace& workspace, const std::vector<RunId>& runs) {
    workspace.queue.markInterruptedRuns();
    const std::vector<RunId> interruptedIds = workspace.queue.filterRunsByStatus(RunStatus::Interrupted, runs);
    if (!interruptedIds.empty()) workspace.queue.requeueRuns(interruptedIds);
}

int64_t countActiveRuns(const Workspace& workspace, const std::vector<RunId>& runs) {
    return std::ssize(workspace.queue.filterRunsByStatus(RunStatus::Queued, runs)) +
           std::ssize(workspace.queue.filterRunsByStatus(RunStatus::Running, runs));
}

void executeRunsUntilDone(Workspace& workspace, const std::vector<RunId>& runs, const TaskContext& context) {
    while (true) {
        executeQueuedRuns(workspace, [&] { return runs; }, context);
        requeueInterruptedRuns(workspace, runs);
        if (countActiveRuns(workspace, runs) == 0) return;
        context.onProgress({.stage = "Waiting for another process's runs"});
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
}

}  // namespace itsrec
