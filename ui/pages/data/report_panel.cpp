#include "ui/pages/data/report_panel.h"

#include "ui/controllers/qt_text.h"
#include "ui/plots/histogram.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

ReportPanel::ReportPanel()
    : m_statisticsTable(new TableView("statistics", TableView::HeightMode::FitToRows)),
      m_filterStepTable(new TableView("steps", TableView::HeightMode::FitToRows)),
      m_splitTable(new TableView("splits", TableView::HeightMode::FitToRows)),
      m_diagnosticsTable(new TableView("findings", TableView::HeightMode::FitToRows)),
      m_fileNotesLabel(createWrappedLabel({}, "hint")),
      m_historyLengthHistogram(new Histogram("lengths", "Interactions per user", "Users")),
      m_popularityHistogram(new Histogram("popularity", "Interactions per item", "Items")) {
    setLayout(createVBox(
        {createHBox({{createCard("Dataset statistics", {m_statisticsTable}), 1},
                     {createCard("History length", {{m_historyLengthHistogram, 1}}), 1},
                     {createCard("Item popularity", {{m_popularityHistogram, 1}}), 1}},
                    12),
         createCard("Filter steps", {m_filterStepTable}),
         createCard("Diagnostics", {m_diagnosticsTable, m_fileNotesLabel}), createCard("Split sizes", {m_splitTable})},
        12));
}

void ReportPanel::setReport(const ImportReport& report, const ImportTables& tables) {
    m_statisticsTable->setTable(tables.statistics);
    m_statisticsTable->setMinimumWidth(tables.statistics.headers.size() > 2 ? 370 : 220);
    m_filterStepTable->setTable(tables.steps);
    m_splitTable->setTable(tables.splits);
    m_diagnosticsTable->setTable(tables.findings);
    m_fileNotesLabel->setText(toQStringList(tables.findings.notes).join('\n'));
    m_historyLengthHistogram->setCounts(report.historyLengths);
    m_popularityHistogram->setCounts(report.itemPopularity);
}

}  // namespace itsrec::ui
