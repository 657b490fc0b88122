#include "runner/slurm.h"

#include <QRegularExpression>

#include "support/cli_process.h"
#include "support/fixtures.h"
#include "util/process.h"

namespace itsrec::test {

/// Tests `itsrec run --slurm` against the mock sbatch and squeue in tests/slurm/mock, which execute the real tasks.
class SlurmTest : public QObject {
    Q_OBJECT

    std::unique_ptr<TempWorkspace> m_tempWorkspace;

    fs::path getSlurmDirectory() const { return m_tempWorkspace->getPath("slurm dïrectory"); }
    fs::path getMockPath(const std::string& name) const { return m_tempWorkspace->getPath("mock/" + name); }
    void setMockFlag(const std::string& name) const { m_tempWorkspace->createFile("mock/" + name, ""); }
    int64_t countSubmittedJobs() const { return std::distance(fs::directory_iterator(getMockPath("jobs")), {}); }
    RunStatus getStatus(RunId id) const { return m_tempWorkspace->getWorkspace().runs.getRun(id).status; }

    /// The mock numbers its jobs from 101.
    fs::path getSubmissionDirectory(int jobId = 101) const {
        return trimWhitespace(readFile(getMockPath(fmt::format("jobs/{}/directory", jobId))));
    }

    /// Writes a study with one run for each of `modelNames` and each seed, and returns its local command.
    static Strings makeLocalCommand(const TempWorkspace& tempWorkspace, const Strings& modelNames, int seedCount) {
        Study study{.name = "s",
                    .data = {tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1)))},
                    .settings = makeSettings({"text.encoder=lexical", "train.epochs=2", "threads=1"})};
        study.grid["model.kind"] = modelNames;
        study.setSeedCount(seedCount);
        return {"run", tempWorkspace.createFile("study.json", dumpJson(study.toJson()))};
    }

    Strings makeSlurmCommand(const QString& sbatchOption = {}, const Strings& modelNames = {"pop"},
                             int seedCount = 1) const {
        Strings command = makeLocalCommand(*m_tempWorkspace, modelNames, seedCount);
        command.insert(command.end(), {"--slurm", "--slurm-folder", getSlurmDirectory()});
        if (!sbatchOption.isEmpty()) command.push_back("--sbatch=" + sbatchOption.toStdString());
        return command;
    }

    /// Returns standard error. Throws RuntimeError with it unless the exit status is `expectedExitCode`.
    std::string runCommand(const Strings& command, int expectedExitCode = 0) const {
        const CliResult result = runCli(*m_tempWorkspace, command);
        if (result.exitCode != expectedExitCode)
            throw RuntimeError("Expected exit status {}, got {}: {}", expectedExitCode, result.exitCode,
                               result.standardError);
        return result.standardError;
    }

    /// Returns the results table as JSON text, without the encoding time, which is its only nondeterministic value.
    static QString exportResultsTable(const TempWorkspace& tempWorkspace) {
        runCli(tempWorkspace, {"export", "s", "--out", tempWorkspace.getPath("results.json")});
        return QString::fromStdString(readFile(tempWorkspace.getPath("results.json")))
            .remove(QRegularExpression(R"re("Encoding \(s\)": ?[0-9.e-]+)re"));
    }

private slots:
    void initTestCase() { qputenv("PATH", ITSREC_SOURCE_DIR "/tests/slurm/mock:" + qgetenv("PATH")); }

    void init() {
        m_tempWorkspace = std::make_unique<TempWorkspace>();
        fs::create_directories(getMockPath("jobs"));
        qputenv("MOCK_SLURM_STATE", getMockPath("").c_str());
    }

    void cleanup() {
        m_tempWorkspace.reset();
        qunsetenv("SQUEUE_STATES");
        qunsetenv("SQUEUE_PARTITION");
    }

    void resultsEqualThoseOfALocalRun() {
        runCommand(makeSlurmCommand({}, {"pop", "itsrec"}, /*seedCount=*/2));
        TempWorkspace local;
        QCOMPARE(runCli(local, makeLocalCommand(local, {"pop", "itsrec"}, /*seedCount=*/2)).exitCode, 0);

        QCOMPARE(m_tempWorkspace->getWorkspace().runs.listRuns().size(), 3);
        QVERIFY(collectRunMetrics(m_tempWorkspace->getWorkspace()) == collectRunMetrics(local.getWorkspace()));
        QCOMPARE(exportResultsTable(*m_tempWorkspace), exportResultsTable(local));
    }

    void waitsForJobThatPlainSqueueOmits_data() {
        QTest::addColumn<QString>("sbatchOption");
        QTest::addColumn<bool>("hasSqueueVariables");
        QTest::newRow("another cluster") << "--clusters=remote" << false;
        QTest::newRow("hidden partition") << "--partition=hidden" << false;
        QTest::newRow("SQUEUE_ variables") << "" << true;
    }

    void waitsForJobThatPlainSqueueOmits() {
        QFETCH(QString, sbatchOption);
        QFETCH(bool, hasSqueueVariables);
        if (hasSqueueVariables) {
            qputenv("SQUEUE_STATES", "RUNNING");
            qputenv("SQUEUE_PARTITION", "gpu");
        }
        runCommand(makeSlurmCommand(sbatchOption));
        QCOMPARE(getStatus(1), RunStatus::Finished);
        QVERIFY(!fs::exists(getSubmissionDirectory() / "input.zip"));
    }

    void transientSqueueFailureIsRetried() {
        setMockFlag("fail_once");
        const std::string log = runCommand(makeSlurmCommand());
        QVERIFY2(log.find("Socket timed out") != std::string::npos, log.c_str());
        QCOMPARE(getStatus(1), RunStatus::Finished);
    }

    void persistentSqueueFailureKeepsTheSubmission() {
        setMockFlag("fail");
        Workspace& workspace = m_tempWorkspace->getWorkspace();
        const Study study = Study::fromFile(makeSlurmCommand().at(1));
        const std::vector<RunId> runIds = queueStudy(workspace, study, 1, {}).getRunIds();
        const SlurmOptions options{.directory = getSlurmDirectory(), .squeueRetrySeconds = 0};
        QVERIFY_FAILS(RuntimeError, "Cannot query Slurm job 101", executeSlurmArray(workspace, runIds, options, {}));
        QCOMPARE(getStatus(1), RunStatus::Queued);
        QVERIFY(fs::exists(getSubmissionDirectory() / "input.zip"));
        QVERIFY(fs::exists(getSubmissionDirectory() / "job"));
    }

    void repeatedCommandWaitsForTheRecordedJob_data() {
        QTest::addColumn<QString>("sbatchOption");
        QTest::addColumn<QString>("expectedJobFile");
        QTest::newRow("id alone, as version 0.1.0 records it") << "" << "101";
        QTest::newRow("id and cluster") << "--clusters=remote" << "101;remote";
    }

    void repeatedCommandWaitsForTheRecordedJob() {
        QFETCH(QString, sbatchOption);
        QFETCH(QString, expectedJobFile);
        setMockFlag("suspended");
        CliProcess firstProcess(*m_tempWorkspace, makeSlurmCommand(sbatchOption));
        waitUntil("the first squeue call", [&] { return fs::exists(getMockPath("squeue.log")); });
        firstProcess.terminate();
        QCOMPARE(firstProcess.waitForResult().exitCode, 1);
        QCOMPARE(readFile(getSubmissionDirectory() / "job"), expectedJobFile.toStdString());

        fs::remove(getMockPath("suspended"));
        runCommand(makeSlurmCommand());
        QCOMPARE(getStatus(1), RunStatus::Finished);
        QCOMPARE(countSubmittedJobs(), 1);
    }

    void inputOfUnlistedJobIsKeptUntilItsResultsArrive() {
        setMockFlag("unlisted");
        runCommand(makeSlurmCommand(), /*expectedExitCode=*/1);
        QVERIFY(fs::exists(getSubmissionDirectory() / "input.zip"));

        ChildProcess::runAndCaptureOutput({"run-tasks", "101"});
        runCommand(makeSlurmCommand());
        QCOMPARE(getStatus(1), RunStatus::Finished);
        QCOMPARE(countSubmittedJobs(), 1);
        QVERIFY(!fs::exists(getSubmissionDirectory() / "input.zip"));
    }

    void onlyRunsWithoutAResultAreSubmittedAgain() {
        const Strings command = makeSlurmCommand({}, {"pop", "transitions"});
        setMockFlag("unlisted");
        runCommand(command, /*expectedExitCode=*/1);
        fs::remove(getMockPath("jobs/101/pending/1"));  // The equivalent of scancel.
        ChildProcess::runAndCaptureOutput({"run-tasks", "101"});
        fs::remove(getMockPath("unlisted"));

        const std::string log = runCommand(command);
        QVERIFY2(log.find("Submitted 1 run as Slurm job 102") != std::string::npos, log.c_str());
        for (const int jobId : {101, 102}) QVERIFY(!fs::exists(getSubmissionDirectory(jobId) / "input.zip"));
    }

    void sbatchErrorIsReported_data() {
        QTest::addColumn<QString>("sbatchOption");
        QTest::addColumn<QString>("expectedMessage");
        QTest::newRow("nonzero exit status") << "--unknown" << "unrecognized option '--unknown'";
        QTest::newRow("no job id") << "--test-only" << "sbatch printed no job id";
    }

    void sbatchErrorIsReported() {
        QFETCH(QString, sbatchOption);
        QFETCH(QString, expectedMessage);
        const std::string log = runCommand(makeSlurmCommand(sbatchOption), /*expectedExitCode=*/1);
        QVERIFY2(log.find(expectedMessage.toStdString()) != std::string::npos, log.c_str());
        QCOMPARE(getStatus(1), RunStatus::Queued);
    }

    void userFilesInTheSlurmDirectoryAreUnchanged() {
        const Strings command = makeSlurmCommand();
        Workspace& workspace = m_tempWorkspace->getWorkspace();
        queueStudy(workspace, Study::fromFile(command.at(1)), 1, {});
        // `backup` has the contents of a submission of the same run, but not the name of one.
        const std::map<std::string, std::string> userFiles{
            {"backup/job", "7"},
            {"backup/tasks.json", dumpJson(Strings{workspace.runs.getRun(1).plan.runHash})},
            {"backup/input.zip", "backup"},
            {"submission-notes/job", "8"},
            {"results/table.zip", "results"},
            {"resume/model.resume", "checkpoint"},
            {"input.zip", "input"},
            {"job", "9"}};
        for (const auto& [name, content] : userFiles) m_tempWorkspace->createFile(getSlurmDirectory() / name, content);

        runCommand(command);
        for (const auto& [name, content] : userFiles) QCOMPARE(readFile(getSlurmDirectory() / name), content);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(SlurmTest)
#include "slurm_test.moc"
