#include <QSignalSpy>

#include "support/fixtures.h"
#include "window/window_driver.h"

namespace itsrec::test {

class QueueTest : public QObject {
    Q_OBJECT

    /// Returns a study with one run per seed. The runs train until they are stopped.
    static Study makeEndlessStudy(const TempWorkspace& tempWorkspace, const std::string& name,
                                  const std::vector<int64_t>& seeds) {
        return {
            .name = name,
            .data = {tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1)))},
            .settings = makeSettings({"model.kind=sasrec", "train.epochs=99999", "train.patience=99999", "threads=1"}),
            .seeds = {seeds.begin(), seeds.end()}};
    }

    /// Queues `study` without executing it, and cancels its first run, which is the state after Stop.
    static void queueStoppedStudy(TempWorkspace& tempWorkspace, const Study& study) {
        Workspace& workspace = tempWorkspace.getWorkspace();
        workspace.queue.cancelRuns({queueStudy(workspace, study, 1, {}).getRunIds().front()});
    }

    static void limitToOneWorker(const TempWorkspace& tempWorkspace) {
        QSettings(tempWorkspace.getPath("workspace/window.ini").c_str(), QSettings::IniFormat).setValue("jobs", 1);
    }

    static void openStudyFile(WindowDriver& driver, const TempWorkspace& tempWorkspace, const Study& study) {
        driver.waitUntilIdle();
        driver.clickWidget("study");
        driver.clickWidget("openStudy");
        driver.acceptFileDialog({tempWorkspace.createFile("study.json", dumpJson(study.toJson()))});
        driver.waitUntilIdle();
    }

    static void waitForQueue(WindowDriver& driver, const std::string& expectedRunIds,
                             const std::string& expectedStatuses) {
        driver.waitForColumn("queue", "Run", expectedRunIds);
        driver.waitForColumn("queue", "Status", expectedStatuses);
    }

private slots:
    void spaceAfterStartDoesNotStopTraining() {
        const TempWorkspace tempWorkspace;
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        openStudyFile(driver, tempWorkspace, makeEndlessStudy(tempWorkspace, "first", {1}));
        driver.activateWindow();
        driver.findWidget("start")->setFocus();
        driver.pressKey(Qt::Key_Space);
        waitForQueue(driver, "1", "running");

        QSignalSpy stopSpy(driver.findWidget<QPushButton>("stop"), &QPushButton::clicked);
        QSignalSpy stopAllSpy(driver.findWidget<QPushButton>("stopAll"), &QPushButton::clicked);
        QSignalSpy cancelSpy(driver.findWidget<QPushButton>("cancelRun"), &QPushButton::clicked);
        driver.pressKey(Qt::Key_Space);
        QCOMPARE(stopSpy.count() + stopAllSpy.count() + cancelSpy.count(), 0);
    }

    void destructiveButtonsTakeFocusOnlyFromTab() {
        TempWorkspace tempWorkspace;
        queueStoppedStudy(tempWorkspace, makeEndlessStudy(tempWorkspace, "first", {1, 2, 3}));
        limitToOneWorker(tempWorkspace);
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.activateWindow();
        driver.clickWidget("resume");
        waitForQueue(driver, "1 2 3", "running queued queued");
        const QStringList destructiveNames{"stop", "stopAll", "cancelRun"};
        QVERIFY(!destructiveNames.contains(driver.window.focusWidget()->objectName()));

        driver.clickRow("queue", 1);
        driver.clickWidget("later");  // The run becomes the last one, which disables the focused button.
        driver.waitForColumn("queue", "Run", "1 3 2");
        QVERIFY(!destructiveNames.contains(driver.window.focusWidget()->objectName()));

        driver.findWidget("earlier")->setFocus();
        driver.pressKey(Qt::Key_Tab);
        QCOMPARE(driver.window.focusWidget()->objectName(), "cancelRun");
        driver.pressKey(Qt::Key_Space);
        waitForQueue(driver, "1 3 2", "running queued cancelled");
        QVERIFY(!destructiveNames.contains(driver.window.focusWidget()->objectName()));
    }

    void continueResumesStoppedRunAfterReopening() {
        const TempWorkspace tempWorkspace;
        {
            WindowDriver driver(tempWorkspace.getPath("workspace"));
            openStudyFile(driver, tempWorkspace, makeEndlessStudy(tempWorkspace, "first", {1}));
            driver.clickWidget("start");
            waitForQueue(driver, "1", "running");
            driver.clickWidget("stop");
            waitForQueue(driver, "1", "cancelled");
        }
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("trainNoteAction");
        waitForQueue(driver, "1", "running");
    }

    void continueExecutesSelectedStudyFirst_data() {
        QTest::addColumn<int>("clickedRow");
        QTest::addColumn<QString>("expectedStudy");
        QTest::addColumn<QString>("expectedRunIds");
        QTest::newRow("latest study by default") << -1 << "second" << "3 4 1 2";
        QTest::newRow("study of the selected run") << 1 << "first" << "1 2 3 4";
    }

    void continueExecutesSelectedStudyFirst() {
        QFETCH(const int, clickedRow);
        QFETCH(const QString, expectedStudy);
        QFETCH(const QString, expectedRunIds);
        TempWorkspace tempWorkspace;
        queueStoppedStudy(tempWorkspace, makeEndlessStudy(tempWorkspace, "first", {1, 2}));
        queueStoppedStudy(tempWorkspace, makeEndlessStudy(tempWorkspace, "second", {3, 4}));
        limitToOneWorker(tempWorkspace);
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        waitForQueue(driver, "1 2 3 4", "cancelled queued cancelled queued");
        if (clickedRow >= 0) driver.clickRow("queue", clickedRow);
        QVERIFY(QString::fromStdString(driver.getBannerText("trainNote")).contains('"' + expectedStudy + '"'));
        driver.clickWidget("trainNoteAction");
        waitForQueue(driver, expectedRunIds.toStdString(), "running queued queued queued");
    }

    void newStudyPrecedesResumedRuns() {
        TempWorkspace tempWorkspace;
        queueStoppedStudy(tempWorkspace, makeEndlessStudy(tempWorkspace, "first", {1, 2}));
        limitToOneWorker(tempWorkspace);
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        openStudyFile(driver, tempWorkspace, makeEndlessStudy(tempWorkspace, "second", {3}));
        driver.clickWidget("train");
        driver.clickWidget("trainNoteAction");
        waitForQueue(driver, "1 2", "running queued");

        driver.clickWidget("study");
        driver.clickWidget("start");
        waitForQueue(driver, "1 3 2", "running queued queued");
        driver.clickRow("queue", 0);
        driver.clickWidget("cancelRun");
        waitForQueue(driver, "1 3 2", "cancelled running queued");
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(QueueTest)
#include "queue_test.moc"
