#include "eval/statistics.h"

#include "report/conclusion.h"
#include "support/suite.h"
#include "util/random.h"

namespace itsrec::test {

class StatisticsTest : public QObject {
    Q_OBJECT

    // Per-case metric values of two variants: [seeds, cases].
    const std::vector<std::vector<double>> m_runsA{{1, 0, .5, 1, 0, .5}, {1, .5, .5, 1, 0, 1}, {.5, 0, 1, 1, 0, .5}};
    const std::vector<std::vector<double>> m_runsB{{0, 0, .5, 1, 0, 0}, {.5, 0, 0, .5, .5, 1}};

    static MetricSamples makeSamples(const std::vector<std::vector<double>>& runs, bool isDeterministic = false) {
        MetricSamples sample(isDeterministic);
        for (const auto& values : runs) sample.addRun(values);
        return sample;
    }

    static double sampleGaussian(Random& random) {
        const double radius = std::sqrt(-2 * std::log(1 - random.nextDouble()));
        return radius * std::cos(2 * M_PI * random.nextDouble());
    }

    /// Returns samples of value = mean + user effect + seed effect, with Gaussian effects. The difference between the
    /// means of two such samples has variance 1, of which the seed effects contribute `seedVarianceFraction`.
    static MetricSamples simulateSamples(double mean, int seedCount, double seedVarianceFraction, Random& random) {
        constexpr int userCount = 60;
        std::vector<double> values(userCount);
        for (double& value : values)
            value = mean + (sampleGaussian(random) * std::sqrt((1 - seedVarianceFraction) * userCount / 2));
        MetricSamples sample;
        for (int seed = 0; seed < seedCount; ++seed) {
            const double shift = sampleGaussian(random) * std::sqrt(seedVarianceFraction * seedCount / 2);
            std::vector<double> run = values;
            for (double& value : run) value += shift;
            sample.addRun(run);
        }
        return sample;
    }

private slots:
    /// The expected values are from scipy.stats.t.
    void intervalOverSeedsMatchesScipy() {
        const Uncertainty actual =
            estimateDifference(makeSamples(m_runsA), makeSamples(m_runsB)).uncertainty.value_or(Uncertainty());
        QCOMPARE(actual.degreesOfFreedom, 6.155445170347173);
        QCOMPARE(actual.lowerBound, -0.14902780635400312);
        QCOMPARE(actual.upperBound, 0.5934722507984475);
        QCOMPARE(actual.pValue, 0.19449492954213418);
    }

    /// The expected values are from scipy.stats.ttest_rel.
    void deterministicModelsMatchScipyPairedTTest() {
        const Uncertainty actual = estimateDifference(makeSamples({m_runsA[0]}, true), makeSamples({m_runsB[0]}, true))
                                       .uncertainty.value_or(Uncertainty());
        QCOMPARE(actual.pValue, 0.2031106637200551);
        QCOMPARE(actual.lowerBound, -0.18901042516058947);
    }

    void singleSeedHasNoUncertainty() {
        QVERIFY(!estimateDifference(makeSamples({m_runsA[0]}), makeSamples(m_runsB)).uncertainty);
        QVERIFY(!makeSamples({m_runsA[0]}).computeStandardDeviation());
    }

    void holmMatchesStatsmodels() {
        const std::vector<double> adjustedPValues = adjustPValuesHolm({0.01, 0.04, 0.03, 0.005, 0.6});
        const std::array expected{0.04, 0.09, 0.09, 0.025, 0.6};
        for (size_t index = 0; index < expected.size(); ++index) QCOMPARE(adjustedPValues[index], expected.at(index));
    }

    static void intervalsAndPValuesAreCalibrated_data() {
        QTest::addColumn<int>("seedCount");
        QTest::addColumn<double>("seedVarianceFraction");
        for (const int seedCount : {3, 5}) {
            for (const double fraction : {0.0, 0.5, 0.95})
                QTest::addRow("%d seeds, seed variance fraction %g", seedCount, fraction) << seedCount << fraction;
        }
    }

    void intervalsAndPValuesAreCalibrated() {
        QFETCH(const int, seedCount);
        QFETCH(const double, seedVarianceFraction);
        constexpr int trialCount = 3000;

        Random random(hashCombine(seedCount, 100 * seedVarianceFraction));
        int coveredCount = 0;
        int falsePositiveCount = 0;
        for (int trial = 0; trial < trialCount; ++trial) {
            const MetricSamples baseline = simulateSamples(0, seedCount, seedVarianceFraction, random);
            const Uncertainty uncertainty =
                estimateDifference(simulateSamples(2, seedCount, seedVarianceFraction, random), baseline)
                    .uncertainty.value_or(Uncertainty());
            coveredCount += uncertainty.lowerBound <= 2 && 2 <= uncertainty.upperBound ? 1 : 0;
            const Estimate nullEstimate =
                estimateDifference(simulateSamples(0, seedCount, seedVarianceFraction, random), baseline);
            const Outcome outcome =
                classifyOutcome({nullEstimate, nullEstimate.uncertainty.value_or(Uncertainty()).pValue}, 0);
            falsePositiveCount += outcome == Outcome::Better || outcome == Outcome::Worse ? 1 : 0;
        }
        const double coverageRate = safeDivide(coveredCount, trialCount);
        const double falsePositiveRate = safeDivide(falsePositiveCount, trialCount);
        qInfo("coverage %.3f, false positive rate %.3f", coverageRate, falsePositiveRate);
        QVERIFY(coverageRate >= 0.93 && coverageRate <= 0.98);
        QVERIFY(falsePositiveRate <= 0.07);
    }

    static void outcomeFollowsIntervalAndMargin_data() {
        QTest::addColumn<double>("lowerBound");
        QTest::addColumn<double>("upperBound");
        QTest::addColumn<double>("pValue");
        QTest::addColumn<Outcome>("expected");
        QTest::newRow("better") << 2.0 << 4.0 << 0.01 << Outcome::Better;
        QTest::newRow("worse") << -4.0 << -2.0 << 0.01 << Outcome::Worse;
        QTest::newRow("equivalent") << -0.5 << 0.9 << 0.6 << Outcome::Equivalent;
        QTest::newRow("inconclusive") << 0.1 << 3.0 << 0.12 << Outcome::Inconclusive;
    }

    void outcomeFollowsIntervalAndMargin() {
        QFETCH(const double, lowerBound);
        QFETCH(const double, upperBound);
        QFETCH(const double, pValue);
        QFETCH(const Outcome, expected);
        const Estimate estimate{(lowerBound + upperBound) / 2,
                                Uncertainty{.lowerBound = lowerBound, .upperBound = upperBound}};
        QCOMPARE(classifyOutcome({estimate, pValue}, 1), expected);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(StatisticsTest)
#include "statistics_test.moc"
