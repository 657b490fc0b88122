#pragma once

#include <QObject>
#include <QThreadPool>

#include "store/workspace.h"

namespace itsrec::ui {

struct TaskError {
    QString message;
    bool isNetworkError = false;
    bool isFilterError = false;
};

/// Executes one task at a time on a background thread. Results are returned by value, and every callback and signal is
/// delivered on the GUI thread.
class Worker : public QObject {
    Q_OBJECT

public:
    /// Determines what start() does while an earlier task is unfinished.
    enum class Policy : uint8_t {
        LatestOnly,  ///< Cancels the earlier task and discards its result or error. For queries that a view displays.
        Sequential,  ///< Queues the new task, and delivers every result and error. For tasks that write.
    };

    Worker(fs::path workspace, QObject* parent, Policy policy = Policy::LatestOnly);
    ~Worker() override;

    /// Calls `work(Workspace&, const TaskContext&)` on the background thread, then `onDone(result)` on the GUI thread.
    /// If `work` throws, failed() or cancelled() is emitted instead.
    template <typename Work, typename Callback>
    void start(Work work, Callback onDone) {
        launchTask([work = std::move(work), onDone = std::move(onDone)](
                       Workspace& workspace, const TaskContext& context) -> std::function<void()> {
            return [onDone, result = work(workspace, context)] { onDone(result); };
        });
    }

    /// Requests the cancellation of every unfinished task. A task that ignores its TaskContext still completes.
    void stop() { m_stopSource.request_stop(); }
    /// Calls stop(), and suppresses the callbacks and signals of the unfinished tasks.
    void cancelAndDiscardResult();
    /// Calls stop(), and blocks until the background thread is idle.
    void stopAndWait();
    bool isBusy() const { return m_pendingTaskCount > 0; }
    Policy getPolicy() const { return m_policy; }

signals:
    void busyChanged();
    void progressChanged(const itsrec::Progress& progress);
    void messageReceived(const QString& message);
    void failed(const itsrec::ui::TaskError& taskError);
    void cancelled();

private:
    /// Runs on the background thread, and returns the function that delivers its result on the GUI thread.
    using Task = std::function<std::function<void()>(Workspace&, const TaskContext&)>;

    void discardPendingTasks();
    void launchTask(Task task);
    std::function<void()> runTask(const Task& task, const TaskContext& context);

    fs::path m_workspace;
    Policy m_policy;
    std::stop_source m_stopSource;
    int m_generation = 0;  ///< The callbacks of tasks that were started in an earlier generation are discarded.
    int m_pendingTaskCount = 0;
    QThreadPool m_threadPool;
};

}  // namespace itsrec::ui
