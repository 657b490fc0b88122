#include "data/numbers.h"
#include "data/plain_text.h"
#include "data/time_column.h"
#include "support/suite.h"

namespace itsrec::test {

class CellParsingTest : public QObject {
    Q_OBJECT

    /// Parses `texts` as one column and returns Unix timestamps in seconds. Throws InputError for a rejected value.
    static std::vector<double> parseTimestamps(const Strings& texts, const std::string& dateOrder = "auto") {
        TimeColumn column("orders.csv", "data.date_order", dateOrder);
        for (const std::string& text : texts) {
            if (const std::string reason = column.addTime(text, 2); !reason.empty()) throw InputError("{}", reason);
        }
        std::vector<double> seconds;
        for (const Time time : column.resolveTimes()) seconds.push_back(safeDivide(time / 1'000'000, 1000));
        return seconds;
    }

    /// Adds the data column "text", with one row per element of `texts`.
    static void addTextRows(const Strings& texts) {
        QTest::addColumn<std::string>("text");
        for (const std::string& text : texts) QTest::newRow(text.empty() ? "empty" : text.c_str()) << text;
    }

private slots:
    void dateFormatIsParsed_data() {
        addTextRows({"1615680000", "1615680000000", "1615680000000000", "1615680000.0", "1,615,680,000",
                     "1.615680000e9", "44269", "20210314", "2021-03-14", "2021/3/14", "3/14/2021", "14/3/21",
                     "14.03.2021", "Mar 14, 2021", "14-Mar-21", "Sunday, March 14th 2021", "03 14, 2021"});
    }

    void dateFormatIsParsed() {
        QFETCH(const std::string, text);
        QCOMPARE(parseTimestamps({text}), std::vector{1'615'680'000.0});
    }

    void dateTimeFormatIsParsed_data() {
        addTextRows({"2021-03-14T16:05:30Z", "2021-03-14 16:05:30", "2021-03-14T17:05:30+01:00",
                     "2021-03-14T11:05:30.000-0500", "20210314T160530Z", "3/14/2021 4:05:30 PM", "14.03.2021 16:05:30",
                     "Sun, 14 Mar 2021 16:05:30 GMT", "Sun Mar 14 16:05:30 2021", "44269,670486111", "20210314160530"});
    }

    void dateTimeFormatIsParsed() {
        QFETCH(const std::string, text);
        QCOMPARE(parseTimestamps({text}), std::vector{1'615'737'930.0});
    }

    void twelveAmIsMidnightAndTwelvePmIsNoon() {
        QCOMPARE(parseTimestamps({"3/14/2021 12:00 AM", "3/14/2021 12:00 pm"}),
                 (std::vector{1'615'680'000.0, 1'615'723'200.0}));
    }

    void mixedTimestampUnitsAreInferredPerValue() {
        QCOMPARE(parseTimestamps({"1600000001", "1600000000", "1600000000500"}),
                 (std::vector{1'600'000'001.0, 1'600'000'000.0, 1'600'000'000.5}));
    }

    void numbersWithoutInferableUnitPreserveOrder() {
        QVERIFY(std::ranges::is_sorted(parseTimestamps({"5", "8000000000", "10000000000"})));
    }

    void dateOrderIsResolved_data() {
        constexpr double thirdOfApril = 1'617'408'000;
        constexpr double fourthOfMarch = 1'614'816'000;
        QTest::addColumn<Strings>("texts");
        QTest::addColumn<QString>("dateOrder");
        QTest::addColumn<double>("expectedSeconds");
        QTest::newRow("inferred day-first") << Strings{"3/4/2021", "14/3/2021"} << "auto" << thirdOfApril;
        QTest::newRow("inferred month-first") << Strings{"3/4/2021", "3/14/2021"} << "auto" << fourthOfMarch;
        QTest::newRow("explicit day-first") << Strings{"3/4/2021"} << "day_first" << thirdOfApril;
        QTest::newRow("explicit month-first") << Strings{"3/4/2021"} << "month_first" << fourthOfMarch;
    }

    void dateOrderIsResolved() {
        QFETCH(const Strings, texts);
        QFETCH(const QString, dateOrder);
        QFETCH(const double, expectedSeconds);
        QCOMPARE(parseTimestamps(texts, dateOrder.toStdString())[0], expectedSeconds);
    }

    void ambiguousDateOrderIsRejected() {
        QVERIFY_FAILS(InputError, "Set data.date_order", parseTimestamps({"3/4/2021", "5/6/2021"}));
    }

    void inconsistentDateOrderIsRejected() {
        QVERIFY_FAILS(InputError, "mixes day-first dates", parseTimestamps({"14/3/2021", "3/14/2021"}));
    }

    void invalidTimestampIsRejected_data() {
        addTextRows({"2021-02-30", "13/13/2021", "March 2021", "16:05", "2021-03-14 25:00", "2021-03-14 10:00 XYZ",
                     "1.6E+09", "nan", "99999999999999999999"});
    }

    void invalidTimestampIsRejected() {
        QFETCH(const std::string, text);
        QVERIFY_FAILS(InputError, "timestamp \"" + text + '"', parseTimestamps({text}));
    }

    void localizedNumberIsParsed_data() {
        addTextRows({"1234.5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "1234,5"});
    }

    void localizedNumberIsParsed() {
        QFETCH(const std::string, text);
        QCOMPARE(parseLocalizedNumber(text).value_or(0), 1234.5);
    }

    void invalidDigitGroupingIsRejected() { QVERIFY(!parseLocalizedNumber("1,2,3")); }

    void voteCountIsParsed_data() {
        addTextRows({"1234", "1,234", "1.234", "1234.0", "1234,0", "[1234, 2000]", "1234 2000", "1234/2000"});
    }

    void voteCountIsParsed() {
        QFETCH(const std::string, text);
        QCOMPARE(parseVotes(text).value_or(0), 1234);
    }

    void commaInVotePairIsNotThousandsSeparator() { QCOMPARE(parseVotes("[12, 345]").value_or(0), 12); }

    void nonNumericVoteCountIsRejected() { QVERIFY(!parseVotes("many")); }

    void stripMarkupReturnsPlainText_data() {
        QTest::addColumn<QString>("cell");
        QTest::addColumn<QString>("expectedText");
        QTest::newRow("HTML") << "<ul><li>One</li><li>T<b>wo</b>&nbsp;&amp; more</li></ul><style>p {}</style>"
                              << "One Two & more";
        QTest::newRow("literal angle brackets") << "R&D: 3 < 4 and 5 > 2; I <3 it" << "R&D: 3 < 4 and 5 > 2; I <3 it";
        QTest::newRow("Python list") << "['First.', \"It's second.\"]" << "First. It's second.";
        QTest::newRow("combining accent") << "cafe\u0301" << "caf\u00e9";
        QTest::newRow("literal square brackets") << "[Blu-ray]" << "[Blu-ray]";
    }

    void stripMarkupReturnsPlainText() {
        QFETCH(const QString, cell);
        QFETCH(const QString, expectedText);
        QCOMPARE(stripMarkup(cell.toStdString()), expectedText.toStdString());
    }

    void emptyMarkupHasNoPlainText_data() {
        addTextRows({"", "[]", "[\"\"]", "['']", "<br><div> </div>", "&nbsp;", "[\"<p></p>\"]"});
    }

    void emptyMarkupHasNoPlainText() {
        QFETCH(const std::string, text);
        QVERIFY(!hasPlainText(text));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(CellParsingTest)
#include "cell_parsing_test.moc"
