// Performs the steps of the user guide on the synthetic dataset, and saves a screenshot of each page.
// Usage: screenshots DIRECTORY [dark]

#include <QApplication>
#include <QDialog>

#include "data/synthetic_dataset.h"
#include "window/window_driver.h"

namespace itsrec::test {
namespace {

void captureScreenshots(const fs::path& directory, bool isDark) {
    const TempWorkspace tempWorkspace;
    const DataSource dataSource = writeSyntheticDataset(tempWorkspace.createFile("synthetic/.keep", "").parent_path());
    fs::current_path(tempWorkspace.getPath("synthetic"));
    WindowDriver driver(tempWorkspace.getPath("workspace"), false);
    const auto saveScreenshot = [&](const std::string& name, QWidget* widget = nullptr) {
        QTest::qWait(500);
        if (!(widget != nullptr ? widget : &driver.window)->grab().save((directory / (name + ".png")).c_str()))
            throw RuntimeError("Cannot write {}.png to {}.", name, directory.string());
    };
    if (isDark) driver.clickWidget("theme");
    for (const char* page : {"inspect", "compare", "runs", "train", "study", "data"}) {
        driver.clickWidget(page);
        saveScreenshot(fmt::format("empty-{}", page));
    }

    driver.window.openFiles({dataSource.interactions.filename().c_str(), dataSource.items.filename().c_str()});
    driver.findWidget("toStudy");
    saveScreenshot("data");
    driver.openTab(1);
    saveScreenshot("columns");
    driver.clickWidget("toStudy");
    for (const char* name : {"eachAlone", "addVariant"}) driver.clickWidget(name);
    driver.waitForText("summary", "15 runs");
    saveScreenshot("study");
    driver.clickWidget("previewReviews");
    saveScreenshot("reviews", driver.findWidget("closeReviews")->window());
    driver.clickWidget("closeReviews");

    driver.clickWidget("start");
    driver.waitUntil("four finished runs", [&] {
        return driver.getColumnText("queue", "Status").starts_with("finished finished finished finished");
    });
    saveScreenshot("train");
    driver.clickWidget("trainNoteAction");
    for (const auto& [tab, name] :
         {std::pair(1, "curves"), {2, "cut-offs"}, {4, "heat-map"}, {5, "slices"}, {0, "compare"}}) {
        driver.openTab(tab);
        saveScreenshot(name);
    }
    driver.clickWidget("exportResults");
    driver.selectComboBoxItem("format", "LaTeX");
    saveScreenshot("export", driver.findWidget("preview")->window());
    driver.clickWidget("cancelExport");
    for (const char* page : {"runs", "inspect"}) {
        driver.clickWidget(page);
        driver.waitUntilIdle();
        saveScreenshot(page);
    }
}

}  // namespace
}  // namespace itsrec::test

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    try {
        itsrec::test::captureScreenshots(std::filesystem::absolute(argc > 1 ? argv[1] : "."), argc > 2);
    } catch (const std::exception& error) {
        qCritical("%s", error.what());
        return 1;
    }
}
