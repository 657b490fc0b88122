#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "util/error.h"

namespace itsrec {

class Stopwatch {
public:
    double getElapsedSeconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - m_start).count();
    }

private:
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

struct Progress {
    std::string stage;
    std::optional<double> fraction;  ///< In [0, 1], or std::nullopt if the total is unknown.
    std::optional<double> remainingSeconds;
};

/// The cancellation token and the progress and message callbacks that a caller passes to a long-running task.
struct TaskContext {
    std::stop_token stopToken;
    std::function<void(const Progress&)> onProgress = [](const Progress&) {};
    std::function<void(const std::string&)> onMessage = [](const std::string&) {};

    /// Throws CancelledError if cancellation has been requested. It is thread-safe.
    void throwIfCancelled() const {
        if (stopToken.stop_requested()) throw CancelledError();
    }
};

/// Reports the progress of the stage `name`, which has `total` units of work, or an unknown number if that is 0.
/// Reports are limited to ten per second, so an inner loop can call it. It is not thread-safe.
class ProgressReporter {
public:
    ProgressReporter(const TaskContext& context, std::string name, int64_t total = 0);

    /// Records that `completed` units are done. Throws CancelledError if the task has been cancelled.
    void setCompleted(int64_t completed);
    void setTotal(int64_t total) { m_total = total; }

private:
    const TaskContext& m_context;
    std::string m_name;
    int64_t m_total;
    std::optional<int64_t> m_initialCompleted;  ///< Nonzero for resumed work; excluded from the rate estimate.
    Stopwatch m_stopwatch;
    double m_lastReportSeconds = 0;
};

}  // namespace itsrec
