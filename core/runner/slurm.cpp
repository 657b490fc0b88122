#include "runner/slurm.h"

#include <sstream>

#include "runner/executor.h"
#include "runner/worker_pool.h"
#include "store/bundle.h"
#include "util/hash.h"
#include "util/process.h"

// The Slurm directory may also hold the user's files. Only these are read, written or deleted:
//
//     results/RUN_HASH.zip        a task's result, until it is imported
//     resume/RUN_HASH.resume      the training state of an unfinished task
//     submission-HASH/input.zip   the runs, datasets and item embeddings of one job array
//     submission-HASH/tasks.json  the run hash of each array index
//     submission-HASH/job         "JOB" or "JOB;CLUSTER", as sbatch printed it
//     submission-HASH/task.sh, task-INDEX.log

namespace itsrec {
namespace {

constexpr std::string_view submissionPrefix = "submission-";
constexpr size_t submissionHashLength = 12;

fs::path getSlurmResultPath(const fs::path& slurmDirectory, const std::string& runHash) {
    return slurmDirectory / "results" / (runHash + ".zip");
}

struct SlurmJob {
    std::string id;
    std::string cluster;  ///< Empty for the default cluster.

    std::string toString() const { return cluster.empty() ? id : id + ';' + cluster; }
};

/// Returns the last line of `text` that has the form "JOB" or "JOB;CLUSTER". sbatch may print warnings around it.
std::optional<SlurmJob> parseSlurmJob(const std::string& text) {
    std::optional<SlurmJob> job;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        const std::string_view trimmedLine = trimWhitespace(line);
        const size_t separator = trimmedLine.find(';');
        const std::string_view id = trimmedLine.substr(0, separator);
        const std::string_view cluster = separator == std::string_view::npos ? "" : trimmedLine.substr(separator + 1);
        if (parseNumber<uint64_t>(id)) job = SlurmJob{.id = std::string(id), .cluster = std::string(cluster)};
    }
    return job;
}

/// The outcome of one call of squeue.
struct SlurmJobState {
    int64_t activeTaskCount = 0;  ///< Pending and running tasks. It is meaningful only if `error` is empty.
    std::string error;

    bool hasEnded() const { return error.empty() && activeTaskCount == 0; }
};

SlurmJobState querySlurmJob(const SlurmJob& job) {
    // --all includes hidden partitions. With --array and %F, each task prints the id of its job on one line.
    Strings command{"squeue", "--me", "--all", "--noheader", "--array", "--format=%F"};
    if (!job.cluster.empty()) command.push_back("--clusters=" + job.cluster);
    try {
        // Variables such as SQUEUE_STATES and SQUEUE_PARTITION would filter the list.
        std::istringstream lines(ChildProcess::runAndCaptureOutput(command, /*unsetVariablePrefix=*/"SQUEUE_"));
        SlurmJobState state;
        // Other lines are other jobs, warnings and "CLUSTER: NAME".
        for (std::string line; std::getline(lines, line);) {
            if (trimWhitespace(line) == job.id) ++state.activeTaskCount;
        }
        return state;
    } catch (const RuntimeError& error) {
        return {.error = error.what()};
    }
}

/// A job array that has been submitted, and whose input has not been deleted.
struct SlurmSubmission {
    fs::path directory;
    Strings runHashes;
    SlurmJob job;
};

/// Returns std::nullopt unless `directory` is named like a submission and records a job.
std::optional<SlurmSubmission> readSlurmSubmission(const fs::path& directory) {
    const std::string name = directory.filename().string();
    if (!name.starts_with(submissionPrefix) || !isHexDigest(name.substr(submissionPrefix.size()), submissionHashLength))
        return std::nullopt;
    std::error_code ignoredError;  // Another user's submission may be unreadable.
    if (!fs::exists(directory / "job", ignoredError) || !fs::exists(directory / "tasks.json", ignoredError))
        return std::nullopt;
    const std::optional<SlurmJob> job = parseSlurmJob(readFile(directory / "job"));
    if (!job) return std::nullopt;
    return SlurmSubmission{
        .directory = directory, .runHashes = readJsonFile(directory / "tasks.json").get<Strings>(), .job = *job};
}

class SlurmSubmitter {
public:
    SlurmSubmitter(Workspace& workspace, const std::vector<RunId>& runs, const SlurmOptions& options,
                   const TaskContext& context)
        : m_workspace(workspace),
          m_runIds(runs),
          m_options(options),
          m_slurmDirectory(fs::absolute(options.directory)),
          m_context(context) {
        for (const char* subdirectory : {"results", "resume"}) fs::create_directories(m_slurmDirectory / subdirectory);
    }

    /// Waits for earlier jobs that include a queued run, and then queues the runs that failed in them.
    void waitForPreviousSubmissions() {
        importResults();
        for (const SlurmSubmission& submission : listSubmissions()) {
            if (includesAnyRun(submission, listQueuedRuns())) waitForSubmission(submission);
        }
        m_workspace.queue.requeueRuns(m_runIds);
    }

    void executeQueuedRuns() {
        const std::vector<RunId> queuedIds = listQueuedRuns();
        if (queuedIds.empty()) return;
        const SlurmSubmission submission = submitRuns(queuedIds);
        m_context.onMessage(fmt::format("Submitted {} as Slurm job {}{}. The task logs are in {}.",
                                        pluralize(std::ssize(queuedIds), "run"), submission.job.id,
                                        submission.job.cluster.empty() ? "" : " on cluster " + submission.job.cluster,
                                        submission.directory.string()));
        waitForSubmission(submission);
        for (const RunId id : m_workspace.queue.filterRunsByStatus(RunStatus::Queued, queuedIds)) {
            m_workspace.runs.setFinalStatus(id, RunStatus::Cancelled,
                                            fmt::format("Its Slurm task ended without a result; see the logs in {}.",
                                                        submission.directory.string()));
        }
    }

    /// Deletes the input of each submission whose runs all have a result and whose job has ended. squeue alone is not
    /// sufficient evidence: a job that it does not list may still start.
    void deleteObsoleteInputs() const {
        for (const SlurmSubmission& submission : listSubmissions()) {
            if (!includesAnyRun(submission, m_runIds) || !hasAllResults(submission)) continue;
            if (!querySlurmJob(submission.job).hasEnded()) continue;
            for (const char* name : {"input.zip", "job"}) fs::remove(submission.directory / name);
        }
    }

private:
    std::vector<RunId> listQueuedRuns() const {
        return m_workspace.queue.filterRunsByStatus(RunStatus::Queued, m_runIds);
    }

    std::string getRunHash(RunId id) const { return m_workspace.runs.getRun(id).plan.runHash; }

    std::vector<SlurmSubmission> listSubmissions() const {
        std::vector<SlurmSubmission> submissions;
        for (const fs::directory_entry& entry : fs::directory_iterator(m_slurmDirectory)) {
            if (auto submission = readSlurmSubmission(entry.path())) submissions.push_back(std::move(*submission));
        }
        return submissions;
    }

    bool includesAnyRun(const SlurmSubmission& submission, const std::vector<RunId>& runIds) const {
        return std::ranges::any_of(runIds, [&](RunId id) { return contains(submission.runHashes, getRunHash(id)); });
    }

    /// Returns whether every run of `submission` is finished or failed in the workspace.
    bool hasAllResults(const SlurmSubmission& submission) const {
        return std::ranges::all_of(submission.runHashes, [&](const std::string& runHash) {
            const std::optional<RunId> id = m_workspace.runs.findRunByHash(runHash);
            if (!id) return false;
            const RunStatus status = m_workspace.runs.getRun(*id).status;
            return status == RunStatus::Finished || status == RunStatus::Failed;
        });
    }

    /// Returns a directory that no recorded job uses. It depends on `runHashes`, so that a retry after an sbatch error
    /// replaces the earlier input instead of adding a copy.
    fs::path createSubmissionDirectory(const Strings& runHashes) const {
        for (int64_t attempt = 0;; ++attempt) {
            const std::string hash = Hasher().add(dumpJson(runHashes)).add(attempt).getDigest().toHex();
            fs::path directory =
                m_slurmDirectory / fmt::format("{}{:.{}}", submissionPrefix, hash, submissionHashLength);
            if (fs::exists(directory / "job")) continue;
            fs::create_directories(directory);
            return directory;
        }
    }

    SlurmSubmission submitRuns(const std::vector<RunId>& runIds) {
        Strings runHashes;
        int threadCount = 1;
        for (const RunId id : runIds) {
            const RunPlan plan = m_workspace.runs.getRun(id).plan;
            runHashes.push_back(plan.runHash);
            threadCount = std::max(threadCount, plan.settings.getThreadCount());
        }
        SplitCache splits(m_workspace);
        const BundleContent input{.runIds = runIds,
                                  .includeData = true,
                                  .embeddingKeys = encodeQueuedRunTexts(m_workspace, splits, runIds, m_context)};
        const fs::path directory = createSubmissionDirectory(runHashes);
        exportBundle(m_workspace, input, directory / "input.zip", m_context);
        writeFile(directory / "tasks.json", dumpJson(runHashes, 1));
        writeFile(directory / "task.sh", "#!/bin/sh\nexec \"$1\" task \"$2\" \"$SLURM_ARRAY_TASK_ID\"\n");
        m_context.throwIfCancelled();

        const SlurmJob job = runSbatch(directory, std::ssize(runIds), threadCount);
        writeFile(directory / "job", job.toString());
        return {.directory = directory, .runHashes = runHashes, .job = job};
    }

    SlurmJob runSbatch(const fs::path& directory, int64_t taskCount, int threadCount) const {
        Strings command{"sbatch",
                        "--parsable",
                        "--job-name=itsrec",
                        "--requeue",
                        "--chdir=" + directory.string(),
                        "--output=task-%a.log",
                        "--open-mode=append",
                        fmt::format("--cpus-per-task={}", threadCount),
                        fmt::format("--array=0-{}", taskCount - 1)};
        command.insert(command.end(), m_options.sbatchOptions.begin(), m_options.sbatchOptions.end());
        command.insert(command.end(),
                       {(directory / "task.sh").string(), getCliExecutablePath().string(), directory.string()});
        const std::string output = ChildProcess::runAndCaptureOutput(command);
        const std::optional<SlurmJob> job = parseSlurmJob(output);
        if (!job) throw RuntimeError("sbatch printed no job id: {}", trimWhitespace(output));
        return *job;
    }

    void importResults() {
        for (const RunId id : listQueuedRuns()) {
            const fs::path file = getSlurmResultPath(m_slurmDirectory, getRunHash(id));
            if (!fs::exists(file)) continue;
            importBundle(m_workspace, file, m_context);
            fs::remove(file);
        }
    }

    /// Imports results until the job has ended, or until squeue fails although every result has arrived.
    void waitForSubmission(const SlurmSubmission& submission) {
        // The interval grows with the waiting time, because all users of a cluster query the same controller.
        constexpr double minPollIntervalSeconds = 1;
        constexpr double maxPollIntervalSeconds = 30;
        const Stopwatch waitTimer;
        bool isRetrying = false;
        Stopwatch failureTimer;  // Runs from the first of consecutive squeue failures.
        while (true) {
            const SlurmJobState state = querySlurmJob(submission.job);
            importResults();  // After the query, so that a job that has ended has no result left to import.
            if (state.hasEnded()) return;
            if (state.error.empty()) {
                isRetrying = false;
                m_context.onProgress({.stage = fmt::format("Slurm job {}: {} remaining", submission.job.id,
                                                           pluralize(state.activeTaskCount, "task"))});
            } else if (hasAllResults(submission)) {
                return;
            } else if (!isRetrying) {
                isRetrying = true;
                failureTimer = {};
                m_context.onMessage(fmt::format("Retrying for {} after an error. {}",
                                                formatDuration(m_options.squeueRetrySeconds), state.error));
            } else if (failureTimer.getElapsedSeconds() >= m_options.squeueRetrySeconds) {
                throw RuntimeError(
                    "Cannot query Slurm job {}, which may still be running. Repeat the command to wait for it, or "
                    "delete {} to submit its runs again. {}",
                    submission.job.id, (submission.directory / "job").string(), state.error);
            }
            waitForNextPoll(
                std::clamp(waitTimer.getElapsedSeconds() / 20, minPollIntervalSeconds, maxPollIntervalSeconds));
        }
    }

    void waitForNextPoll(double intervalSeconds) const {
        for (const Stopwatch timer; timer.getElapsedSeconds() < intervalSeconds;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
            m_context.throwIfCancelled();
        }
    }

    Workspace& m_workspace;
    const std::vector<RunId>& m_runIds;
    const SlurmOptions& m_options;
    fs::path m_slurmDirectory;
    const TaskContext& m_context;
};

}  // namespace

void executeSlurmArray(Workspace& workspace, const std::vector<RunId>& runs, const SlurmOptions& options,
                       const TaskContext& context) {
    SlurmSubmitter submitter(workspace, runs, options, context);
    submitter.waitForPreviousSubmissions();
    submitter.executeQueuedRuns();
    submitter.deleteObsoleteInputs();
}

void executeSlurmTask(const fs::path& submissionDirectory, int index, const TaskContext& context) {
    const std::string runHash = readJsonFile(submissionDirectory / "tasks.json").at(index);
    const TemporaryPath temporaryDirectory(fs::temp_directory_path());
    Workspace workspace(temporaryDirectory.getPath());
    workspace.paths.setResumeDirectory(submissionDirectory.parent_path() / "resume");
    importBundle(workspace, submissionDirectory / "input.zip", context);
    const RunId id = workspace.runs.findRunByHash(runHash).value_or(0);
    workspace.queue.requeueRuns({id});
    executeRunsUntilDone(workspace, {id}, context);

    BundleContent content{.runIds = {id}, .includeWeights = true};
    for (const Run& run : workspace.runs.listRuns()) {  // Includes the members of an ensemble.
        if (run.status == RunStatus::Finished) content.runIds.push_back(run.id);
    }
    exportBundle(workspace, content, getSlurmResultPath(submissionDirectory.parent_path(), runHash), {});
    if (const Run run = workspace.runs.getRun(id); run.status != RunStatus::Finished)
        throw RuntimeError("{}", run.error);
}

}  // namespace itsrec
