#pragma once

#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>

#include "ui/controllers/session_controller.h"

namespace itsrec {
class Recommender;
}

namespace itsrec::ui {

class Banner;
class CasePicker;
class TableView;

/// Shows the top-10 recommendations, attention weights and nearest items of one or two finished runs for a selected
/// user. It never trains: missing weights are rebuilt by a queued run in a worker process.
class InspectPage : public QWidget {
public:
    explicit InspectPage(SessionController& session);

    /// Selects the runs to load once the page is visible. `second` is 0 to inspect a single run.
    void selectRuns(RunId first, RunId second);

protected:
    void showEvent(QShowEvent* event) override;

private:
    using Models = std::vector<std::shared_ptr<const Recommender>>;

    struct LoadResult;

    /// Loads the models of `runIds`, in which 0 means no run, reusing `cachedModels`. It runs on a background thread.
    static LoadResult loadRuns(const Workspace& workspace, const std::array<RunId, 2>& runIds,
                               const Models& cachedModels, const std::map<RunId, RunId>& rebuildRunIds,
                               const TaskContext& context);

    QWidget* createContent();
    void connectWorkers();
    /// Requests the first variant of `study`, and its last variant with text, or else its last variant.
    void requestStudyRuns(const StudyRecord& study);
    void refreshRunList();
    void loadModels();
    /// Loads the selected runs even if they were the last to be attempted.
    void reloadModels();
    void showModels(const LoadResult& result);
    void showMissingWeights(const LoadResult& result);
    /// Empties the views, so that they do not show the results of a run that is not selected.
    void clearResults();
    void rebuildWeights(RunId runId);
    /// Returns whether the run is executing, or is queued while the worker pool of this window is running.
    bool isRebuildInProgress(RunId rebuildRunId) const;
    void reloadIfRebuildEnded();
    void updateRecommendations();
    void showNeighbors(int64_t item);
    void exportRecommendations();

    SessionController& m_session;
    Worker* m_loadWorker;
    Worker* m_scoringWorker;
    Worker* m_neighborWorker;
    Worker* m_exportWorker;
    std::array<RunId, 2> m_requestedRunIds{};
    std::array<RunId, 2> m_attemptedRunIds{};  ///< The runs of the latest load, whether or not it succeeded.
    std::map<RunId, RunId> m_rebuildRunIds;    ///< The latest rebuild started here, keyed by its original run.
    RunId m_awaitedRebuildRunId = 0;           ///< The rebuild after which the selected runs are loaded, or 0.
    Models m_models;

    QStackedWidget* m_stack = new QStackedWidget;
    std::array<QComboBox*, 2> m_runCombos;
    QComboBox* m_topKCombo;
    QPushButton* m_exportButton;
    Banner* m_errorBanner;
    Banner* m_messageBanner;
    QWidget* m_content = nullptr;
    CasePicker* m_picker;
    QLabel* m_targetLabel;
    TableView* m_historyTable;
    std::array<QLabel*, 2> m_recommendationTitles;
    std::array<TableView*, 2> m_recommendationTables;
    QLabel* m_neighborTitle;
    TableView* m_neighborTable;
};

}  // namespace itsrec::ui
