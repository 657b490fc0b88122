#pragma once

#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>

#include "ui/controllers/session_controller.h"

namespace itsrec::ui {

class Banner;
class Curves;
class TableView;

/// Shows the run queue and the learning curves of its runs, with controls to reorder, stop and resume them.
class TrainPage : public QWidget {
    Q_OBJECT

public:
    explicit TrainPage(SessionController& session);

signals:
    void resultsRequested();

private:
    /// Returns the runs of SessionController::queue(), whatever their status, sorted by queue position.
    std::vector<const Run*> getQueuedRuns() const;
    const Run* getSelectedRun() const;
    void loadQueue();
    void updateRuns(const std::vector<RunId>& changedRunIds);
    /// Selects the first run of the study that would be resumed, or else the first row.
    void selectDefaultRun(const std::vector<const Run*>& runs);
    void showSelectedRun();
    void resumeQueue();
    void updateQueueStatus();
    void refreshButtons();
    /// Returns the queued run before (`direction` -1) or after (+1) the selected one, or nullptr if there is none.
    const Run* findAdjacentQueuedRun(int direction) const;

    SessionController& m_session;
    std::set<RunId> m_plottedRunIds;
    bool m_autoSelectsRunningRun = true;

    QStackedWidget* m_stack = new QStackedWidget;
    Banner* m_errorBanner;
    Banner* m_messageBanner;
    QLabel* m_heading;
    QLabel* m_metricsLabel;
    Curves* m_curves;
    TableView* m_queueTable;
    QPushButton* m_moveUpButton;
    QPushButton* m_moveDownButton;
    QPushButton* m_cancelButton;
    QPushButton* m_stopAllButton;
    QPushButton* m_resumeButton;
};

}  // namespace itsrec::ui
