#pragma once

#include <QLabel>
#include <QWidget>

#include "report/tables/import_tables.h"

namespace itsrec::ui {

class Histogram;
class TableView;

/// Shows the statistics, histograms, filter steps, diagnostics and split sizes of an import report.
class ReportPanel : public QWidget {
public:
    ReportPanel();

    void setReport(const ImportReport& report, const ImportTables& tables);

private:
    TableView* m_statisticsTable;
    TableView* m_filterStepTable;
    TableView* m_splitTable;
    TableView* m_diagnosticsTable;
    QLabel* m_fileNotesLabel;
    Histogram* m_historyLengthHistogram;
    Histogram* m_popularityHistogram;
};

}  // namespace itsrec::ui
