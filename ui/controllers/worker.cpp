#include "ui/controllers/worker.h"

#include "data/load.h"
#include "ui/controllers/qt_text.h"
#include "util/download.h"

namespace itsrec::ui {

Worker::Worker(fs::path workspace, QObject* parent, Policy policy)
    : QObject(parent), m_workspace(std::move(workspace)), m_policy(policy) {
    m_threadPool.setMaxThreadCount(1);
    m_threadPool.setExpiryTimeout(-1);  // LibTorch's thread pool is thread-local, and costly to create again.
}

Worker::~Worker() { stopAndWait(); }

void Worker::stopAndWait() {
    stop();
    m_threadPool.waitForDone();
}

void Worker::discardPendingTasks() {
    stop();
    ++m_generation;
    m_pendingTaskCount = 0;
}

void Worker::cancelAndDiscardResult() {
    const bool wasBusy = isBusy();
    discardPendingTasks();
    if (wasBusy) emit busyChanged();
}

std::function<void()> Worker::runTask(const Task& task, const TaskContext& context) {
    try {
        Workspace workspace(m_workspace);
        return task(workspace, context);
    } catch (const CancelledError&) {
        return [this] { emit cancelled(); };
    } catch (const std::exception& error) {
        const TaskError taskError{.message = toQString(formatException(error)),
                                  .isNetworkError = dynamic_cast<const NetworkError*>(&error) != nullptr,
                                  .isFilterError = dynamic_cast<const FilterError*>(&error) != nullptr};
        return [this, taskError] { emit failed(taskError); };
    }
}

void Worker::launchTask(Task task) {
    if (m_policy == Policy::LatestOnly) discardPendingTasks();
    if (m_stopSource.stop_requested()) m_stopSource = {};
    const auto postToGuiThread = [this, generation = m_generation](const std::function<void()>& action) {
        const auto callUnlessDiscarded = [this, generation, action] {
            if (generation == m_generation) action();
        };
        QMetaObject::invokeMethod(this, callUnlessDiscarded, Qt::QueuedConnection);
    };
    const auto postProgress = [this, postToGuiThread](const Progress& progress) {
        postToGuiThread([this, progress] { emit progressChanged(progress); });
    };
    const auto postMessage = [this, postToGuiThread](const std::string& message) {
        postToGuiThread([this, message] { emit messageReceived(toQString(message)); });
    };
    const TaskContext context{
        .stopToken = m_stopSource.get_token(), .onProgress = postProgress, .onMessage = postMessage};
    m_threadPool.start([this, task = std::move(task), context, postToGuiThread] {
        postToGuiThread([this, deliverResult = runTask(task, context)] {
            --m_pendingTaskCount;
            deliverResult();
            emit busyChanged();
        });
    });
    ++m_pendingTaskCount;
    emit busyChanged();
}

}  // namespace itsrec::ui
