#include "ui/widgets/table_view.h"

#include <QHeaderView>
#include <QMenu>
#include <QPainter>
#include <QResizeEvent>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "ui/controllers/qt_text.h"
#include "ui/widgets/export_dialog.h"
#include "ui/widgets/theme.h"

namespace itsrec::ui {
namespace {

/// Paints a right-aligned bar over the fraction of a cell that TableModel::barRole returns.
class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        QRectF bar = option.rect.adjusted(2, 4, -2, -4);
        bar.setLeft(bar.right() - (bar.width() * index.data(TableModel::barRole).toDouble()));
        QColor color = getThemeColor("accent");
        color.setAlpha(70);
        painter->fillRect(bar, color);
    }
};

/// Returns the index of the column that replaces `column` as the sort key, or std::nullopt.
std::optional<size_t> findSortRedirect(const Table& table, int column) {
    if (column < 0 || column >= std::ssize(table.headers)) return std::nullopt;
    const auto redirect = table.sortRedirects.find(table.headers[column]);
    return redirect == table.sortRedirects.end() ? std::nullopt : table.findColumn(redirect->second);
}

}  // namespace

TableView::TableView(const QString& name, HeightMode heightMode)
    : m_heightMode(heightMode), m_model(new TableModel(this)) {
    setObjectName(name);
    setModel(m_model);
    setItemDelegate(new BarDelegate(this));
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(20);
    verticalHeader()->setDefaultSectionSize(23);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setResizeContentsPrecision(30);
    if (heightMode == HeightMode::FitToRows) setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    setContextMenuPolicy(Qt::ActionsContextMenu);
    QAction* copyAction =
        addAction("Copy table", QKeySequence::Copy, this, [this] { copyTable(m_model->getVisibleTable()); });
    copyAction->setShortcutContext(Qt::WidgetShortcut);
    addAction("Export…", this, &TableView::showExportDialog);
    connect(m_model, &TableModel::modelAboutToBeReset, this,
            [this] { m_scrollPosition = verticalScrollBar()->value(); });
    connect(m_model, &TableModel::modelReset, this, [this] {
        selectIds(m_selectedIds);
        updateGeometries();
        verticalScrollBar()->setValue(m_scrollPosition);
    });
    connect(this, &QTableView::activated, this, [this](const QModelIndex& index) {
        if (const auto id = m_model->getRowId(index.row())) emit idActivated(*id);
    });
}

void TableView::setTable(const Table& table) {
    m_model->setTable(table);
    ensurePolished();
    fitColumns();
    if (m_heightMode == HeightMode::Scrollable) return;
    constexpr int scrollBarHeight = 10;
    setFixedHeight(horizontalHeader()->sizeHint().height() +
                   (m_model->rowCount() * verticalHeader()->defaultSectionSize()) + scrollBarHeight);
}

void TableView::hideColumns(const QStringList& names) {
    m_hiddenColumnNames = names;
    fitColumns();
}

void TableView::enableSortingAndColumnHiding(QSettings& preferences) {
    QHeaderView* header = horizontalHeader();
    const QString key = objectName() + "/sort";
    m_hiddenColumnNames = preferences.value(objectName() + "/hidden", m_hiddenColumnNames).toStringList();
    header->setSortIndicator(preferences.value(key + "Column", 0).toInt(),
                             preferences.value(key + "Ascending").toBool() ? Qt::AscendingOrder : Qt::DescendingOrder);
    m_model->sort(header->sortIndicatorSection(), header->sortIndicatorOrder());
    header->setSortIndicatorShown(true);
    header->setSectionsClickable(true);
    connect(header, &QHeaderView::sortIndicatorChanged, this,
            [this, header, key, &preferences](int column, Qt::SortOrder order) {
                if (const auto validationColumn = findSortRedirect(table(), column)) {
                    header->setSortIndicator(static_cast<int>(*validationColumn), Qt::DescendingOrder);
                    return;
                }
                m_model->sort(column, order);
                preferences.setValue(key + "Column", column);
                preferences.setValue(key + "Ascending", order == Qt::AscendingOrder);
            });
    addAction("Columns…", this, [this, &preferences] { showColumnMenu(preferences); });
}

void TableView::showColumnMenu(QSettings& preferences) {
    auto* menu = new QMenu(this);
    menu->setObjectName("columns");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const QStringList labels = toQStringList(table().getColumnLabels());
    for (qsizetype column = 1; column < labels.size(); ++column) {  // The first column cannot be hidden.
        const QString name = toQString(table().headers[column]);
        QAction* action = menu->addAction(labels[column], this, [this, name, &preferences] {
            if (m_hiddenColumnNames.contains(name)) {
                m_hiddenColumnNames.removeAll(name);
            } else {
                m_hiddenColumnNames << name;
            }
            preferences.setValue(objectName() + "/hidden", m_hiddenColumnNames);
            fitColumns();
        });
        action->setCheckable(true);
        action->setChecked(!m_hiddenColumnNames.contains(name));
    }
    menu->popup(mapToGlobal(QPoint(width() / 2, 0)));
}

void TableView::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width()) fitColumns();
}

void TableView::fitColumns() {
    constexpr int padding = 28;
    constexpr int minTextWidth = 110;
    const int maxColumnWidth = std::max(300, viewport()->width() * 3 / 5);
    std::map<int, int> widths;
    int spareWidth = viewport()->width();
    for (int index = 0; index < m_model->columnCount(); ++index) {
        setColumnHidden(index, m_hiddenColumnNames.contains(toQString(table().headers[index])));
        if (isColumnHidden(index)) continue;
        const QString label = m_model->headerData(index, Qt::Horizontal, Qt::DisplayRole).toString();
        const int labelWidth = fontMetrics().horizontalAdvance(label) + padding;
        widths[index] = std::min(maxColumnWidth, std::max(labelWidth, sizeHintForColumn(index) + 2));
        spareWidth -= widths[index];
    }
    const auto widestTextColumn = std::ranges::max_element(
        widths, {}, [&](const auto& entry) { return m_model->isNumeric(entry.first) ? 0 : entry.second; });
    if (spareWidth < 0 && widestTextColumn != widths.end() && !m_model->isNumeric(widestTextColumn->first) &&
        widestTextColumn->second + spareWidth >= minTextWidth)
        widestTextColumn->second += spareWidth;
    for (const auto& [index, width] : widths)
        setColumnWidth(index, width + (std::max(0, spareWidth) / static_cast<int>(widths.size())));
}

void TableView::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTableView::selectionChanged(selected, deselected);
    updateSelectedIds();
}

void TableView::updateSelectedIds() {
    std::vector<int64_t> ids;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            if (const auto id = m_model->getRowId(row)) ids.push_back(*id);
        }
    }
    std::ranges::sort(ids);
    if (ids == m_selectedIds) return;
    m_selectedIds = std::move(ids);
    emit selectedIdsChanged();
}

void TableView::selectIds(const std::vector<int64_t>& ids) {
    QItemSelection rows;
    for (int row = 0; row < m_model->rowCount(); ++row) {
        const int firstRow = row;
        while (row < m_model->rowCount() && std::ranges::binary_search(ids, m_model->getRowId(row).value_or(-1))) ++row;
        if (row > firstRow)
            rows.select(m_model->index(firstRow, 0), m_model->index(row - 1, m_model->columnCount() - 1));
    }
    setAutoScroll(false);
    if (!rows.isEmpty()) selectionModel()->setCurrentIndex(rows.front().topLeft(), QItemSelectionModel::NoUpdate);
    setAutoScroll(true);
    selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
    updateSelectedIds();
}

void TableView::selectId(int64_t id) {
    selectIds({id});
    scrollTo(currentIndex());
}

void TableView::showExportDialog() { (new ExportDialog(m_model->getVisibleTable(), this))->open(); }

}  // namespace itsrec::ui
