#pragma once

#include <QBoxLayout>
#include <QLabel>

#include "report/charts/chart.h"

namespace itsrec::ui {

class Banner;
class TableView;

/// Displays one report section: its conclusions, table, notes and charts, or the reason why it is unavailable.
class SectionView : public QWidget {
public:
    SectionView();

    void setSection(const Section& section);
    void showUnavailableReason(const QString& reason);

    TableView* getTableView() const { return m_tableView; }

private:
    TableView* m_tableView;
    Banner* m_unavailableBanner;
    Banner* m_conclusionBanner;
    QLabel* m_caption;
    QLabel* m_notes;
    QWidget* m_tableCard;
    QLayout* m_chartLayout;
    QBoxLayout* m_bodyLayout;
};

}  // namespace itsrec::ui
