#include <QListWidget>
#include <QTabWidget>

#include "support/file_server.h"
#include "support/fixtures.h"
#include "window/window_driver.h"

namespace itsrec::test {

class DataPageTest : public QObject {
    Q_OBJECT

    /// Writes order, product and review files whose id columns have different names, and returns their paths.
    static std::vector<fs::path> writeDatasetFiles(const TempWorkspace& tempWorkspace) {
        Cells orders = makeRandomInteractions(1, 80, 30);
        for (Strings& row : orders) row.resize(3);
        orders.front() = {"Customer ID", "SKU", "Order date"};

        Cells products{{"Product list, spring"}, {"Ref", "Product name", "Brand"}};
        Cells reviews{{"Author", "ProductID", "Date", "Review text"}};
        for (int item = 0; item < 30; ++item) {
            products.push_back({fmt::format("i{}", item), fmt::format("Lamp number {}", item % 7), "Acme"});
            reviews.push_back({fmt::format("u{}", item), fmt::format("i{}", item), "01/09/2020",
                               fmt::format("Good lamp {}", item % 5)});
        }
        reviews.push_back(reviews[1]);
        reviews.insert(reviews.end(), 2, {"u1", "unknown", "02/09/2020", "Never sold here"});
        for (const char* item : {"i1", "i2", "i3"}) reviews.push_back({"", item, "02/09/2020", "From nobody"});
        for (const char* item : {"i1", "i2", "i3", "i4"}) reviews.push_back({"u9", item, "02/09/2021", "A year late"});
        return {tempWorkspace.createFile("input/reviews.csv", toCsv(reviews, ';')),
                tempWorkspace.createFile("input/orders.csv", toCsv(orders)),
                writeWorkbook(tempWorkspace.getPath("input/products.xlsx"), {{"Products", products}})};
    }

    static std::string getDiagnosticValue(WindowDriver& driver, const std::string& name) {
        const Table table = driver.getTable("findings");
        for (int64_t row = 0; row < table.rowCount; ++row) {
            if (table.row(row)[0].text == name) return table.row(row)[1].toDisplayString();
        }
        return "(absent)";
    }

    /// Opens the files of writeDatasetFiles(), and sets the two options that cannot be inferred from them.
    static void importDatasetFiles(WindowDriver& driver, const TempWorkspace& tempWorkspace) {
        driver.clickWidget("openFiles");
        driver.acceptFileDialog(writeDatasetFiles(tempWorkspace));
        driver.waitUntilIdle();
        driver.selectComboBoxItem("data.items.columns.item", "Ref");
        driver.waitUntilIdle();
        driver.selectComboBoxItem("data.reviews.date_order", "day_first");
        driver.waitUntilIdle();
    }

    /// Opens a file with one rejected row, whose only user has two interactions and so fails the default k-core filter.
    /// Its name contains markup.
    static void openSparseFile(WindowDriver& driver, const TempWorkspace& tempWorkspace) {
        driver.clickWidget("openOwn");
        driver.acceptFileDialog({tempWorkspace.createFile("<b>orders.csv", "user,item\na,x\na,y\n,z\n")});
        driver.waitUntilIdle();
    }

    static constexpr int reportTabIndex = 0;
    static constexpr int columnsTabIndex = 1;
    static constexpr int filtersTabIndex = 2;
    static constexpr int rejectedTabIndex = 3;

private slots:
    void mappingErrorsNameSettingToCorrect() {
        const TempWorkspace tempWorkspace;
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("openFiles");
        driver.acceptFileDialog(writeDatasetFiles(tempWorkspace));
        QVERIFY(driver.getBannerText("dataProblem").find("data.items.columns.item") != std::string::npos);
        driver.waitUntilIdle();
        QVERIFY(driver.getColumnText("itemsPreview", "Ref").starts_with("i0 i1"));
        driver.selectComboBoxItem("data.items.columns.item", "Ref");
        QVERIFY(driver.getBannerText("dataProblem").find("data.reviews.date_order") != std::string::npos);
    }

    void diagnosticsCountJoinedRows() {
        const TempWorkspace tempWorkspace;
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        importDatasetFiles(driver, tempWorkspace);
        driver.openTab(reportTabIndex);
        QCOMPARE(getDiagnosticValue(driver, "Items with title"), "30");
        QCOMPARE(getDiagnosticValue(driver, "Duplicate reviews"), "1");
        QCOMPARE(getDiagnosticValue(driver, "Unmatched reviews"), "2");
        QCOMPARE(getDiagnosticValue(driver, "Anonymous reviews"), "3");
        QCOMPARE(getDiagnosticValue(driver, "Late reviews"), "4");
    }

    void columnMappingPersistsAcrossSessions() {
        const TempWorkspace tempWorkspace;
        {
            WindowDriver driver(tempWorkspace.getPath("workspace"));
            importDatasetFiles(driver, tempWorkspace);
        }
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("openFiles");
        driver.acceptFileDialog(writeDatasetFiles(tempWorkspace));
        QCOMPARE(getDiagnosticValue(driver, "Reviews"), "37");
    }

    void recentDatasetTrainsAfterItsFilesMove() {
        const TempWorkspace tempWorkspace;
        {
            WindowDriver driver(tempWorkspace.getPath("workspace"));
            importDatasetFiles(driver, tempWorkspace);
        }
        fs::rename(tempWorkspace.getPath("input"), tempWorkspace.getPath("moved"));
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        auto* recentList = driver.findWidget<QListWidget>("recent");
        QTest::mouseClick(recentList->viewport(), Qt::LeftButton, {},
                          recentList->visualItemRect(recentList->item(0)).center());
        QVERIFY(driver.getBannerText("dataNote").find("orders.csv no longer exists") != std::string::npos);
        driver.clickWidget("toStudy");
        driver.selectComboBoxItem("seeds", "1");
        driver.clickWidget("advanced");
        driver.typeText("train.epochs", "1");
        driver.clickWidget("start");
        driver.waitForColumn("queue", "Status", "finished finished");
        driver.waitUntilIdle();
        driver.clickWidget("trainNoteAction");
        driver.waitForColumn("results", "Variant", "ID only title + reviews");
    }

    void filterEditReloadsDatasetAndListsRejectedRows() {
        const TempWorkspace tempWorkspace;
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        openSparseFile(driver, tempWorkspace);
        QVERIFY(driver.getBannerText("dataProblem").find("data.min_user") != std::string::npos);
        QCOMPARE(driver.findWidget<QTabWidget>("dataTabs")->currentIndex(), filtersTabIndex);
        driver.typeText("data.min_user", "2");
        driver.waitUntilIdle();
        QCOMPARE(driver.findWidget<QLabel>("datasetName")->textFormat(), Qt::PlainText);
        driver.openTab(rejectedTabIndex);
        QCOMPARE(driver.getColumnText("rejected", "Line"), "4");
    }

    void failedFilterEditKeepsFiltersTabOpen() {
        const TempWorkspace tempWorkspace;
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        openSparseFile(driver, tempWorkspace);
        driver.openTab(filtersTabIndex);
        driver.typeText("data.min_user", "3");
        QVERIFY(driver.getBannerText("dataProblem").find("data.min_user") != std::string::npos);
        QCOMPARE(driver.findWidget<QTabWidget>("dataTabs")->currentIndex(), filtersTabIndex);
    }

    void errorTextDoesNotSelectTab() {
        const TempWorkspace tempWorkspace;
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("openOwn");
        // The mapping error quotes the file name, which contains the key of a filter setting.
        driver.acceptFileDialog({tempWorkspace.createFile("data.exclude.csv", "user,reference\na,x\na,y\n")});
        QVERIFY(driver.getBannerText("dataProblem").find("data.exclude.csv") != std::string::npos);
        QCOMPARE(driver.findWidget<QTabWidget>("dataTabs")->currentIndex(), columnsTabIndex);
    }

    void amazonDialogDownloadsPaperDatasetByDefault() {
        const TempWorkspace tempWorkspace;
        const FileServer server(
            {{"/amazon_v2/categoryFiles/Movies_and_TV.json.gz",
              {compressBytes(toJsonLines(makeRandomInteractions(1)), "gzip")}},
             {"/amazon_v2/metaFiles2/meta_Movies_and_TV.json.gz", {toCsv({{"asin", "title"}, {"i1", "One"}})}}});
        Json catalog = readJsonFile(ITSREC_SOURCE_DIR "/resources/amazon_catalogue.json");
        catalog["host"] = server.getUrl() + '/';
        tempWorkspace.createFile("workspace/amazon_catalogue.json", catalog.dump());
        WindowDriver driver(tempWorkspace.getPath("workspace"));
        driver.clickWidget("openAmazon");
        driver.clickWidget("download");
        QVERIFY(driver.getColumnText("statistics", "The paper's Table 1").starts_with("381,441 126,300"));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(DataPageTest)
#include "data_page_test.moc"
