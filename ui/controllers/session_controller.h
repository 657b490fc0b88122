#pragma once

#include <QSettings>

#include <mutex>
#include <set>

#include "ui/controllers/run_cache.h"

namespace itsrec::ui {

/// Owns the state that all pages use: the workspace, the current dataset, the background workers and the run queue.
class SessionController : public QObject {
    Q_OBJECT

public:
    SessionController(const fs::path& workspace, QObject* parent);
    ~SessionController() override;

    /// Returns the connection of the GUI thread, which is for short reads only.
    const Workspace& workspace() const { return m_workspace; }
    const RunCache& runCache() const { return *m_runCache; }
    QSettings& preferences() { return m_preferences; }
    /// Calls `write` on a background thread, after all earlier writes. If it throws, modificationFailed() is emitted.
    void modifyWorkspace(std::function<void(Workspace&)> write);

    /// Returns a new worker whose progress the status bar displays, and which stopAll() cancels.
    Worker* addWorker(Worker::Policy policy = Worker::Policy::LatestOnly);
    /// Returns the worker that supervises the pool of training processes.
    const Worker& runner() const { return *m_runner; }
    bool isBusy() const;
    /// Returns whether the worker pool is running, or is about to restart for newly requested runs.
    bool isTraining() const { return m_runner->isBusy() || m_hasPendingRequests; }
    /// Returns whether training, an export or an import is in progress.
    bool isWritingOutput() const;
    void stopAll();

    const std::optional<DatasetRecord>& dataset() const { return m_dataset; }
    void setDataset(std::optional<DatasetRecord> dataset);

    /// Returns the runs of the Train page: those started in this window, those that any process has queued or is
    /// executing, and the stopped runs of unfinished studies.
    const std::set<RunId>& queue() const { return m_queue; }
    /// Returns the number of worker processes; 0 derives it from the available cores and memory.
    int maxParallelRuns() const { return m_preferences.value("jobs").toInt(); }
    /// Executes the queued runs of `study`, after the studies started in this window but before any resumed run.
    void startStudy(const StudyRecord& study);
    /// Queues a run that rebuilds the weights of `originalRunId`, schedules it like a study, and passes its id to
    /// `onQueued`. The run may already be finished; see RunQueue::enqueueRebuild().
    void rebuildWeights(RunId originalRunId, const std::function<void(RunId)>& onQueued);
    /// Returns the latest study with an unfinished run in queue(), preferring one that contains `selectedRunId`.
    /// Returns nullptr if there is none.
    const StudyRecord* findStudyToResume(RunId selectedRunId) const;
    /// Executes every unfinished run of queue(), starting with those of findStudyToResume(selectedRunId).
    void resumeQueue(RunId selectedRunId);

signals:
    void busyChanged();
    void progressChanged(const itsrec::Progress& progress);
    void modificationFailed(const itsrec::ui::TaskError& error);
    void datasetChanged();
    void studyStarted(const itsrec::StudyRecord& study);
    void queueChanged();
    void queueFinished();
    /// Tells the context bar the dataset name and protocol that `page` displays. Empty `data` means the current
    /// dataset.
    void pageContextChanged(const QObject* page, const QString& data, const QString& protocol);

private:
    /// Adds to the queue the runs of `changedRunIds` that are queued, running or interrupted.
    void addPendingRuns(const std::vector<RunId>& changedRunIds);
    /// Adds to the queue all runs of the latest study if it is unfinished, and the cancelled runs of each earlier study
    /// that still has a pending run.
    void addUnfinishedStudies();
    /// Returns the runs of the queue that are not in `excludedRunIds`.
    std::vector<RunId> listOtherRuns(const std::set<RunId>& excludedRunIds) const;
    void scheduleRuns(const std::vector<RunId>& runIds);
    void requestRuns(const std::vector<RunId>& runIds);
    void clearRequests();
    /// Starts the worker pool if it is idle and runs are requested. `prepareQueue` is called first, on its thread.
    void startSupervisor(const std::function<void(Workspace&)>& prepareQueue = {});

    Workspace m_workspace;
    QSettings m_preferences;
    RunCache* m_runCache;
    Worker* m_writer;
    std::vector<Worker*> m_workers;
    Worker* m_runner;
    std::optional<DatasetRecord> m_dataset;
    std::set<RunId> m_queue;
    /// The runs that scheduleRuns() added to the current pool. They precede all other runs of the queue.
    std::set<RunId> m_priorityRunIds;

    std::mutex m_requestedRunsMutex;  ///< Guards m_requestedRuns, which the supervisor's thread reads.
    std::vector<RunId> m_requestedRuns;
    bool m_hasPendingRequests = false;
};

}  // namespace itsrec::ui
