#include "ui/widgets/item_search.h"

#include "report/tables/inspection_tables.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

ItemSearch::ItemSearch(const QString& name, const fs::path& workspace)
    : matches(new TableView(name + "Matches")),
      m_queryEdit(createLineEdit(name, "Search titles and ids")),
      m_searchWorker(new Worker(workspace, this)) {
    matches->hideColumns({"Item"});
    setLayout(createVBox({m_queryEdit, {matches, 1}}));
    connect(m_queryEdit, &QLineEdit::textChanged, this, &ItemSearch::searchItems);
}

void ItemSearch::setDataset(std::shared_ptr<const Dataset> dataset) {
    m_searchWorker->cancelAndDiscardResult();  // Its item indices refer to the previous dataset.
    m_dataset = std::move(dataset);
    matches->setTable({});
    searchItems();
}

void ItemSearch::searchItems() {
    if (!m_dataset) return;
    m_searchWorker->start([dataset = m_dataset, query = m_queryEdit->text().toStdString()](
                              Workspace&, const TaskContext&) { return makeItemSearchTable(*dataset, query); },
                          [this](const Table& table) {
                              matches->setTable(table);
                              if (!matches->selectedId()) matches->selectRow(0);
                          });
}

}  // namespace itsrec::ui
