#include "core/store/store_helpers.h"
#include "eval/ranking.h"
#include "runner/model_loader.h"
#include "store/bundle.h"
#include "store/migrations.h"

namespace itsrec::test {

/// Each directory of formats/ is a workspace as an earlier version left it, with its output for `runs --json`. The
/// release 022844a wrote `2-ensemble`, with its two bundles, its results table and its recommendations. Never
/// regenerate them.
class ReleasedFormatsTest : public QObject {
    Q_OBJECT

    static fs::path getFixtureDirectory(const std::string& name) {
        return fs::path(ITSREC_SOURCE_DIR) / "tests/core/store/formats" / name;
    }

    static void copyFixture(const std::string& name, const TempWorkspace& destination) {
        fs::create_directories(destination.getPath("workspace"));
        fs::copy(getFixtureDirectory(name), destination.getPath("workspace"), fs::copy_options::recursive);
    }

    static void addWorkspaceRows() {
        QTest::addColumn<QString>("fixture");
        QTest::addColumn<int>("formatVersion");
        QTest::newRow("format 1") << "1" << 1;
        QTest::newRow("format 2, before cold-start k-NN") << "2" << 2;
        QTest::newRow("format 2, with an ensemble") << "2-ensemble" << 2;
    }

private slots:
    static void migrationKeepsEveryStoredValue_data() { addWorkspaceRows(); }

    void migrationKeepsEveryStoredValue() {
        QFETCH(const QString, fixture);
        QFETCH(const int, formatVersion);
        const TempWorkspace tempWorkspace;
        copyFixture(fixture.toStdString(), tempWorkspace);
        const Json expected = readJsonFile(getFixtureDirectory(fixture.toStdString()) / "runs.json").flatten();
        const Json actual = Json::parse(runCli(tempWorkspace, {"runs", "--json"}).standardOutput).flatten();
        for (const auto& [path, value] : expected.items())
            QVERIFY2(actual.contains(path) && actual.at(path) == value, path.c_str());
        QVERIFY(fs::exists(tempWorkspace.getPath(fmt::format("workspace/workspace.format{}.sqlite", formatVersion))));
        QCOMPARE(runCli(tempWorkspace, {"export", "frozen"}).exitCode, 0);
    }

    static void storedWeightsReproduceTheStoredRanks_data() { addWorkspaceRows(); }

    void storedWeightsReproduceTheStoredRanks() {
        QFETCH(const QString, fixture);
        TempWorkspace tempWorkspace;
        copyFixture(fixture.toStdString(), tempWorkspace);
        const Workspace& workspace = tempWorkspace.getWorkspace();
        QVERIFY(workspace.runs.listRuns().size() >= 3);
        for (const Run& run : workspace.runs.listRuns()) {
            const auto model = loadRecommender(workspace, run.id, {}, {});
            const Split& split = model->getSplit();
            QCOMPARE(
                evaluateScorer(model->getScorer(), split, SplitPart::Test, split.test, run.plan.parseConfig().eval, {})
                    .ranks.full,
                workspace.runs.getRanks(run.id, SplitPart::Test, Protocol::Full));
        }
    }

    static void releasedMetricsAndRecommendationsAreUnchanged_data() {
        QTest::addColumn<QString>("bundle");
        QTest::addColumn<bool>("hasWeights");
        QTest::newRow("workspace") << "" << true;
        QTest::newRow("bundle with data") << "with-data.zip" << true;
        QTest::newRow("bundle of results") << "results-only.zip" << false;
    }

    void releasedMetricsAndRecommendationsAreUnchanged() {
        QFETCH(const QString, bundle);
        QFETCH(const bool, hasWeights);
        const fs::path fixture = getFixtureDirectory("2-ensemble");
        TempWorkspace tempWorkspace;
        if (bundle.isEmpty()) {
            copyFixture("2-ensemble", tempWorkspace);
        } else {
            importBundle(tempWorkspace.getWorkspace(), fixture / bundle.toStdString(), {});
        }

        QCOMPARE(runCli(tempWorkspace, {"export", "frozen", "--out", tempWorkspace.getPath("table.json")}).exitCode, 0);
        const Json expectedRows = readJsonFile(fixture / "results.json").at("rows");
        const Json rows = readJsonFile(tempWorkspace.getPath("table.json")).at("rows");
        QCOMPARE(rows.size(), expectedRows.size());
        for (size_t index = 0; index < rows.size(); ++index) {
            for (const char* column : {"n", "HR@10", "NDCG@10", "Coverage"})
                QCOMPARE(rows[index].at(column).get<double>(), expectedRows[index].at(column).get<double>());
        }
        if (!hasWeights) return;

        const Json expectedLists = readJsonFile(fixture / "recommendations.json");
        QCOMPARE(tempWorkspace.getWorkspace().runs.listRuns().size(), expectedLists.size());
        for (const Run& run : tempWorkspace.getWorkspace().runs.listRuns()) {
            const auto model = loadRecommender(tempWorkspace.getWorkspace(), run.id, {}, {});
            for (const auto& [userId, expected] : expectedLists.at(run.plan.name).items()) {
                const UserIndex user = model->getUserIndex(userId);
                const std::vector<ScoredItem> actual =
                    model->recommend({user, model->getDataset().getHistory(user)}, expected.size());
                for (size_t rank = 0; rank < expected.size(); ++rank) {
                    QCOMPARE(model->getDataset().itemIds[actual.at(rank).item], expected[rank][0].get<std::string>());
                    QVERIFY(std::abs(actual.at(rank).score - expected[rank][1].get<double>()) < 1e-4);
                }
            }
        }
    }

    void settingsAddedLaterTakeTheirNeutralValues() {
        TempWorkspace tempWorkspace;
        copyFixture("1", tempWorkspace);
        const RunConfig config = tempWorkspace.getWorkspace().runs.getRun(1).plan.parseConfig();
        QCOMPARE(config.features.neighborCount, 0);
        QCOMPARE(config.model.idDropoutRate, 0);
        QCOMPARE(config.train.popularNegativeFraction, 0);
        QCOMPARE(config.train.decoupledWeightDecay, 0);
    }

    void failedMigrationLeavesTheFileUnchanged() {
        const TempWorkspace tempWorkspace;
        copyFixture("1", tempWorkspace);
        executeSql(tempWorkspace, "CREATE TABLE clock (conflicting)");
        QVERIFY_FAILS(RuntimeError, "clock", Workspace(tempWorkspace.getPath("workspace")));
        SQLite::Database database(tempWorkspace.getPath("workspace/workspace.sqlite"));
        QCOMPARE(database.execAndGet("PRAGMA user_version").getInt(), 1);
        QCOMPARE(database.execAndGet("SELECT count(*) FROM pragma_table_info('runs') WHERE name = 'tags'").getInt(), 0);
    }

    void releasedWorkspaceIsReadableOnAFullDisk() {
        const TempWorkspace tempWorkspace;
        copyFixture("2-ensemble", tempWorkspace);
        const CliResult result = CliProcess(tempWorkspace, {"runs", "--json"}, "-f 0").waitForResult();
        QVERIFY2(result.exitCode == 0, result.standardError.c_str());
        QCOMPARE(Json::parse(result.standardOutput).size(), 5U);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(ReleasedFormatsTest)
#include "released_formats_test.moc"
