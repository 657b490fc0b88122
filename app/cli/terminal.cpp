#include "terminal.h"

#include <atomic>
#include <csignal>
#include <iostream>

#include "util/platform.h"
#include "util/process.h"
#include "util/strings.h"

namespace itsrec::cli {
namespace {

std::atomic<bool> isSignalReceived = false;

/// Sets a flag, because request_stop() is not async-signal-safe. A second SIGINT kills the process.
void handleSignal(int signalNumber) {
    isSignalReceived = true;
    if (signalNumber == SIGINT) std::signal(signalNumber, SIG_DFL);
}

std::string formatProgressBar(double fraction) {
    constexpr size_t width = 20;
    const auto filledWidth = static_cast<size_t>(fraction * width);
    return fmt::format("[{}{}] {:3.0f}%", std::string(filledWidth, '#'), std::string(width - filledWidth, '.'),
                       100 * fraction);
}

}  // namespace

Terminal::Terminal()
    : m_isInteractive(isStandardErrorTerminal()),
      m_context{m_stopSource.get_token(),
                [this](const Progress& progress) {
                    const std::scoped_lock lock(m_mutex);
                    m_progress = progress;
                    renderProgress();
                },
                [this](const std::string& message) { printStatus(message); }},
      m_signalWatcher([this](const std::stop_token& stopToken) { watchSignals(stopToken); }) {
    std::signal(SIGINT, handleSignal);
    std::signal(SIGTERM, handleSignal);
    std::signal(SIGXFSZ, SIG_IGN);  // Exceeding RLIMIT_FSIZE then fails the write, as a full disk does.
}

Terminal::~Terminal() { clearProgressBar(); }

void Terminal::watchSignals(const std::stop_token& stopToken) {
    constexpr std::chrono::milliseconds pollInterval(10);
    constexpr std::chrono::seconds forcedExitTimeout(2);
    int cancelledPollCount = 0;  // Counting polls excludes the time for which the process is suspended.
    while (!stopToken.stop_requested()) {
        if (isSignalReceived) m_stopSource.request_stop();
        cancelledPollCount = m_stopSource.stop_requested() && m_isForcedExitEnabled ? cancelledPollCount + 1 : 0;
        if (cancelledPollCount * pollInterval > forcedExitTimeout) {
            exitImmediately(runtimeErrorExitCode,
                            fmt::format("{}itsrec: {}\n", m_isInteractive ? "\r\x1B[K" : "", CancelledError().what()));
        }
        std::this_thread::sleep_for(pollInterval);
    }
}

void Terminal::clearProgressBar() {
    if (std::exchange(m_isBarVisible, false)) std::cerr << "\r\x1B[K";
}

void Terminal::printStatus(const std::string& line) {
    const std::scoped_lock lock(m_mutex);
    clearProgressBar();
    std::cerr << line << '\n';
}

void Terminal::printResult(std::string_view result) {
    constexpr size_t blockSize = 1 << 16;
    clearProgressBar();
    for (size_t offset = 0; offset < result.size(); offset += blockSize) {
        // The first block is always written, so that a command that has replaced its output file reports success.
        if (offset > 0) m_context.throwIfCancelled();
        std::cout << result.substr(offset, blockSize) << std::flush;
        if (!std::cout) throw RuntimeError("Cannot write to standard output.");
    }
}

void Terminal::renderProgress() {
    std::string line = m_progress.stage;
    if (m_progress.fraction) line += ' ' + formatProgressBar(*m_progress.fraction);
    if (m_progress.remainingSeconds) line += fmt::format(" {} left", formatDuration(*m_progress.remainingSeconds));
    line += m_metricsText;
    if (m_isInteractive) {
        std::cerr << "\r\x1B[K\x1B[?7l" << line << "\x1B[?7h";  // Disables line wrapping while it prints.
        m_isBarVisible = true;
    } else if (m_lastLineStopwatch.getElapsedSeconds() > 5) {
        std::cerr << line << '\n';
        m_lastLineStopwatch = {};
    }
}

void Terminal::setMetricsText(const std::string& metricsText) {
    const std::scoped_lock lock(m_mutex);
    m_metricsText = metricsText;
    renderProgress();
}

}  // namespace itsrec::cli
