#include "eval/ranking.h"

#include <numeric>
#include <set>

#include "eval/slices.h"
#include "support/fixtures.h"
#include "util/random.h"

namespace itsrec::test {

class RankingTest : public QObject {
    Q_OBJECT

    struct FunctionScorer : Scorer {
        ItemIndex itemCount;
        std::function<float(UserIndex, ItemIndex)> scoreFunction;

        FunctionScorer(const Dataset& dataset, std::function<float(UserIndex, ItemIndex)> computeScore)
            : itemCount(dataset.getItemCount()), scoreFunction(std::move(computeScore)) {}

        void score(std::span<const Query> queries, std::span<float> scores) const override {
            for (size_t index = 0; index < queries.size() * itemCount; ++index)
                scores[index] =
                    scoreFunction(queries[index / itemCount].user, static_cast<ItemIndex>(index % itemCount));
        }
    };

    TempWorkspace m_tempWorkspace;
    const Dataset m_dataset = m_tempWorkspace.loadFromText(toCsv(makeRandomInteractions(1, 300, 200))).dataset;
    const Split m_split{m_dataset, {SplitMethod::LeaveOneOut}};

    Evaluation evaluateScoreFunction(const std::function<float(UserIndex, ItemIndex)>& scoreFunction,
                                     const Strings& assignments = {}) const {
        return evaluateScorer(FunctionScorer(m_dataset, scoreFunction), m_split, SplitPart::Test, m_split.test,
                              parseRunConfig(makeSettings(assignments)).eval, {});
    }

    static void addRepeatModeRows() {
        QTest::addColumn<bool>("keepRepeats");
        QTest::newRow("seen items excluded") << false;
        QTest::newRow("seen items are candidates") << true;
    }

private slots:
    void metricsMatchWorkedExample() {
        const std::vector<Rank> ranks{1, 3, 7, 11};  // Their NDCG@10 values are 1, 1/2, 1/3 and 0.
        QCOMPARE(hitRate10.computeMean(ranks), 0.75);
        QCOMPARE(primaryMetric.computeMean(ranks), 11.0 / 24);
        QCOMPARE(Metric::fromName("NDCG@5").computeMean(ranks), 0.375);
        QCOMPARE(Metric::fromName("hr@1").computeMean(ranks), 0.25);
    }

    static void ranksMatchBruteForceSort_data() { addRepeatModeRows(); }

    void ranksMatchBruteForceSort() {
        QFETCH(const bool, keepRepeats);
        // Only 50 distinct scores, so that there are many ties.
        const auto scoreFunction = [](UserIndex user, ItemIndex item) {
            return static_cast<float>(hashCombine(user, item) % 50);
        };

        const Ranks ranks =
            evaluateScoreFunction(scoreFunction, {keepRepeats ? "data.repeats=keep" : "data.repeats=first"}).ranks;
        NegativeSampler sampler(m_dataset, SplitPart::Test);
        for (size_t index = 0; index < m_split.test.size(); ++index) {
            const EvalCase& evalCase = m_split.test[index];
            const auto computeRankBySorting = [&](std::vector<ItemIndex> items) {
                std::ranges::sort(items, {}, [&](ItemIndex item) {
                    return std::pair(-scoreFunction(evalCase.user, item), item == evalCase.target);
                });
                return static_cast<Rank>(std::ranges::find(items, evalCase.target) - items.begin()) + 1;
            };
            std::vector<ItemIndex> candidates;
            for (ItemIndex item = 0; item < m_dataset.getItemCount(); ++item) {
                if (keepRepeats || !contains(m_split.getHistory(evalCase), item)) candidates.push_back(item);
            }
            std::vector<ItemIndex> sampled{evalCase.target};
            std::ranges::copy(sampler.sampleNegatives(evalCase.user), std::back_inserter(sampled));
            QCOMPARE(ranks.full[index], computeRankBySorting(candidates));
            QCOMPARE(ranks.sampled[index], computeRankBySorting(sampled));
        }
    }

    static void seenColdItemIsCandidateOnlyWithRepeats_data() { addRepeatModeRows(); }

    void seenColdItemIsCandidateOnlyWithRepeats() {
        QFETCH(const bool, keepRepeats);
        const Split split(m_dataset, {SplitMethod::LeaveOneOut, 0.3});
        // With constant scores, a target's rank equals the number of candidates.
        const FunctionScorer constantScorer(m_dataset, [](UserIndex, ItemIndex) { return 0.F; });

        const EvalOptions options{.keepRepeats = keepRepeats};
        const Evaluation result = evaluateScorer(constantScorer, split, SplitPart::Test, split.test, options, {});
        std::vector<Rank> coldCandidateCounts;
        for (size_t index = 0; const EvalCase& evalCase : split.test) {
            const auto excludedItems = m_dataset.getHistory(evalCase.user).first(keepRepeats ? 0 : evalCase.position);
            QCOMPARE(result.ranks.full[index], m_dataset.getItemCount() - std::ssize(excludedItems));
            if (split.isHoldoutItem(evalCase.target)) {
                coldCandidateCounts.push_back(static_cast<Rank>(std::ranges::count_if(
                    split.holdoutItems, [&](ItemIndex item) { return !contains(excludedItems, item); })));
                QCOMPARE(result.coldOnlyRanks[index], coldCandidateCounts.back());
            }
            ++index;
        }
        QVERIFY(!coldCandidateCounts.empty());
        QCOMPARE(computeColdStartMetrics(split, SplitPart::Test, result, options).at("hidden_candidates").get<double>(),
                 safeDivide(std::reduce(coldCandidateCounts.begin(), coldCandidateCounts.end()),
                            coldCandidateCounts.size()));
    }

    void constantScoresYieldNoHits() {
        const Evaluation result = evaluateScoreFunction([](UserIndex, ItemIndex) { return 0.5F; });
        for (const Protocol protocol : allProtocols)
            QCOMPARE(Metric::fromName("hr@20").computeMean(result.ranks.getRanks(protocol)), 0.0);
        QCOMPARE(result.coverage, 0.0);
    }

    void coverageCountsItemsInAnyTopTen() {
        QCOMPARE(evaluateScoreFunction(
                     [](UserIndex user, ItemIndex item) { return static_cast<float>(user % 2 == 0 ? item : -item); },
                     {"data.repeats=keep"})
                     .coverage,
                 safeDivide(20, m_dataset.getItemCount()));
    }

    static void nonFiniteScoreThrows_data() {
        QTest::addColumn<float>("nonFiniteScore");
        QTest::newRow("NaN") << std::numeric_limits<float>::quiet_NaN();
        QTest::newRow("negative infinity") << -std::numeric_limits<float>::infinity();
    }

    void nonFiniteScoreThrows() {
        QFETCH(const float, nonFiniteScore);
        QVERIFY_FAILS(RuntimeError, "not finite", evaluateScoreFunction([&](UserIndex user, ItemIndex item) {
                          return user == 7 && item == 150 ? nonFiniteScore : 0;
                      }));
    }

    void negativesAreDistinctAndOutsideFullHistory() {
        NegativeSampler sampler(m_dataset, SplitPart::Validation);
        for (UserIndex user = 0; user < m_dataset.getUserCount(); ++user) {
            const std::span<const ItemIndex> negatives = sampler.sampleNegatives(user);
            std::set<ItemIndex> distinctItems(negatives.begin(), negatives.end());
            distinctItems.insert(m_dataset.getHistory(user).begin(), m_dataset.getHistory(user).end());
            QCOMPARE(distinctItems.size(), 100 + m_dataset.getHistory(user).size());
        }
    }

    void negativesDoNotDependOnEarlierCalls() {
        NegativeSampler reusedSampler(m_dataset, SplitPart::Validation);
        for (UserIndex user = 0; user < m_dataset.getUserCount(); ++user) {
            NegativeSampler newSampler(m_dataset, SplitPart::Validation);
            QVERIFY(std::ranges::equal(reusedSampler.sampleNegatives(user), newSampler.sampleNegatives(user)));
        }
    }

    void slicesOfEachDimensionPartitionTestCases() {
        std::map<std::string, std::multiset<int32_t>> casesByDimension;
        for (const Slice& slice : computeTestSlices(m_split))
            casesByDimension[slice.dimension].insert(slice.cases.begin(), slice.cases.end());
        QCOMPARE(casesByDimension.size(), 3U);
        for (const auto& [dimension, cases] : casesByDimension)
            QVERIFY(std::ranges::equal(cases, std::views::iota(0, static_cast<int>(m_split.test.size()))));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(RankingTest)
#include "ranking_test.moc"
