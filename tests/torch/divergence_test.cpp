#include "ops/safetensors.h"
#include "runner/executor.h"
#include "support/fixtures.h"

namespace itsrec::test {

class DivergenceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    static void nonFiniteLossFailsOnlyItsRun_data() {
        QTest::addColumn<std::string>("lossAssignment");
        for (const std::string lossAssignment : {"train.loss=sampled_softmax", "train.loss=bce"})
            QTest::newRow(lossAssignment.c_str()) << lossAssignment;
    }

    /// No valid setting diverges within a few epochs, so the test overflows the weights in a checkpoint.
    void nonFiniteLossFailsOnlyItsRun() {
        QFETCH(const std::string, lossAssignment);
        TempWorkspace tempWorkspace;
        const Study study{.data = {tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1)))},
                          .settings = makeSettings(
                              {"model.kind=sasrec", "train.epochs=3", "train.checkpoint_seconds=0", lossAssignment}),
                          .seeds = {1, 2}};
        Workspace& workspace = tempWorkspace.getWorkspace();
        const std::stop_source stopSource;
        const TaskContext context{stopSource.get_token(), [&](const Progress& progress) {
                                      if (progress.stage == "Epoch 2") stopSource.request_stop();
                                  }};
        QVERIFY_THROWS_EXCEPTION(
            CancelledError, executeRunsUntilDone(workspace, queueStudy(workspace, study, 1, {}).getRunIds(), context));

        const fs::path checkpoint = workspace.paths.getResumeFile(workspace.runs.getRun(1).plan);
        std::string metadata;
        const NamedTensors state = readSafetensors(checkpoint, {}, &metadata);
        state.at("items").mul_(1e30).mul_(1e10);
        writeSafetensors(checkpoint, state, metadata);
        tempWorkspace.runStudy(study);
        QCOMPARE(workspace.runs.getRun(1).error,
                 "Training diverged: the loss is not finite in epoch 2. Lower train.learning_rate.");
        QCOMPARE(workspace.runs.getRun(2).status, RunStatus::Finished);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(DivergenceTest)
#include "divergence_test.moc"
