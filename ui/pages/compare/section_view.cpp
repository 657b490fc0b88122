#include "ui/pages/compare/section_view.h"

#include "ui/controllers/qt_text.h"
#include "ui/plots/chart_view.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

SectionView::SectionView()
    : m_tableView(new TableView("results", TableView::HeightMode::FitToRows)),
      m_unavailableBanner(new Banner(Banner::Kind::Note, "absence")),
      m_conclusionBanner(new Banner(Banner::Kind::Note, "conclusion")),
      m_caption(createWrappedLabel({}, "heading")),
      m_notes(createWrappedLabel({}, "hint")),
      m_tableCard(createCard({}, {m_caption, m_tableView, m_notes})),
      m_chartLayout(createVBox({}, 12)),
      m_bodyLayout(createVBox({m_tableCard, m_chartLayout}, 12)) {
    m_tableCard->hide();
    setLayout(createVBox({m_unavailableBanner, m_conclusionBanner, m_bodyLayout, Stretch()}, 12));
}

void SectionView::setSection(const Section& section) {
    const Table sectionTable = section.table.value_or(Table());
    m_unavailableBanner->clear();
    m_conclusionBanner->showMessage(toQStringList(sectionTable.conclusions).join('\n'));
    m_caption->setText(toQString(sectionTable.caption));
    m_notes->setText(toQStringList(sectionTable.notes).join('\n'));
    m_tableView->setTable(sectionTable);
    m_tableCard->setVisible(section.table.has_value());
    constexpr int64_t maxRowsAboveCharts = 14;  // A longer table would push the charts out of the viewport.
    m_bodyLayout->setDirection(sectionTable.rowCount > maxRowsAboveCharts ? QBoxLayout::BottomToTop
                                                                          : QBoxLayout::TopToBottom);
    clearLayout(m_chartLayout);
    for (const Chart& chart : section.charts)
        m_chartLayout->addWidget(
            createCard({}, {createWrappedLabel(toQString(chart.title), "heading"),
                            new ChartView(QString("chart%1").arg(m_chartLayout->count()), chart)}));
}

void SectionView::showUnavailableReason(const QString& reason) {
    setSection({});
    m_unavailableBanner->showMessage(reason);
}

}  // namespace itsrec::ui
