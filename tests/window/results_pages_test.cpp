#include <qcustomplot.h>

#include <QSignalSpy>

#include "runner/study_bundle.h"
#include "support/cli_process.h"
#include "support/fixtures.h"
#include "window/window_driver.h"

namespace itsrec::test {

class ResultsPagesTest : public QObject {
    Q_OBJECT

    static Study makeTitleStudy(const TempWorkspace& tempWorkspace) {
        Cells cells = makeRandomInteractions(1, 120);
        for (Strings& row : cells)
            row.push_back(&row == &cells.front()
                              ? "title"
                              : fmt::format("<b>lamp</b> {} &lt;i&gt;kind{}", row[1], row[1].back()));
        return {
            .name = "lamps",
            .data = {tempWorkspace.createFile("orders.csv", toCsv(cells))},
            .settings = makeSettings({"text.encoder=lexical", "train.epochs=3"}),
            .variants = {{"ID only", makeSettings({"text.fields="})}, {"title", makeSettings({"text.fields=title"})}},
            .seeds = {1, 2}};
    }

    /// Trains one SASRec run, whose id is 1.
    static Run trainSingleRun(TempWorkspace& tempWorkspace) {
        return tempWorkspace.trainModel({tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1)))},
                                        {"model.kind=sasrec", "threads=1"});
    }

    static void waitForRecommendations(WindowDriver& driver) {
        driver.waitUntil("ten recommendations", [&] { return driver.getTable("firstList").rowCount == 10; });
    }

    /// Selects HR@5 under sampled ranking on the Compare page, and returns the first digits of the first variant's
    /// value.
    static std::string showSampledHitRate(WindowDriver& driver) {
        driver.clickWidget("compare");
        driver.selectComboBoxItem("metric", "HR");
        driver.selectComboBoxItem("cutOff", "5");
        driver.selectComboBoxItem("protocol", "sampled ranking");
        driver.waitForText("protocolName", "time split, sampled ranking (100 negatives)");
        return driver.getTable("results").row(0)[4].toDisplayString().substr(0, 5);
    }

    /// Waits for a message box, closes it, and returns its text.
    static QString dismissWarning(WindowDriver& driver) {
        const auto* messageBox = driver.findWidget<QMessageBox>({});
        QString text = messageBox->text();
        QTest::mouseClick(messageBox->button(QMessageBox::Ok), Qt::LeftButton);
        return text;
    }

    /// A finished makeTitleStudy(), for the tests that do not modify their workspace.
    TempWorkspace m_readOnlyWorkspace;

private slots:
    void initTestCase() { m_readOnlyWorkspace.runStudy(makeTitleStudy(m_readOnlyWorkspace)); }
    void cleanup() { fs::remove(m_readOnlyWorkspace.getPath("workspace/window.ini")); }

    void deletedRunsAreRestoredWithTheirLabels() {
        TempWorkspace tempWorkspace;
        tempWorkspace.runStudy(makeTitleStudy(tempWorkspace));
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.pressKey(Qt::Key_4, Qt::ControlModifier);
        driver.waitForColumn("history", "Seed", "2 seeds 2 seeds");
        driver.clickRow("history", 0);
        driver.typeText("runName", "<i>titles");
        driver.typeText("runTags", "keep, spring");
        driver.waitForColumn("history", "Tags", "keep, spring ");
        QCOMPARE(tempWorkspace.getWorkspace().runs.getRun(4).plan.name, "<i>titles");

        driver.clickWidget("deleteRuns");
        driver.waitForColumn("history", "Name", "ID only");
        QCOMPARE(tempWorkspace.getWorkspace().runs.listRuns().size(), 2U);
        driver.clickWidget("runsNoteAction");
        driver.waitForColumn("history", "Name", "<i>titles ID only");
    }

    void runListStateAndThemePersistAfterReopening() {
        TempWorkspace tempWorkspace;
        tempWorkspace.runStudy(makeTitleStudy(tempWorkspace));
        tempWorkspace.getWorkspace().runs.setLabel({2, 4}, RunLabel::Tags, "keep, spring");
        {
            WindowDriver driver(tempWorkspace.getPath("workspace"));
            driver.clickWidget("runs");
            driver.clickWidget("groupSeeds");
            driver.waitForColumn("history", "Run", "4 3 2 1");
            driver.clickHeader("history", "Test NDCG@10");
            constexpr int validationColumn = 5;
            QCOMPARE(driver.findWidget<QTableView>("history")->horizontalHeader()->sortIndicatorSection(),
                     validationColumn);
            driver.clickHeader("history", "Seed");
            driver.triggerMenuAction(driver.findWidget("moreRuns"), "Columns…");
            driver.triggerMenuAction(driver.findWidget<QMenu>("columns"), "Data");
            driver.typeText("search", "SPRING");
            driver.waitForColumn("history", "Run", "2 4");
            driver.clickWidget("theme");
            driver.window.close();
        }
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.waitForColumn("history", "Run", "2 4");
        QVERIFY(driver.findWidget<QTableView>("history")->isColumnHidden(2));
        QVERIFY(driver.window.palette().window().color().lightness() < 100);
    }

    void statusFilterIsIndependentOfItsLabels() {
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        driver.clickWidget("runs");
        auto* statusCombo = driver.findWidget<QComboBox>("statusFilter");
        statusCombo->setItemText(statusCombo->findText("finished"), "Done");
        driver.selectComboBoxItem("statusFilter", "failed");
        driver.waitForColumn("history", "Name", "");
        driver.selectComboBoxItem("statusFilter", "Done");
        driver.waitForColumn("history", "Name", "title ID only");
    }

    void actionsApplyToSelectedRuns() {
        TempWorkspace tempWorkspace;
        tempWorkspace.runStudy(makeTitleStudy(tempWorkspace));
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("runs");
        driver.waitForColumn("history", "Name", "title ID only");
        driver.clickWidget("setBaseline");
        driver.waitForColumn("history", "Name", "title (baseline) ID only");
        driver.clickRow("history", 1);
        driver.clickWidget("copyCommand");
        QCOMPARE(QApplication::clipboard()->text().count("itsrec train"), 2);
        driver.clickWidget("compareRuns");
        driver.waitForColumn("results", "Variant", "ID only title");
        QCOMPARE(driver.findWidget<QComboBox>("baseline")->currentText(), "title");

        driver.clickWidget("runs");
        driver.clickWidget("cloneRuns");
        driver.waitForText("summary", "2 runs, all already done");
    }

    void resultTableIsExported_data() {
        QTest::addColumn<QString>("format");
        QTest::addColumn<QString>("fileName");
        QTest::newRow("CSV") << "CSV" << "table.csv";
        QTest::newRow("Excel") << "Excel" << "table.xlsx";
        QTest::newRow("LaTeX") << "LaTeX" << "table.tex";
        QTest::newRow("Markdown") << "Markdown" << "table.md";
        QTest::newRow("JSON") << "JSON" << "table.json";
    }

    void resultTableIsExported() {
        QFETCH(const QString, format);
        QFETCH(const QString, fileName);
        const fs::path file = m_readOnlyWorkspace.getPath(fileName.toStdString());
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        const std::string metricText = showSampledHitRate(driver);
        QCOMPARE(driver.getTable("results").headers[4], "HR@5");
        driver.clickWidget("exportResults");
        driver.selectComboBoxItem("format", format);
        QVERIFY(driver.findWidget<QPlainTextEdit>("preview")->toPlainText().contains("HR@5"));
        driver.clickWidget("saveExport");
        driver.acceptFileDialog({fs::path(file).replace_extension()});
        driver.waitUntil("the exported file", [&] { return fs::exists(file); });
        QVERIFY(readFile(file).find(file.extension() == ".xlsx" ? "PK" : metricText.substr(0, 4)) != std::string::npos);
    }

    void resultTableIsCopiedAsTsv() {
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        driver.clickWidget("compare");
        driver.clickWidget("exportResults");
        driver.clickWidget("copyExport");
        QVERIFY(QApplication::clipboard()->text().startsWith("Variant\tn\t"));
    }

    void plotIsExported_data() {
        QTest::addColumn<QString>("fileName");
        QTest::addColumn<QByteArray>("expectedPrefix");
        QTest::newRow("PNG") << "plot.png" << QByteArray("\x89PNG");
        QTest::newRow("PDF") << "plot.pdf" << QByteArray("%PDF");
        QTest::newRow("SVG") << "plot.svg" << QByteArray("<?xml");
    }

    void plotIsExported() {
        QFETCH(const QString, fileName);
        QFETCH(const QByteArray, expectedPrefix);
        const fs::path file = m_readOnlyWorkspace.getPath(fileName.toStdString());
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        driver.clickWidget("compare");
        driver.openTab(1);
        driver.triggerMenuAction(driver.findWidget("chart1"), "Export…");
        driver.acceptFileDialog({file});
        QVERIFY(readFile(file).starts_with(expectedPrefix.toStdString()));
        if (file.extension() == ".svg") QVERIFY(readFile(file).find("ID only") != std::string::npos);
    }

    void unavailableSectionShowsReason() {
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        driver.clickWidget("compare");
        driver.openTab(3);
        QVERIFY(driver.getBannerText("absence").starts_with("This study varies no"));
    }

    void htmlReportUsesSelectedMetric() {
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        const std::string metricText = showSampledHitRate(driver);
        driver.clickWidget("exportReport");
        driver.acceptFileDialog({m_readOnlyWorkspace.getPath("report.html")});
        driver.waitUntilIdle();
        QVERIFY(readFile(m_readOnlyWorkspace.getPath("report.html")).find(metricText) != std::string::npos);
    }

    void exportedBundleIsImported() {
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        driver.clickWidget("compare");
        driver.triggerMenuAction(driver.findWidget("moreResults"), "Bundle the results…");
        driver.acceptFileDialog({m_readOnlyWorkspace.getPath("bundle.zip")});
        driver.waitUntilIdle();

        const TempWorkspace importWorkspace;
        WindowDriver importDriver(importWorkspace.getPath("workspace"));
        importDriver.clickWidget("runs");
        importDriver.clickWidget("importBundle");
        importDriver.acceptFileDialog({m_readOnlyWorkspace.getPath("bundle.zip")});
        importDriver.waitForColumn("history", "Status", "finished finished");
    }

    void secondImportDoesNotHideFailureOfFirst() {
        const TempWorkspace tempWorkspace;
        const fs::path corruptBundle = tempWorkspace.createFile("corrupt.zip", "text");
        const Workspace& source = m_readOnlyWorkspace.getWorkspace();
        exportStudyBundle(source, source.studies.listStudies().front(), false, tempWorkspace.getPath("valid.zip"), {});
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("runs");
        {
            const WorkerBlocker blocker(driver);
            for (const fs::path& file : {corruptBundle, tempWorkspace.getPath("valid.zip")}) {
                driver.clickWidget("importBundle");
                driver.acceptFileDialog({file});
            }
        }
        driver.waitForColumn("history", "Status", "finished finished");
        QVERIFY(driver.getBannerText("runsProblem").find("corrupt.zip") != std::string::npos);
    }

    void secondExportDoesNotCancelFirst() {
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        driver.clickWidget("inspect");
        waitForRecommendations(driver);
        driver.findWidget<QComboBox>("topK")->setItemText(1, "Twenty");  // The value must not be parsed from the label.
        {
            const WorkerBlocker blocker(driver);
            driver.clickWidget("exportRecommendations");
            driver.acceptFileDialog({m_readOnlyWorkspace.getPath("top10.csv")});
            driver.selectComboBoxItem("topK", "Twenty");
            driver.clickWidget("exportRecommendations");
            driver.acceptFileDialog({m_readOnlyWorkspace.getPath("top20.csv")});
        }
        driver.waitUntilIdle();
        QVERIFY(driver.getBannerText("inspectNote").starts_with("Wrote"));
        QCOMPARE(std::ranges::count(readFile(m_readOnlyWorkspace.getPath("top10.csv")), '\n'), 1201);
        QCOMPARE(std::ranges::count(readFile(m_readOnlyWorkspace.getPath("top20.csv")), '\n'), 2401);
    }

    void closingDuringExportAsksForConfirmation() {
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        const WorkerBlocker blocker(driver);
        QVERIFY(!driver.window.close());
        QVERIFY(driver.findWidget<QMessageBox>({})->text().contains("export"));
    }

    void laterWriteDoesNotHideFailureOfEarlierWrite() {
        TempWorkspace tempWorkspace;
        trainSingleRun(tempWorkspace);
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("runs");
        {
            const WorkerBlocker blocker(driver);
            driver.window.findChild<ui::SessionController*>()->modifyWorkspace(
                [](Workspace&) { throw RuntimeError("The first write failed."); });
            driver.typeText("runTags", "second");
        }
        QCOMPARE(dismissWarning(driver), "The first write failed.");
        driver.waitForColumn("history", "Tags", "second");
    }

    void exportDoesNotReplaceInputFile_data() {
        QTest::addColumn<QStringList>("clickedWidgets");
        QTest::addColumn<QString>("contextMenuOwner");
        QTest::newRow("recommendations") << QStringList{"inspect", "exportRecommendations"} << "";
        QTest::newRow("table") << QStringList{"compare", "exportResults", "saveExport"} << "";
        QTest::newRow("report") << QStringList{"compare", "exportReport"} << "";
        QTest::newRow("plot") << QStringList{"compare"} << "chart1";
        QTest::newRow("study file") << QStringList{"runs", "cloneRuns", "saveStudy"} << "";
    }

    void exportDoesNotReplaceInputFile() {
        QFETCH(const QStringList, clickedWidgets);
        QFETCH(const QString, contextMenuOwner);
        const fs::path inputFile = m_readOnlyWorkspace.getPath("orders.csv");
        const std::string expectedContent = readFile(inputFile);
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        for (const QString& name : clickedWidgets) {
            driver.clickWidget(name);
            driver.waitUntilIdle();
        }
        if (!contextMenuOwner.isEmpty()) {
            driver.openTab(1);
            driver.triggerMenuAction(driver.findWidget(contextMenuOwner), "Export…");
        }
        driver.acceptFileDialog({inputFile});
        QVERIFY(dismissWarning(driver).contains("is not overwritten"));
        driver.waitUntilIdle();
        QVERIFY(readFile(inputFile) == expectedContent);
    }

    void rerunOnNewDataListsEffectsOfBothDatasets() {
        TempWorkspace tempWorkspace;
        Study study = makeTitleStudy(tempWorkspace);
        study.variants[1] = {"reviews", makeSettings({"text.fields=reviews"})};
        tempWorkspace.runStudy(study);
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("compare");
        driver.triggerMenuAction(driver.findWidget("moreResults"), "Rerun on new data…");
        driver.acceptFileDialog({tempWorkspace.createFile("autumn.csv", toCsv(makeRandomInteractions(2)))});
        driver.clickWidget("trainNoteAction");
        driver.waitForColumn("results", "Data", "orders orders autumn autumn");
    }

    void inspectComparesTwoRuns() {
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        driver.clickWidget("inspect");
        driver.selectComboBoxItem("secondRun", "Run 1");
        driver.waitUntil("the second list", [&] { return driver.getTable("secondList").rowCount == 10; });
        driver.waitUntilIdle();
        const Row improvedUserRow = driver.getTable("users").row(0);
        QVERIFY(improvedUserRow[2].number < improvedUserRow[1].number);
        double attentionSum = 0;
        const Table history = driver.getTable("userHistory");
        for (const Row& row : *history.getAllRows()) attentionSum += row.at(2).number.value_or(0);
        QVERIFY(std::abs(attentionSum - 1) < 1e-4);
        QCOMPARE(driver.getTable("neighbours").rowCount, 10);
        QCOMPARE(driver.findWidget<QLabel>("target")->textFormat(), Qt::PlainText);
    }

    void customHistoryRecommendationsMatchCli() {
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        driver.clickWidget("inspect");
        driver.selectComboBoxItem("secondRun", "Run 1");
        driver.openTab(1);
        driver.typeText("itemSearch", "LAMP i17");
        driver.waitForColumn("itemSearchMatches", "Item", "i17");
        driver.clickWidget("addItem");
        driver.waitForText("target", "Custom history");
        Strings cliItemIds;
        for (const Json& entry :
             Json::parse(runCli(m_readOnlyWorkspace, {"recommend", "1", "--history", "i17", "--json"}).standardOutput))
            cliItemIds.push_back(entry["item"]);
        QCOMPARE(driver.getColumnText("secondList", "Item"), fmt::format("{}", fmt::join(cliItemIds, " ")));
    }

    void inspectWorksWhileAnotherProcessTrains() {
        TempWorkspace tempWorkspace;
        const Run run = trainSingleRun(tempWorkspace);
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.waitUntilIdle();
        CliProcess trainer(tempWorkspace,
                           {"train", run.plan.source.interactions, "--set", "model.kind=sasrec", "--set",
                            "train.epochs=99999", "--set", "train.patience=99999", "--set", "threads=1"});
        driver.clickWidget("train");
        driver.waitForColumn("queue", "Status", "running");
        driver.clickWidget("inspect");
        waitForRecommendations(driver);

        trainer.kill();
        trainer.waitForResult();
        driver.clickWidget("train");
        driver.waitForColumn("queue", "Status", "interrupted");
        QCOMPARE(driver.findWidget<QPushButton>("trainNoteAction")->text(), "Continue the queue");
    }

    void missingWeightsAreRebuiltByWorkerPool() {
        TempWorkspace tempWorkspace;
        const Run run = trainSingleRun(tempWorkspace);
        const Workspace& workspace = tempWorkspace.getWorkspace();
        fs::remove(workspace.paths.getCheckpointFile(run.id));
        const int64_t initialRevision = workspace.runs.getRevision();
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("inspect");
        QVERIFY(driver.getBannerText("inspectProblem").find("weights of run 1") != std::string::npos);
        QCOMPARE(workspace.runs.getRevision(), initialRevision);

        QSignalSpy poolSpy(driver.window.findChild<ui::SessionController*>(), &ui::SessionController::queueFinished);
        QCOMPARE(driver.findWidget<QPushButton>("inspectProblemAction")->text(), "Rebuild the weights");
        driver.clickWidget("inspectProblemAction");
        waitForRecommendations(driver);
        driver.waitUntilIdle();
        QCOMPARE(poolSpy.count(), 1);
        QCOMPARE(driver.findWidget<QComboBox>("firstRun")->currentData().toLongLong(), run.id);
        QCOMPARE(workspace.runs.listRuns().size(), 1U);
    }

    void rejectedRebuildIsOfferedAsNewRun() {
        TempWorkspace tempWorkspace;
        Workspace& workspace = tempWorkspace.getWorkspace();
        // Run 2 has another seed than run 1 but the same ranks, which training it cannot reproduce.
        RunRecord record{.run = trainSingleRun(tempWorkspace)};
        record.ranks = workspace.runs.findAllRanks(record.run.id).value_or(RunRanks());
        record.run.plan.settings.set("seed", 99);
        record.run.plan = computeRunHashes(record.run.plan);
        workspace.runs.importRun(record);

        // In the second window, the rebuild has already finished when it is requested.
        for (int windowIndex = 0; windowIndex < 2; ++windowIndex) {
            WindowDriver driver(tempWorkspace.getPath("workspace"));
            driver.clickWidget("inspect");
            driver.selectComboBoxItem("firstRun", "Run 2");
            driver.clickWidget("inspectProblemAction");
            driver.waitUntil("the new run to be offered", [&] {
                return driver.findWidget<QPushButton>("inspectProblemAction")->text() == "Inspect run 3";
            });
            QVERIFY(driver.getBannerText("inspectProblem").find("did not reproduce") != std::string::npos);
            driver.clickWidget("inspectProblemAction");
            waitForRecommendations(driver);
            QCOMPARE(driver.findWidget<QComboBox>("firstRun")->currentData().toLongLong(), 3);
            QCOMPARE(workspace.runs.listRuns().size(), 3U);
        }
    }

    void failedLoadCanBeRetried() {
        TempWorkspace tempWorkspace;
        const Run run = trainSingleRun(tempWorkspace);
        const fs::path datasetDirectory =
            tempWorkspace.getWorkspace().paths.getDatasetDirectory(run.plan.datasetFingerprint);
        fs::rename(datasetDirectory, tempWorkspace.getPath("moved"));
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("inspect");
        QCOMPARE(driver.findWidget<QPushButton>("inspectProblemAction")->text(), "Retry");
        QVERIFY(driver.window.findChild<QWidget*>("inspectPanes")->isEnabled());

        fs::rename(tempWorkspace.getPath("moved"), datasetDirectory);
        driver.clickWidget("inspectProblemAction");
        waitForRecommendations(driver);
    }

    void stoppedLoadCanBeRetried() {
        WindowDriver driver(m_readOnlyWorkspace.getPath("workspace"));
        {
            const WorkerBlocker blocker(driver);
            driver.clickWidget("inspect");
            driver.clickWidget("stop");
        }
        QCOMPARE(driver.findWidget<QPushButton>("inspectNoteAction")->text(), "Retry");
        QVERIFY(driver.window.findChild<QWidget*>("inspectPanes")->isEnabled());
        driver.clickWidget("inspectNoteAction");
        waitForRecommendations(driver);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(ResultsPagesTest)
#include "results_pages_test.moc"
