#include "eval/ranking.h"
#include "features/item_knn.h"
#include "features/item_tfidf.h"
#include "models/cold_start_scorer.h"
#include "models/model_factory.h"
#include "models/network.h"
#include "support/fixtures.h"

namespace itsrec::test {

class ColdStartScoringTest : public QObject {
    Q_OBJECT

    TempWorkspace m_tempWorkspace;
    const Settings m_settings = makeSettings({"text.fields=title,description", "text.neighbours=5"});
    const RunConfig m_config = parseRunConfig(m_settings);

    Dataset makeRandomTextDataset(uint64_t seed, int userCount = 60, int itemCount = 40) const {
        Dataset dataset =
            m_tempWorkspace.loadFromText(toCsv(makeRandomInteractions(seed, userCount, itemCount))).dataset;
        Random random(seed);
        for (Strings* texts : {&dataset.titles, &dataset.descriptions}) {
            for (std::string& text : *texts) {
                for (uint64_t wordCount = random.nextInt(4); wordCount > 0; --wordCount)
                    text += fmt::format("w{} ", random.nextInt(25));
            }
        }
        return dataset;
    }

    static Matrix computeScores(const Scorer& scorer, std::span<const Query> queries, const Dataset& dataset) {
        Matrix scores{std::ssize(queries), dataset.getItemCount()};
        scorer.score(queries, scores.values);
        return scores;
    }

    /// Returns the cosine similarities of the items' TF-IDF vectors: [items, items].
    Tensor computeCosineMatrix(const Split& split) const {
        const ItemTfidf tfidf = computeItemTfidf(split, m_config.features, {});
        Matrix vectors{split.dataset.getItemCount(), tfidf.termCount};
        for (ItemIndex item = 0; item < vectors.rowCount; ++item) {
            for (const auto& [term, weight] : tfidf.itemVectors[item]) vectors.getRow(item)[term] = weight;
        }
        return asTensor(vectors).mm(asTensor(vectors).t());
    }

    /// Returns the score of `coldItem` under the formula of docs/method.md, in double precision.
    static double computeExpectedColdStartScore(const ColdItemNeighbors& coldItem, std::span<const float> baseScores,
                                                const Query& query, const Split& split) {
        double bestScore = -1000;
        for (const ItemIndex item : split.warmItems) {
            if (!contains(query.history, item)) bestScore = std::max<double>(bestScore, baseScores[item]);
        }
        const auto computeRelevance = [&](ItemIndex item) {
            const auto found = std::find(query.history.rbegin(), query.history.rend(), item);
            return found != query.history.rend() ? 3 * std::pow(0.775, found - query.history.rbegin())
                                                 : std::min(1.0, std::exp((baseScores[item] - bestScore) / 2));
        };
        double totalWeight = 0.03;
        double sum = totalWeight * computeRelevance(coldItem.item);
        for (const auto& [item, cosine] : coldItem.neighbors) {
            totalWeight += std::pow(cosine, 3);
            sum += std::pow(cosine, 3) * computeRelevance(item);
        }
        return bestScore + (2 * std::log(sum / totalWeight)) - 1;
    }

    /// Returns "cold item:its neighbours " for each cold-start item of a dataset with warm items 1 and 2.
    std::string formatNeighborIds(const Settings& settings) const {
        Dataset dataset = m_tempWorkspace.loadFromText("u1 1 2 3 4\nu2 2 1 3 4\n").dataset;
        dataset.titles = {"kettle", "é", "kettle", "é"};
        dataset.descriptions = {"red", "blue", "blue", ""};
        const Split split(dataset, {SplitMethod::LeaveOneOut});
        std::string ids;
        for (const auto& [item, neighbors] : findColdItemNeighbors(split, parseRunConfig(settings).features, {})) {
            ids += dataset.itemIds[item] + ':';
            for (const auto& [neighbor, cosine] : neighbors) ids += dataset.itemIds[neighbor];
            ids += ' ';
        }
        return ids;
    }

private Q_SLOTS:
    /// Each term occurs in two of the four warm items. The brand recurs within a training sequence, whereas "red"
    /// recurs
    /// only in held-out interactions.
    void recurringTermHasHigherWeight() {
        Dataset dataset = m_tempWorkspace.loadFromText("u1 1 2 5 6\nu2 3 4 5 6\n").dataset;
        dataset.titles = {"acme red", "acme blue", "zed red", "zed blue", "red", "red"};
        const SparseVector acmeRed =
            computeItemTfidf(Split(dataset, {SplitMethod::LeaveOneOut}), m_config.features, {}).itemVectors[0];
        QCOMPARE(acmeRed.size(), 2U);
        QCOMPARE(std::hypot(acmeRed[0].second, acmeRed[1].second), 1.F);
        // The lift of "red" is 1: its observed and expected recurrence counts are both 0.
        const double acmeLift = (1 + 1) / (1 + (2 * (1 - std::sqrt(0.5))));
        QCOMPARE(acmeRed[0].second / acmeRed[1].second, static_cast<float>(std::pow(acmeLift, 0.25)));
    }

    static void neighborsAreNearestWarmItems_data() {
        QTest::addColumn<int>("seed");
        QTest::addColumn<int>("threadCount");
        for (const int index : {1, 2, 3}) QTest::addRow("seed %d, %d threads", index, index) << index << index;
    }

    void neighborsAreNearestWarmItems() {
        QFETCH(const int, seed);
        QFETCH(const int, threadCount);
        const Dataset dataset = makeRandomTextDataset(seed);
        const Split split(dataset, {SplitMethod::LeaveOneOut, 0.3});
        const Tensor cosines = computeCosineMatrix(split);
        const auto coldItems =
            findColdItemNeighbors(split, parseRunConfig(Settings(m_settings).set("threads", threadCount)).features, {});
        QVERIFY(coldItems.size() > 3 && std::ssize(coldItems) + std::ssize(split.warmItems) == dataset.getItemCount());
        for (const auto& [item, neighbors] : coldItems) {
            const Tensor topCosines = std::get<0>(cosines[item].index({toIndexTensor(split.warmItems)}).topk(5));
            QCOMPARE(std::ssize(neighbors), topCosines.count_nonzero().item<int64_t>());
            for (int rank = 0; const auto& [neighbor, cosine] : neighbors) {
                QVERIFY(split.popularity[neighbor] > 0);
                QVERIFY(std::abs(cosine - cosines[item][neighbor].item<float>()) < 1e-5);
                QVERIFY(std::abs(cosine - topCosines[rank].item<float>()) < 1e-5);
                ++rank;
            }
        }
    }

    static void neighborSearchUsesOnlyEnabledText_data() {
        QTest::addColumn<Strings>("assignments");
        QTest::addColumn<std::string>("expected");
        QTest::newRow("title and description") << Strings{} << std::string("3:12 4:2 ");
        QTest::newRow("title") << Strings{"text.fields=title"} << std::string("3:1 4:2 ");
        QTest::newRow("description") << Strings{"text.fields=description"} << std::string("3:2 4: ");
        QTest::newRow("ASCII title") << Strings{"text.fields=title", "text.english_only=true"}
                                     << std::string("3:1 4: ");
        QTest::newRow("k of 0") << Strings{"text.neighbours=0"} << std::string();
        QTest::newRow("reviews only") << Strings{"text.fields=reviews"} << std::string();
        QTest::newRow("no text in candidates") << Strings{"text.in_candidates=false"} << std::string();
        QTest::newRow("model without text") << Strings{"model.kind=sasrec"} << std::string();
    }

    void neighborSearchUsesOnlyEnabledText() {
        QFETCH(const Strings, assignments);
        QFETCH(const std::string, expected);
        QCOMPARE(formatNeighborIds(m_settings.mergedWith(makeSettings(assignments))), expected);
    }

    void paperPresetDisablesNeighborSearch() {
        QCOMPARE(formatNeighborIds(makeSettings({"preset=paper", "text.fields=title"})), "");
    }

    static void coldScoresMatchFormulaAndWarmScoresAreUnchanged_data() {
        QTest::addColumn<int>("userCount");
        QTest::addColumn<int>("itemCount");
        QTest::addColumn<int>("featureScale");
        QTest::newRow("wide score range") << 60 << 40 << 20;
        QTest::newRow("several tiles of neighbours") << 300 << 900 << 5;
    }

    void coldScoresMatchFormulaAndWarmScoresAreUnchanged() {
        QFETCH(const int, userCount);
        QFETCH(const int, itemCount);
        QFETCH(const int, featureScale);
        const Dataset dataset = makeRandomTextDataset(4, userCount, itemCount);
        const Split split(dataset, {SplitMethod::LeaveOneOut, 0.3});
        const std::vector<ColdItemNeighbors> coldItems = findColdItemNeighbors(split, m_config.features, {});
        at::manual_seed(4);
        const Matrix features = toMatrix(featureScale * at::randn({dataset.getItemCount() + 1, 10}));
        const ModelInput input{split, m_config.model, features, coldItems};
        const std::shared_ptr<const Network> network = makeNetwork(input);

        const std::array historyWithRepeatAndColdItem{split.warmItems[0], coldItems[0].item, split.warmItems[0]};
        std::vector<Query> queries{{.history = historyWithRepeatAndColdItem}, {.history = split.warmItems}};
        for (const EvalCase& evalCase : split.test) queries.push_back(makeQuery(split, evalCase));
        const Matrix baseScores = computeScores(*makeScorer(network, {}), queries, dataset);
        Matrix expected = baseScores;
        for (int64_t row = 0; row < baseScores.rowCount; ++row) {
            for (const ColdItemNeighbors& coldItem : coldItems)
                expected.getRow(row)[coldItem.item] = static_cast<float>(
                    computeExpectedColdStartScore(coldItem, baseScores.getRow(row), queries[row], split));
        }
        const Matrix actual = computeScores(*addColdStartScoring(makeScorer(network, {}), input), queries, dataset);
        QVERIFY(at::allclose(asTensor(actual), asTensor(expected), 1e-6, 1e-4));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(ColdStartScoringTest)
#include "cold_start_scoring_test.moc"
