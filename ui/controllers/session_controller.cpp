#include "ui/controllers/session_controller.h"

#include "runner/worker_pool.h"
#include "ui/controllers/qt_text.h"

namespace itsrec::ui {
namespace {

bool isPendingRun(const Run* run) {
    return run != nullptr && (run->isActive() || run->status == RunStatus::Interrupted);
}

bool isCancelledRun(const Run* run) { return run != nullptr && run->status == RunStatus::Cancelled; }

/// Moves those of `runIds` that are queued to the end of the queue, preserving their order.
void moveToEndOfQueue(Workspace& workspace, const std::vector<RunId>& runIds) {
    std::multimap<int64_t, RunPlan> plansByPosition;
    for (const RunId id : workspace.queue.filterRunsByStatus(RunStatus::Queued, runIds)) {
        const Run run = workspace.runs.getRun(id);
        plansByPosition.emplace(run.queuePosition, run.plan);
    }
    const auto plans = std::views::values(plansByPosition);
    if (!plans.empty()) workspace.queue.enqueueRuns({plans.begin(), plans.end()});
}

}  // namespace

SessionController::SessionController(const fs::path& workspace, QObject* parent)
    : QObject(parent),
      m_workspace(workspace),
      m_preferences(toQString((m_workspace.paths.getRoot() / "window.ini").string()), QSettings::IniFormat),
      m_runCache(new RunCache(m_workspace, this)),
      m_writer(new Worker(m_workspace.paths.getRoot(), this, Worker::Policy::Sequential)),
      m_runner(addWorker()) {
    connect(m_runCache, &RunCache::runsChanged, this, &SessionController::addPendingRuns);
    connect(m_runCache, &RunCache::listChanged, this, &SessionController::addUnfinishedStudies);
    connect(m_runCache, &RunCache::studiesChanged, this, &SessionController::addUnfinishedStudies);
    connect(m_writer, &Worker::failed, this, &SessionController::modificationFailed);
    connect(m_runner, &Worker::failed, this, [this] {
        clearRequests();
        m_runCache->synchronize();
    });
    connect(m_runner, &Worker::cancelled, this, [this] {
        m_runCache->synchronize();
        startSupervisor();
    });
}

SessionController::~SessionController() {
    stopAll();
    for (Worker* worker : findChildren<Worker*>()) worker->stopAndWait();
}

void SessionController::modifyWorkspace(std::function<void(Workspace&)> write) {
    m_writer->start(
        [write = std::move(write)](Workspace& workspace, const TaskContext&) {
            write(workspace);
            return true;
        },
        [this](bool) { m_runCache->pollChanges(); });
}

Worker* SessionController::addWorker(Worker::Policy policy) {
    auto* worker = new Worker(m_workspace.paths.getRoot(), this, policy);
    m_workers.push_back(worker);
    connect(worker, &Worker::busyChanged, this, &SessionController::busyChanged);
    connect(worker, &Worker::progressChanged, this, &SessionController::progressChanged);
    return worker;
}

bool SessionController::isBusy() const { return std::ranges::any_of(m_workers, &Worker::isBusy); }

bool SessionController::isWritingOutput() const {
    return m_runner->isBusy() || std::ranges::any_of(m_workers, [](const Worker* worker) {
               return worker->isBusy() && worker->getPolicy() == Worker::Policy::Sequential;
           });
}

void SessionController::stopAll() {
    for (Worker* worker : m_workers) worker->stop();
    clearRequests();  // A study that is started while the pool shuts down must not resume the stopped runs.
}

void SessionController::setDataset(std::optional<DatasetRecord> dataset) {
    m_dataset = std::move(dataset);
    emit datasetChanged();
}

void SessionController::addPendingRuns(const std::vector<RunId>& changedRunIds) {
    const size_t previousSize = m_queue.size();
    for (const RunId id : changedRunIds) {
        if (isPendingRun(m_runCache->findRun(id))) m_queue.insert(id);
    }
    if (m_queue.size() != previousSize) emit queueChanged();
}

void SessionController::addUnfinishedStudies() {
    const auto findRun = [this](RunId id) { return m_runCache->findRun(id); };
    const size_t previousSize = m_queue.size();
    std::set<RunId> visitedRunIds;
    for (const StudyRecord& study : m_runCache->studies()) {
        const bool isLatest = visitedRunIds.empty();
        // A run of several studies counts for the latest one only, so that it does not revive an abandoned study.
        std::vector<RunId> runIds = study.getRunIds();
        std::erase_if(runIds, [&](RunId id) { return visitedRunIds.contains(id); });
        visitedRunIds.insert(runIds.begin(), runIds.end());
        const bool isUnfinished = std::ranges::any_of(runIds, isPendingRun, findRun) ||
                                  (isLatest && std::ranges::any_of(runIds, isCancelledRun, findRun));
        if (!isUnfinished) continue;
        for (const RunId id : runIds) {
            if (isLatest || isCancelledRun(findRun(id))) m_queue.insert(id);
        }
    }
    if (m_queue.size() != previousSize) emit queueChanged();
}

std::vector<RunId> SessionController::listOtherRuns(const std::set<RunId>& excludedRunIds) const {
    std::vector<RunId> runIds;
    std::ranges::set_difference(m_queue, excludedRunIds, std::back_inserter(runIds));
    return runIds;
}

void SessionController::startStudy(const StudyRecord& study) {
    m_runCache->synchronize();
    if (!m_runner->isBusy()) {
        std::erase_if(m_queue, [&](RunId id) { return !isPendingRun(m_runCache->findRun(id)); });
        addUnfinishedStudies();
    }
    scheduleRuns(study.getRunIds());
    emit studyStarted(study);
}

void SessionController::rebuildWeights(RunId originalRunId, const std::function<void(RunId)>& onQueued) {
    m_writer->start(
        [originalRunId](Workspace& workspace, const TaskContext&) {
            return workspace.runs.getRun(workspace.queue.enqueueRebuild(originalRunId));
        },
        [this, onQueued](const Run& rebuild) {
            m_runCache->synchronize();
            if (rebuild.isActive()) scheduleRuns({rebuild.id});
            onQueued(rebuild.id);
        });
}

void SessionController::scheduleRuns(const std::vector<RunId>& runIds) {
    if (!m_runner->isBusy()) clearRequests();
    m_queue.insert(runIds.begin(), runIds.end());
    m_priorityRunIds.insert(runIds.begin(), runIds.end());
    if (const std::vector<RunId> otherRunIds = listOtherRuns(m_priorityRunIds); !otherRunIds.empty())
        modifyWorkspace([otherRunIds](Workspace& workspace) { moveToEndOfQueue(workspace, otherRunIds); });
    requestRuns(runIds);
    startSupervisor();
    emit queueChanged();
}

const StudyRecord* SessionController::findStudyToResume(RunId selectedRunId) const {
    const auto isUnfinished = [this](RunId id) {
        const Run* run = m_runCache->findRun(id);
        return m_queue.contains(id) && run != nullptr && run->status != RunStatus::Finished;
    };
    const StudyRecord* latestStudy = nullptr;
    for (const StudyRecord& study : m_runCache->studies()) {
        const std::vector<RunId> runIds = study.getRunIds();
        if (std::ranges::none_of(runIds, isUnfinished)) continue;
        if (contains(runIds, selectedRunId)) return &study;
        if (latestStudy == nullptr) latestStudy = &study;
    }
    return latestStudy;
}

void SessionController::resumeQueue(RunId selectedRunId) {
    if (m_runner->isBusy()) return;
    std::vector<RunId> deferredRunIds;
    if (const StudyRecord* study = findStudyToResume(selectedRunId)) {
        const std::vector<RunId> studyRunIds = study->getRunIds();
        deferredRunIds = listOtherRuns({studyRunIds.begin(), studyRunIds.end()});
    }
    const std::vector<RunId> runIds(m_queue.begin(), m_queue.end());
    clearRequests();
    requestRuns(runIds);
    startSupervisor([runIds, deferredRunIds](Workspace& workspace) {
        workspace.queue.requeueRuns(runIds);
        moveToEndOfQueue(workspace, deferredRunIds);
    });
}

void SessionController::requestRuns(const std::vector<RunId>& runIds) {
    const std::scoped_lock lock(m_requestedRunsMutex);
    m_requestedRuns.insert(m_requestedRuns.end(), runIds.begin(), runIds.end());
    m_hasPendingRequests = true;
}

void SessionController::clearRequests() {
    const std::scoped_lock lock(m_requestedRunsMutex);
    m_requestedRuns.clear();
    m_priorityRunIds.clear();
    m_hasPendingRequests = false;
}

void SessionController::startSupervisor(const std::function<void(Workspace&)>& prepareQueue) {
    if (m_runner->isBusy() || !m_hasPendingRequests) return;
    m_hasPendingRequests = false;
    const auto getRequestedRuns = [this] {
        const std::scoped_lock lock(m_requestedRunsMutex);
        return m_requestedRuns;
    };
    m_runner->start(
        [prepareQueue, getRequestedRuns, maxWorkerCount = maxParallelRuns()](Workspace& workspace,
                                                                             const TaskContext& context) {
            if (prepareQueue) prepareQueue(workspace);
            runWorkerPool(workspace, getRequestedRuns, maxWorkerCount, context);
            return true;
        },
        [this](bool) {
            m_runCache->synchronize();
            if (!m_hasPendingRequests) emit queueFinished();
            startSupervisor();
        });
}

}  // namespace itsrec::ui
