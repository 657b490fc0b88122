#pragma once

#include <QAbstractTableModel>

#include "report/tables/table.h"

namespace itsrec::ui {

/// The item model of a Table. It sorts and filters the cells directly, which is several times faster than a
/// QSortFilterProxyModel.
class TableModel : public QAbstractTableModel {
public:
    /// The item data role of Cell::barFraction.
    static constexpr int barRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    void setTable(const Table& table);
    /// Shows only the rows whose id or text contains every space-separated term of `filterText`, ignoring case.
    void setFilter(const QString& filterText);
    /// Sorts numbers numerically, and empty cells last in either `order`. A `column` of -1 restores the original order.
    void sort(int column, Qt::SortOrder order) override;

    const Table& table() const { return m_table; }
    /// Returns a copy of the table with the current filter and sort order applied.
    Table getVisibleTable() const;
    bool isNumeric(int column) const { return m_isNumeric[column]; }
    /// Returns the id of the visible `row`, or std::nullopt if the table has no ids.
    std::optional<int64_t> getRowId(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<int> computeVisibleRows();
    void updateVisibleRows();
    QVariant getColumnAlignment(int column) const;

    Table m_table;
    std::shared_ptr<const std::vector<Row>> m_rows = m_table.getAllRows();
    Strings m_columnLabels;
    std::vector<bool> m_isNumeric;
    std::vector<int> m_visibleRows;
    QStringList m_searchTexts;  ///< The case-folded text of each row, computed on the first use of a filter.
    QStringList m_filterTerms;
    int m_sortColumn = -1;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
};

}  // namespace itsrec::ui
