#include "support/temp_workspace.h"

namespace itsrec::test {

class RealDataTest : public QObject {
    Q_OBJECT

    const fs::path m_dataDirectory = getEnvironmentVariable("ITSREC_TEST_DATA");

    DataSource makeDataSource(const QString& interactionFile, const QString& itemFile = {}) const {
        return DataSource{interactionFile.toStdString(), itemFile.toStdString()}.resolvePaths(m_dataDirectory);
    }

private slots:
    void initTestCase() {
        if (m_dataDirectory.empty()) QSKIP("ITSREC_TEST_DATA is not set; see docs/development.md.");
    }

    /// Each summary lists the user, item and interaction counts, then the text fields. The counts were computed
    /// independently with pandas.
    void publicDatasetLoadsWithoutColumnMapping_data() {
        QTest::addColumn<QString>("interactionFile");
        QTest::addColumn<QString>("itemFile");
        QTest::addColumn<QString>("expectedSummary");
        QTest::newRow("Gift Cards") << "gift-cards-2018/Gift_Cards_5.json.gz"
                                    << "gift-cards-2018/meta_Gift_Cards.json.gz"
                                    << "455 148 2953 title description reviews";
        QTest::newRow("Musical Instruments")
            << "musical-instruments-2014/Musical_instruments_reviews.csv.zip" << "" << "1429 900 10261 reviews";
        QTest::newRow("Scientific") << "scientific-2018/Scientific.inter.json" << "scientific-2018/Scientific.item.json"
                                    << "8317 4344 58492 title description";
        QTest::newRow("Beauty") << "beauty-2014/Beauty.txt" << "beauty-2014/items.csv" << "22363 12101 198502 title";
        QTest::newRow("Sports") << "sports-2014/Sports_and_Outdoors.txt" << "" << "35598 18357 296337 ";
        QTest::newRow("MovieLens small") << "movielens-small/ratings.csv" << "movielens-small/movies.csv"
                                         << "610 9724 100836 title";
        QTest::newRow("RecBole ML-100K") << "recbole-ml-100k/ml-100k.inter" << "recbole-ml-100k/ml-100k.item"
                                         << "943 1682 100000 title";
        QTest::newRow("Appliances") << "format-samples/Appliances_5.json.gz" << "" << "18 26 107 reviews";
        QTest::newRow("All Beauty") << "format-samples/All_Beauty_5.json.gz" << "format-samples/Amazon_Beauty.item"
                                    << "181 64 934 title reviews";
    }

    void publicDatasetLoadsWithoutColumnMapping() {
        QFETCH(const QString, interactionFile);
        QFETCH(const QString, itemFile);
        QFETCH(const QString, expectedSummary);
        const TempWorkspace tempWorkspace;
        const auto [dataset, report] =
            tempWorkspace.loadFromSource(makeDataSource(interactionFile, itemFile), {"data.min_user=5"});
        QCOMPARE(fmt::format("{} {} {} {}", report.users, report.items, report.interactions,
                             fmt::join(dataset.getTextFields(), " ")),
                 expectedSummary.toStdString());
        QCOMPARE(report.rejectedRows, 0);
    }

    void popularityBaselineMatchesReferenceMetrics_data() {
        QTest::addColumn<QString>("interactionFile");
        QTest::addColumn<QString>("expectedHitRateAndNdcg");
        QTest::newRow("Beauty") << "beauty-2014/Beauty.txt" << "0.010956 0.005262";
        QTest::newRow("Sports") << "sports-2014/Sports_and_Outdoors.txt" << "0.009130 0.005227";
    }

    void popularityBaselineMatchesReferenceMetrics() {
        QFETCH(const QString, interactionFile);
        QFETCH(const QString, expectedHitRateAndNdcg);
        TempWorkspace tempWorkspace;
        const Json metrics =
            tempWorkspace.trainModel(makeDataSource(interactionFile), {"model.kind=pop"}).result.test["full"];
        QCOMPARE(fmt::format("{:.6f} {:.6f}", metrics["hr@10"].get<double>(), metrics["ndcg@10"].get<double>()),
                 expectedHitRateAndNdcg.toStdString());
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(RealDataTest)
#include "real_data_test.moc"
