#include "data/split.h"

#include "support/fixtures.h"

namespace itsrec::test {

class SplitTest : public QObject {
    Q_OBJECT

    TempWorkspace m_tempWorkspace;

    /// Four users with histories of 4, 3, 2 and 1 interactions, and no timestamps.
    static constexpr const char* sequencesText = "a 1 2 3 4\nb 1 2 3\nc 4 1\nd 2\n";

    static void addSeedRows() {
        QTest::addColumn<int>("seed");
        for (int seed = 1; seed <= 10; ++seed) QTest::addRow("seed %d", seed) << seed;
    }

    /// Returns the start of the validation window, the start of the test window, and the exclusive end of the latter.
    static std::array<Time, 3> computeCutoffs(const Dataset& dataset) {
        std::vector<Time> times = dataset.times;
        std::ranges::sort(times);
        return {times[times.size() * 8 / 10], times[times.size() * 9 / 10], times.back() + 1};
    }

private slots:
    void timeSplitTrainsOnInteractionsBeforeCutoff_data() { addSeedRows(); }

    void timeSplitTrainsOnInteractionsBeforeCutoff() {
        QFETCH(const int, seed);
        const Dataset dataset = m_tempWorkspace.loadFromText(toCsv(makeRandomInteractions(seed))).dataset;
        const Split split(dataset, {SplitMethod::GlobalTime});
        const Time trainCutoff = computeCutoffs(dataset)[0];
        for (UserIndex user = 0; user < dataset.getUserCount(); ++user) {
            const auto expectedLength =
                std::ranges::count_if(dataset.getTimestamps(user), [&](Time time) { return time < trainCutoff; });
            QCOMPARE(split.trainingLength[user], expectedLength);
        }
    }

    void timeSplitHoldsOutLastBasketOfWindow_data() { addSeedRows(); }

    void timeSplitHoldsOutLastBasketOfWindow() {
        QFETCH(const int, seed);
        const Dataset dataset = m_tempWorkspace.loadFromText(toCsv(makeRandomInteractions(seed))).dataset;
        const Split split(dataset, {SplitMethod::GlobalTime});
        const std::array cutoffs = computeCutoffs(dataset);
        for (const size_t window : {0, 1}) {
            const std::vector<EvalCase>& cases = window == 0 ? split.validation : split.test;
            const Time windowStart = cutoffs.at(window);
            const Time windowEnd = cutoffs.at(window + 1);
            QVERIFY(cases.size() > 10);
            for (const EvalCase& evalCase : cases) {
                const std::span<const Time> times = dataset.getTimestamps(evalCase.user);
                const Time targetTime = times[evalCase.position];
                QVERIFY(targetTime >= windowStart && targetTime < windowEnd);
                QVERIFY(std::ranges::none_of(times, [&](Time time) { return time > targetTime && time < windowEnd; }));
                QCOMPARE(evalCase.historyLength,
                         std::ranges::count_if(times, [&](Time time) { return time < targetTime; }));
            }
        }
    }

    void timeSplitRequiresTimestamps() {
        const Dataset dataset = m_tempWorkspace.loadFromText(sequencesText).dataset;
        QVERIFY_FAILS(InputError, "requires timestamps", Split(dataset, {SplitMethod::GlobalTime}));
    }

    void leaveOneOutCreatesCasesForUsersWithHistory() {
        const Dataset dataset = m_tempWorkspace.loadFromText(sequencesText).dataset;
        const Split split(dataset, {SplitMethod::LeaveOneOut});
        QCOMPARE(split.test.size(), 3U);
        QCOMPARE(split.validation.size(), 2U);
        QCOMPARE(split.testUsersWithoutHistory, 1);
        QCOMPARE(dataset.itemIds[split.test[0].target], "4");
        QCOMPARE(dataset.itemIds[split.validation[0].target], "3");
    }

    void leaveOneOutExcludesTargetsFromTraining() {
        const Dataset dataset = m_tempWorkspace.loadFromText(sequencesText).dataset;
        const Split split(dataset, {SplitMethod::LeaveOneOut});
        QCOMPARE(split.trainingLength, (std::vector{2, 1, 1, 1}));
        QCOMPARE(split.popularity, (std::vector{2, 2, 0, 1}));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(SplitTest)
#include "split_test.moc"
