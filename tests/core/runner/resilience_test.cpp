#include <SQLiteCpp/SQLiteCpp.h>

#include <csignal>
#include <list>

#include "ops/device.h"
#include "runner/executor.h"
#include "runner/resource_estimate.h"
#include "support/cli_process.h"
#include "support/fixtures.h"

namespace itsrec::test {

class ResilienceTest : public QObject {
    Q_OBJECT

    static Study makeStudy(const TempWorkspace& tempWorkspace, const Strings& assignments, int seedCount = 2,
                           int userCount = 60) {
        Study study{.name = "s",
                    .data = {tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1, userCount)))},
                    .settings = makeSettings({"text.encoder=lexical", "train.epochs=6", "train.patience=9999",
                                              "threads=1", "train.checkpoint_seconds=0"})
                                    .mergedWith(makeSettings(assignments))};
        study.setSeedCount(seedCount);
        return study;
    }

    static std::string writeStudyFile(const TempWorkspace& tempWorkspace, const Study& study) {
        return tempWorkspace.createFile("study.json", dumpJson(study.toJson()));
    }

    static int64_t queryInt(const TempWorkspace& tempWorkspace, const std::string& query) {
        return SQLite::Database(tempWorkspace.getPath("workspace/workspace.sqlite"), SQLite::OPEN_READWRITE, 10'000)
            .execAndGet(query)
            .getInt64();
    }

    static void cancelAtEpoch(TempWorkspace& tempWorkspace, const Study& study, const std::string& stage) {
        const std::stop_source stop;
        const TaskContext context{stop.get_token(), [&](const Progress& progress) {
                                      if (progress.stage == stage) stop.request_stop();
                                  }};
        QVERIFY_THROWS_EXCEPTION(
            CancelledError,
            executeRunsUntilDone(tempWorkspace.getWorkspace(),
                                 queueStudy(tempWorkspace.getWorkspace(), study, 1, {}).getRunIds(), context));
    }

    static std::string readRunLog(TempWorkspace& tempWorkspace, RunId run) {
        std::string text;
        for (const LogLine& line : tempWorkspace.getWorkspace().runs.getLog(run)) text += line.text;
        return text;
    }

private slots:
    static void cancelledRunResumesToTheSameMetrics_data() {
        QTest::addColumn<QString>("modelName");
        QTest::addColumn<bool>("isCorrupt");
        for (const char* name : {"itsrec", "bpr", "gru4rec"}) {
            QTest::addRow("%s, valid checkpoint", name) << name << false;
            QTest::addRow("%s, corrupt checkpoint", name) << name << true;
        }
    }

    void cancelledRunResumesToTheSameMetrics() {
        QFETCH(const QString, modelName);
        QFETCH(const bool, isCorrupt);
        const Strings assignments{"model.kind=" + modelName.toStdString(), "train.patience=3"};
        TempWorkspace reference;
        reference.runStudy(makeStudy(reference, assignments));

        TempWorkspace tempWorkspace;
        const Workspace& workspace = tempWorkspace.getWorkspace();
        const Study study = makeStudy(tempWorkspace, assignments);
        cancelAtEpoch(tempWorkspace, study, "Epoch 3");
        QCOMPARE(workspace.runs.getRun(1).status, RunStatus::Cancelled);
        QCOMPARE(workspace.runs.getRun(2).status, RunStatus::Queued);
        const fs::path checkpoint = workspace.paths.getResumeFile(workspace.runs.getRun(1).plan);
        if (isCorrupt) fs::resize_file(checkpoint, fs::file_size(checkpoint) - 1);

        tempWorkspace.runStudy(study);
        QCOMPARE(workspace.runs.getRun(1).status, RunStatus::Finished);
        QVERIFY(readRunLog(tempWorkspace, 1).find(isCorrupt ? "corrupt" : "epoch 2") != std::string::npos);
        QVERIFY(collectRunMetrics(workspace) == collectRunMetrics(reference.getWorkspace()));
        QVERIFY(!fs::exists(checkpoint));
    }

    void resumedRunKeepsItsThreadCount() {
        TempWorkspace tempWorkspace;
        cancelAtEpoch(tempWorkspace, makeStudy(tempWorkspace, {}), "Epoch 3");
        tempWorkspace.runStudy(makeStudy(tempWorkspace, {"threads=2"}));
        QCOMPARE(tempWorkspace.getWorkspace().runs.getRun(1).plan.settings.getInt("threads"), 1);
        QCOMPARE(tempWorkspace.getWorkspace().runs.getRun(2).plan.settings.getInt("threads"), 2);
    }

    void concurrentProcessesExecuteEachRunOnce() {
        TempWorkspace tempWorkspace;
        const std::string file = writeStudyFile(tempWorkspace, makeStudy(tempWorkspace, {"train.epochs=2"}, 40));
        std::list<CliProcess> programs;
        for (int count = 0; count < 8; ++count)
            programs.emplace_back(tempWorkspace, Strings{"run", file, "--jobs", "1"});
        for (CliProcess& program : programs) {
            const CliResult result = program.waitForResult();
            QVERIFY2(result.exitCode == 0 && result.standardError.find("locked") == std::string::npos,
                     result.standardError.c_str());
        }
        QCOMPARE(queryInt(tempWorkspace, "SELECT count(*) FROM log WHERE text LIKE 'Started%'"), 40);
        QVERIFY(queryInt(tempWorkspace, "SELECT count(DISTINCT process) FROM runs") > 1);
        TempWorkspace singleProcess;
        singleProcess.runStudy(makeStudy(singleProcess, {"train.epochs=2"}, 40));
        QVERIFY(collectRunMetrics(tempWorkspace.getWorkspace()) == collectRunMetrics(singleProcess.getWorkspace()));
    }

    void killedWorkerFailsOnlyItsRunAndSigtermCancelsTheNext() {
        TempWorkspace tempWorkspace;
        CliProcess program(
            tempWorkspace,
            {"run",
             writeStudyFile(tempWorkspace, makeStudy(tempWorkspace, {"train.epochs=99999", "train.patience=99999"}, 3)),
             "--jobs", "1"});
        waitUntil("an epoch", [&] { return !tempWorkspace.getWorkspace().runs.getEpochs(1).empty(); });
        kill(static_cast<int>(queryInt(tempWorkspace, "SELECT process FROM runs WHERE id = 1")), SIGKILL);
        waitUntil("the next run", [&] { return !tempWorkspace.getWorkspace().runs.getEpochs(2).empty(); });
        QCOMPARE(tempWorkspace.getWorkspace().runs.getRun(1).status, RunStatus::Failed);
        QVERIFY(tempWorkspace.getWorkspace().runs.getRun(1).error.find("was killed") != std::string::npos);

        program.terminate();
        QCOMPARE(program.waitForResult().exitCode, 1);
        QCOMPARE(tempWorkspace.getWorkspace().runs.getRun(2).status, RunStatus::Cancelled);
        QCOMPARE(tempWorkspace.getWorkspace().runs.getRun(3).status, RunStatus::Queued);
    }

    void resourceLimitFailsOnlyItsRunWithARemedy_data() {
        QTest::addColumn<QString>("setting");
        QTest::addColumn<QString>("limit");
        QTest::addColumn<QString>("expectedMessage");
        QTest::newRow("full disk") << "model.width=512" << "-f 4000" << "Free some disk space";
#ifndef __SANITIZE_ADDRESS__  // AddressSanitizer reserves terabytes of address space.
        QTest::newRow("memory") << "model.width=1024 model.layers=12" << "-d 1500000" << "of memory";
#endif
    }

    void resourceLimitFailsOnlyItsRunWithARemedy() {
        QFETCH(QString, setting);
        QFETCH(QString, limit);
        QFETCH(QString, expectedMessage);
        TempWorkspace tempWorkspace;
        Study study = makeStudy(tempWorkspace, {"model.kind=sasrec", "train.epochs=1"}, 1);
        study.variants = {{"oversized"}, {"healthy"}};
        for (const QString& assignment : setting.split(' '))
            study.variants[0].settings.applyAssignment(assignment.toStdString());
        QCOMPARE(CliProcess(tempWorkspace, {"run", writeStudyFile(tempWorkspace, study)}, limit.toStdString())
                     .waitForResult()
                     .exitCode,
                 1);
        const Run failedRun = tempWorkspace.getWorkspace().runs.getRun(1);
        QVERIFY2(failedRun.status == RunStatus::Failed &&
                     failedRun.error.find(expectedMessage.toStdString()) != std::string::npos,
                 failedRun.error.c_str());
        QCOMPARE(tempWorkspace.getWorkspace().runs.getRun(2).status, RunStatus::Finished);
    }

    void readOnlyCheckpointDirectoryFailsOnlyNeuralRuns() {
        TempWorkspace tempWorkspace;
        fs::create_directories(tempWorkspace.getPath("workspace"));
        fs::create_directory_symlink("/sys",
                                     tempWorkspace.getPath("workspace/checkpoints"));  // Read-only, even for root.
        Study study = makeStudy(tempWorkspace, {}, 1);
        study.grid = {{"model.kind", {"sasrec", "pop"}}};
        tempWorkspace.runStudy(study);
        QVERIFY2(tempWorkspace.getWorkspace().runs.getRun(1).error.find("can be written to") != std::string::npos,
                 tempWorkspace.getWorkspace().runs.getRun(1).error.c_str());
        QCOMPARE(tempWorkspace.getWorkspace().runs.getRun(2).status, RunStatus::Finished);
    }

    void resourceCheckRejectsInsufficientMemoryOrDisk() {
        const TempWorkspace tempWorkspace;
        const Dataset dataset = tempWorkspace.loadFromText(toCsv(makeRandomInteractions(1))).dataset;
        const ResourceEstimate estimate(parseRunConfig(makeSettings({"model.kind=sasrec"})),
                                        Split(dataset, {SplitMethod::GlobalTime}));
        estimate.checkAvailableResources(estimate.memoryBytes, estimate.diskBytes);
        QVERIFY_FAILS(RuntimeError, "of disk", estimate.checkAvailableResources(estimate.memoryBytes, 100'000));
        QVERIFY_FAILS(RuntimeError, "of memory", estimate.checkAvailableResources(100'000, estimate.diskBytes));
    }

    void allocationFailureIsReportedAsOutOfMemory() {
        QVERIFY(formatException(std::bad_alloc()).starts_with("Out of memory"));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(ResilienceTest)
#include "resilience_test.moc"
