#include "support/fixtures.h"
#include "util/random.h"

namespace itsrec::test {

class FileFormatsTest : public QObject {
    Q_OBJECT

    TempWorkspace m_tempWorkspace;

    std::string computeFingerprint(const std::string& bytes, const Strings& assignments = {}) const {
        return m_tempWorkspace.loadFromText(bytes, assignments).dataset.fingerprint;
    }

    /// Returns the bytes of an XLSX workbook with `sheets`.
    std::string makeWorkbookBytes(const std::vector<std::pair<std::string, Cells>>& sheets) const {
        return readFile(writeWorkbook(m_tempWorkspace.getPath("workbook.xlsx"), sheets));
    }

    fs::path writeTwoSheetWorkbook() const {
        return writeWorkbook(m_tempWorkspace.getPath("two_sheets.xlsx"),
                             {{"Orders", {{"Shop export"}, {"user", "item"}, {"a", "x"}}},
                              {"Products", {{"item", "title"}, {"x", "Lamp"}}}});
    }

    static Cells makeEdgeCaseInteractions() {
        Cells cells = makeRandomInteractions(1);
        cells[1][3] = "Said \"wow\"; then, on a new line:\ncafé\t😀 | done";
        cells[2][2] = "1600000001";
        return cells;
    }

    /// Adds the data column "bytes", with one row per (row name, file content) pair.
    static void addFileRows(const std::vector<std::pair<const char*, std::string>>& files) {
        QTest::addColumn<std::string>("bytes");
        for (const auto& [name, bytes] : files) QTest::newRow(name) << bytes;
    }

    static constexpr const char* headerlessCsv = "a1,x1,5.0,100\nb1,x1,4.0,200\nc1,y1,3.0,300\n";
    static constexpr const char* utf8Csv = "user,item,review\na,x,fine\nb,y,café €\n";

    /// Adds one data row per encoding of `utf8Csv`.
    static void addEncodingRows() {
        const QString text = utf8Csv;
        const std::string utf16 =
            "\xFF\xFE" + std::string(reinterpret_cast<const char*>(text.utf16()), 2 * text.size());
        QTest::addColumn<std::string>("bytes");
        QTest::addColumn<int>("firstInvalidLine");
        QTest::newRow("windows-1252") << std::string("user,item,review\na,x,fine\nb,y,caf\xE9 \x80\n") << 3;
        QTest::newRow("UTF-16") << utf16 << 1;
    }

private slots:
    void fingerprintIsIndependentOfFormat_data() {
        const Cells cells = makeEdgeCaseInteractions();
        const std::string csv = toCsv(cells);
        const QString jsonElements = QString::fromStdString(toJsonLines(cells)).trimmed().replace('\n', ",\n");
        addFileRows({
            {"semicolon-separated", toCsv(cells, ';')},
            {"tab-separated", toCsv(cells, '\t')},
            {"pipe-separated", toCsv(cells, '|')},
            {"JSON Lines", toJsonLines(cells)},
            {"JSON array", '[' + jsonElements.toStdString() + ']'},
            {"Parquet", toParquet(cells)},
            {"gzip Parquet", compressBytes(toParquet(cells), "gzip")},
            {"gzip CSV", compressBytes(csv, "gzip")},
            {"zstd CSV", compressBytes(csv, "zstd")},
            {"zip with a hidden member",
             makeZipArchive({{"export/orders.csv", csv}, {"__MACOSX/._orders.csv", "junk"}})},
            {"XLSX with an empty sheet", makeWorkbookBytes({{"Orders", cells}, {"Sheet2", {}}})},
        });
    }

    void fingerprintIsIndependentOfFormat() {
        QFETCH(const std::string, bytes);
        QCOMPARE(computeFingerprint(bytes), computeFingerprint(toCsv(makeEdgeCaseInteractions())));
    }

    void fingerprintIsIndependentOfCsvDialect_data() {
        addFileRows({
            {"BOM and CRLF", "\xEF\xBB\xBFuser,item,rating,time\r\na,x,4.5,100\r\na,y,3.0,200\r\nb,x,1.5,300"},
            {"CR", "user,item,rating,time\ra,x,4.5,100\ra,y,3.0,200\rb,x,1.5,300\r"},
            {"decimal commas", "User ID;Item-ID;Rating;TIME\na;x;4,5;100,0\na;y;3,0;200,0\nb;x;1,5;300,0\n"},
            {"title and blank rows",
             "By user and item\n2021,,,\n\nuser,item,rating,time\na,x,4.5,100\n,,,\n\na,y,3.0,200\nb,x,1.5,300\n\n"},
            {"padded fields",
             " user , item , rating , time \n a , x , 4.5 , 100 \n a , y , - , 200 \n b , x , n/a , 300 \n"},
            {"padded quoted fields",
             "\"user\", \"item\", \"rating\", time\n\"a\", \"x\" , \"4,5\", 100\na, \"y\", 3, 200\n\"b\", x, 1, 300\n"},
            {"repeated header",
             "user,item,rating,time\na,x,4.5,100\nuser,item,rating,time\na,y,3.0,200,,\nb,x,1.5,300\n"},
            {"RecBole",
             "user_id:token\titem_id:token\trating:float\ttimestamp:float\na\tx\t4\t100\na\ty\t3\t200\nb\tx\t1\t300\n"},
            {"MovieLens", "a::x::4::100\na::y::3::200\nb::x::1::300\n"},
        });
    }

    void fingerprintIsIndependentOfCsvDialect() {
        QFETCH(const std::string, bytes);
        QCOMPARE(computeFingerprint(bytes),
                 computeFingerprint("user,item,rating,time\na,x,4.5,100\na,y,3.0,200\nb,x,1.5,300\n"));
    }

    void fileOrderIsPreservedWithoutTimestamps_data() {
        addFileRows({
            {"space-separated sequences", "7 c a b\n8 b a\n"},
            {"tab after the user", "7\tc a b\n8\tb a\n"},
            {"pairs", "7 c\n7 a\n8 b\n7 b\n8 a\n"},
            {"comma-separated sequences", "7,c,a,b\n8,b,a\n"},
            {"JSON object", R"({"7": ["c", "a", "b"], "8": ["b", "a"]})"},
            {"CSV with a header", "user,item\n7,c\n8,b\n7,a\n7,b\n8,a\n"},
        });
    }

    void fileOrderIsPreservedWithoutTimestamps() {
        QFETCH(const std::string, bytes);
        const Dataset dataset = m_tempWorkspace.loadFromText(bytes).dataset;
        QCOMPARE(formatUserHistory(dataset, "7"), "c a b");
        QCOMPARE(formatUserHistory(dataset, "8"), "b a");
        QVERIFY(dataset.times.empty());
    }

    void headerlessTableIsNotParsedAsSequences() {
        QVERIFY_FAILS(InputError, "data.columns.user", m_tempWorkspace.loadFromText(headerlessCsv));
    }

    void headerlessTableIsMappedByColumnNumber() {
        const Strings assignments{"data.columns.user=1", "data.columns.item=2", "data.columns.time=4"};
        QCOMPARE(m_tempWorkspace.loadFromText(headerlessCsv, assignments).report.interactions, 3);
    }

    void amazonReleaseLoadsWithoutColumnMapping_data() {
        QTest::addColumn<QString>("release");
        for (const char* release : {"2014", "2018", "2023"}) QTest::newRow(release) << release;
    }

    void amazonReleaseLoadsWithoutColumnMapping() {
        QFETCH(const QString, release);
        const fs::path directory = ITSREC_SOURCE_DIR "/tests/core/data/amazon/" + release.toStdString();
        const Dataset dataset =
            m_tempWorkspace.loadFromSource({directory / "reviews.json", directory / "meta.json"}).dataset;
        QCOMPARE(dataset.itemIds, Strings{"0005"});
        QCOMPARE(dataset.titles[0], "Kid's café");
        QCOMPARE(dataset.descriptions[0], "Red 'n' round");
        QCOMPARE(dataset.times[0], 1'400'000'000'000'000'000);
        QCOMPARE(dataset.reviews.at(0).votes, 1234);
        QCOMPARE(ReviewReader(dataset).readText(dataset.reviews[0]), "Fine & dandy");
    }

    void jsonVotePairYieldsFirstElement() {
        const Json row{{"user", "a"}, {"item", "x"}, {"review", "fine"}, {"helpful", {12, 345}}};
        QCOMPARE(m_tempWorkspace.loadFromText(row.dump()).dataset.reviews.at(0).votes, 12);
    }

    void jsonKeyBeyondDetectionSampleIsMapped() {
        std::string text;
        for (int row = 0; row < 30'000; ++row)
            text += fmt::format(R"({{"user": "u{}", "item": "i", "review": "fine", "time": 5}})", row) + '\n';
        text += R"({"user": "z", "item": "i", "review": "fine", "time": 5, "vote": "7"})";
        QVERIFY(m_tempWorkspace.loadFromText(text).dataset.hasVotes());
    }

    void numericIdsAreReadVerbatim_data() {
        const Strings ids{"007", "12345678901234567890", "12345678901234567891", "1e5", "7", "NA"};
        std::string csv = "user,item\n";
        std::string jsonLines;
        for (const std::string& id : ids) {
            const std::string jsonValue = id == "007" || id == "NA" ? '"' + id + '"' : id;
            csv += "u," + id + '\n';
            jsonLines += fmt::format(R"({{"user": "u", "item": {}}})", jsonValue) + '\n';
        }
        const Cells sheet{{"user", "item"}, {"u", "007"}, {"u", "7"}, {"u", "9780306406157"}};
        QTest::addColumn<std::string>("bytes");
        QTest::addColumn<Strings>("expectedIds");
        QTest::newRow("CSV") << csv << ids;
        QTest::newRow("JSON Lines") << jsonLines << ids;
        QTest::newRow("XLSX") << makeWorkbookBytes({{"A", sheet}}) << Strings{"007", "7", "9780306406157"};
    }

    void numericIdsAreReadVerbatim() {
        QFETCH(const std::string, bytes);
        QFETCH(const Strings, expectedIds);
        QCOMPARE(m_tempWorkspace.loadFromText(bytes).dataset.itemIds, expectedIds);
    }

    void undeclaredEncodingIsRejected_data() { addEncodingRows(); }

    void undeclaredEncodingIsRejected() {
        QFETCH(const std::string, bytes);
        QFETCH(const int, firstInvalidLine);
        QVERIFY_FAILS(
            InputError,
            fmt::format("line {}: invalid UTF-8 text. If this is a text file, set data.encoding", firstInvalidLine),
            computeFingerprint(bytes));
    }

    void declaredEncodingMatchesUtf8_data() { addEncodingRows(); }

    void declaredEncodingMatchesUtf8() {
        QFETCH(const std::string, bytes);
        const std::string encoding = QTest::currentDataTag();
        QCOMPARE(computeFingerprint(bytes, {"data.encoding=" + encoding}), computeFingerprint(utf8Csv));
    }

    void invalidCsvRowsAreRejectedIndividually() {
        const std::string csv =
            "user,item,time,review\na,x,1,\"two\nlines\"\n\n,x,2,\na,y,soon,\na,z,3,too,many\n"
            "a,v,4,\"12 inch\na,w,5,fine\nb,x,6,\"Best\" cable\nb,y,7,\n";
        const ImportReport report = m_tempWorkspace.loadFromText(csv).report;
        QCOMPARE(report.interactions, 5);
        Strings rejections;
        for (const RejectedRow& row : report.rejected)
            rejections.push_back(fmt::format("{}: {}", row.line, row.reason));
        QCOMPARE(rejections, (Strings{"5: missing user id", "6: timestamp \"soon\" is not a date or a number",
                                      "7: the row has 5 fields, but the header has 4"}));
    }

    void invalidJsonLineIsRejectedIndividually() {
        const ImportReport report =
            m_tempWorkspace.loadFromText("{\"user\": 1, \"item\": 2}\n{\"user\": 1, \"it\n{\"user\": 1, \"item\": 3}\n")
                .report;
        QCOMPARE(report.rejectedRows, 1);
        QCOMPARE(report.rejected[0].line, 2);
    }

    void truncatedBinaryFileIsRejected_data() {
        const Cells cells = makeRandomInteractions(1);
        const std::string csv = toCsv(cells);
        addFileRows({{"gzip", compressBytes(csv, "gzip")},
                     {"zstd", compressBytes(csv, "zstd")},
                     {"zip", makeZipArchive({{"a.csv", csv}})},
                     {"Parquet", toParquet(cells)}});
    }

    void truncatedBinaryFileIsRejected() {
        QFETCH(const std::string, bytes);
        QVERIFY_FAILS(InputError, "truncated or corrupt", computeFingerprint(bytes.substr(0, bytes.size() / 2)));
    }

    void invalidTextFileIsRejected_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("expectedMessage");
        QTest::newRow("truncated JSON") << R"({"7": ["c", "a"], "8": [2, )" << "is truncated";
        QTest::newRow("empty") << "" << "is empty";
        QTest::newRow("header only") << "user,item,time\n" << "a header but no rows";
        QTest::newRow("majority of rows invalid") << "user,item,time\na,x,1\na,y,?\na,z,?\n"
                                                  << "More than half of the rows";
    }

    void invalidTextFileIsRejected() {
        QFETCH(const QString, text);
        QFETCH(const QString, expectedMessage);
        QVERIFY_FAILS(InputError, expectedMessage.toStdString(), computeFingerprint(text.toStdString()));
    }

    void missingFileIsRejected() {
        QVERIFY_FAILS(InputError, "No such file",
                      m_tempWorkspace.loadFromSource({m_tempWorkspace.getPath("absent.csv")}));
    }

    void multipleSheetsRequireSheetSetting() {
        QVERIFY_FAILS(InputError, "contains Orders, Products. Set data.sheet",
                      m_tempWorkspace.loadFromSource({writeTwoSheetWorkbook()}));
    }

    void sheetSettingsSelectOneSheetPerRole() {
        const fs::path file = writeTwoSheetWorkbook();
        const Strings assignments{"data.sheet=orders", "data.items.sheet=Products"};
        QCOMPARE(m_tempWorkspace.loadFromSource({file, file}, assignments).dataset.titles, Strings{"Lamp"});
    }

    void lineLengthLimitIsEnforced() {
        QVERIFY_FAILS(InputError, "longer than 32 MiB", computeFingerprint("user,item\n" + std::string(40 << 20, 'x')));
    }

    void compressionRatioLimitIsEnforced() {
        QVERIFY_FAILS(InputError, "250 times its size",
                      computeFingerprint(compressBytes("user,item\n" + std::string(90 << 20, '\n'), "zstd")));
    }

    void nestingDepthLimitIsEnforced_data() {
        const std::string nestedObject =
            R"({"user": "a", "item": )" + std::string(100'000, '[') + std::string(100'000, ']') + "}\n";
        addFileRows({{"JSON document", nestedObject}, {"JSON Lines", nestedObject + nestedObject}});
    }

    void nestingDepthLimitIsEnforced() {
        QFETCH(const std::string, bytes);
        QVERIFY_FAILS(InputError, "deeper than 64 levels", computeFingerprint(bytes));
    }

    /// A property test: CSV cells with random separators, quotes and line breaks must match their JSON encoding.
    void randomQuotedCellsMatchJsonLines() {
        Random random(1);
        for (int iteration = 0; iteration < 50; ++iteration) {
            Cells cells{{"user", "item", "review"}};
            for (int row = 0; row < 20; ++row) {
                std::string text = "a";
                for (int64_t remaining = random.nextInt(12); remaining > 0; --remaining)
                    text += random.choice(std::string_view("ab ,;\"\n\t|'"));
                cells.push_back({"u", std::to_string(row), text});
            }
            QCOMPARE(computeFingerprint(toCsv(cells, random.choice(std::string_view(",;\t")))),
                     computeFingerprint(toJsonLines(cells)));
        }
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(FileFormatsTest)
#include "file_formats_test.moc"
