#include "runner/worker_pool.h"

#include <SQLiteCpp/SQLiteCpp.h>

#include <csignal>
#include <future>
#include <mutex>

#include "support/cli_process.h"
#include "support/fixtures.h"

namespace itsrec::test {

class WorkerPoolTest : public QObject {
    Q_OBJECT

    /// Calls runWorkerPool() on a background thread until it is destroyed. Its runs train until they are cancelled.
    class BackgroundPool {
    public:
        explicit BackgroundPool(int workerCount)
            : m_data{m_tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1)))} {
            m_result = std::async(std::launch::async, [this, workerCount, directory = getWorkspace().paths.getRoot()] {
                // The pool returns whenever it has no active run, as it has before the first request.
                Workspace workspace(directory);
                while (true) {
                    runWorkerPool(workspace, [this] { return getRequestedRuns(); }, workerCount,
                                  {.stopToken = m_stopSource.get_token()});
                    std::this_thread::sleep_for(std::chrono::milliseconds(10));
                }
            });
        }

        ~BackgroundPool() { m_stopSource.request_stop(); }

        Workspace& getWorkspace() { return m_tempWorkspace.getWorkspace(); }

        /// Queues one run for each of `seeds`, and adds it to the pool. Run ids are consecutive from 1.
        void addRuns(const std::vector<int>& seeds, int threadCount = 1) {
            const Study study{
                .data = m_data,
                .settings = makeSettings({"model.kind=sasrec", "train.epochs=100000", "train.patience=100000",
                                          fmt::format("threads={}", threadCount)}),
                .seeds = seeds};
            const std::vector<RunId> runIds = queueStudy(getWorkspace(), study, 0, {}).getRunIds();
            const std::scoped_lock lock(m_mutex);
            m_requestedRunIds.insert(m_requestedRunIds.end(), runIds.begin(), runIds.end());
        }

        /// Waits until exactly `expectedIds` have the status `running`. Rethrows an error of the pool.
        void waitUntilRunning(const std::vector<RunId>& expectedIds) {
            waitUntil(fmt::format("the running runs to be {}", expectedIds), [&] {
                if (m_result.wait_for(std::chrono::seconds(0)) == std::future_status::ready) m_result.get();
                return std::ranges::is_permutation(
                    getWorkspace().queue.filterRunsByStatus(RunStatus::Running, getRequestedRuns()), expectedIds);
            });
        }

        void killWorker(RunId runId) {
            SQLite::Database database(getWorkspace().paths.getDatabaseFile(), SQLite::OPEN_READWRITE, timeoutMs);
            const int pid = database.execAndGet(fmt::format("SELECT process FROM runs WHERE id = {}", runId)).getInt();
            if (pid <= 0 || kill(pid, SIGKILL) != 0) throw RuntimeError("Cannot kill the worker of run {}.", runId);
        }

        RunStatus getStatus(RunId runId) { return getWorkspace().runs.getRun(runId).status; }

    private:
        std::vector<RunId> getRequestedRuns() {
            const std::scoped_lock lock(m_mutex);
            return m_requestedRunIds;
        }

        TempWorkspace m_tempWorkspace;
        DataSource m_data;
        std::mutex m_mutex;
        std::vector<RunId> m_requestedRunIds;
        std::stop_source m_stopSource;
        std::future<void> m_result;  ///< Its destructor joins the thread, so it is the last member.
    };

private slots:
    void killedWorkerIsReplaced() {
        BackgroundPool pool(/*workerCount=*/2);
        pool.addRuns({1, 2, 3});
        pool.waitUntilRunning({1, 2});
        QCOMPARE(pool.getStatus(3), RunStatus::Queued);

        pool.killWorker(1);
        pool.waitUntilRunning({2, 3});
        waitUntil("run 1 to fail", [&] { return pool.getStatus(1) == RunStatus::Failed; });
    }

    void runAddedToBusyPoolStartsWorker() {
        BackgroundPool pool(/*workerCount=*/2);
        pool.addRuns({1});
        pool.waitUntilRunning({1});

        pool.addRuns({2});
        pool.waitUntilRunning({1, 2});
        QCOMPARE(pool.getStatus(2), RunStatus::Running);
    }

    void automaticWorkerCountRisesWhenAMultithreadedRunEnds() {
        if (getAvailableCoreCount() < 2) QSKIP("Two parallel runs need two cores.");
        BackgroundPool pool(/*workerCount=*/0);
        pool.addRuns({1}, getAvailableCoreCount());
        pool.waitUntilRunning({1});
        pool.addRuns({2, 3});
        QCOMPARE(pool.getStatus(2), RunStatus::Queued);

        pool.getWorkspace().queue.cancelRuns({1});
        pool.waitUntilRunning({2, 3});
        QCOMPARE(pool.getStatus(1), RunStatus::Cancelled);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(WorkerPoolTest)
#include "worker_pool_test.moc"
