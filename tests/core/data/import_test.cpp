#include <set>

#include "support/fixtures.h"
#include "util/random.h"

namespace itsrec::test {

class ImportTest : public QObject {
    Q_OBJECT

    TempWorkspace m_tempWorkspace;

    /// Contains one repeat interaction (x) and one exact duplicate (y).
    static constexpr const char* csvWithRepeats =
        "user,item,time\na,x,1600000002\na,y,1600000001\na,x,1600000000\na,y,1600000001\n";
    static constexpr const char* csvWithTies = "user,item,time\na,1,5\na,2,5\na,3,5\na,4,5\na,5,5\na,6,5\n";
    static constexpr const char* csvWithRatings =
        "user;item;rating;Status\na;v;4,5;ok\na;w;2,5;ok\na;x;5;Returned\nguest;y;5;ok\n7;y;5;ok\n007;y;5;ok\n";
    static constexpr const char* csvWithUnrecognizedTimeColumn = "user,item,bought\na,x,2021-03-15\na,y,2021-03-14\n";

    /// Imports `csv` and returns the item ids of user "a", joined by spaces.
    std::string loadHistory(std::string_view csv, const Strings& assignments = {}) const {
        return formatUserHistory(m_tempWorkspace.loadFromText(csv, assignments).dataset, "a");
    }

    /// In the item file, item 1 has two rows, item 2 has only markup, and item 03 has lost its leading zero.
    DataSource writeSourceWithItemFile() const {
        return {.interactions = m_tempWorkspace.createFile("orders.csv", "user,item\na,1\na,2\na,03\n"),
                .items = m_tempWorkspace.createFile(
                    "items.csv",
                    "id,name,brand,genres,description\n1,Lamp,Acme,[],[]\n1,Lamp,Acme,Home,\n2,,,,<br>\n3,Mat,,,\n")};
    }

    /// Joins `reviewsCsv` to a dataset whose only user is "007", and returns the author of each review.
    std::multiset<UserIndex> loadReviewAuthors(std::string_view reviewsCsv) const {
        const DataSource source{.interactions = m_tempWorkspace.createFile("orders.csv", "user,item\n007,x\n"),
                                .reviews = m_tempWorkspace.createFile("reviews.csv", reviewsCsv)};
        const Dataset dataset = m_tempWorkspace.loadFromSource(source).dataset;
        std::multiset<UserIndex> authors;
        for (const Review& review : dataset.reviews) authors.insert(review.user);
        return authors;
    }

    static Cells makeSingleRowWithAllColumns() {
        return {{"user", "item", "time", "review", "votes", "title", "description"},
                {"a", "x", "1", "fine", "2", "Lamp", "Red"}};
    }

private slots:
    void fingerprintIsIndependentOfRowOrder_data() {
        QTest::addColumn<int>("seed");
        QTest::addColumn<std::string>("assignment");
        for (int seed = 1; seed <= 10; ++seed) {
            for (const char* assignment : {"data.repeats=first", "data.repeats=keep"})
                QTest::addRow("seed %d, %s", seed, assignment) << seed << std::string(assignment);
        }
    }

    void fingerprintIsIndependentOfRowOrder() {
        QFETCH(const int, seed);
        QFETCH(const std::string, assignment);
        // With only 8 items, the rows contain many repeats, duplicates and tied timestamps.
        Cells cells = makeRandomInteractions(seed, 30, 8);
        const std::string expectedFingerprint =
            m_tempWorkspace.loadFromText(toCsv(cells), {assignment}).dataset.fingerprint;
        std::span rows = std::span(cells).subspan(1);
        Random(seed).shuffle(rows);
        QCOMPARE(m_tempWorkspace.loadFromText(toCsv(cells), {assignment}).dataset.fingerprint, expectedFingerprint);
    }

    void fingerprintDependsOnEveryColumn_data() {
        const Strings header = makeSingleRowWithAllColumns().front();
        QTest::addColumn<int>("columnIndex");
        for (int index = 0; index < std::ssize(header); ++index) QTest::newRow(header[index].c_str()) << index;
    }

    void fingerprintDependsOnEveryColumn() {
        QFETCH(const int, columnIndex);
        Cells cells = makeSingleRowWithAllColumns();
        const std::string originalFingerprint = m_tempWorkspace.loadFromText(toCsv(cells)).dataset.fingerprint;
        cells[1][columnIndex] += '1';
        QVERIFY(m_tempWorkspace.loadFromText(toCsv(cells)).dataset.fingerprint != originalFingerprint);
    }

    void repeatInteractionsAreDroppedByDefault() { QCOMPARE(loadHistory(csvWithRepeats), "x y"); }

    void repeatFractionExcludesDuplicates() {
        QCOMPARE(m_tempWorkspace.loadFromText(csvWithRepeats).report.repurchaseShare, 1.0 / 3);
    }

    void keepingRepeatsDropsOnlyDuplicates() { QCOMPARE(loadHistory(csvWithRepeats, {"data.repeats=keep"}), "x y x"); }

    void tiedTimestampsAreShuffledByDefault() { QVERIFY(loadHistory(csvWithTies) != "1 2 3 4 5 6"); }

    void fileTieBreakingPreservesRowOrder() { QCOMPARE(loadHistory(csvWithTies, {"data.ties=file"}), "1 2 3 4 5 6"); }

    void kCoreFilterIteratesToFixedPoint() {
        // Dropping item 4 takes user c below the threshold, then item 3, then user d.
        const Dataset dataset =
            m_tempWorkspace.loadFromText("a 1 2\nb 1 2\nc 3 4\nd 3 1 1 1\n", {"data.min_user=2", "data.min_item=2"})
                .dataset;
        QCOMPARE(dataset.userIds, (Strings{"a", "b"}));
    }

    void filterThatRemovesAllRowsIsRejected() {
        // The Data page opens its filter tab when an error names a filter key, so the message must include one.
        QVERIFY_FAILS(
            InputError,
            "The filters removed all interactions: the step \"k-core: at least 99 per user, 1 per item (data.min_user",
            m_tempWorkspace.loadFromText(toCsv(makeRandomInteractions(1)), {"data.min_user=99"}));
    }

    void excludeConditionsDropMatchingRows() {
        const LoadedData loaded =
            m_tempWorkspace.loadFromText(csvWithRatings, {"data.exclude=rating<3,status=returned,user=guest,user=7"});
        QCOMPARE(loaded.dataset.userIds, (Strings{"007", "a"}));
        QCOMPARE(formatUserHistory(loaded.dataset, "a"), "v");
        QCOMPARE(loaded.report.steps.at(1).interactions, 2);
    }

    void excludeConditionOnUnknownColumnIsRejected() {
        QVERIFY_FAILS(InputError, "has no column \"stars\" (specified in data.exclude)",
                      m_tempWorkspace.loadFromText(csvWithRatings, {"data.exclude=stars<3"}));
    }

    void userSamplingKeepsRequestedFraction() {
        const int64_t userCount =
            m_tempWorkspace.loadFromText(toCsv(makeRandomInteractions(1, 400)), {"data.user_share=0.25"}).report.users;
        QVERIFY(userCount > 70 && userCount < 130);
    }

    void unresolvedColumnIsRejected_data() {
        QTest::addColumn<QString>("csv");
        QTest::addColumn<QString>("expectedMessage");
        QTest::newRow("unrecognised user column") << "Kunde,Artikel\na,x\n"
                                                  << R"(Its columns are "Kunde", "Artikel". Set data.columns.user)";
        QTest::newRow("ambiguous item column") << "user,sku,product_id\na,x,1\n"
                                               << R"(ambiguous: "sku" or "product_id". Set data.columns.item)";
        QTest::newRow("unrecognised timestamp column") << csvWithUnrecognizedTimeColumn << "\"bought\" may be one";
    }

    void unresolvedColumnIsRejected() {
        QFETCH(const QString, csv);
        QFETCH(const QString, expectedMessage);
        QVERIFY_FAILS(InputError, expectedMessage.toStdString(), m_tempWorkspace.loadFromText(csv.toStdString()));
    }

    void timeColumnSettingDeterminesOrder_data() {
        QTest::addColumn<QString>("csv");
        QTest::addColumn<QString>("timeColumns");
        QTest::addColumn<QString>("expectedHistory");
        QTest::newRow("case-insensitive name") << csvWithUnrecognizedTimeColumn << "Bought" << "y x";
        QTest::newRow("none") << csvWithUnrecognizedTimeColumn << "none" << "x y";
        QTest::newRow("date and time columns") << "user,item,date,time\na,x,2021-03-14,10:00\na,y,2021-03-14,9:00\n"
                                               << "date,time" << "y x";
    }

    void timeColumnSettingDeterminesOrder() {
        QFETCH(const QString, csv);
        QFETCH(const QString, timeColumns);
        QFETCH(const QString, expectedHistory);
        QCOMPARE(loadHistory(csv.toStdString(), {"data.columns.time=" + timeColumns.toStdString()}),
                 expectedHistory.toStdString());
    }

    void markupOnlyColumnIsNotTextField() {
        QCOMPARE(m_tempWorkspace.loadFromSource(writeSourceWithItemFile()).dataset.getTextFields(), Strings{"title"});
    }

    void duplicateItemRowsAreCounted() {
        QCOMPARE(m_tempWorkspace.loadFromSource(writeSourceWithItemFile()).report.repeatedItemRows, 1);
    }

    void leadingZeroMismatchIsReported() {
        QCOMPARE(m_tempWorkspace.loadFromSource(writeSourceWithItemFile()).report.itemsWithoutRow.zeroExamples,
                 Strings{"03"});
    }

    void multipleDescriptionColumnsAreConcatenated() {
        const LoadedData loaded =
            m_tempWorkspace.loadFromSource(writeSourceWithItemFile(), {"data.columns.description=brand,genres"});
        QCOMPARE(loaded.dataset.descriptions, (Strings{"", "Acme Home", ""}));
    }

    void paperPresetDropsItemsWithoutText() {
        QCOMPARE(m_tempWorkspace.loadFromSource(writeSourceWithItemFile(), {"preset=paper"}).dataset.itemIds,
                 Strings{"1"});
    }

    void missingRequiredFieldIsRejected() {
        QVERIFY_FAILS(InputError, "data.require includes reviews, but the dataset does not have",
                      m_tempWorkspace.loadFromSource(writeSourceWithItemFile(), {"data.require=reviews"}));
    }

    void failedJoinErrorMentionsLeadingZeros() {
        DataSource source = writeSourceWithItemFile();
        source.interactions = m_tempWorkspace.createFile("zeros.csv", "user,item\na,001\n");
        QVERIFY_FAILS(InputError, "if leading zeros were ignored", m_tempWorkspace.loadFromSource(source));
    }

    void swappedFilesAreRejected() {
        const DataSource source{.interactions = m_tempWorkspace.createFile("items.csv", "item,title\ni1,One\n"),
                                .items = m_tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1)))};
        QVERIFY_FAILS(InputError, "swapped", m_tempWorkspace.loadFromSource(source));
    }

    void fileRolesAreInferredFromColumnNames() {
        const fs::path items = m_tempWorkspace.createFile("meta.csv", "asin,title,date,author\nx,Dune,1965,Herbert\n");
        const fs::path reviews =
            m_tempWorkspace.createFile("reviews.csv", "user,asin,time,title,text\na,x,1,Wow,Good\n");
        const fs::path orders = m_tempWorkspace.createFile("orders.csv", "user,asin,title\na,x,Dune\n");
        QVERIFY(inferFileRoles({items, reviews}) == (DataSource{reviews, items}));
        QVERIFY(inferFileRoles({reviews, items, orders}) == (DataSource{orders, items, reviews}));
    }

    void constantInlineTitleIsItemText() {
        QCOMPARE(m_tempWorkspace.loadFromText("user,item,title\na,x,Lamp\nb,x,Lamp\n").dataset.titles, Strings{"Lamp"});
    }

    void rowSpecificInlineTitleIsIgnored() {
        QVERIFY(
            m_tempWorkspace.loadFromText("user,item,title\na,x,Loved it\nb,x,Broke\n").dataset.getTextFields().empty());
    }

    void emptyOrAmbiguousAuthorIdIsAnonymous() {
        QVERIFY(loadReviewAuthors("user,item,review\n007,x,a\n7,x,b\n,x,c\n99,x,d\n") ==
                (std::multiset<UserIndex>{0, Review::anonymous, Review::anonymous, Review::externalAuthor}));
    }

    void allAuthorsAreAnonymousIfNoneMatchesUser() {
        QVERIFY(loadReviewAuthors("user,item,review\nanother scheme,x,a\n") ==
                std::multiset<UserIndex>{Review::anonymous});
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(ImportTest)
#include "import_test.moc"
