#include "data/readers/table_reader.h"
#include "report/writers/export.h"
#include "support/temp_workspace.h"

namespace itsrec::test {

class ExportsTest : public QObject {
    Q_OBJECT

    TempWorkspace m_tempWorkspace;

    static Table makeSpecialCharacterTable() {
        Cell mean = Cell::fromNumber(0.05121);
        mean.deviation = 0.001;
        mean.isBold = true;
        Cell change = Cell::fromNumber(-0.002);
        change.interval = {-0.003, 0.001};
        change.isSigned = true;
        Table table{.caption = "On 100% of data_1", .headers = {"Variant", "NDCG", "Change"}, .notes = {"A note."}};
        table.setRows({{"=1+1", mean, {}}, {"50%_a&b", Cell::fromNumber(0.04), change}, {"<b>x|y</b>", {}, {}}});
        return table;
    }

    std::string exportAndReadFile(const std::string& name) const {
        exportTable(makeSpecialCharacterTable(), m_tempWorkspace.createFile(name, ""));
        return readFile(m_tempWorkspace.getPath(name));
    }

    static Table makeLabeledTable() {
        Table table{.headers = {"p (Holm)"}, .labels = {{"p (Holm)", "Adjusted p-value"}}};
        table.setRows({{Cell::fromLabeledText("chosen", "best on validation")}});
        return table;
    }

    /// Returns a table that requests a stop on `stopSource` when its row `stopIndex` is generated, and counts the rows
    /// that are generated afterwards in `lateRowCount`.
    static Table makeCancellingTable(int64_t stopIndex, std::stop_source& stopSource, int& lateRowCount) {
        return {
            .headers = {"Index"}, .rowCount = 20'000, .row = [stopIndex, &stopSource, &lateRowCount](int64_t index) {
                if (stopSource.stop_requested()) ++lateRowCount;
                if (index == stopIndex) stopSource.request_stop();
                return Row{Cell::fromCount(index)};
            }};
    }

    static void addFormatRows() {
        QTest::addColumn<std::string>("extension");
        for (const ExportFormat& format : getExportFormats()) QTest::newRow(format.label.c_str()) << format.extension;
    }

    static int64_t countFiles(const TempWorkspace& tempWorkspace) {
        return std::distance(fs::directory_iterator(tempWorkspace.getPath("")), {});
    }

private slots:
    void csvStoresUnformattedNumbersAndEscapesFormulas() {
        QCOMPARE(exportAndReadFile("t.csv"),
                 "Variant,NDCG,NDCG SD,Change,Change low,Change high,Caption\n"
                 "'=1+1,0.05121,0.001,,,,On 100% of data_1 A note.\n"
                 "50%_a&b,0.04,,-0.002,-0.003,0.001,\n"
                 "<b>x|y</b>,,,,,,\n");
    }

    void xlsxStoresNumbersAndFormulaTextAsValues() {
        exportAndReadFile("t.XLSX");
        const auto sheet =
            openTable({.file = m_tempWorkspace.getPath("t.XLSX"),
                       .isKnownColumn = [](std::string_view name) { return name == "Variant" || name == "NDCG"; }});
        QVERIFY(sheet->readNextRow());
        QCOMPARE(sheet->getCell(0), "=1+1");
        QVERIFY(parseNumber<double>(sheet->getCell(1)) == 0.05121);
    }

    void latexEscapesSpecialCharacters() {
        const std::string latex = exportAndReadFile("t.tex");
        for (const char* line : {R"(\caption{On 100\% of data\_1})", R"(=1+1 & \textbf{0.0512 $\pm$ 0.0010} &  \\)",
                                 R"(50\%\_a\&b & 0.0400 & )", R"($-$0.0020\\{[}$-$0.0030, +0.0010{]})",
                                 R"(\textless{}b\textgreater{}x\textbar{}y)"}) {
            QVERIFY2(latex.find(line) != std::string::npos, line);
        }
    }

    void markdownEscapesSpecialCharacters() {
        const std::string markdown = exportAndReadFile("t.md");
        for (const char* line :
             {"| =1+1 | **0.0512 ± 0.0010** |  |", R"(| 50%\_a&amp;b |)", R"(| &lt;b&gt;x\|y&lt;/b&gt; |)"}) {
            QVERIFY2(markdown.find(line) != std::string::npos, line);
        }
    }

    void jsonStoresUnescapedValues() {
        const Json json = Json::parse(exportAndReadFile("t.json"));
        QVERIFY(json["rows"][0]["Variant"] == "=1+1" && json["rows"][1]["Change low"] == -0.003 &&
                json["rows"][2]["NDCG"].is_null());
    }

    void onlyDisplayFormatsUseLabels_data() {
        QTest::addColumn<std::string>("fileName");
        QTest::addColumn<bool>("usesLabels");
        QTest::newRow("CSV") << std::string("labels.csv") << false;
        QTest::newRow("JSON") << std::string("labels.json") << false;
        QTest::newRow("Markdown") << std::string("labels.md") << true;
        QTest::newRow("LaTeX") << std::string("labels.tex") << true;
    }

    void onlyDisplayFormatsUseLabels() {
        QFETCH(const std::string, fileName);
        QFETCH(const bool, usesLabels);
        const fs::path file = m_tempWorkspace.createFile(fileName, "");
        exportTable(makeLabeledTable(), file);
        const QString content = QString::fromStdString(readFile(file));
        QCOMPARE(content.contains("Adjusted p-value"), usesLabels);
        QCOMPARE(content.contains("best on validation"), usesLabels);
        QCOMPARE(content.contains("p (Holm)"), !usesLabels);
        QCOMPARE(content.contains("chosen"), !usesLabels);
    }

    void terminalTextUsesLabels() {
        QCOMPARE(formatAsText(makeLabeledTable()), "\n  Adjusted p-value\n  best on validation\n");
    }

    void failedExportKeepsExistingFile_data() { addFormatRows(); }

    void failedExportKeepsExistingFile() {
        QFETCH(const std::string, extension);
        Table failingTable = makeSpecialCharacterTable();
        failingTable.row = [getRow = failingTable.row](int64_t index) {
            return index < 2 ? getRow(index) : throw RuntimeError("The disk is full.");
        };
        const TempWorkspace tempWorkspace;
        const fs::path file = tempWorkspace.createFile("old" + extension, "old");
        QVERIFY_FAILS(RuntimeError, "disk is full", exportTable(failingTable, file));
        QCOMPARE(readFile(file), "old");
        QCOMPARE(countFiles(tempWorkspace), 1);
    }

    void cancelledExportStopsAndKeepsExistingFile_data() { addFormatRows(); }

    void cancelledExportStopsAndKeepsExistingFile() {
        QFETCH(const std::string, extension);
        std::stop_source stopSource;
        int lateRowCount = 0;
        const Table table = makeCancellingTable(15'000, stopSource, lateRowCount);
        const TempWorkspace tempWorkspace;
        const fs::path file = tempWorkspace.createFile("old" + extension, "old");
        QVERIFY_THROWS_EXCEPTION(CancelledError, exportTable(table, file, {.stopToken = stopSource.get_token()}));
        QCOMPARE(lateRowCount, 0);
        QCOMPARE(readFile(file), "old");
        QCOMPARE(countFiles(tempWorkspace), 1);
    }

    void cancelledTextFormattingStops() {
        std::stop_source stopSource;
        int lateRowCount = 0;
        const Table table = makeCancellingTable(10, stopSource, lateRowCount);
        QVERIFY_THROWS_EXCEPTION(CancelledError, formatAsText(table, {.stopToken = stopSource.get_token()}));
        QCOMPARE(lateRowCount, 0);
    }

    void cancellationDuringXlsxCompressionKeepsExistingFile() {
        std::stop_source stopSource;
        int stageCount = 0;
        const auto cancelSecondStage = [&](const Progress& progress) {
            if (!progress.fraction) ++stageCount;
            if (stageCount == 2) stopSource.request_stop();
        };
        const TempWorkspace tempWorkspace;
        const fs::path file = tempWorkspace.createFile("old.xlsx", "old");
        QVERIFY_THROWS_EXCEPTION(CancelledError,
                                 exportTable(makeSpecialCharacterTable(), file,
                                             {.stopToken = stopSource.get_token(), .onProgress = cancelSecondStage}));
        QCOMPARE(readFile(file), "old");
        QCOMPARE(countFiles(tempWorkspace), 1);
    }

    void unknownExtensionIsRejected() {
        QVERIFY_FAILS(InputError, "Use .csv, .xlsx",
                      exportTable(makeSpecialCharacterTable(), m_tempWorkspace.getPath("table.doc")));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(ExportsTest)
#include "exports_test.moc"
