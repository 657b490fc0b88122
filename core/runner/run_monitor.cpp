#include "runner/run_monitor.h"

#include <condition_variable>

namespace itsrec {

RunMonitor::RunMonitor(const fs::path& workspaceDirectory, RunId run, const TaskContext& parentContext)
    : m_workspace(workspaceDirectory),
      m_runId(run),
      m_parentStopCallback(parentContext.stopToken, [this] { m_stopSource.request_stop(); }),
      m_context{m_stopSource.get_token(),
                [this, &parentContext](const Progress& progress) {
                    parentContext.onProgress(progress);
                    const std::scoped_lock lock(m_mutex);
                    m_progress = progress.stage;
                    if (progress.remainingSeconds)
                        m_progress += fmt::format(", about {} left", formatDuration(*progress.remainingSeconds));
                },
                [this, &parentContext](const std::string& message) {
                    parentContext.onMessage(message);
                    appendLog(message);
                }},
      m_thread([this](const std::stop_token& stopToken) {
          std::condition_variable_any condition;
          std::unique_lock lock(m_mutex);
          while (!condition.wait_for(lock, stopToken, std::chrono::milliseconds(100),
                                     [&] { return stopToken.stop_requested(); }))
              syncWithDatabase();
      }) {}

void RunMonitor::appendLog(const std::string& text) {
    const std::scoped_lock lock(m_mutex);
    m_workspace.runs.appendLog(m_runId, text);
}

void RunMonitor::syncWithDatabase() {
    try {
        if (m_workspace.queue.isCancelRequested(m_runId)) m_stopSource.request_stop();
        if (m_progress.empty() || m_progressTimer.getElapsedSeconds() < 1) return;
        m_workspace.queue.setProgress(m_runId, std::exchange(m_progress, {}));
        m_progressTimer = {};
    } catch (const std::exception&) {  // The run's own connection receives the same error, and reports it.
        m_progress.clear();
    }
}

}  // namespace itsrec
