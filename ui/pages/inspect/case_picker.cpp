#include "ui/pages/inspect/case_picker.h"

#include "report/tables/inspection_tables.h"
#include "ui/widgets/item_search.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

CasePicker::CasePicker(const fs::path& workspace)
    : m_userFilterCombo(createComboBox("userFilter", {"Largest rank gains", "Largest rank losses", "All test users"})),
      m_userSearch(createLineEdit("userSearch", "Search user ids")),
      m_userTableView(new TableView("users")),
      m_itemSearch(new ItemSearch("itemSearch", workspace)) {
    setObjectName("caseTabs");
    QPushButton* addButton = createButton("Add", "addItem");
    QPushButton* removeLastButton = createDestructiveButton("Remove last", "removeItem");
    QPushButton* clearButton = createDestructiveButton("Clear", "clearItems");
    m_itemSearch->matches->hideColumns({"Item", "Purchases"});
    addTab(wrapLayout(createVBox({m_userFilterCombo,
                                  m_userSearch,
                                  {m_userTableView, 1},
                                  createWrappedLabel("Each run column is the rank of the target item.", "hint")})),
           "Users");
    addTab(wrapLayout(createVBox({{m_itemSearch, 1}, createHBox({addButton, removeLastButton, clearButton}, 4)})),
           "Custom history");
    for (int index = 0; index < count(); ++index) widget(index)->layout()->setContentsMargins(0, 8, 0, 0);

    connect(this, &QTabWidget::currentChanged, this, &CasePicker::selectionChanged);
    connect(m_userFilterCombo, &QComboBox::activated, this, [this] {
        m_userSearch->clear();
        refreshUserList();
    });
    connect(m_userSearch, &QLineEdit::textEdited, this, [this] {
        m_userFilterCombo->setCurrentIndex(AllUsers);
        refreshUserList();
    });
    connect(m_userTableView, &TableView::selectedIdsChanged, this, &CasePicker::selectionChanged);
    connect(m_itemSearch->matches, &TableView::idActivated, this,
            [this](int64_t item) { appendHistoryItem(static_cast<ItemIndex>(item)); });
    connect(addButton, &QPushButton::clicked, this, [this] {
        if (const auto item = m_itemSearch->matches->selectedId()) appendHistoryItem(static_cast<ItemIndex>(*item));
    });
    for (QPushButton* removeButton : {removeLastButton, clearButton}) {
        connect(removeButton, &QPushButton::clicked, this, [this, removesLastOnly = removeButton == removeLastButton] {
            m_customHistory.resize(removesLastOnly && !m_customHistory.empty() ? m_customHistory.size() - 1 : 0);
            emit selectionChanged();
        });
    }
}

void CasePicker::appendHistoryItem(ItemIndex item) {
    m_customHistory.push_back(item);
    emit selectionChanged();
}

void CasePicker::setModel(std::shared_ptr<const Recommender> model, UserTables userTables) {
    if (m_datasetFingerprint != model->getRun().plan.datasetFingerprint) m_customHistory.clear();
    m_datasetFingerprint = model->getRun().plan.datasetFingerprint;
    m_model = std::move(model);
    m_userTables = std::move(userTables);
    m_itemSearch->setDataset({m_model, &m_model->getDataset()});
    const bool hasTwoRuns = !m_userTables.largestGains.headers.empty();
    if (hasTwoRuns != m_userFilterCombo->isEnabled())
        m_userFilterCombo->setCurrentIndex(hasTwoRuns ? LargestGains : AllUsers);
    setDisabledReason(m_userFilterCombo,
                      hasTwoRuns ? "" : "Select a second run to list users by their change in rank.");
    refreshUserList();
    emit selectionChanged();
}

void CasePicker::clearModel() {
    m_model.reset();
    m_userTables = {};
    m_itemSearch->setDataset(nullptr);
    m_userTableView->setTable({});
}

void CasePicker::refreshUserList() {
    if (!m_model) return;
    const std::string searchText = m_userSearch->text().trimmed().toStdString();
    const int filter = m_userFilterCombo->currentIndex();
    const Table& filteredUsers = filter == LargestGains    ? m_userTables.largestGains
                                 : filter == LargestLosses ? m_userTables.largestLosses
                                                           : m_userTables.allUsers;
    m_userTableView->setTable(searchText.empty() ? filteredUsers : makeTestUserTable(m_model->getSplit(), searchText));
    if (!m_userTableView->selectedId()) m_userTableView->selectRow(0);
}

CasePicker::Selection CasePicker::getSelection() const {
    if (currentIndex() == CustomHistoryTab || !m_model) return {.customHistory = m_customHistory};
    const std::vector<EvalCase>& cases = m_model->getSplit().test;
    const auto evalCase =
        std::ranges::lower_bound(cases, m_userTableView->selectedId().value_or(-1), {}, &EvalCase::user);
    return evalCase != cases.end() && evalCase->user == m_userTableView->selectedId() ? Selection{*evalCase}
                                                                                      : Selection();
}

}  // namespace itsrec::ui
