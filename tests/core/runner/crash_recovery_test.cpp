#include <SQLiteCpp/SQLiteCpp.h>

#include "support/cli_process.h"
#include "support/fixtures.h"
#include "util/random.h"

namespace itsrec::test {
namespace {

int64_t countMatchingFiles(const fs::path& directory, std::string_view prefix = {}, std::string_view suffix = {}) {
    std::error_code ignoredError;
    return std::ranges::count_if(fs::directory_iterator(directory, ignoredError),
                                 [&](const fs::directory_entry& entry) {
                                     const std::string name = entry.path().filename().string();
                                     return name.starts_with(prefix) && name.ends_with(suffix);
                                 });
}

/// Infers the current stage of a process from the files of its workspace. Construct it before the process starts.
class StageObserver {
public:
    StageObserver(const TempWorkspace& tempWorkspace, int64_t textFieldCount)
        : m_tempWorkspace(tempWorkspace), m_textFieldCount(textFieldCount) {
        for (const auto& [stage, directory] : stageDirectories)
            m_initialTemporaryFileCounts[stage] = countTemporaryFiles(directory);
    }

    std::string detectStage() const {
        for (const auto& [stage, directory] : stageDirectories) {
            if (countTemporaryFiles(directory) > m_initialTemporaryFileCounts.at(stage)) return stage;
        }
        const fs::path embeddingDirectory = m_tempWorkspace.getPath("workspace/vectors/items");
        if (fs::exists(embeddingDirectory) &&
            countMatchingFiles(embeddingDirectory) - countMatchingFiles(embeddingDirectory, ".") < m_textFieldCount)
            return "encoding";
        return countMatchingFiles(m_tempWorkspace.getPath("workspace/checkpoints"), "", ".resume") > 0
                   ? "training"
                   : "between stages";
    }

private:
    static constexpr std::array<std::pair<const char*, const char*>, 3> stageDirectories{
        {{"loading", "workspace/datasets"}, {"saving", "workspace/checkpoints"}, {"exporting", "."}}};

    int64_t countTemporaryFiles(const char* directory) const {
        return countMatchingFiles(m_tempWorkspace.getPath(directory), TemporaryPath::prefix);
    }

    const TempWorkspace& m_tempWorkspace;
    int64_t m_textFieldCount;
    std::map<std::string, int64_t> m_initialTemporaryFileCounts;
};

}  // namespace

class CrashRecoveryTest : public QObject {
    Q_OBJECT

    static Strings makeRunCommand(const TempWorkspace& tempWorkspace) {
        const Study study{.name = "s",
                          .data = {tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1, 500)))},
                          .settings = makeSettings(
                              {"train.epochs=12", "train.patience=9999", "threads=1", "train.checkpoint_seconds=0"}),
                          .seeds = {1, 2, 3}};
        return {"run", tempWorkspace.createFile("study.json", dumpJson(study.toJson()))};
    }

    /// Kills the process at most `maxDelaySeconds` after `stage` begins, unless it exits first. A kill at a uniformly
    /// random
    /// time would rarely hit the short stages.
    void killDuringStage(const std::string& stage, double maxDelaySeconds, TempWorkspace& tempWorkspace,
                         const Strings& arguments) {
        const StageObserver observer(tempWorkspace, m_textFieldCount);
        CliProcess program(tempWorkspace, arguments);
        while (observer.detectStage() != stage) {
            if (program.waitForFinished(0)) return;
        }
        std::this_thread::sleep_for(
            std::chrono::duration<double>(maxDelaySeconds * std::pow(m_random.nextDouble(), 2)));
        if (program.waitForFinished(0)) return;
        program.kill();
        program.waitForFinished();
        waitUntil("the workers to die",
                  [&] { return !Workspace(tempWorkspace.getPath("workspace")).queue.isAnyRunning(); });
        ++m_killCountsByStage[observer.detectStage()];
        ++m_killCount;
    }

    Random m_random{1};
    std::map<std::string, int> m_killCountsByStage;
    int m_killCount = 0;
    int64_t m_textFieldCount = 0;

private slots:
    /// ITSREC_KILLS raises the number of kills. Each round uses a new workspace, so that loading and encoding are hit
    /// too.
    void killedStudyResumesToTheSameMetrics() {
        TempWorkspace reference;
        QCOMPARE(runCli(reference, makeRunCommand(reference)).exitCode, 0);
        m_textFieldCount = countMatchingFiles(reference.getPath("workspace/vectors/items"));
        const double runSeconds = reference.getWorkspace().runs.getRun(1).durationSeconds;
        const std::vector<std::pair<std::string, double>> killPoints{{"loading", 0.01},
                                                                     {"encoding", 0.02},
                                                                     {"saving", 0.0005},
                                                                     {"training", 2 * runSeconds},
                                                                     {"saving", 0.0005}};

        const int targetKillCount = std::max(6, qEnvironmentVariableIntValue("ITSREC_KILLS"));
        while (m_killCount < targetKillCount) {
            TempWorkspace tempWorkspace;
            const Strings runCommand = makeRunCommand(tempWorkspace);
            size_t previousFinishedCount = 0;
            for (const auto& [stage, maxDelaySeconds] : killPoints) {
                killDuringStage(stage, maxDelaySeconds, tempWorkspace, runCommand);
                const size_t finishedCount = Workspace(tempWorkspace.getPath("workspace"))
                                                 .queue.filterRunsByStatus(RunStatus::Finished, {1, 2, 3})
                                                 .size();
                QVERIFY(finishedCount >= std::exchange(previousFinishedCount, finishedCount));
            }
            QCOMPARE(runCli(tempWorkspace, runCommand).exitCode, 0);
            killDuringStage("exporting", 0.001, tempWorkspace,
                            {"export", "s", "--out", tempWorkspace.getPath("report.html")});
            QVERIFY(!fs::exists(tempWorkspace.getPath("report.html")) ||
                    readFile(tempWorkspace.getPath("report.html")).ends_with("</html>\n"));
            QCOMPARE(SQLite::Database(tempWorkspace.getPath("workspace/workspace.sqlite"), SQLite::OPEN_READWRITE)
                         .execAndGet("PRAGMA integrity_check")
                         .getString(),
                     std::string("ok"));
            QVERIFY(collectRunMetrics(tempWorkspace.getWorkspace()) == collectRunMetrics(reference.getWorkspace()));
        }
        qInfo("Kills by stage: %s", dumpJson(m_killCountsByStage).c_str());
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(CrashRecoveryTest)
#include "crash_recovery_test.moc"
