#include "ui/models/table_model.h"

#include <QFont>

#include "ui/controllers/qt_text.h"
#include "ui/widgets/theme.h"

namespace itsrec::ui {

std::vector<int> TableModel::computeVisibleRows() {
    const std::vector<Row>& rows = *m_rows;
    for (size_t row = m_searchTexts.size(); !m_filterTerms.isEmpty() && row < rows.size(); ++row) {
        std::string text = m_table.ids.empty() ? "" : std::to_string(m_table.ids[row]);
        for (const Cell& cell : rows[row]) text.append(1, '\n').append(cell.getDisplayText());
        m_searchTexts << toQString(text).toCaseFolded();
    }
    std::vector<int> visibleRows;
    for (int row = 0; row < std::ssize(rows); ++row) {
        if (std::ranges::all_of(m_filterTerms, [&](const QString& term) { return m_searchTexts[row].contains(term); }))
            visibleRows.push_back(row);
    }
    if (m_sortColumn < 0 || m_sortColumn >= columnCount()) return visibleRows;

    std::vector<std::pair<double, std::string>> sortKeys(rows.size());
    for (const int row : visibleRows) {
        const Cell& cell = rows[row][m_sortColumn];
        sortKeys[row] = {cell.number.value_or(0), toLowercase(cell.getDisplayText())};
    }
    const auto blankRows = std::ranges::stable_partition(
        visibleRows, [&](int row) { return rows[row][m_sortColumn].number || !sortKeys[row].second.empty(); });
    std::stable_sort(visibleRows.begin(), blankRows.begin(), [&](int a, int b) {
        return m_sortOrder == Qt::AscendingOrder ? sortKeys[a] < sortKeys[b] : sortKeys[b] < sortKeys[a];
    });
    return visibleRows;
}

void TableModel::updateVisibleRows() {
    beginResetModel();
    m_visibleRows = computeVisibleRows();
    endResetModel();
}

void TableModel::setTable(const Table& table) {
    // If only cell values change, the model is not reset, because a reset would interrupt a click or a scroll.
    const bool hasSameRows = !table.ids.empty() && table.ids == m_table.ids && table.headers == m_table.headers &&
                             m_filterTerms.isEmpty() && m_sortColumn <= 0;
    if (!hasSameRows) beginResetModel();
    m_table = table;
    m_rows = table.getAllRows();
    m_columnLabels = table.getColumnLabels();
    m_isNumeric = table.findNumericColumns();
    m_searchTexts.clear();
    if (hasSameRows) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
        return;
    }
    m_visibleRows = computeVisibleRows();
    endResetModel();
}

void TableModel::setFilter(const QString& filterText) {
    m_filterTerms = filterText.toCaseFolded().split(' ', Qt::SkipEmptyParts);
    updateVisibleRows();
}

void TableModel::sort(int column, Qt::SortOrder order) {
    m_sortColumn = column;
    m_sortOrder = order;
    updateVisibleRows();
}

Table TableModel::getVisibleTable() const {
    Table visibleTable = m_table;
    std::vector<Row> rows;
    visibleTable.ids.clear();
    for (const int row : m_visibleRows) {
        rows.push_back((*m_rows)[row]);
        if (!m_table.ids.empty()) visibleTable.ids.push_back(m_table.ids[row]);
    }
    visibleTable.setRows(std::move(rows));
    return visibleTable;
}

std::optional<int64_t> TableModel::getRowId(int row) const {
    return m_table.ids.empty() ? std::nullopt : std::optional(m_table.ids[m_visibleRows[row]]);
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_visibleRows.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_table.headers.size());
}

QVariant TableModel::getColumnAlignment(int column) const {
    return (Qt::AlignVCenter | (m_isNumeric[column] ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Cell& cell = (*m_rows)[m_visibleRows[index.row()]][index.column()];
    switch (role) {
        case Qt::DisplayRole:
            return toQString(cell.toDisplayString()).left(400);
        case Qt::ToolTipRole:
            return cell.getDisplayText().size() > 14 ? makePlainTooltip(toQString(cell.getDisplayText()).left(2000))
                                                     : QVariant();
        case Qt::TextAlignmentRole:
            return getColumnAlignment(index.column());
        case Qt::ForegroundRole:
            return cell.isMuted ? getThemeColor("faint") : QVariant();
        case barRole:
            return cell.barFraction;
        case Qt::FontRole: {
            QFont boldFont;
            boldFont.setBold(true);
            return cell.isBold ? boldFont : QVariant();
        }
        default:
            return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
    if (role == Qt::TextAlignmentRole) return getColumnAlignment(section);
    return role == Qt::DisplayRole ? toQString(m_columnLabels[section]) : QVariant();
}

}  // namespace itsrec::ui
