#include "support/fixtures.h"
#include "util/random.h"

namespace itsrec::test {

class TrainingTest : public QObject {
    Q_OBJECT

    /// Returns the loss of each of 3 epochs. Throws RuntimeError unless the run finished them, so that two failed runs
    /// can never compare as equal.
    static std::vector<double> trainAndGetLosses(const Cells& cells, const Strings& assignments) {
        TempWorkspace tempWorkspace;
        const Run run = tempWorkspace.trainModel({tempWorkspace.createFile("orders.csv", toCsv(cells))}, assignments);
        std::vector<double> losses;
        for (const EpochMetrics& epoch : tempWorkspace.getWorkspace().runs.getEpochs(run.id))
            losses.push_back(epoch.loss);
        if (run.status != RunStatus::Finished || losses.size() != 3)
            throw RuntimeError("Expected a finished run with 3 epochs, but it is {} with {}. {}",
                               getStatusName(run.status), losses.size(), run.error);
        return losses;
    }

    /// Returns sequences of consecutive items modulo 120, so that the last item determines the next.
    static std::string makeCyclicSequences() {
        std::string text;
        for (int user = 0; user < 240; ++user) {
            text += fmt::format("u{}", user);
            for (int step = 0; step < 7 + (user % 3); ++step) text += fmt::format(" {}", (user + step) % 120);
            text += '\n';
        }
        return text;
    }

private slots:
    static void modelLearnsCyclicSequences_data() {
        QTest::addColumn<std::string>("assignment");
        for (const std::string assignment :
             {"model.kind=sasrec", "train.loss=bce", "train.loss=softmax", "train.loss=bpr", "model.kind=gru4rec",
              "model.kind=bert4rec", "model.kind=caser", "model.kind=bpr", "model.kind=transitions"})
            QTest::newRow(assignment.c_str()) << assignment;
    }

    void modelLearnsCyclicSequences() {
        QFETCH(const std::string, assignment);
        TempWorkspace tempWorkspace;
        const DataSource data{tempWorkspace.createFile("sequences.txt", makeCyclicSequences())};

        const Run run =
            tempWorkspace.trainModel(data, {assignment, "train.epochs=25", "train.negatives=32", "model.width=32",
                                            "model.dropout=0.1", "train.learning_rate=0.01", "train.batch=64"});
        QVERIFY2(run.status == RunStatus::Finished, run.error.c_str());
        const double hitRate = run.getMetric(SplitPart::Test, Protocol::Full, hitRate10).value_or(0);
        QVERIFY2(hitRate > 0.7, fmt::format("HR@10 is {}; a random ranking has 0.09.", hitRate).c_str());
    }

    void markovChainBeatsRandomRankingOnSmallCatalog() {
        const Run run = TempWorkspace().trainModel(DataSource::makeSample(), {"model.kind=transitions"});
        QVERIFY2(run.status == RunStatus::Finished, run.error.c_str());
        QVERIFY(run.getMetric(SplitPart::Validation, Protocol::Full, hitRate10) > 2 * 10.0 / 1200);
    }

    static void dataAfterTrainingCutoffDoesNotAffectLosses_data() {
        QTest::addColumn<std::string>("assignment");
        for (const std::string assignment : {"train.loss=bce", "train.loss=softmax", "train.negatives=8",
                                             "model.kind=bpr", "model.kind=caser", "model.kind=bert4rec"})
            QTest::newRow(assignment.c_str()) << assignment;
    }

    void dataAfterTrainingCutoffDoesNotAffectLosses() {
        QFETCH(const std::string, assignment);
        Cells cells = makeRandomInteractions(1);
        for (Strings& row : cells)
            row.push_back(&row == &cells.front() ? "title" : fmt::format("thing {} kind{}", row[1], row[1].back()));
        const TempWorkspace tempWorkspace;
        const Dataset dataset = tempWorkspace.loadFromText(toCsv(cells), {"data.repeats=keep"}).dataset;
        const Split split(dataset, {SplitMethod::GlobalTime});

        // Every interaction after the cutoff gets an unseen item and unseen words.
        Cells changed = cells;
        for (Strings& row : std::span(changed).subspan(1)) {
            if (split.isLeakFree({.time = std::stoll(row[2]) * 1'000'000'000})) continue;
            row = {row[0], "a-new-" + row[1], row[2], "good secret " + row[1], "50", "thing secret " + row[1]};
        }
        QVERIFY(changed != cells);

        QCOMPARE(trainAndGetLosses(changed, {assignment, "data.repeats=keep"}),
                 trainAndGetLosses(cells, {assignment, "data.repeats=keep"}));
    }

    void seedDeterminesLosses() {
        const Cells cells = makeRandomInteractions(1, 200);
        const std::vector<double> expected = trainAndGetLosses(cells, {"threads=2", "train.batch=64"});

        QCOMPARE(trainAndGetLosses(cells, {"threads=2", "train.batch=64"}), expected);
        QVERIFY(trainAndGetLosses(cells, {"threads=2", "train.batch=64", "seed=2"}) != expected);
    }

    void itsRecWithoutTextEqualsSasRec() {
        const Cells cells = makeRandomInteractions(1);
        QCOMPARE(trainAndGetLosses(cells, {"text.fields="}), trainAndGetLosses(cells, {"model.kind=sasrec"}));
        QVERIFY(trainAndGetLosses(cells, {}) != trainAndGetLosses(cells, {"model.kind=sasrec"}));
    }

    static void usersWithFewOrNoNegativesAreEvaluated_data() {
        QTest::addColumn<std::string>("assignment");
        for (const std::string assignment : {"train.loss=bce", "train.loss=sampled_softmax"})
            QTest::newRow(assignment.c_str()) << assignment;
    }

    void usersWithFewOrNoNegativesAreEvaluated() {
        QFETCH(const std::string, assignment);
        TempWorkspace tempWorkspace;
        const DataSource data{tempWorkspace.createFile("orders.txt", "all 1 2 3 4 5 6\nfew 1 2 3\nsome 2 3 4 1\n")};

        const Run run = tempWorkspace.trainModel(data, {assignment, "data.min_user=1"});
        QCOMPARE(run.status, RunStatus::Finished);
        QCOMPARE(run.result.test["users"].get<int>(), 3);
        QVERIFY(std::ranges::any_of(run.result.notes, [](const std::string& note) {
            return note.starts_with("3 test cases") && note.find("fewer than 100") != std::string::npos;
        }));
    }

    void earlyStoppingEndsTrainingAfterPatienceEpochs() {
        TempWorkspace tempWorkspace;
        const Run run = tempWorkspace.trainModel({tempWorkspace.createFile("sequences.txt", makeCyclicSequences())},
                                                 {"preset=paper", "train.epochs=500", "train.patience=2"});
        QVERIFY2(run.status == RunStatus::Finished, run.error.c_str());
        QCOMPARE(std::ssize(tempWorkspace.getWorkspace().runs.getEpochs(run.id)), run.result.bestEpoch + 2);
    }

    void reducedBatchSizeIsStoredWithRun() {
        TempWorkspace tempWorkspace;
        const Run run = tempWorkspace.trainModel({tempWorkspace.createFile("sequences.txt", makeCyclicSequences())},
                                                 {"preset=paper", "train.epochs=1"});
        QVERIFY2(run.status == RunStatus::Finished, run.error.c_str());
        QCOMPARE(run.plan.settings.getInt("train.batch"), 8);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(TrainingTest)
#include "training_test.moc"
