#include <SQLiteCpp/SQLiteCpp.h>

#include "report/tables/inspection_tables.h"
#include "report/tables/study_tables.h"
#include "report/writers/html_report.h"
#include "runner/model_loader.h"
#include "support/fixtures.h"
#include "util/hash.h"

namespace itsrec::test {

class StoredResultsTest : public QObject {
    Q_OBJECT

    static StudyRecord runVariants(TempWorkspace& tempWorkspace, const std::vector<Variant>& variants) {
        return tempWorkspace.runStudy(
            {.name = "study",
             .data = {tempWorkspace.createFile("interactions.csv", toCsv(makeRandomInteractions(1)))},
             .settings = makeSettings({"text.encoder=lexical", "train.epochs=1", "model.width=8"}),
             .variants = variants,
             .seeds = {1}});
    }

    static StudyRecord runHeuristicStudy(TempWorkspace& tempWorkspace) {
        return runVariants(tempWorkspace, {{"pop", makeSettings({"model.kind=pop"})},
                                           {"markov", makeSettings({"model.kind=transitions"})}});
    }

    static SQLite::Database openDatabase(TempWorkspace& tempWorkspace) {
        return SQLite::Database(tempWorkspace.getWorkspace().paths.getDatabaseFile(), SQLite::OPEN_READWRITE);
    }

    /// Applies `modify` to the stored test ranks of `run` under full ranking, and leaves its stored metrics unchanged.
    static void modifyTestRanks(TempWorkspace& tempWorkspace, RunId run,
                                const std::function<void(std::vector<Rank>&)>& modify) {
        std::vector<Rank> ranks = tempWorkspace.getWorkspace().runs.getRanks(run, SplitPart::Test, Protocol::Full);
        modify(ranks);
        const std::string_view bytes = asBytes(ranks);
        const SQLite::Database database = openDatabase(tempWorkspace);
        SQLite::Statement update(database,
                                 "UPDATE ranks SET ranks = ? WHERE run = ? AND part = 'test' AND protocol = 'full'");
        update.bind(1, bytes.data(), static_cast<int>(bytes.size()));
        update.bind(2, run);
        update.exec();
    }

private slots:
    void variantsWithDifferentRanksAreNotIdentical() {
        TempWorkspace tempWorkspace;
        const StudyRecord record = runVariants(
            tempWorkspace, {{"all"}, {"recent", makeSettings({"reviews.strategy=recent", "reviews.count=999"})}});
        QCOMPARE(Comparison(tempWorkspace.getWorkspace(), record, {}).getDuplicateVariant(1), std::optional<size_t>(0));

        modifyTestRanks(tempWorkspace, 2, [](std::vector<Rank>& ranks) { ++ranks.front(); });
        const Comparison comparison(tempWorkspace.getWorkspace(), record, {});
        QVERIFY(!comparison.getDuplicateVariant(1));
        QVERIFY(comparison.getPairedDifferences(Protocol::Full)[1].has_value());
    }

    void readersRejectWrongRankCount_data() {
        QTest::addColumn<RunId>("corruptRun");
        QTest::addColumn<int>("countChange");
        QTest::newRow("baseline, too few") << RunId{1} << -3;
        QTest::newRow("baseline, too many") << RunId{1} << 3;
        QTest::newRow("variant, too few") << RunId{2} << -3;
        QTest::newRow("variant, too many") << RunId{2} << 3;
    }

    void readersRejectWrongRankCount() {
        QFETCH(const RunId, corruptRun);
        QFETCH(const int, countChange);
        TempWorkspace tempWorkspace;
        const StudyRecord record = runHeuristicStudy(tempWorkspace);
        const Workspace& workspace = tempWorkspace.getWorkspace();
        const auto firstModel = loadRecommender(workspace, 1, {}, {});
        const auto secondModel = loadRecommender(workspace, 2, {}, {});
        modifyTestRanks(tempWorkspace, corruptRun,
                        [&](std::vector<Rank>& ranks) { ranks.resize(std::ssize(ranks) + countChange, 1); });

        const Comparison comparison(workspace, record, {});
        const std::string expectedText = fmt::format("corrupt: run {} has", corruptRun);
        QVERIFY_FAILS(RuntimeError, expectedText, makeRankTable(comparison));
        QVERIFY_FAILS(RuntimeError, expectedText, makeSliceSection(comparison));
        QVERIFY_FAILS(RuntimeError, expectedText, makeResultTable(comparison));
        QVERIFY_FAILS(RuntimeError, expectedText, makeRankChangeTable(workspace, *firstModel, *secondModel, true));
        QVERIFY_FAILS(RuntimeError, expectedText,
                      writeHtmlReport(comparison, tempWorkspace.getPath("report.html"), {}));
    }

    void pairedDifferencesRejectEditedCaseCount() {
        TempWorkspace tempWorkspace;
        const StudyRecord record = runHeuristicStudy(tempWorkspace);
        modifyTestRanks(tempWorkspace, 2, [](std::vector<Rank>& ranks) { ranks.resize(2); });
        openDatabase(tempWorkspace).exec("UPDATE runs SET result = json_set(result, '$.test.users', 2) WHERE id = 2");
        const Comparison comparison(tempWorkspace.getWorkspace(), record, {});
        QVERIFY_FAILS(RuntimeError, "run 2 has 2 test ranks", comparison.getPairedDifferences(Protocol::Full));
    }

    void zeroRankIsRejected() {
        TempWorkspace tempWorkspace;
        const StudyRecord record = runHeuristicStudy(tempWorkspace);
        modifyTestRanks(tempWorkspace, 2, [](std::vector<Rank>& ranks) { ranks.front() = 0; });
        QVERIFY_FAILS(RuntimeError, "rank of 0", makeResultTable(Comparison(tempWorkspace.getWorkspace(), record, {})));
    }

    void leakageNoteIsIndependentOfStoredNotes() {
        TempWorkspace tempWorkspace;
        const StudyRecord record =
            runVariants(tempWorkspace, {{"safe"}, {"leak", makeSettings({"reviews.leak=true"})}});
        openDatabase(tempWorkspace).exec("UPDATE runs SET result = json_set(result, '$.notes', json_array('Stored.'))");
        const Strings notes = makeResultTable(Comparison(tempWorkspace.getWorkspace(), record, {})).notes;
        QVERIFY(
            contains(notes, "Variants marked as leaky only measure the effect of leakage, and are never selected."));
        QCOMPARE(std::ranges::count(notes, "Stored."), 1);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(StoredResultsTest)
#include "stored_results_test.moc"
