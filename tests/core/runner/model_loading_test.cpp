#include "core/store/store_helpers.h"
#include "runner/executor.h"
#include "runner/model_loader.h"
#include "runner/study_bundle.h"
#include "store/bundle.h"
#include "store/disk_usage.h"
#include "support/fixtures.h"
#include "util/safetensors_reader.h"

namespace itsrec::test {

/// A run is served by the model that it was evaluated with, or not at all.
class ModelLoadingTest : public QObject {
    Q_OBJECT

    /// Each thread samples its own negatives, so `threads` changes the weights but not the run hash.
    static Study makeStudy(const TempWorkspace& tempWorkspace, const Strings& assignments) {
        return {.name = "s",
                .data = {tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1, 200, 80)))},
                .settings = makeSettings({"model.kind=sasrec", "model.width=16", "train.epochs=4", "train.batch=64",
                                          "train.negatives=16", "threads=1"})
                                .mergedWith(makeSettings(assignments)),
                .seeds = {1}};
    }

    static RunId trainRun(TempWorkspace& tempWorkspace, const Strings& assignments) {
        return tempWorkspace.runStudy(makeStudy(tempWorkspace, assignments)).getRunIds().front();
    }

    static void copyCheckpoint(TempWorkspace& source, RunId sourceRun, TempWorkspace& destination,
                               RunId destinationRun) {
        fs::copy_file(source.getWorkspace().paths.getCheckpointFile(sourceRun),
                      destination.getWorkspace().paths.getCheckpointFile(destinationRun),
                      fs::copy_options::overwrite_existing);
    }

private slots:
    void checkpointOfAnotherRunIsRejectedByItsRunHash() {
        TempWorkspace tempWorkspace;
        const RunId id = trainRun(tempWorkspace, {});
        const Json expected = recommendThroughCli(tempWorkspace, id);
        copyCheckpoint(tempWorkspace, trainRun(tempWorkspace, {"model.dropout=0.1"}), tempWorkspace, id);
        QVERIFY_FAILS(MissingWeightsError, "belongs to run hash",
                      loadRecommender(tempWorkspace.getWorkspace(), id, {}, {}));
        QVERIFY(recommendThroughCli(tempWorkspace, id) == expected);
    }

    void weightsWithMatchingRunHashFailRankVerification() {
        TempWorkspace tempWorkspace;
        TempWorkspace other;
        const RunId id = trainRun(tempWorkspace, {});
        copyCheckpoint(other, trainRun(other, {"threads=2"}), tempWorkspace, id);
        const Workspace& workspace = tempWorkspace.getWorkspace();
        QCOMPARE(SafetensorsReader(workspace.paths.getCheckpointFile(id)).getMetadata(),
                 workspace.runs.getRun(id).plan.runHash);
        QVERIFY_FAILS(MissingWeightsError, "differ from the stored ranks", loadRecommender(workspace, id, {}, {}));
    }

    void loadingChangesNoRun() {
        TempWorkspace tempWorkspace;
        Workspace& workspace = tempWorkspace.getWorkspace();
        const RunId ensemble = trainRun(tempWorkspace, {"model.kind=blend"});
        const RunId member =
            workspace.runs.findRunByHash(workspace.runs.getRun(ensemble).result.memberHashes.at(0)).value_or(0);
        workspace.runs.setDeleted({member}, true);
        freeStorage(workspace, "leftovers");  // It keeps the members of an ensemble.
        const int64_t revision = workspace.runs.getRevision();
        QCOMPARE(loadRecommender(workspace, ensemble, {}, {})->getRun().id, ensemble);

        QVERIFY(fs::remove(workspace.paths.getCheckpointFile(member)));
        QVERIFY_FAILS(MissingWeightsError, "does not exist", loadRecommender(workspace, ensemble, {}, {}));
        QCOMPARE(workspace.runs.getRevision(), revision);
        QVERIFY(workspace.runs.getRun(member).isDeleted && !fs::exists(workspace.paths.getCheckpointFile(member)));
    }

    static void reproducedRebuildRestoresTheOriginalRun_data() {
        QTest::addColumn<QString>("modelName");
        QTest::newRow("network") << "itsrec";
        QTest::newRow("ensemble") << "blend";
    }

    void reproducedRebuildRestoresTheOriginalRun() {
        QFETCH(const QString, modelName);
        TempWorkspace tempWorkspace;
        Workspace& workspace = tempWorkspace.getWorkspace();
        const RunId id = trainRun(tempWorkspace, {"model.kind=" + modelName.toStdString()});
        const Json expectedList = recommendThroughCli(tempWorkspace, id);
        const Json expectedMetrics = collectRunMetrics(workspace);
        freeStorage(workspace, "checkpoints");

        const RunId rebuild = workspace.queue.enqueueRebuild(id);
        QCOMPARE(workspace.queue.enqueueRebuild(id), rebuild);
        QCOMPARE(workspace.runs.getRun(rebuild).status, RunStatus::Queued);
        executeRunsUntilDone(workspace, {rebuild}, {});
        QVERIFY(isRebuildAccepted(workspace, workspace.runs.getRun(rebuild)));
        QVERIFY(collectRunMetrics(workspace) == expectedMetrics);

        const int64_t revision = workspace.runs.getRevision();
        QVERIFY(recommendThroughCli(tempWorkspace, id) == expectedList);
        QCOMPARE(workspace.runs.getRevision(), revision);
    }

    void rebuildWithDifferentRanksCreatesNewRun() {
        TempWorkspace tempWorkspace;
        Workspace& workspace = tempWorkspace.getWorkspace();
        const RunId id = trainRun(tempWorkspace, {});
        const auto originalRanks = workspace.runs.findAllRanks(id);
        freeStorage(workspace, "checkpoints");
        executeSql(tempWorkspace,
                   "UPDATE runs SET settings = json_set(settings, '$.threads', 2)");  // Like another machine.

        QVERIFY_FAILS(RuntimeError, "kept as a new run, 2", recommendThroughCli(tempWorkspace, id));
        QVERIFY_FAILS(RuntimeError, "kept as a new run, 2",
                      recommendThroughCli(tempWorkspace, id));  // Without training again.
        QCOMPARE(workspace.runs.listRuns().size(), 2U);
        QVERIFY(workspace.runs.findAllRanks(id) == originalRanks && !fs::exists(workspace.paths.getCheckpointFile(id)));
        QVERIFY(workspace.runs.getRun(2).result.notes.back().starts_with("This is a new run"));
        QCOMPARE(recommendThroughCli(tempWorkspace, 2).size(), 10U);
    }

    static void importedEnsembleKeepsItsMembers_data() {
        QTest::addColumn<bool>("includeData");
        QTest::newRow("results only") << false;
        QTest::newRow("with data") << true;
    }

    /// The destination has its own runs with the members' run hashes, but with other weights.
    void importedEnsembleKeepsItsMembers() {
        QFETCH(const bool, includeData);
        TempWorkspace source;
        trainRun(source, {"threads=2"});
        trainRun(source, {"threads=2", "model.kind=itsrec"});
        const StudyRecord study = source.runStudy(makeStudy(source, {"model.kind=blend"}));
        exportStudyBundle(source.getWorkspace(), study, includeData, source.getPath("bundle.zip"), {});

        TempWorkspace destination;
        Workspace& workspace = destination.getWorkspace();
        const RunId localRun = trainRun(destination, {});
        trainRun(destination, {"model.kind=itsrec"});
        const Json localList = recommendThroughCli(destination, localRun);
        QCOMPARE(importBundle(workspace, source.getPath("bundle.zip"), {}).newResultCount, 4);
        QCOMPARE(importBundle(workspace, source.getPath("bundle.zip"), {}).newResultCount, 0);

        const RunId imported = workspace.studies.listStudies().front().getRunIds().front();
        QVERIFY(recommendThroughCli(destination, imported) == recommendThroughCli(source, study.getRunIds().front()));
        QVERIFY(recommendThroughCli(destination, localRun) == localList);
    }

    static void splitWithoutTrainingInteractionsIsRejected_data() {
        QTest::addColumn<QString>("modelName");
        for (const char* name : {"pop", "transitions", "sasrec"}) QTest::newRow(name) << name;
    }

    void splitWithoutTrainingInteractionsIsRejected() {
        QFETCH(const QString, modelName);
        Cells cells = makeRandomInteractions(1);
        for (size_t row = 1; row < cells.size(); ++row) {
            if (row % 20 < 17) cells[row][2] = "1500000000";
        }
        TempWorkspace tempWorkspace;
        const DataSource source{tempWorkspace.createFile("orders.csv", toCsv(cells))};
        QVERIFY_FAILS(InputError, "no training interaction",
                      tempWorkspace.trainModel(source, {"model.kind=" + modelName.toStdString()}));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(ModelLoadingTest)
#include "model_loading_test.moc"
