#pragma once

#include <QSettings>
#include <QTableView>

#include "report/tables/column_names.h"
#include "ui/models/table_model.h"

namespace itsrec::ui {

/// Displays a Table, with Copy and Export in its context menu. The selection is tracked by row id, so it persists
/// across setTable().
class TableView : public QTableView {
    Q_OBJECT

public:
    enum class HeightMode : uint8_t { Scrollable, FitToRows };

    explicit TableView(const QString& name, HeightMode heightMode = HeightMode::Scrollable);

    void setTable(const Table& table);
    const Table& table() const { return m_model->table(); }
    void setFilter(const QString& filterText) { m_model->setFilter(filterText); }
    /// Hides the columns with these stable `names` (see column_names.h). Exports still include them.
    void hideColumns(const QStringList& names);
    /// Lets the user sort and hide columns, and stores both in `preferences`. Sorting follows Table::sortRedirects,
    /// because models must not be selected by their test metrics.
    void enableSortingAndColumnHiding(QSettings& preferences);

    const std::vector<int64_t>& selectedIds() const { return m_selectedIds; }
    std::optional<int64_t> selectedId() const {
        return m_selectedIds.empty() ? std::nullopt : std::optional(m_selectedIds.front());
    }
    void selectId(int64_t id);
    void showExportDialog();

signals:
    void selectedIdsChanged();
    /// Emitted on a double click or Enter.
    void idActivated(int64_t id);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;

private:
    /// Sizes each column to its contents and distributes the spare width equally. If the columns overflow the viewport,
    /// the widest text column shrinks, provided that this makes them fit.
    void fitColumns();
    void selectIds(const std::vector<int64_t>& ids);
    void updateSelectedIds();
    void showColumnMenu(QSettings& preferences);

    HeightMode m_heightMode;
    TableModel* m_model;
    std::vector<int64_t> m_selectedIds;
    QStringList m_hiddenColumnNames;
    int m_scrollPosition = 0;
};

}  // namespace itsrec::ui
