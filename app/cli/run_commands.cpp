#include "commands.h"
#include "report/tables/run_tables.h"
#include "report/tables/study_tables.h"
#include "report/writers/export.h"
#include "run_progress_logger.h"
#include "runner/executor.h"
#include "runner/planner.h"
#include "runner/slurm.h"
#include "runner/worker_pool.h"
#include "util/process.h"

namespace itsrec::cli {
namespace {

Json serializeRuns(const Workspace& workspace, const std::vector<Run>& runs) {
    Json list = Json::array();
    for (const Run& run : runs) list.push_back(run.toJson(workspace.runs.getEpochs(run.id)));
    return list;
}

/// Executes the unfinished runs of `study`, and returns all of its runs.
std::vector<Run> executeStudy(Workspace& workspace, const StudyRecord& study, const Arguments& arguments,
                              Terminal& terminal) {
    const std::vector<RunId> runIds = study.getRunIds();
    const size_t finishedCount = workspace.queue.filterRunsByStatus(RunStatus::Finished, runIds).size();
    if (finishedCount > 0 || runIds.size() > 1)
        terminal.printStatus(
            fmt::format("{}, {} already finished.", pluralize(std::ssize(runIds), "run"), finishedCount));
    terminal.setForcedExitEnabled(false);
    {
        const RunProgressLogger progressLogger(workspace.paths.getRoot(), runIds, terminal);
        if (arguments.useSlurm) {
            executeSlurmArray(workspace, runIds,
                              {.directory = arguments.slurmDirectory, .sbatchOptions = arguments.sbatchOptions},
                              terminal.getContext());
        } else if (runIds.size() > 1) {
            runWorkerPool(
                workspace, [&]() -> const std::vector<RunId>& { return runIds; }, arguments.workerCount,
                terminal.getContext());
        } else {
            executeRunsUntilDone(workspace, runIds, terminal.getContext());
        }
    }
    terminal.setForcedExitEnabled(true);
    std::vector<Run> runs;
    for (const RunId id : runIds) runs.push_back(workspace.runs.getRun(id));
    return runs;
}

void throwIfUnfinished(const std::vector<Run>& runs) {
    const auto unfinishedCount = std::ssize(runs) - std::ranges::count(runs, RunStatus::Finished, &Run::status);
    if (unfinishedCount > 0) throw RuntimeError("{} did not finish.", pluralize(unfinishedCount, "run"));
}

}  // namespace

void runTrainCommand(const Arguments& arguments, Terminal& terminal) {
    Study study{.data = arguments.data, .settings = arguments.parseSettings()};
    study.seeds = {study.settings.getInt("seed")};
    Workspace workspace(arguments.workspace);
    const std::vector<Run> runs = executeStudy(
        workspace, queueStudy(workspace, study, /*workerCount=*/1, terminal.getContext()), arguments, terminal);
    if (arguments.printJson) terminal.printResult(formatJsonOutput(serializeRuns(workspace, runs).front()));
    throwIfUnfinished(runs);
    if (!arguments.printJson) terminal.printResult(formatAsText(makeRunMetricsTable(runs.front())));
}

void runStudyCommand(const Arguments& arguments, Terminal& terminal) {
    Study study = Study::fromFile(arguments.inputFile);
    study.applyOverrides(arguments.parseSettings());
    if (!arguments.data.interactions.empty()) study.data = arguments.data.resolvePaths({});
    if (arguments.seedCount > 0) study.setSeedCount(arguments.seedCount);
    if (!arguments.studyName.empty()) study.name = arguments.studyName;
    Workspace workspace(arguments.workspace);
    const StudyRecord record = queueStudy(workspace, study, arguments.workerCount, terminal.getContext());
    const std::vector<Run> runs = executeStudy(workspace, record, arguments, terminal);
    if (arguments.printJson) terminal.printResult(formatJsonOutput(serializeRuns(workspace, runs)));
    throwIfUnfinished(runs);
    if (!arguments.printJson) terminal.printResult(formatAsText(makeResultTable(Comparison(workspace, record, {}))));
}

void runListRunsCommand(const Arguments& arguments, Terminal& terminal) {
    const Workspace workspace(arguments.workspace);
    const std::vector<Run> runs = workspace.runs.listRuns();
    std::vector<RunGroup> rows;
    for (const Run& run : runs) rows.push_back({&run});
    terminal.printResult(arguments.printJson ? formatJsonOutput(serializeRuns(workspace, runs))
                                             : formatAsText(makeRunListTable(rows, {})));
}

void runWorkerCommand(const Arguments& arguments, Terminal& terminal) {
    exitWhenParentDies();
    terminal.setForcedExitEnabled(false);
    Workspace workspace(arguments.workspace);
    try {
        executeQueuedRuns(workspace, [&] { return readJsonFile(arguments.inputFile).get<std::vector<RunId>>(); },
                          {.stopToken = terminal.getContext().stopToken});
    } catch (const CancelledError&) {  // The parent process reports the cancellation.
        return;
    }
}

void runSlurmTaskCommand(const Arguments& arguments, Terminal& terminal) {
    terminal.setForcedExitEnabled(false);
    executeSlurmTask(arguments.inputFile, arguments.taskIndex, terminal.getContext());
}

}  // namespace itsrec::cli
