#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "util/json.h"
#include "util/task_context.h"

namespace itsrec::cli {

constexpr int runtimeErrorExitCode = 1;  ///< Also the exit status after SIGINT or SIGTERM.
constexpr int inputErrorExitCode = 2;

inline std::string formatJsonOutput(const Json& json) { return dumpJson(json, 2) + '\n'; }

/// The standard streams and signals of a command. Progress goes to standard error: as a bar on a terminal, and
/// otherwise as a line every five seconds.
///
/// SIGINT and SIGTERM cancel the context. Some steps cannot poll it, such as a write to a full pipe or a library call,
/// so a command that is still running two seconds later is ended by a forced exit. That leaves an existing output file
/// intact, because files are replaced atomically.
class Terminal {
public:
    Terminal();
    ~Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;

    const TaskContext& getContext() const { return m_context; }
    /// Disable the forced exit while runs execute, because a cancelled run must record its status.
    void setForcedExitEnabled(bool isEnabled) { m_isForcedExitEnabled = isEnabled; }
    /// Sets the text that follows the progress bar.
    void setMetricsText(const std::string& metricsText);
    /// Writes `line` and a newline to standard error. It can be called from any thread.
    void printStatus(const std::string& line);
    /// Writes `result` to standard output in blocks, and checks for cancellation between them. Throws RuntimeError if a
    /// write fails.
    void printResult(std::string_view result);

private:
    void watchSignals(const std::stop_token& stopToken);
    void renderProgress();
    void clearProgressBar();

    std::mutex m_mutex;
    bool m_isInteractive;
    bool m_isBarVisible = false;
    Progress m_progress;
    std::string m_metricsText;
    Stopwatch m_lastLineStopwatch;
    std::stop_source m_stopSource;
    TaskContext m_context;
    std::atomic<bool> m_isForcedExitEnabled = true;
    std::jthread m_signalWatcher;
};

}  // namespace itsrec::cli
