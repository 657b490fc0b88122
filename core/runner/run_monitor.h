#pragma once

#include <mutex>
#include <thread>

#include "store/workspace.h"

namespace itsrec {

/// Connects an executing run to the workspace database. It stores the run's progress and messages, so that other
/// processes can display them, and polls for a cancellation request.
class RunMonitor {
public:
    RunMonitor(const fs::path& workspaceDirectory, RunId run, const TaskContext& parentContext);

    /// Returns a context that is cancelled when `parentContext` is, or when the cancellation of the run is requested.
    const TaskContext& getContext() const { return m_context; }
    void appendLog(const std::string& text);

private:
    void syncWithDatabase();

    std::mutex m_mutex;
    Workspace m_workspace;
    RunId m_runId;
    std::string m_progress;  ///< The progress text that has not been stored yet.
    Stopwatch m_progressTimer;
    std::stop_source m_stopSource;
    std::stop_callback<std::function<void()>> m_parentStopCallback;
    TaskContext m_context;
    std::jthread m_thread;
};

}  // namespace itsrec
