#include "ui/pages/study/review_dialog.h"

#include "report/tables/inspection_tables.h"
#include "store/prepared_data.h"
#include "ui/controllers/qt_text.h"
#include "ui/widgets/item_search.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

ReviewDialog::ReviewDialog(const fs::path& workspaceDirectory, const DataSource& source, const Settings& settings,
                           QWidget* parent)
    : QDialog(parent) {
    setWindowTitle(toQString(fmt::format("Reviews selected by each strategy: at most {} per item, {} split",
                                         settings.getInt("reviews.count"), settings.getString("split.method"))));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(1120, 600);
    auto* worker = new Worker(workspaceDirectory, this);
    auto* itemSearch = new ItemSearch("reviewedItem", workspaceDirectory);
    auto* reviewTable = new TableView("reviewChoices");
    QLabel* caption = createWrappedLabel("Loading the dataset…", "heading");
    QPushButton* closeButton = createButton("Close", "closeReviews", "primary");
    closeButton->setAutoDefault(false);
    setPageLayout(
        this,
        createVBox(
            {{createHBox({{createCard({}, {itemSearch}), 1}, {createCard({}, {caption, {reviewTable, 1}}), 3}}, 12), 1},
             createHBox({Stretch(), closeButton})}));

    connect(closeButton, &QPushButton::clicked, this, &QDialog::accept);
    connect(worker, &Worker::failed, this, [caption](const TaskError& error) { caption->setText(error.message); });
    const auto attachSplit = [=, this](const std::shared_ptr<const Split>& split) {
        connect(itemSearch->matches, &TableView::selectedIdsChanged, this, [=] {
            const auto item = itemSearch->matches->selectedId();
            if (!item) return;
            worker->start(
                [=](Workspace&, const TaskContext&) {
                    return makeReviewSelectionTable(*split, settings, static_cast<ItemIndex>(*item));
                },
                [=](const Table& table) {
                    caption->setText(toQString(table.caption));
                    reviewTable->setTable(table);
                });
        });
        itemSearch->setDataset({split, &split->dataset});
    };
    worker->start(
        [=](Workspace& workspace, const TaskContext& context) {
            return loadSharedSplit(
                workspace, findOrPrepareData(workspace, source, settings, context).report.fingerprint, settings);
        },
        attachSplit);
}

}  // namespace itsrec::ui
