#include "util/task_context.h"

#include <algorithm>

namespace itsrec {

ProgressReporter::ProgressReporter(const TaskContext& context, std::string name, int64_t total)
    : m_context(context), m_name(std::move(name)), m_total(total) {
    context.throwIfCancelled();
    context.onProgress({.stage = m_name});
}

void ProgressReporter::setCompleted(int64_t completed) {
    m_context.throwIfCancelled();
    const int64_t initialCompleted = m_initialCompleted.value_or(completed);
    m_initialCompleted = initialCompleted;
    const double elapsedSeconds = m_stopwatch.getElapsedSeconds();
    if (elapsedSeconds - m_lastReportSeconds < 0.1) return;
    m_lastReportSeconds = elapsedSeconds;

    Progress progress{.stage = m_name};
    if (m_total > 0) {
        completed = std::min(completed, m_total);
        progress.fraction = static_cast<double>(completed) / static_cast<double>(m_total);
        if (completed > initialCompleted)
            progress.remainingSeconds = elapsedSeconds * static_cast<double>(m_total - completed) /
                                        static_cast<double>(completed - initialCompleted);
    }
    m_context.onProgress(progress);
}

}  // namespace itsrec
