#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QStackedWidget>

#include "experiment/study.h"
#include "report/tables/table.h"
#include "ui/controllers/session_controller.h"

namespace itsrec::ui {

class Banner;
class RunPane;
class TableView;

/// Lists every run of the workspace, with filters and actions to compare, inspect, clone, delete and import runs.
class RunsPage : public QWidget {
    Q_OBJECT

public:
    explicit RunsPage(SessionController& session);

signals:
    void comparisonRequested(const itsrec::StudyRecord& selection);
    void inspectionRequested(itsrec::RunId first, itsrec::RunId second);
    void cloneRequested(const itsrec::Study& study);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct RunListing {
        Table table;
        std::map<RunId, std::vector<RunId>> groupMembers;  ///< The runs of each row, keyed by row id.
        std::set<std::string> datasets;
    };

    QLayout* createActionBar();
    void reloadRuns();
    void setListing(const RunListing& listing);
    void showSelectedRuns();
    std::vector<RunId> getSelectedRunIds() const;
    RunId getBaselineRunId() const;
    /// Returns an unsaved study of the selected runs. `includeBaseline` adds every seed of the baseline run.
    StudyRecord makeSelectionStudy(bool includeBaseline) const;
    void deleteSelectedRuns();
    void showImportDialog();

    SessionController& m_session;
    Worker* m_listWorker;
    Worker* m_importWorker;
    std::map<RunId, std::vector<RunId>> m_groupMembers;

    QStackedWidget* m_stack = new QStackedWidget;
    Banner* m_errorBanner;
    Banner* m_messageBanner;
    QLineEdit* m_searchEdit;
    QComboBox* m_statusCombo;
    QComboBox* m_datasetCombo;
    QCheckBox* m_groupSeeds;
    QCheckBox* m_showSettings;
    TableView* m_runTable;
    RunPane* m_pane;
    std::vector<QWidget*> m_actionButtons;  ///< Disabled while no run is selected.
};

}  // namespace itsrec::ui
