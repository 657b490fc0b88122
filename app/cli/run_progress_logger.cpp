#include "run_progress_logger.h"

#include <condition_variable>

namespace itsrec::cli {

RunProgressLogger::RunProgressLogger(const fs::path& workspace, const std::vector<RunId>& runs, Terminal& terminal)
    : m_workspace(workspace),
      m_pendingRunIds(runs.begin(), runs.end()),
      m_revision(m_workspace.runs.getRevision()),
      m_terminal(terminal) {
    for (const RunId run : m_workspace.queue.filterRunsByStatus(RunStatus::Finished, runs)) m_pendingRunIds.erase(run);
    m_thread = std::jthread([this](const std::stop_token& stopToken) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any wakeCondition;
        for (bool isLastPoll = false; !isLastPoll;) {
            isLastPoll = wakeCondition.wait_for(lock, stopToken, std::chrono::milliseconds(250),
                                                [&] { return stopToken.stop_requested(); });
            try {
                reportChangedRuns();
            } catch (const std::exception& error) {
                m_terminal.printStatus(error.what());
            }
        }
    });
}

void RunProgressLogger::reportChangedRuns() {
    for (const Run& run : m_workspace.runs.listChangedRuns(m_revision)) {
        if (!m_pendingRunIds.contains(run.id) || run.status == RunStatus::Queued ||
            run.status == RunStatus::Interrupted)
            continue;
        const std::vector<EpochMetrics> epochs =
            run.isActive() ? m_workspace.runs.getEpochs(run.id) : std::vector<EpochMetrics>();
        m_terminal.setMetricsText(epochs.empty()
                                      ? ""
                                      : fmt::format("  run {}, epoch {}: loss {:.3f}, NDCG@10 {:.4f}", run.id,
                                                    epochs.back().number, epochs.back().loss, epochs.back().ndcg));
        if (run.isActive()) continue;
        m_pendingRunIds.erase(run.id);
        const Settings& settings = run.plan.settings;
        m_terminal.printStatus(
            fmt::format("Run {} ({}{}) {} after {}. {}", run.id, run.plan.name,
                        settings.isApplicable("seed") ? fmt::format(", seed {}", settings.getInt("seed")) : "",
                        getStatusName(run.status), formatDuration(run.durationSeconds), run.error));
    }
}

}  // namespace itsrec::cli
