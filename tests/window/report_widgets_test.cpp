#include <QHeaderView>
#include <QTabBar>

#include <atomic>
#include <latch>

#include "report/sections.h"
#include "support/fixtures.h"
#include "ui/pages/compare/compare_page.h"
#include "ui/widgets/export_dialog.h"
#include "window/window_driver.h"

namespace itsrec::test {

class ReportWidgetsTest : public QObject {
    Q_OBJECT

    static StudyRecord runHeuristicStudy(TempWorkspace& tempWorkspace, const std::string& name,
                                         const std::string& secondVariantName) {
        return tempWorkspace.runStudy(
            {.name = name,
             .data = {tempWorkspace.createFile("interactions.csv", toCsv(makeRandomInteractions(1)))},
             .variants = {{"pop", makeSettings({"model.kind=pop"})},
                          {secondVariantName, makeSettings({"model.kind=transitions"})}}});
    }

    /// Blocks the thread of each Worker in `window` until this object is destroyed. Tasks that are
    /// started in the meantime wait behind it.
    class WorkerBlocker {
    public:
        explicit WorkerBlocker(const QWidget& window) {
            for (ui::Worker* worker : window.findChildren<ui::Worker*>()) {
                const auto waitForRelease = [release = m_release](Workspace&, const TaskContext&) {
                    release->wait();
                    return true;
                };
                worker->start(waitForRelease, [](bool) {});
            }
        }
        ~WorkerBlocker() { m_release->count_down(); }
        WorkerBlocker(const WorkerBlocker&) = delete;
        WorkerBlocker& operator=(const WorkerBlocker&) = delete;

    private:
        std::shared_ptr<std::latch> m_release = std::make_shared<std::latch>(1);
    };

private slots:
    void secondExportDoesNotCancelFirst() {
        TempWorkspace tempWorkspace;
        runHeuristicStudy(tempWorkspace, "study", "markov");
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("compare");
        driver.waitForColumn("results", "Variant", "pop markov");
        driver.waitUntilIdle();
        {
            const WorkerBlocker blocker(driver.window);
            for (const char* fileName : {"first.html", "second.html"}) {
                driver.clickWidget("exportReport");
                driver.acceptFileDialog({tempWorkspace.getPath(fileName)});
            }
        }
        driver.waitUntilIdle();
        QVERIFY(fs::exists(tempWorkspace.getPath("first.html")));
        QVERIFY(fs::exists(tempWorkspace.getPath("second.html")));
    }

    void largeTableIsExportedOffTheGuiThread() {
        const TempWorkspace tempWorkspace;
        const fs::path file = tempWorkspace.createFile("placeholder", "").replace_filename("large.csv");
        constexpr int64_t rowCount = 20'000;
        std::atomic<std::thread::id> lastRowThread;
        const Table table{.headers = {"Index"}, .rowCount = rowCount, .row = [&lastRowThread](int64_t index) {
                              if (index == rowCount - 1) lastRowThread = std::this_thread::get_id();
                              return Row{Cell::fromCount(index)};
                          }};
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        const QPointer<QDialog> dialog = new ui::ExportDialog(table, &driver.window);
        dialog->open();
        driver.clickWidget("saveExport");
        driver.acceptFileDialog({file});
        driver.waitUntil("the export dialog to close", [&] { return dialog.isNull() || !dialog->isVisible(); });
        QCOMPARE(std::ranges::count(readFile(file), '\n'), rowCount + 1);
        QVERIFY(lastRowThread.load() != std::this_thread::get_id());
    }

    void studiesAreIdentifiedById() {
        TempWorkspace tempWorkspace;
        runHeuristicStudy(tempWorkspace, "Selected runs", "stored");
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("compare");
        driver.waitForColumn("results", "Variant", "pop stored");
        auto* studyCombo = driver.findWidget<QComboBox>("studyChoice");
        QCOMPARE(studyCombo->count(), 1);

        StudyRecord selection = tempWorkspace.getWorkspace().studies.listStudies().front();
        selection.id = 0;
        selection.variants[1].name = "selected";
        for (QWidget* widget : driver.window.findChildren<QWidget*>()) {
            if (auto* page = dynamic_cast<ui::ComparePage*>(widget)) {
                page->selectStudy(selection);
                break;
            }
        }
        driver.waitForColumn("results", "Variant", "pop selected");
        QCOMPARE(studyCombo->count(), 2);
        QCOMPARE(studyCombo->currentIndex(), 1);
    }

    void tabsReferToSectionsByName() {
        TempWorkspace tempWorkspace;
        runHeuristicStudy(tempWorkspace, "study", "markov");
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("compare");
        auto* tabs = driver.findWidget<QTabBar>("sections");
        QCOMPARE(tabs->count(), std::ranges::count(getSectionDescriptors(), false, &SectionDescriptor::isExportOnly));
        tabs->moveTab(0, tabs->count() - 1);
        tabs->setCurrentIndex(0);
        QVERIFY(driver.getBannerText("absence").find("trains in epochs") != std::string::npos);
        tabs->setCurrentIndex(tabs->count() - 1);
        driver.waitForColumn("results", "Variant", "pop markov");
    }

    void tableViewDisplaysLabelsAndHidesColumnsByName() {
        ui::TableView view("table");
        view.setTable({.headers = {"n", "p (Holm)"}, .labels = {{"n", "Seeds"}, {"p (Holm)", "n"}}});
        view.hideColumns({"n"});
        QCOMPARE(view.model()->headerData(0, Qt::Horizontal).toString(), "Seeds");
        QVERIFY(view.isColumnHidden(0));
        QVERIFY(!view.isColumnHidden(1));
    }

    void sortingFollowsRedirectsAndNotHeaderText() {
        const TempWorkspace tempWorkspace;
        QSettings preferences(tempWorkspace.createFile("window.ini", "").c_str(), QSettings::IniFormat);
        ui::TableView view("table");
        view.setTable(
            {.headers = {"Value", "Test cases", "tuning", "holdout"}, .sortRedirects = {{"holdout", "tuning"}}});
        view.enableSortingAndColumnHiding(preferences);
        QHeaderView* header = view.horizontalHeader();
        header->setSortIndicator(1, Qt::AscendingOrder);
        QCOMPARE(header->sortIndicatorSection(), 1);
        header->setSortIndicator(3, Qt::AscendingOrder);
        QCOMPARE(header->sortIndicatorSection(), 2);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(ReportWidgetsTest)
#include "report_widgets_test.moc"
