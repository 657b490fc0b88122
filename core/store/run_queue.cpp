#include "store/run_queue.h"

#include "experiment/run_hash.h"
#include "store/database.h"
#include "util/process.h"

namespace itsrec {

std::vector<RunId> RunQueue::enqueueRuns(const std::vector<RunPlan>& plans) {
    markInterruptedRuns();
    auto transaction = m_database.beginTransaction();
    std::vector<RunId> ids = appendToQueue(plans);
    transaction.commit();
    return ids;
}

RunId RunQueue::enqueueRebuild(RunId originalRunId) {
    markInterruptedRuns();
    auto transaction = m_database.beginTransaction();
    RunPlan plan;
    if (const auto previous = m_runs.findRebuild(originalRunId)) {
        plan = previous->plan;
    } else {
        plan = m_runs.getRun(originalRunId).plan;
        plan = makeDuplicatePlan(plan, fmt::format("rebuild at revision {}", m_runs.getRevision()));
        plan.name += fmt::format(" (rebuild of run {})", originalRunId);
        if (plan.parseConfig().model.device == Device::Cuda) plan.settings.set("device", "auto");
    }
    const RunId id = appendToQueue({&plan, 1}).front();
    m_database.execute("UPDATE runs SET original_run = ? WHERE id = ?", originalRunId, id);
    transaction.commit();
    return id;
}

std::vector<RunId> RunQueue::appendToQueue(std::span<const RunPlan> plans) {
    const int64_t firstPosition = m_database.queryInt("SELECT coalesce(max(queue_position), 0) + 1 FROM runs");
    std::vector<RunId> ids = m_runs.findOrInsertRuns(plans);
    for (int64_t index = 0; index < std::ssize(plans); ++index) {
        const RunPlan& plan = plans[index];
        // Ensembles go last, so that no worker waits for another to finish their members.
        const bool isEnsemble = plan.settings.getModel().family == ModelFamily::Ensemble;
        const int64_t position = firstPosition + index + (isEnsemble ? std::ssize(plans) : 0);
        m_database.execute("UPDATE runs SET deleted = 0 WHERE id = ? AND deleted", ids[index]);
        m_database.execute(
            "UPDATE runs SET status = 'queued', error = '', queue_position = ?, source = ? "
            "WHERE id = ? AND status NOT IN ('finished', 'running')",
            position, dumpJson(plan.source.toJson()), ids[index]);
        // A run that will resume keeps its thread count, on which its results depend.
        if (!fs::exists(m_paths.getResumeFile(plan))) {
            m_database.execute("UPDATE runs SET settings = ? WHERE id = ? AND status = 'queued'",
                               dumpJson(plan.settings.getOverrides()), ids[index]);
        }
    }
    return ids;
}

void RunQueue::requeueRuns(const std::vector<RunId>& runs) {
    m_database.execute(
        "UPDATE runs SET status = 'queued', error = '' "
        "WHERE status IN ('cancelled', 'failed', 'interrupted') AND NOT deleted AND id IN " +
        formatSqlList(runs));
}

void RunQueue::cancelRuns(const std::vector<RunId>& runs) {
    m_database.execute(
        "UPDATE runs SET status = iif(status = 'running', status, 'cancelled'), stop_wanted = 1 "
        "WHERE status IN ('queued', 'running', 'interrupted') AND id IN " +
        formatSqlList(runs));
}

bool RunQueue::isCancelRequested(RunId run) const {
    return m_database.queryInt("SELECT stop_wanted FROM runs WHERE id = ?", run) != 0;
}

void RunQueue::swapPositions(RunId firstRun, RunId secondRun) {
    m_database.execute(
        "UPDATE runs SET queue_position = (SELECT sum(queue_position) FROM runs WHERE id IN (?1, ?2)) - queue_position "
        "WHERE id IN (?1, ?2)",
        firstRun, secondRun);
}

std::optional<Claim> RunQueue::claimRun(const std::vector<RunId>& candidateIds) {
    auto transaction = m_database.beginTransaction();
    const std::string sql = "SELECT id FROM runs WHERE status = 'queued' AND id IN " + formatSqlList(candidateIds);
    for (const RunId id : m_database.queryIntColumn(sql + " ORDER BY queue_position")) {
        auto runLock = tryLockRun(id);
        if (!runLock) continue;
        m_database.execute("DELETE FROM epochs WHERE run = ?", id);
        m_database.execute(
            "UPDATE runs SET status = 'running', version = ?, process = ?, stop_wanted = 0, progress = '', "
            "started = unixepoch('subsec'), ended = NULL WHERE id = ?",
            ITSREC_VERSION, getProcessId(), id);
        transaction.commit();
        return Claim{m_runs.getRun(id), std::move(*runLock)};
    }
    return std::nullopt;
}

void RunQueue::setProgress(RunId run, const std::string& progress) {
    m_database.execute("UPDATE runs SET progress = ? WHERE id = ?", progress, run);
}

std::vector<RunId> RunQueue::filterRunsByStatus(RunStatus status, const std::vector<RunId>& candidateIds) const {
    return m_database.queryIntColumn("SELECT id FROM runs WHERE status = ? AND id IN " + formatSqlList(candidateIds),
                                     getStatusName(status));
}

bool RunQueue::isAnyRunning() const { return !listRunningRuns().empty(); }

bool RunQueue::isAnyRunLocked() const {
    return std::ranges::any_of(listRunningRuns(), [&](RunId id) { return !tryLockRun(id); });
}

void RunQueue::markInterruptedRuns() {
    for (const RunId id : listRunningRuns()) {
        // No process can claim the run while this lock is acquired, so a status of `running` is that of a dead process.
        if (const auto runLock = tryLockRun(id)) {
            m_database.execute(
                "UPDATE runs SET status = 'interrupted', progress = '' WHERE id = ? AND status = 'running'", id);
        }
    }
}

bool RunQueue::failRunsOfProcess(int pid, const std::string& error) {
    markInterruptedRuns();
    const auto ids = m_database.queryIntColumn("SELECT id FROM runs WHERE status = 'interrupted' AND process = ?", pid);
    for (const RunId id : ids) m_runs.setFinalStatus(id, RunStatus::Failed, error);
    return !ids.empty();
}

std::vector<RunId> RunQueue::listRunningRuns() const {
    return m_database.queryIntColumn("SELECT id FROM runs WHERE status = 'running'");
}

std::optional<FileLock> RunQueue::tryLockRun(RunId run) const {
    return FileLock::tryLock(m_paths.getLockDirectory() / std::to_string(run));
}

}  // namespace itsrec
