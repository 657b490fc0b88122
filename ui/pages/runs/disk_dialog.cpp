#include "ui/pages/runs/disk_dialog.h"

#include "report/tables/run_tables.h"
#include "store/disk_usage.h"
#include "ui/controllers/qt_text.h"
#include "ui/controllers/worker.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

DiskDialog::DiskDialog(const fs::path& workspace, QWidget* parent) : QDialog(parent) {
    setWindowTitle("Disk usage");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(820, 330);
    auto* worker = new Worker(workspace, this, Worker::Policy::Sequential);
    auto* table = new TableView("diskUse");
    auto* errorBanner = new Banner(Banner::Kind::Error, "diskProblem");
    QPushButton* freeButton = createDestructiveButton("Free selected", "free");
    QPushButton* closeButton = createButton("Close", "closeDisk", "primary");
    closeButton->setDefault(true);
    table->hideColumns({"Name"});
    setPageLayout(
        this,
        createVBox({{createCard({}, {createWrappedLabel(toQString(workspace.string()), "heading"), {table, 1}}), 1},
                    errorBanner,
                    createHBox({Stretch(), freeButton, closeButton})}));

    const auto freeAndRefreshUsage = [=](const std::string& category) {
        errorBanner->clear();
        worker->start(
            [category](Workspace& workerWorkspace, const TaskContext&) {
                if (!category.empty()) freeStorage(workerWorkspace, category);
                return makeDiskUsageTable(workerWorkspace);
            },
            [table](const Table& usageTable) { table->setTable(usageTable); });
    };
    const auto getSelectedCategory = [table]() -> const StorageCategory& {
        return getStorageCategories().at(table->selectedId().value_or(0));
    };
    const auto updateFreeButton = [=] {
        setDisabledReason(freeButton,
                          getSelectedCategory().deletionWarning.empty() ? "Select a category that can be freed." : "");
    };
    connect(table, &TableView::selectedIdsChanged, this, updateFreeButton);
    connect(freeButton, &QPushButton::clicked, this, [=] { freeAndRefreshUsage(getSelectedCategory().name); });
    connect(closeButton, &QPushButton::clicked, this, &QDialog::accept);
    connect(worker, &Worker::failed, this,
            [errorBanner](const TaskError& error) { errorBanner->showMessage(error.message); });
    updateFreeButton();
    freeAndRefreshUsage({});
}

}  // namespace itsrec::ui
