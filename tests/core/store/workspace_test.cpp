#include <SQLiteCpp/SQLiteCpp.h>

#include "core/store/store_helpers.h"
#include "eval/ranking.h"
#include "runner/model_loader.h"
#include "support/fixtures.h"

namespace itsrec::test {

class WorkspaceTest : public QObject {
    Q_OBJECT

    static Study makeStudy(const TempWorkspace& tempWorkspace) {
        return {.data = {tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1)))},
                .settings = makeSettings({"model.kind=sasrec", "train.epochs=4"}),
                .seeds = {1, 2}};
    }

private slots:
    void storedCheckpointReproducesTheStoredRanks() {
        TempWorkspace tempWorkspace;
        const RunId id = tempWorkspace.runStudy(makeStudy(tempWorkspace)).getRunIds().front();
        fs::remove(tempWorkspace.getPath("orders.csv"));

        const Workspace reopened(tempWorkspace.getPath("workspace"));
        const Run run = reopened.runs.getRun(id);
        const std::vector<EpochMetrics> epochs = reopened.runs.getEpochs(id);
        QCOMPARE(run.status, RunStatus::Finished);
        QCOMPARE(epochs.size(), 4U);
        const EpochMetrics& best = *std::ranges::max_element(epochs, {}, &EpochMetrics::ndcg);
        QCOMPARE(run.result.bestEpoch, best.number);
        QCOMPARE(primaryMetric.computeMean(reopened.runs.getRanks(id, SplitPart::Validation, Protocol::Full)),
                 best.ndcg);

        SplitCache splits(reopened);
        const Split& split = splits.getSplit(run.plan);
        const Ranks ranks = evaluateScorer(loadRunModel(reopened, run, split, {})->getScorer(), split, SplitPart::Test,
                                           split.test, run.plan.parseConfig().eval, {})
                                .ranks;
        for (const Protocol protocol : allProtocols)
            QCOMPARE(ranks.getRanks(protocol), reopened.runs.getRanks(id, SplitPart::Test, protocol));

        std::string bytes = readFile(reopened.paths.getCheckpointFile(id));
        bytes.back() ^= 1;
        writeFile(reopened.paths.getCheckpointFile(id), bytes);
        QVERIFY_FAILS(MissingWeightsError, "corrupt", loadRunModel(reopened, run, split, {}));
    }

    void runIsClaimedOnceAndInterruptedWhenItsLockIsReleased() {
        TempWorkspace tempWorkspace;
        const std::vector<RunId> runs =
            queueStudy(tempWorkspace.getWorkspace(), makeStudy(tempWorkspace), 1, {}).getRunIds();
        Workspace other(tempWorkspace.getPath("workspace"));
        {
            const auto first = tempWorkspace.getWorkspace().queue.claimRun(runs);
            const auto second = other.queue.claimRun(runs);
            QVERIFY(first && second && first->run.id == runs[0] && second->run.id == runs[1]);
            QVERIFY(!other.queue.claimRun(runs));
            QCOMPARE(Workspace(tempWorkspace.getPath("workspace")).runs.getRun(runs[0]).status, RunStatus::Running);
        }
        QCOMPARE(Workspace(tempWorkspace.getPath("workspace")).runs.getRun(runs[0]).status, RunStatus::Interrupted);
    }

    void eachChangeIsReportedOnce() {
        TempWorkspace tempWorkspace;
        Workspace& workspace = tempWorkspace.getWorkspace();
        const std::vector<RunId> runs = queueStudy(workspace, makeStudy(tempWorkspace), 1, {}).getRunIds();
        int64_t revision = 0;
        QCOMPARE(workspace.runs.listChangedRuns(revision).size(), 2U);
        QVERIFY(workspace.runs.listChangedRuns(revision).empty());
        workspace.runs.addEpoch(runs[1], {.number = 1});
        QCOMPARE(workspace.runs.listChangedRuns(revision).at(0).id, runs[1]);
    }

    void runsAreClaimedInQueueOrder() {
        TempWorkspace tempWorkspace;
        Workspace& workspace = tempWorkspace.getWorkspace();
        const std::vector<RunId> runs = queueStudy(workspace, makeStudy(tempWorkspace), 1, {}).getRunIds();
        workspace.queue.swapPositions(runs[0], runs[1]);
        const auto claim = workspace.queue.claimRun(runs);
        QVERIFY(claim && claim->run.id == runs[1]);
    }

    void newVariantIsAssignedUnusedColor() {
        TempWorkspace tempWorkspace;
        Study study = makeStudy(tempWorkspace);
        study.grid = {{"model.layers", {1, 2, 3, 4, 5, 6}}};
        queueStudy(tempWorkspace.getWorkspace(), study, 1, {});
        study.grid = {{"model.layers", {7, 1, 8}}};
        std::vector<int> styles;
        for (const StudyRecord::Variant& variant : queueStudy(tempWorkspace.getWorkspace(), study, 1, {}).variants)
            styles.push_back(tempWorkspace.getWorkspace().runs.getRun(variant.runIds.back()).styleIndex);
        QCOMPARE(styles, (std::vector{7, 0, 8}));
    }

    void datasetIsImportedAgainOnlyIfAFileChangedOrItsCopyIsCorrupt() {
        TempWorkspace tempWorkspace;
        bool wasRead = false;
        const auto prepareAndGetFingerprint = [&] {
            wasRead = false;
            const TaskContext context{.onProgress = [&](const Progress& progress) {
                wasRead = wasRead || progress.stage.starts_with("Reading");
            }};
            return prepareData(tempWorkspace.getWorkspace(), {tempWorkspace.getPath("orders.csv")},
                               makeSettings({"data.min_user=1"}), context)
                .report.fingerprint;
        };
        const auto modificationTime =
            fs::last_write_time(tempWorkspace.createFile("orders.csv", "user,item,review\na,x,good\n"));
        const std::string first = prepareAndGetFingerprint();
        QVERIFY(prepareAndGetFingerprint() == first && !wasRead);
        const fs::path directory = tempWorkspace.getWorkspace().paths.getDatasetDirectory(first);
        fs::resize_file(Dataset::getDataFilePath(directory), 10);
        QVERIFY(prepareAndGetFingerprint() == first && wasRead);
        const fs::path reviewFile = Dataset::getReviewFilePath(directory);
        writeFile(reviewFile, std::string(fs::file_size(reviewFile), '#'));
        QVERIFY(prepareAndGetFingerprint() == first && wasRead);
        QVERIFY(prepareAndGetFingerprint() == first && !wasRead);

        // The same size and modification time.
        fs::last_write_time(tempWorkspace.createFile("orders.csv", "user,item,review\na,y,good\n"), modificationTime);
        const std::string second = prepareAndGetFingerprint();
        QVERIFY(second != first);
        fs::remove(tempWorkspace.getPath("orders.csv"));
        QCOMPARE(prepareAndGetFingerprint(), second);
    }

    static void changedFileIsAnErrorWhenAnotherIsMissing_data() {
        QTest::addColumn<bool>("hasFileHashes");
        QTest::newRow("with file hashes") << true;
        QTest::newRow("imported before format 3") << false;
    }

    void changedFileIsAnErrorWhenAnotherIsMissing() {
        QFETCH(const bool, hasFileHashes);
        TempWorkspace tempWorkspace;
        const DataSource source{tempWorkspace.createFile("orders.csv", "user,item\na,x\n"),
                                tempWorkspace.createFile("items.csv", "item,title\nx,Lamp\n")};
        const auto prepare = [&] {
            return prepareData(tempWorkspace.getWorkspace(), source, makeSettings({"data.min_user=1"}), {})
                .report.fingerprint;
        };
        const std::string fingerprint = prepare();
        if (!hasFileHashes) executeSql(tempWorkspace, "UPDATE datasets SET file_hashes = '{}'");
        fs::remove(source.items);
        QCOMPARE(prepare(), fingerprint);

        tempWorkspace.createFile("orders.csv", "user,item\na,y\n");
        if (!hasFileHashes)
            fs::last_write_time(source.interactions, fs::file_time_type::clock::now() + std::chrono::minutes(1));
        QVERIFY_FAILS(InputError, "orders.csv has changed", prepare());
        QVERIFY_FAILS(InputError, "items.csv no longer exists", prepare());
    }

    void changedStudyArchivesPreviousVersion() {
        TempWorkspace tempWorkspace;
        Workspace& workspace = tempWorkspace.getWorkspace();
        Study study = makeStudy(tempWorkspace);
        study.name = "ablation";
        const StudyRecord first = queueStudy(workspace, study, 1, {});
        QCOMPARE(queueStudy(workspace, study, 2, {}).id, first.id);
        QCOMPARE(workspace.studies.listStudies().size(), 1U);

        study.seeds = {3};
        const StudyRecord second = queueStudy(workspace, study, 1, {});
        const std::vector<StudyRecord> studies = workspace.studies.listStudies();
        QCOMPARE(studies.size(), 2U);
        QVERIFY(studies[0] == second && studies[0].name == "ablation");
        QVERIFY(studies[1].id == first.id && studies[1].variants == first.variants);
        QCOMPARE(studies[1].name, "ablation (version 1)");
    }

    void storedRunWithAMissingKeyIsRejected() {
        TempWorkspace tempWorkspace;
        const RunId id = tempWorkspace.runStudy(makeStudy(tempWorkspace)).getRunIds().front();
        executeSql(tempWorkspace, "UPDATE runs SET settings = json_remove(settings, '$.\"model.recency\"')");
        QVERIFY_FAILS(InputError, "lack the key model.recency",
                      loadRecommender(tempWorkspace.getWorkspace(), id, {}, {}));
    }

    static void unknownDatabaseIsRejectedUnchanged_data() {
        QTest::addColumn<QString>("sql");
        QTest::addColumn<QString>("expectedMessage");
        QTest::newRow("newer format") << "PRAGMA user_version = 99" << "has format 99";
        QTest::newRow("another program") << "CREATE TABLE customers (name)" << "another program";
    }

    void unknownDatabaseIsRejectedUnchanged() {
        QFETCH(const QString, sql);
        QFETCH(const QString, expectedMessage);
        const TempWorkspace tempWorkspace;
        const fs::path file = tempWorkspace.createFile("workspace/workspace.sqlite", "");
        executeSql(tempWorkspace, sql.toStdString());
        const std::string originalBytes = readFile(file);
        QVERIFY_FAILS(InputError, expectedMessage.toStdString(), Workspace(tempWorkspace.getPath("workspace")));
        QCOMPARE(readFile(file), originalBytes);
    }

    static void corruptDatabaseIsReportedAsCorrupt_data() {
        QTest::addColumn<int>("firstCorruptByte");
        QTest::newRow("header") << 0;
        QTest::newRow("table pages") << 8192;
    }

    void corruptDatabaseIsReportedAsCorrupt() {
        QFETCH(const int, firstCorruptByte);
        const TempWorkspace tempWorkspace;
        QCOMPARE(runCli(tempWorkspace, {"runs"}).exitCode, 0);
        std::string bytes = readFile(tempWorkspace.getPath("workspace/workspace.sqlite"));
        std::fill(bytes.begin() + firstCorruptByte, bytes.end(), '#');
        tempWorkspace.createFile("workspace/workspace.sqlite", bytes);
        const CliResult result = runCli(tempWorkspace, {"runs"});
        QCOMPARE(result.exitCode, 1);
        QVERIFY2(result.standardError.find("is corrupt") != std::string::npos, result.standardError.c_str());
        QVERIFY(result.standardError.find("disk has") == std::string::npos);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(WorkspaceTest)
#include "workspace_test.moc"
