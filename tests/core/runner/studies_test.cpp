#include "data/synthetic_dataset.h"
#include "report/conclusion.h"
#include "report/tables/run_tables.h"
#include "report/tables/study_tables.h"
#include "runner/executor.h"
#include "support/fixtures.h"

namespace itsrec::test {

class StudiesTest : public QObject {
    Q_OBJECT

    /// Returns a quick study of `interactions`. `jsonFields` are the members of its study file other than "data".
    static Study makeStudy(const TempWorkspace& tempWorkspace, const std::string& jsonFields,
                           const Cells& interactions = makeRandomInteractions(1)) {
        tempWorkspace.createFile("orders.csv", toCsv(interactions));
        Study study = Study::fromFile(
            tempWorkspace.createFile("study.json", R"({"data": {"interactions": "orders.csv"}, )" + jsonFields + '}'));
        study.applyOverrides(makeSettings({"text.encoder=lexical", "train.epochs=2", "model.width=8"}));
        return study;
    }

    /// Returns the study of experiments/`fileName` on a synthetic dataset, with the setting `assignments` applied.
    static Study loadExperiment(TempWorkspace& tempWorkspace, const std::string& fileName,
                                const SyntheticDatasetOptions& datasetOptions, const Strings& assignments) {
        Study study = Study::fromFile(fs::path(ITSREC_SOURCE_DIR) / "experiments" / fileName);
        study.data = writeSyntheticDataset(tempWorkspace.getWorkspace().paths.getRoot(), datasetOptions);
        study.applyOverrides(makeSettings(assignments));
        return study;
    }

    static Comparison runAndCompare(TempWorkspace& tempWorkspace, const Study& study) {
        return {tempWorkspace.getWorkspace(), tempWorkspace.runStudy(study), {}};
    }

    /// Returns the result table of two variants: "all", with the default settings, and "other", with `assignments`.
    static Table compareWithDefaultVariant(TempWorkspace& tempWorkspace, const Strings& assignments) {
        Study study = makeStudy(tempWorkspace, R"("seeds": [1, 2])");
        study.variants = {{.name = "all"}, {.name = "other", .settings = makeSettings(assignments)}};
        return makeResultTable(runAndCompare(tempWorkspace, study));
    }

    static int countStartedRuns(TempWorkspace& tempWorkspace, const Study& study) {
        int startedRunCount = 0;
        tempWorkspace.runStudy(study, &startedRunCount);
        return startedRunCount;
    }

    static std::string getCellText(const Table& table, int64_t row, const std::string& header) {
        return table.row(row).at(std::ranges::find(table.headers, header) - table.headers.begin()).toDisplayString();
    }

private slots:
    void inapplicableSettingsAndSeedsAddNoRuns() {
        TempWorkspace tempWorkspace;
        const Study study =
            makeStudy(tempWorkspace, R"("vary": {"model.kind": ["pop", "itsrec"], "model.layers": [1, 2]})");
        int startedRunCount = 0;
        const StudyRecord record = tempWorkspace.runStudy(study, &startedRunCount);
        QCOMPARE(startedRunCount, 1 + (2 * 5));
        QCOMPARE(record.variants.size(), 3U);
        QCOMPARE(record.variants[2].name, "ITS-Rec, Layers 2");
    }

    void finishedRunsAreReusedAcrossStudies() {
        TempWorkspace tempWorkspace;
        const Study study = makeStudy(tempWorkspace, R"("seeds": [4, 5])");
        QCOMPARE(countStartedRuns(tempWorkspace, study), 2);
        QCOMPARE(countStartedRuns(tempWorkspace, study), 0);
        const Study overlappingStudy =
            makeStudy(tempWorkspace, R"("name": "other", "settings": {"threads": 1}, "seeds": [5, 6])");
        QCOMPARE(countStartedRuns(tempWorkspace, overlappingStudy), 1);
    }

    void changedVoteCountPreventsRunReuse() {
        TempWorkspace tempWorkspace;
        const std::string jsonFields =
            R"("settings": {"reviews.strategy": "helpful", "data.repeats": "keep"}, "seeds": [1])";
        Cells interactions = makeRandomInteractions(1);
        tempWorkspace.runStudy(makeStudy(tempWorkspace, jsonFields, interactions));
        constexpr size_t votesColumn = 4;
        interactions[1][votesColumn] = "77";
        QCOMPARE(countStartedRuns(tempWorkspace, makeStudy(tempWorkspace, jsonFields, interactions)), 1);
    }

    void invalidStudyIsRejectedBeforeAnyRunIsQueued_data() {
        QTest::addColumn<QString>("jsonFields");
        QTest::addColumn<QString>("expectedMessage");
        QTest::newRow("absent text field") << R"("vary": {"text.fields": [[], ["title"]]})" << "requests title";
        QTest::newRow("indivisible hidden size") << R"("vary": {"model.heads": [1, 3]})" << "must divide";
        QTest::newRow("unknown baseline") << R"("baseline": "x")" << "is not a variant of the study";
        QTest::newRow("review study without reviews")
            << R"("settings": {"data.columns.review": "none"}, "vary": {"reviews.strategy": ["all", "recent"]})"
            << "varies a reviews.* setting";
        QTest::newRow("unknown key") << R"("seed": [1])" << "Did you mean \"seeds\"?";
        QTest::newRow("malformed JSON") << R"("seeds": [1,])" << "line 1, column";
    }

    void invalidStudyIsRejectedBeforeAnyRunIsQueued() {
        QFETCH(const QString, jsonFields);
        QFETCH(const QString, expectedMessage);
        TempWorkspace tempWorkspace;
        QVERIFY_FAILS(InputError, expectedMessage.toStdString(),
                      tempWorkspace.runStudy(makeStudy(tempWorkspace, jsonFields.toStdString())));
        QVERIFY(tempWorkspace.getWorkspace().runs.listRuns().empty());
    }

    void failedRunDoesNotStopOtherRuns() {
        TempWorkspace tempWorkspace;
        const Cells threeInteractionsPerUser{{"user", "item"}, {"a", "1"}, {"a", "2"}, {"a", "3"},
                                             {"b", "2"},       {"b", "3"}, {"b", "1"}};
        tempWorkspace.runStudy(
            makeStudy(tempWorkspace,
                      R"("settings": {"data.min_user": 1}, "vary": {"model.kind": ["sasrec", "pop"]}, "seeds": [1])",
                      threeInteractionsPerUser));
        const std::vector<Run> runs = tempWorkspace.getWorkspace().runs.listRuns();
        QCOMPARE(runs[0].status, RunStatus::Failed);
        QVERIFY2(runs[0].error.starts_with("There is nothing to train on"), runs[0].error.c_str());
        QCOMPARE(runs[1].status, RunStatus::Finished);
    }

    void variantWithEqualRanksIsLabeledIdentical_data() {
        QTest::addColumn<Strings>("assignments");
        QTest::newRow("review limit exceeds every count") << Strings{"reviews.strategy=recent", "reviews.count=999"};
        QTest::newRow("length limit exceeds every history") << Strings{"model.max_length=80"};
    }

    void variantWithEqualRanksIsLabeledIdentical() {
        QFETCH(const Strings, assignments);
        TempWorkspace tempWorkspace;
        const Table table = compareWithDefaultVariant(tempWorkspace, assignments);
        QCOMPARE(getCellText(table, 0, "Remarks"), "baseline; best on validation");
        QCOMPARE(getCellText(table, 1, "Remarks"), "identical to all");
        QCOMPARE(getCellText(table, 1, "Change in NDCG@10"), "");
        QVERIFY(std::ranges::none_of(table.row(1), &Cell::isBold));
    }

    void leakyVariantIsMarkedAndNeverSelected() {
        TempWorkspace tempWorkspace;
        const Table table = compareWithDefaultVariant(tempWorkspace, {"reviews.leak=true"});
        QCOMPARE(getCellText(table, 0, "Remarks"), "baseline; best on validation");
        QCOMPARE(getCellText(table, 1, "Variant"), "other (leaky)");
        QVERIFY(std::ranges::none_of(table.row(1), &Cell::isBold));
        QVERIFY(table.conclusions.front().starts_with("Leaking held-out reviews"));
    }

    void variantWithOtherTestCasesIsNotCompared() {
        TempWorkspace tempWorkspace;
        const Table table = compareWithDefaultVariant(tempWorkspace, {"split.method=leave_one_out"});
        QCOMPARE(getCellText(table, 0, "Remarks"), "baseline; best on validation");
        QCOMPARE(getCellText(table, 1, "Remarks"), "not compared: split.method=leave_one_out changes its test cases");
        QCOMPARE(getCellText(table, 1, "Change in NDCG@10"), "");
        QVERIFY(std::ranges::none_of(table.row(1), &Cell::isBold));
    }

    void singleSeedHasNoStandardDeviationOrPValue() {
        TempWorkspace tempWorkspace;
        const Study study = makeStudy(tempWorkspace, R"("seeds": [1], "vary": {"model.kind": ["pop", "sasrec"]})");
        const Table table = makeResultTable(runAndCompare(tempWorkspace, study));
        QVERIFY(getCellText(table, 1, "NDCG@10").find("±") == std::string::npos);
        QCOMPARE(getCellText(table, 1, "p (Holm)"), "");
        QVERIFY(table.conclusions.front().find("is inconclusive") != std::string::npos);
    }

    static void conclusionNeedsThirtyTestUsers_data() {
        QTest::addColumn<int>("userCount");
        QTest::addColumn<bool>("hasConclusion");
        QTest::newRow("29 users") << 29 << false;
        QTest::newRow("30 users") << 30 << true;
    }

    void conclusionNeedsThirtyTestUsers() {
        QFETCH(const int, userCount);
        QFETCH(const bool, hasConclusion);
        TempWorkspace tempWorkspace;
        const Study study{.name = "small",
                          .data = {tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1, userCount)))},
                          .settings = makeSettings({"split.method=leave_one_out", "data.min_user=1"}),
                          .grid = {{"model.kind", {"pop", "transitions"}}},
                          .seeds = {1}};
        const Comparison comparison = runAndCompare(tempWorkspace, study);
        QCOMPARE(makeConclusions(comparison).at(0).starts_with("No conclusion"), !hasConclusion);
        const Table runTable = makeRunMetricsTable(comparison.variants.front().runs.front());
        QVERIFY(runTable.caption.find(fmt::format("{0} validation cases and {0} test cases", userCount)) !=
                std::string::npos);
        QCOMPARE(runTable.notes.front().starts_with("No conclusion"), !hasConclusion);
    }

    void unfinishedRunPreventsConclusion() {
        TempWorkspace tempWorkspace;
        Workspace& workspace = tempWorkspace.getWorkspace();
        const Study study =
            makeStudy(tempWorkspace, R"("seeds": [1, 2], "vary": {"model.kind": ["pop", "transitions", "sasrec"]})");
        const StudyRecord record = queueStudy(workspace, study, 1, {});
        std::vector<RunId> runIds = record.getRunIds();
        runIds.pop_back();
        executeRunsUntilDone(workspace, runIds, {});
        QCOMPARE(makeConclusions(Comparison(workspace, record, {})),
                 Strings{"No conclusion yet: the study has 1 unfinished run."});
        QVERIFY(makeRunMetricsTable(workspace.runs.getRun(record.getRunIds().back())).caption.ends_with("time split."));
    }

    void fieldContributionIsMeanGainOverCombinations() {
        TempWorkspace tempWorkspace;
        const Study study = loadExperiment(tempWorkspace, "text-combinations.json", {.users = 100, .items = 60},
                                           {"text.encoder=lexical", "train.epochs=1", "seed=1"});
        const Comparison comparison = runAndCompare(tempWorkspace, study);
        double expectedGain = 0;
        for (const VariantRuns& variant : comparison.variants) {
            // Four of the eight variants use the description, and four do not.
            const double weight = contains(variant.getSettings().getTextFields(), "description") ? 0.25 : -0.25;
            expectedGain +=
                weight * variant.runs[0].getMetric(SplitPart::Test, Protocol::Full, primaryMetric).value_or(0);
        }
        QVERIFY(expectedGain != 0);
        QVERIFY(std::abs(makeContributionTable(comparison).row(1)[1].number.value_or(0) - expectedGain) < 1e-12);
    }

    // One workspace instead of data rows, because the experiments have many runs and embeddings in common.
    void everyExperimentFinishesOnDataWithAllTextFields() {
        TempWorkspace tempWorkspace;
        int fileCount = 0;
        for (const auto& entry : fs::directory_iterator(ITSREC_SOURCE_DIR "/experiments")) {
            const Study study =
                loadExperiment(tempWorkspace, entry.path().filename().string(), {.users = 60, .items = 40},
                               {"text.encoder=lexical", "train.epochs=1", "seed=1"});
            const Comparison comparison = runAndCompare(tempWorkspace, study);
            QVERIFY2(comparison.variants.size() > 1, entry.path().c_str());
            QVERIFY2(comparison.unfinishedVariants.empty(), entry.path().c_str());
            ++fileCount;
        }
        QVERIFY(fileCount >= 8);
    }

    void reviewsAreSignificantOnlyIfInformative_data() {
        QTest::addColumn<bool>("reviewsCarrySignal");
        QTest::addColumn<QString>("expectedPrefix");
        QTest::newRow("informative reviews") << true << "Review content is significantly better";
        QTest::newRow("noise reviews") << false << "Review content is not yet shown";
    }

    void reviewsAreSignificantOnlyIfInformative() {
        QFETCH(const bool, reviewsCarrySignal);
        QFETCH(const QString, expectedPrefix);
        TempWorkspace tempWorkspace;
        Study study =
            loadExperiment(tempWorkspace, "are-reviews-worth-using.json", {.reviewsCarrySignal = reviewsCarrySignal},
                           {"text.encoder=lexical", "train.epochs=8", "model.layers=1"});
        study.setSeedCount(3);
        const std::string conclusion = makeConclusions(runAndCompare(tempWorkspace, study)).back();
        QVERIFY2(conclusion.starts_with(expectedPrefix.toStdString()), conclusion.c_str());
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(StudiesTest)
#include "studies_test.moc"
