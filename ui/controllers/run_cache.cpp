#include "ui/controllers/run_cache.h"

#include <QTimer>

namespace itsrec::ui {

RunCache::RunCache(Workspace& workspace, QObject* parent)
    : QObject(parent), m_workspace(workspace), m_reader(new Worker(workspace.paths.getRoot(), this)) {
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &RunCache::pollChanges);
    timer->start(std::chrono::milliseconds(150));
    pollChanges();
}

void RunCache::pollChanges() {
    m_workspace.reopenIfReadOnly();
    if (m_reader->isBusy()) return;
    // A process that dies does not advance the revision, but the reader marks its runs as interrupted when it opens the
    // workspace.
    const bool mayHaveOrphanedRuns = m_timeSinceRead.getElapsedSeconds() > 2 && m_workspace.queue.isAnyRunning();
    if (m_workspace.runs.getRevision() == m_revision && !mayHaveOrphanedRuns) return;
    m_timeSinceRead = {};
    m_reader->start([sinceRevision = m_revision](Workspace& workspace,
                                                 const TaskContext&) { return readChanges(workspace, sinceRevision); },
                    [this](const ChangeSet& changes) { applyChanges(changes); });
}

void RunCache::synchronize() {
    m_workspace.reopenIfReadOnly();
    m_reader->cancelAndDiscardResult();  // Its change set would be older than this one.
    try {
        applyChanges(readChanges(m_workspace, m_revision));
    } catch (const std::exception& error) {  // It must not reach the event loop. The next poll retries.
        qWarning("Cannot read the runs of the workspace: %s", error.what());
    }
}

RunCache::ChangeSet RunCache::readChanges(const Workspace& workspace, int64_t sinceRevision) {
    ChangeSet changes{.revision = sinceRevision};
    for (Run& run : workspace.runs.listChangedRuns(changes.revision))
        changes.runs.push_back(std::make_shared<Run>(std::move(run)));
    changes.studies = workspace.studies.listStudies();
    return changes;
}

void RunCache::applyChanges(const ChangeSet& changes) {
    const auto getListedFields = [](const Run& run) {
        return std::tie(run.status, run.plan.name, run.tags, run.note, run.isDeleted);
    };
    bool isListChanged = !isLoaded();
    m_revision = changes.revision;
    std::vector<RunId> changedIds;
    for (const auto& run : changes.runs) {
        changedIds.push_back(run->id);
        const Run* previousRun = findRun(run->id);
        isListChanged =
            isListChanged || previousRun == nullptr || getListedFields(*previousRun) != getListedFields(*run);
        m_runs[run->id] = run;
        if (run->isDeleted) m_runs.erase(run->id);
    }
    if (m_studies != changes.studies) {
        m_studies = changes.studies;
        emit studiesChanged();
    }
    if (!changedIds.empty()) emit runsChanged(changedIds);
    if (isListChanged) emit listChanged();
}

}  // namespace itsrec::ui
