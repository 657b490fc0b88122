#include "runner/worker_pool.h"

#include <list>
#include <set>

#include "features/item_features.h"
#include "runner/executor.h"
#include "runner/resource_estimate.h"
#include "util/process.h"

namespace itsrec {
namespace {

/// Computes how many runs can execute in parallel without exceeding the cores or the memory.
class WorkerCapacity {
public:
    explicit WorkerCapacity(const Workspace& workspace) : m_workspace(workspace) {}

    /// Call it only while the pool has no workers, whose own memory would be counted twice.
    void measureAvailableMemory() { m_availableMemoryBytes = getAvailableMemory(); }

    /// Returns at least 1. Any worker can claim any of `activeRunIds`, so each is sized for the largest of them.
    int64_t computeMaxWorkerCount(const std::set<RunId>& activeRunIds) {
        std::erase_if(m_requirements, [&](const auto& entry) { return !activeRunIds.contains(entry.first); });
        SplitCache splits(m_workspace);
        Requirements largest;
        for (const RunId id : activeRunIds) {
            if (!m_requirements.contains(id)) m_requirements[id] = estimateRequirements(id, splits);
            largest.threadCount = std::max(largest.threadCount, m_requirements[id].threadCount);
            largest.memoryBytes = std::max(largest.memoryBytes, m_requirements[id].memoryBytes);
        }
        const int64_t coreLimit = getAvailableCoreCount() / largest.threadCount;
        const int64_t memoryLimit = m_availableMemoryBytes / largest.memoryBytes;
        return std::max<int64_t>(1, std::min(coreLimit, memoryLimit));
    }

private:
    struct Requirements {
        int threadCount = 1;
        int64_t memoryBytes = 400'000'000;  ///< The default is the memory of a worker that has loaded no data.
    };

    Requirements estimateRequirements(RunId id, SplitCache& splits) const {
        const RunPlan plan = m_workspace.runs.getRun(id).plan;
        Requirements requirements{.threadCount = plan.settings.getThreadCount()};
        try {
            const Split& split = splits.getSplit(plan);
            const uintmax_t datasetFileSize = fs::file_size(Dataset::getDataFilePath(split.dataset.directory));
            requirements.memoryBytes += static_cast<int64_t>(3 * datasetFileSize);
            requirements.memoryBytes += ResourceEstimate(plan.parseConfig(), split).memoryBytes;
        } catch (const RuntimeError&) {
            return {};  // The run fails with the same error before it allocates anything.
        }
        return requirements;
    }

    const Workspace& m_workspace;
    int64_t m_availableMemoryBytes = 0;
    std::map<RunId, Requirements> m_requirements;  ///< Cached, because an estimate loads the run's dataset.
};

/// Returns the error message of a run whose worker exited with `exitStatus`.
std::string formatExitStatus(const ChildProcess::ExitStatus& exitStatus) {
    constexpr int killSignal = 9;
    const std::string reason = exitStatus.signal == killSignal ? "was killed (SIGKILL), possibly for lack of memory"
                               : exitStatus.signal != 0 ? fmt::format("was terminated by signal {}", exitStatus.signal)
                                                        : fmt::format("exited with status {}", exitStatus.exitCode);
    return fmt::format(
        "The worker process {}. Restart the run, perhaps with fewer parallel runs (--jobs); it resumes from its last "
        "checkpoint.",
        reason);
}

/// Supervises `itsrec work` processes. Each claims queued runs from a list in a file, and exits when none is queued.
class WorkerPool {
public:
    WorkerPool(Workspace& workspace, int workerCount, const TaskContext& context)
        : m_workspace(workspace),
          m_fixedWorkerCount(workerCount),
          m_context(context),
          m_runListFile(workspace.paths.getRoot()),
          m_capacity(workspace) {
        // Without file locks no worker can claim a run. Throwing here passes the cause on to the caller.
        FileLock::tryLock(TemporaryPath(workspace.paths.getLockDirectory()).getPath());
    }

    /// Signals all workers first, so that they stop in parallel while each ChildProcess destructor waits.
    ~WorkerPool() {
        for (const ChildProcess& worker : m_workers) worker.terminate();
    }

    void executeRuns(const RunSupplier& getRequestedRuns) {
        while (true) {
            m_context.throwIfCancelled();
            setRequestedRuns(getRequestedRuns());
            reapExitedWorkers();
            if (m_workers.empty()) {
                requeueInterruptedRuns(m_workspace, m_requestedRunIds);
                if (countActiveRuns(m_workspace, m_requestedRunIds) == 0) return;
                m_capacity.measureAvailableMemory();
            }
            startMissingWorkers();
            updateProgress();
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        }
    }

private:
    void setRequestedRuns(const std::vector<RunId>& runIds) {
        if (runIds == m_requestedRunIds) return;
        m_requestedRunIds = runIds;
        SplitCache splits(m_workspace);
        encodeQueuedRunTexts(m_workspace, splits, runIds, m_context);
        writeFile(m_runListFile.getPath(), dumpJson(runIds));
        m_publishedRunIds.insert(runIds.begin(), runIds.end());
        if (m_workers.empty()) m_stopwatch = {};
        m_remainingCount = countActiveRuns(m_workspace, runIds);
        reportProgress();
    }

    /// Removes the workers that have exited, and fails the runs of those that crashed.
    void reapExitedWorkers() {
        constexpr int maxIdleWorkerFailures = 3;
        std::erase_if(m_workers, [&](ChildProcess& worker) {
            const auto exitStatus = worker.pollExitStatus();
            if (!exitStatus) return false;
            if (exitStatus->isSuccess()) return true;
            const bool hadRun = m_workspace.queue.failRunsOfProcess(worker.getPid(), formatExitStatus(*exitStatus));
            if (!hadRun) ++m_idleWorkerFailureCount;
            return true;
        });
        if (m_idleWorkerFailureCount > maxIdleWorkerFailures) {
            throw RuntimeError(
                "{} worker processes failed before they claimed a run. Check the free memory and the workspace's disk.",
                m_idleWorkerFailureCount);
        }
    }

    /// Starts a worker for each queued run that no idle worker will claim, up to the maximum worker count.
    void startMissingWorkers() {
        const std::vector<RunId> queuedIds = m_workspace.queue.filterRunsByStatus(RunStatus::Queued, m_requestedRunIds);
        if (queuedIds.empty()) return;
        const std::vector<RunId> runningIds = m_workspace.queue.filterRunsByStatus(
            RunStatus::Running, {m_publishedRunIds.begin(), m_publishedRunIds.end()});
        std::set<RunId> activeIds(queuedIds.begin(), queuedIds.end());
        activeIds.insert(runningIds.begin(), runningIds.end());

        const int64_t maxWorkerCount =
            m_fixedWorkerCount > 0 ? m_fixedWorkerCount : m_capacity.computeMaxWorkerCount(activeIds);
        // This is an upper bound if other processes execute some of the runs. A surplus worker exits immediately.
        const int64_t busyWorkerCount = std::min(std::ssize(m_workers), std::ssize(runningIds));
        const int64_t targetWorkerCount = std::min(maxWorkerCount, busyWorkerCount + std::ssize(queuedIds));
        while (std::ssize(m_workers) < targetWorkerCount) {
            m_workers.emplace_back(Strings{getCliExecutablePath().string(), "work", m_runListFile.getPath().string(),
                                           "--workspace", m_workspace.paths.getRoot().string()});
        }
    }

    void updateProgress() {
        const int64_t remainingCount = countActiveRuns(m_workspace, m_requestedRunIds);
        if (remainingCount == m_remainingCount) return;
        m_completedCount += m_remainingCount - remainingCount;
        m_remainingCount = remainingCount;
        reportProgress();
    }

    void reportProgress() const {
        Progress progress{.stage = fmt::format("Training: {} remaining", pluralize(m_remainingCount, "run")),
                          .fraction = safeDivide(m_completedCount, m_completedCount + m_remainingCount)};
        if (m_completedCount > 0)
            progress.remainingSeconds =
                m_stopwatch.getElapsedSeconds() * safeDivide(m_remainingCount, m_completedCount);
        m_context.onProgress(progress);
    }

    Workspace& m_workspace;
    int m_fixedWorkerCount;  ///< 0 if `m_capacity` determines the maximum.
    const TaskContext& m_context;
    TemporaryPath m_runListFile;
    WorkerCapacity m_capacity;
    std::vector<RunId> m_requestedRunIds;
    std::set<RunId> m_publishedRunIds;  ///< Every run that has been in the list file, and so may occupy a worker.
    std::list<ChildProcess> m_workers;
    int m_idleWorkerFailureCount = 0;
    int64_t m_remainingCount = 0;
    int64_t m_completedCount = 0;
    Stopwatch m_stopwatch;
};

}  // namespace

Strings encodeQueuedRunTexts(Workspace& workspace, SplitCache& splits, const std::vector<RunId>& runs,
                             const TaskContext& context) {
    std::set<std::string> seenTextKeys;
    std::set<std::string> keys;
    for (const RunId id : workspace.queue.filterRunsByStatus(RunStatus::Queued, runs)) {
        RunPlan plan = workspace.runs.getRun(id).plan;
        const Settings& settings = plan.settings;
        const std::string textKey =
            settings.hasSeedDependentReviews() ? plan.runHash : plan.configHash + plan.datasetFingerprint;
        if (plan.encoderId.empty() || !seenTextKeys.insert(textKey).second) continue;
        plan.settings.set("threads", 0);  // 0 selects every core.
        try {
            for (std::string& key :
                 cacheItemEmbeddings(splits.getSplit(plan), plan.parseConfig().features, plan.encoderId,
                                     workspace.paths.getEmbeddingDirectory(), context))
                keys.insert(std::move(key));
        } catch (const CancelledError&) {
            throw;
        } catch (const std::exception&) {
            continue;  // The run repeats the encoding, and records the error.
        }
    }
    return {keys.begin(), keys.end()};
}

void runWorkerPool(Workspace& workspace, const RunSupplier& getRequestedRuns, int workerCount,
                   const TaskContext& context) {
    WorkerPool(workspace, workerCount, context).executeRuns(getRequestedRuns);
}

}  // namespace itsrec
