#include "eval/ranking.h"
#include "report/tables/study_tables.h"
#include "runner/model_loader.h"
#include "support/fixtures.h"
#include "util/hash.h"
#include "util/safetensors_reader.h"

namespace itsrec::test {

class RecommendingTest : public QObject {
    Q_OBJECT

    /// Each user interacts with one of ten categories, which the titles name. The item "fresh" has no interaction.
    static DataSource writeCategoryDataset(const TempWorkspace& tempWorkspace) {
        std::string interactions;
        for (int user = 0; user < 400; ++user) {
            interactions += fmt::format("u{}", user);
            for (int step = 0; step < 8; ++step)
                interactions +=
                    fmt::format(" i{}", (user % 10) + (10 * (((user / 10) + (step * (1 + (user % 3)))) % 29)));
            interactions += '\n';
        }
        std::string items = "item,title\nfresh,kind3 thing\n";
        for (int item = 0; item < 290; ++item)
            items += fmt::format("i{},kind{} thing size{}\n", item, item % 10, item % 7);
        return {tempWorkspace.createFile("orders.txt", interactions), tempWorkspace.createFile("items.csv", items)};
    }

    /// Hashes the tensors alone, because the metadata holds the run hash, which depends on the dataset.
    static std::string hashWeights(const fs::path& checkpoint) {
        if (!fs::exists(checkpoint)) return {};
        SafetensorsReader reader(checkpoint);
        Hasher hasher;
        for (const auto& [name, entry] : reader.getTensors()) {
            std::string bytes(entry.byteCount, '\0');
            reader.readTensor(entry, bytes.data());
            hasher.add(name).add(bytes);
        }
        return hasher.getDigest().toHex();
    }

private slots:
    static void recommendationsAgreeWithEvaluatedRanks_data() {
        QTest::addColumn<double>("holdoutFraction");
        QTest::addColumn<QString>("modelName");
        for (const ModelDescriptor& descriptor : getModelDescriptors()) {
            for (const double fraction : {0.0, 0.2})
                QTest::addRow("%s, holdout %.1f", descriptor.name.c_str(), fraction)
                    << fraction << descriptor.name.c_str();
        }
    }

    void recommendationsAgreeWithEvaluatedRanks() {
        QFETCH(const double, holdoutFraction);
        TempWorkspace tempWorkspace;
        const DataSource data = writeCategoryDataset(tempWorkspace);
        QFETCH(const QString, modelName);
        const Run run = tempWorkspace.trainModel(
            data, {"model.kind=" + modelName.toStdString(), fmt::format("split.hidden_items={}", holdoutFraction)});
        const auto model = loadRecommender(tempWorkspace.getWorkspace(), run.id, {}, {});
        const std::vector<Rank> ranks =
            tempWorkspace.getWorkspace().runs.getRanks(run.id, SplitPart::Test, Protocol::Full);
        for (const size_t index : {0, 17, 399}) {
            const EvalCase& evalCase = model->getSplit().test.at(index);
            const std::vector<ScoredItem> fullRanking = model->recommend(makeQuery(model->getSplit(), evalCase), 999);
            QCOMPARE(std::ssize(fullRanking), 290 - evalCase.position);
            const float target = std::ranges::find(fullRanking, evalCase.target, &ScoredItem::item)->score;
            const auto countScoresAbove = [&](float margin) {
                return std::ranges::count_if(fullRanking,
                                             [&](const ScoredItem& other) { return other.score >= target + margin; });
            };
            QVERIFY(countScoresAbove(1e-4F) < ranks[index] && ranks[index] <= countScoresAbove(-1e-4F));
        }
        const std::vector<ScoredItem> unknownUserRanking = model->recommend({.history = std::array{1, 2}}, 999);
        QVERIFY(unknownUserRanking.front().score > unknownUserRanking.back().score);
    }

    void commandServesHistoriesAllUsersAndColdItems() {
        TempWorkspace tempWorkspace;
        const DataSource data = writeCategoryDataset(tempWorkspace);
        tempWorkspace.trainModel(data, {"train.epochs=8"});
        const auto getRecommendedItems = [&](Strings arguments) {
            arguments.insert(arguments.begin(), {"recommend", "1", "--json"});
            Strings items;
            for (const Json& entry : Json::parse(runCli(tempWorkspace, arguments).standardOutput))
                items.push_back(entry.at("item"));
            return items;
        };
        const Strings top = getRecommendedItems({"--history", "i3,i13, i23", "--top", "5"});
        QVERIFY(top.size() == 5 && !contains(top, "i13") && top.front().ends_with('3'));
        QVERIFY(
            contains(getRecommendedItems({"--history", "i3,i13", "--top", "30", "--new-items", data.items}), "fresh"));
        QVERIFY(
            !contains(getRecommendedItems({"--history", "i4,i14", "--top", "20", "--new-items", data.items}), "fresh"));

        QCOMPARE(
            runCli(tempWorkspace, {"recommend", "1", "--all", "--top", "2", "--out", tempWorkspace.getPath("top.csv")})
                .exitCode,
            0);
        const std::string csv = readFile(tempWorkspace.getPath("top.csv"));
        QCOMPARE(std::ranges::count(csv, '\n'), 801);
        QVERIFY(csv.find("\nu7,1," + getRecommendedItems({"--user", "u7"}).front() + ',') != std::string::npos);
        for (const Strings& invalidArguments :
             {Strings{"1", "--history", "i3,nothing"}, {"2", "--history", "i3"}, {"1"}}) {
            Strings commandLine{"recommend"};
            commandLine.insert(commandLine.end(), invalidArguments.begin(), invalidArguments.end());
            QCOMPARE(runCli(tempWorkspace, commandLine).exitCode, 2);
        }
    }

    void coldItemRanksHighAfterAnItemWithItsRareTerm() {
        TempWorkspace tempWorkspace;
        const DataSource data = writeCategoryDataset(tempWorkspace);
        std::string items = "item,title\n";
        std::string coldItemsCsv = items;
        for (int item = 0; item < 290; ++item) {
            items += fmt::format("i{},kind{} model{}\n", item, item % 10, item % 140);
            if (item < 140) coldItemsCsv += fmt::format("refill{0},refill for model{0}\n", item);
        }
        tempWorkspace.createFile("items.csv", items);
        const Run run = tempWorkspace.trainModel(data, {"train.epochs=8"});
        const auto singleColdItemModel =
            loadRecommender(tempWorkspace.getWorkspace(), run.id,
                            tempWorkspace.createFile("few.csv", "item,title\nrefill7,refill for model7\n"), {});
        const auto allColdItemsModel = loadRecommender(tempWorkspace.getWorkspace(), run.id,
                                                       tempWorkspace.createFile("all.csv", coldItemsCsv), {});
        const auto getRankAndScore = [](const Recommender& model, int item) {
            const std::vector<ScoredItem> top =
                model.recommend({.history = std::array{model.getItemIndex(fmt::format("i{}", item))}}, 999);
            const auto found =
                std::ranges::find(top, model.getItemIndex(fmt::format("refill{}", item)), &ScoredItem::item);
            return std::pair(found - top.begin(), found->score);
        };
        for (int item = 0; item < 140; ++item) QVERIFY(getRankAndScore(*allColdItemsModel, item).first < 10);
        QVERIFY(std::abs(getRankAndScore(*singleColdItemModel, 7).second -
                         getRankAndScore(*allColdItemsModel, 7).second) < 1e-4);  // Independent of other cold items.
    }

    void holdoutItemsAreRankedByTextAlone() {
        TempWorkspace tempWorkspace;
        const Study study{
            .name = "cold",
            .data = writeCategoryDataset(tempWorkspace),
            .settings = makeSettings({"text.encoder=lexical", "train.epochs=8", "split.hidden_items=0.3"}),
            .grid = {{"model.kind", {"sasrec", "itsrec", "nearest_text"}}},
            .seeds = {1}};
        const Comparison comparison(tempWorkspace.getWorkspace(), tempWorkspace.runStudy(study), {});
        const Table table = makeColdStartTable(comparison);
        QCOMPARE(table.row(0)[4].number, 0);  // Equal scores count against the target.
        QVERIFY(table.row(1)[5].number > 4 && table.row(2)[5].number > 4);

        const auto split = comparison.loadSplit();
        const auto isHidden = [&](ItemIndex item) { return split->isHoldoutItem(item); };
        for (const EvalCase& evalCase : split->test) {
            QVERIFY(std::ranges::none_of(split->getHistory(evalCase), isHidden));
            QCOMPARE(
                evalCase.historyLength,
                evalCase.position -
                    std::ranges::count_if(split->dataset.getHistory(evalCase.user).first(evalCase.position), isHidden));
        }
        QVERIFY(std::ranges::none_of(split->warmItems, isHidden));
        QVERIFY(!split->isLeakFree({.item = split->holdoutItems.front(), .user = Review::externalAuthor}));
    }

    void ensembleReusesItsMembersAndIsNoWorseOnValidation() {
        TempWorkspace tempWorkspace;
        const DataSource data = writeCategoryDataset(tempWorkspace);
        tempWorkspace.trainModel(data, {"model.kind=sasrec"});
        const Run ensemble = tempWorkspace.trainModel(data, {"model.kind=blend"});
        QCOMPARE(tempWorkspace.getWorkspace().runs.listRuns().size(), 4U);
        QCOMPARE(tempWorkspace.getWorkspace().runs.getLog(1).size(), 2U);  // One start and one end.
        for (const Run& member : tempWorkspace.getWorkspace().runs.listRuns())
            QVERIFY(ensemble.getMetric(SplitPart::Validation, Protocol::Full, primaryMetric) >=
                    member.getMetric(SplitPart::Validation, Protocol::Full, primaryMetric));
    }

    /// The test targets are permuted among the users, so the item set and all earlier interactions are unchanged.
    void testTargetsDoNotAffectEarlyStoppingOrEnsembleWeights() {
        std::array<Json, 2> trainingResults;
        std::array<Json, 2> testRanks;
        for (const int shift : {0, 1}) {
            TempWorkspace tempWorkspace;
            const DataSource data = writeCategoryDataset(tempWorkspace);
            std::string interactions;
            std::istringstream lines(readFile(data.interactions));
            int user = 0;
            for (std::string line; std::getline(lines, line); ++user)
                interactions += fmt::format("{} i{}\n", line, ((user + 1 + shift) % 10) + (10 * (user / 10 % 29)));
            tempWorkspace.createFile("orders.txt", interactions);
            tempWorkspace.trainModel(data, {"model.kind=blend", "train.epochs=40", "train.patience=2"});
            for (const Run& run : tempWorkspace.getWorkspace().runs.listRuns()) {
                const fs::path checkpointPath = tempWorkspace.getWorkspace().paths.getCheckpointFile(run.id);
                QCOMPARE(run.status, RunStatus::Finished);
                trainingResults.at(shift).push_back({run.result.bestEpoch,
                                                     tempWorkspace.getWorkspace().runs.getEpochs(run.id).size(),
                                                     hashWeights(checkpointPath)});
                testRanks.at(shift).push_back(
                    tempWorkspace.getWorkspace().runs.getRanks(run.id, SplitPart::Test, Protocol::Full));
            }
        }
        QVERIFY(trainingResults[0] == trainingResults[1] && trainingResults[0].size() == 4 &&
                testRanks[0] != testRanks[1]);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(RecommendingTest)
#include "recommending_test.moc"
