#include "support/cli_process.h"

#include <QCoreApplication>

namespace itsrec::test {

CliProcess::CliProcess(const TempWorkspace& tempWorkspace, const Strings& arguments, const std::string& ulimitOption) {
    QStringList shellArguments{
        "-c", QString::fromStdString(ulimitOption.empty() ? "" : "ulimit " + ulimitOption + "; ") + "exec \"$@\"", "sh",
        QCoreApplication::applicationDirPath() + "/itsrec"};
    for (const std::string& argument : arguments) shellArguments << QString::fromStdString(argument);
    start("sh", shellArguments << "--workspace" << tempWorkspace.getPath("workspace").c_str());
    waitForStarted(timeoutMs);
}

CliResult CliProcess::waitForResult() {
    if (state() != NotRunning && !waitForFinished(timeoutMs))
        throw RuntimeError("Timed out after {} ms waiting for itsrec to exit.", timeoutMs);
    return {.exitCode = exitCode(),
            .standardOutput = readAllStandardOutput().toStdString(),
            .standardError = readAllStandardError().toStdString()};
}

CliResult runCli(const TempWorkspace& tempWorkspace, const Strings& arguments) {
    return CliProcess(tempWorkspace, arguments).waitForResult();
}

void waitUntil(const std::string& description, const std::function<bool()>& predicate) {
    if (!QTest::qWaitFor(predicate, timeoutMs))
        throw RuntimeError("Timed out after {} ms waiting for {}.", timeoutMs, description);
}

Json collectRunMetrics(const Workspace& workspace) {
    std::map<std::string, Json> metricsByRunHash;
    for (const Run& run : workspace.runs.listRuns()) {
        Json& metrics = metricsByRunHash[run.plan.runHash];
        metrics = {run.result.validation, run.result.test, run.result.bestEpoch, getStatusName(run.status)};
        for (const EpochMetrics& epoch : workspace.runs.getEpochs(run.id))
            metrics.push_back({epoch.loss, epoch.hitRate, epoch.ndcg});
        if (run.status == RunStatus::Finished)
            metrics.push_back(workspace.runs.getRanks(run.id, SplitPart::Test, Protocol::Full));
    }
    return metricsByRunHash;
}

}  // namespace itsrec::test
