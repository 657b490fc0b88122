#pragma once

#include <map>

#include "ui/controllers/worker.h"

namespace itsrec::ui {

/// Caches the runs and studies of a workspace, and polls the database for changes made by any process.
class RunCache : public QObject {
    Q_OBJECT

public:
    using RunMap = std::map<RunId, std::shared_ptr<const Run>>;

    RunCache(Workspace& workspace, QObject* parent);

    /// Returns the runs that are not deleted. They are immutable, so another thread may use a copy of the map.
    const RunMap& runs() const { return m_runs; }
    /// Returns nullptr if the run is deleted or not cached yet.
    const Run* findRun(RunId runId) const { return m_runs.contains(runId) ? m_runs.at(runId).get() : nullptr; }
    /// Returns the studies, the most recently started first.
    const std::vector<StudyRecord>& studies() const { return m_studies; }
    bool isLoaded() const { return m_revision > 0; }
    /// Starts reading the changes in the background, without waiting for the polling timer.
    void pollChanges();
    /// Reads and applies the changes before it returns, for callers that must not act on stale statuses.
    void synchronize();

signals:
    /// Emitted for any change to `runs`, including a new epoch.
    void runsChanged(const std::vector<itsrec::RunId>& runs);
    /// Emitted when a run is added or deleted, or when its status, name, tags or note changes.
    void listChanged();
    void studiesChanged();

private:
    struct ChangeSet {
        int64_t revision = 0;
        std::vector<std::shared_ptr<const Run>> runs;
        std::vector<StudyRecord> studies;
    };

    static ChangeSet readChanges(const Workspace& workspace, int64_t sinceRevision);
    void applyChanges(const ChangeSet& changes);

    Workspace& m_workspace;
    Worker* m_reader;
    int64_t m_revision = 0;
    Stopwatch m_timeSinceRead;
    RunMap m_runs;
    std::vector<StudyRecord> m_studies;
};

}  // namespace itsrec::ui
