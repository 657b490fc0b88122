#include <qcustomplot.h>

#include <QScopeGuard>

#include "support/fixtures.h"
#include "window/window_driver.h"

namespace itsrec::test {

class StudyPathTest : public QObject {
    Q_OBJECT

    /// A window on its own workspace.
    struct StudySession {
        TempWorkspace tempWorkspace;
        WindowDriver driver{tempWorkspace.getPath("workspace")};
    };

    /// Shared by the data rows of experimentSavesUnchanged(), so that each study also replaces the previous one.
    std::unique_ptr<StudySession> m_experimentSession;

    static void openSampleStudy(WindowDriver& driver) {
        driver.clickWidget("trySample");
        driver.clickWidget("toStudy");
    }

    static void setMaxEpochs(WindowDriver& driver, const QString& epochCount) {
        driver.clickWidget("advanced");
        driver.typeText("train.epochs", epochCount);
    }

    /// Loads `interactions` as orders.csv and opens the Study page.
    static void openFileStudy(WindowDriver& driver, const TempWorkspace& tempWorkspace, const Cells& interactions) {
        driver.clickWidget("openOwn");
        driver.acceptFileDialog({tempWorkspace.createFile("orders.csv", toCsv(interactions))});
        driver.clickWidget("toStudy");
    }

    static Study saveStudy(WindowDriver& driver, const fs::path& file) {
        driver.clickWidget("saveStudy");
        driver.acceptFileDialog({file});
        return Study::fromFile(file);
    }

    /// Starts two variants with `seedCount` seeds, one run at a time, and waits for the first epoch. The epoch limit
    /// and the patience are at their maximum, so a run ends only when the test stops it.
    static void startEndlessStudy(WindowDriver& driver, const QString& seedCount) {
        openSampleStudy(driver);
        driver.selectComboBoxItem("seeds", seedCount);
        setMaxEpochs(driver, "100000");
        driver.typeText("train.patience", "100000");
        driver.selectComboBoxItem("jobs", "1");
        driver.clickWidget("start");
        auto* plot = driver.findWidget<QCustomPlot>("ndcgPlot");
        driver.waitUntil("the first epoch", [&] { return plot->graphCount() > 1 && plot->graph(1)->dataCount() > 0; });
    }

    /// Opens the Compare page once `runCount` runs have finished. Until the window has read the status of every run,
    /// the first action of the banner can be to resume the queue.
    static void openResults(WindowDriver& driver, int runCount) {
        driver.waitForColumn("queue", "Status", fmt::format("{}", fmt::join(Strings(runCount, "finished"), " ")));
        driver.waitUntilIdle();
        driver.clickWidget("trainNoteAction");
    }

private slots:
    void ablationOnSampleMatchesCommandLineAndExports() {
        const TempWorkspace tempWorkspace;
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        openSampleStudy(driver);
        driver.clickWidget("dropOneField");
        setMaxEpochs(driver, "2");
        driver.clickWidget("start");
        openResults(driver, 12);
        driver.clickWidget("exportResults");
        driver.clickWidget("saveExport");
        driver.acceptFileDialog({tempWorkspace.getPath("table.csv")});
        driver.waitUntilIdle();
        const std::string table = readFile(tempWorkspace.getPath("table.csv"));
        QVERIFY2(table.find("\ntitle + description,3,") != std::string::npos, table.c_str());
        QVERIFY2(table.find("\ntitle + description + reviews,3,") != std::string::npos, table.c_str());
        QVERIFY2(table.find(DataSource::makeSample().getName() + ": time split") != std::string::npos, table.c_str());

        driver.clickWidget("train");
        QCOMPARE(driver.findWidget<QCustomPlot>("lossPlot")->graphCount(), 13);
        const Run allFieldsRun = Workspace(tempWorkspace.getPath("workspace")).runs.getRun(4);
        const std::string threadAssignment = fmt::format("threads={}", allFieldsRun.plan.settings.getThreadCount());
        const CliResult cliResult = runCli(
            TempWorkspace(), {"train", "sample", "--set", "train.epochs=2", "--set", threadAssignment, "--json"});
        QVERIFY(Json::parse(cliResult.standardOutput)["test"] == allFieldsRun.result.test);
    }

    void reviewPreviewSelectsConfiguredCount() {
        const TempWorkspace tempWorkspace;
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        openFileStudy(driver, tempWorkspace, makeRandomInteractions(1));
        driver.typeText("reviews.count", "2");
        driver.clickWidget("previewReviews");
        driver.waitUntil("the review table", [&] { return driver.getTable("reviewChoices").rowCount > 0; });
        QCOMPARE(QString::fromStdString(driver.getColumnText("reviewChoices", "helpful")).count("✓"), 2);
        driver.clickWidget("closeReviews");
    }

    void reopenedStudyRestoresSelectionAndReusesRuns() {
        const TempWorkspace tempWorkspace;
        {
            WindowDriver driver(tempWorkspace.getPath("workspace"));
            openFileStudy(driver, tempWorkspace, makeRandomInteractions(1));
            for (const char* name : {"helpful", "recent", "pop"}) driver.clickWidget(name);
            driver.typeText("reviews.count", "2");
            setMaxEpochs(driver, "1");
            auto* encoderCombo = driver.findWidget<QComboBox>("encoder");
            driver.selectComboBoxItem(
                "encoder", encoderCombo->itemText(encoderCombo->findData(QString::fromStdString(tfidfEncoderName))));
            driver.selectComboBoxItem("seeds", "2");
            driver.waitForText("summary", "9 runs, 0 already done, about");
            QCOMPARE(saveStudy(driver, tempWorkspace.getPath("study.json"))
                         .settings.getOverrides()
                         .value("text.encoder", ""),
                     tfidfEncoderName);
            driver.clickWidget("start");
            openResults(driver, 9);
            driver.waitForColumn("results", "Variant",
                                 "ID only reviews reviews (helpful) reviews (recent) " +
                                     describeModel(makeSettings({"model.kind=pop"})));
        }
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("study");
        driver.clickWidget("openStudy");
        driver.acceptFileDialog({tempWorkspace.getPath("study.json")});
        driver.waitForText("summary", "9 runs, all already done");
        QVERIFY(driver.findWidget<QCheckBox>("helpful")->isChecked());
        QVERIFY(!driver.findWidget<QCheckBox>("random")->isChecked());
        driver.clickWidget("addSweep");
        driver.waitForText("summary", "25 runs, 9 already done");
    }

    void optionsWithoutDataAreDisabled() {
        const TempWorkspace tempWorkspace;
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        Cells interactions = makeRandomInteractions(1);
        for (Strings& row : interactions) row.resize(3);  // Keeps user, item and time.
        openFileStudy(driver, tempWorkspace, interactions);
        QStringList enabledNames;
        for (const char* name : {"all", "shuffled", "reviews0", "nearest_text", "previewReviews", "pop", "start"}) {
            if (driver.window.findChildren<QAbstractButton*>(name).back()->isEnabled()) enabledNames << name;
        }
        QCOMPARE(enabledNames, (QStringList{"pop", "start"}));
    }

    void queueCanBeReorderedStoppedAndResumed() {
        const TempWorkspace tempWorkspace;
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        startEndlessStudy(driver, "2");
        driver.waitForColumn("queue", "Status", "running queued queued queued");
        driver.clickRow("queue", 2);
        driver.clickWidget("earlier");
        driver.waitForColumn("queue", "Run", "1 3 2 4");
        driver.clickWidget("stop");
        driver.waitForColumn("queue", "Status", "cancelled queued queued queued");

        driver.waitUntilIdle();
        driver.clickWidget("trainNoteAction");
        driver.waitForColumn("queue", "Status", "running queued queued queued");
        driver.clickRow("queue", 0);
        driver.clickWidget("cancelRun");
        driver.waitForColumn("queue", "Status", "cancelled running queued queued");
    }

    void closingStopsTrainingOnlyAfterConfirmation() {
        const TempWorkspace tempWorkspace;
        {
            WindowDriver driver(tempWorkspace.getPath("workspace"));
            startEndlessStudy(driver, "1");
            for (const auto dialogButton : {QMessageBox::Cancel, QMessageBox::Close}) {
                QVERIFY(!driver.window.close());
                QTest::mouseClick(driver.findWidget<QMessageBox>({})->button(dialogButton), Qt::LeftButton);
                QCOMPARE(driver.window.isVisible(), dialogButton == QMessageBox::Cancel);
            }
            driver.waitUntilIdle();
            QCOMPARE(Workspace(tempWorkspace.getPath("workspace")).runs.getRun(1).status, RunStatus::Cancelled);
        }
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("trainNoteAction");
        driver.waitUntil("the queue to resume",
                         [&] { return driver.getColumnText("queue", "Status").find("running") != std::string::npos; });
    }

    void invalidSettingDisablesStart() {
        const TempWorkspace tempWorkspace;
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        openFileStudy(driver, tempWorkspace, makeRandomInteractions(1));
        const auto* startButton = driver.findWidget<QPushButton>("start");
        setMaxEpochs(driver, "0");
        QVERIFY(!startButton->isEnabled());
        driver.typeText("train.epochs", "1");
        QVERIFY(startButton->isEnabled());
    }

    void offlineEncoderErrorOffersTfidf() {
        const TempWorkspace tempWorkspace;
        qputenv("HF_HUB_OFFLINE", "1");
        const auto environmentGuard = qScopeGuard([] { qunsetenv("HF_HUB_OFFLINE"); });
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        openFileStudy(driver, tempWorkspace, makeRandomInteractions(1));
        driver.selectComboBoxItem("seeds", "1");
        setMaxEpochs(driver, "1");
        driver.typeText("text.encoder", "nobody/nothing");
        driver.clickWidget("table4-review-strategies");
        driver.clickWidget("start");
        QVERIFY(driver.getBannerText("studyProblem").find("HF_HUB_OFFLINE") != std::string::npos);
        driver.clickWidget("studyProblemAction");
        driver.waitUntilIdle();
        openResults(driver, 4);
        driver.waitForColumn("results", "Variant", "Random reviews Recent reviews Helpful reviews All reviews");
    }

    void experimentSavesUnchanged_data() {
        QTest::addColumn<fs::path>("studyFile");
        for (const auto& entry : fs::directory_iterator(ITSREC_SOURCE_DIR "/experiments"))
            QTest::newRow(entry.path().filename().c_str()) << entry.path();
    }

    void experimentSavesUnchanged() {
        QFETCH(fs::path, studyFile);
        if (!m_experimentSession) {
            m_experimentSession = std::make_unique<StudySession>();
            openSampleStudy(m_experimentSession->driver);
        }
        WindowDriver& driver = m_experimentSession->driver;
        driver.clickWidget("openStudy");
        driver.acceptFileDialog({studyFile});
        const Study savedStudy = saveStudy(driver, m_experimentSession->tempWorkspace.getPath(studyFile.filename()));
        const Study originalStudy = Study::fromFile(studyFile);
        const auto isSameVariant = [](const Variant& first, const Variant& second) {
            return first.name == second.name && first.settings == second.settings;
        };
        QVERIFY(std::ranges::equal(savedStudy.expandVariants(), originalStudy.expandVariants(), isSameVariant));
        QCOMPARE(savedStudy.seeds, originalStudy.seeds);
        QCOMPARE(savedStudy.baseline, originalStudy.baseline);
    }

    void cleanupTestCase() { m_experimentSession.reset(); }
};

}  // namespace itsrec::test

ITSREC_SUITE(StudyPathTest)
#include "study_path_test.moc"
