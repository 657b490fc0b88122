#include <SQLiteCpp/SQLiteCpp.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <QCoreApplication>
#include <QScopeGuard>

#include <csignal>

#include "support/cli_process.h"
#include "support/fixtures.h"

namespace itsrec::test {

/// Blocks each command in a step that cannot poll for cancellation, and then sends it one signal.
class SignalHandlingTest : public QObject {
    Q_OBJECT

    static constexpr const char* previousOutput = "previous output";

    /// Creates the study "s", whose one run has the id 1.
    static void runSingleRunStudy(TempWorkspace& tempWorkspace) {
        tempWorkspace.runStudy(
            {.name = "s",
             .data = {tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1, /*userCount=*/600)))},
             .settings = makeSettings({"model.kind=sasrec", "train.epochs=1", "threads=1"}),
             .seeds = {1}});
    }

    static void createFifo(const fs::path& path) {
        fs::remove(path);
        if (mkfifo(path.c_str(), 0600) != 0) throw RuntimeError("Cannot create the FIFO {}.", path.string());
    }

    static bool hasOpenFile(const QProcess& process, const fs::path& file) {
        if (process.state() == QProcess::NotRunning) throw RuntimeError("itsrec exited before it was signalled.");
        std::error_code error;  // Descriptors can be closed during the iteration.
        const fs::path canonicalFile = fs::canonical(file);
        for (fs::directory_iterator entry(fmt::format("/proc/{}/fd", process.processId()), error);
             entry != fs::directory_iterator(); entry.increment(error)) {
            if (fs::read_symlink(entry->path(), error) == canonicalFile) return true;
        }
        return false;
    }

    static void verifySignalCancels(QProcess& process, int signalNumber) {
        QCOMPARE(process.state(), QProcess::Running);
        QCOMPARE(kill(static_cast<int>(process.processId()), signalNumber), 0);
        QVERIFY(process.waitForFinished(timeoutMs));
        QCOMPARE(process.exitStatus(), QProcess::NormalExit);
        QCOMPARE(process.exitCode(), 1);
        const QByteArray standardError = process.readAllStandardError();
        QVERIFY2(standardError.contains(CancelledError().what()), standardError);
    }

    static bool hasTemporaryFiles(const fs::path& directory) {
        return std::ranges::any_of(fs::recursive_directory_iterator(directory), [](const fs::directory_entry& entry) {
            return entry.path().filename().string().starts_with(TemporaryPath::prefix);
        });
    }

private slots:
    void blockedReadIsCancelled_data() {
        QTest::addColumn<QString>("command");
        QTest::addColumn<int>("signalNumber");
        QTest::newRow("encode") << "encode" << SIGINT;
        QTest::newRow("recommend") << "recommend" << SIGTERM;
        QTest::newRow("bundle") << "bundle" << SIGINT;
        QTest::newRow("import") << "import" << SIGTERM;
    }

    void blockedReadIsCancelled() {
        QFETCH(QString, command);
        QFETCH(int, signalNumber);
        TempWorkspace tempWorkspace;
        runSingleRunStudy(tempWorkspace);
        const Workspace& workspace = tempWorkspace.getWorkspace();
        const fs::path dataset = workspace.paths.getDatasetDirectory(workspace.runs.getRun(1).plan.datasetFingerprint);
        // `bundle` reads the weights after it has created its staging directory.
        const fs::path fifo = command == "recommend" ? Dataset::getDataFilePath(dataset)
                              : command == "bundle"  ? workspace.paths.getCheckpointFile(1)
                                                     : tempWorkspace.getPath("input");
        const fs::path output = tempWorkspace.createFile("output.csv", previousOutput);
        const std::map<QString, Strings> commands{
            {"encode", {"encode", fifo, "--set", "text.encoder=lexical", "--out", output}},
            {"recommend", {"recommend", "1", "--all", "--out", output}},
            {"bundle", {"bundle", "s", "--with-data", "--out", output}},
            {"import", {"import", fifo}}};
        createFifo(fifo);

        CliProcess process(tempWorkspace, commands.at(command));
        const int descriptor = open(fifo.c_str(), O_RDWR | O_CLOEXEC);  // A writer that never writes.
        const auto closeGuard = qScopeGuard([&] { close(descriptor); });
        waitUntil("itsrec to open the FIFO", [&] { return hasOpenFile(process, fifo); });
        verifySignalCancels(process, signalNumber);
        QCOMPARE(readFile(output), previousOutput);
        QVERIFY(!hasTemporaryFiles(tempWorkspace.getPath("")));
    }

    void exportWaitingForTheDatabaseIsCancelled() {
        const TempWorkspace tempWorkspace;
        const fs::path databaseFile = Workspace(tempWorkspace.getPath("workspace")).paths.getDatabaseFile();
        SQLite::Database database(databaseFile, SQLite::OPEN_READWRITE);
        database.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
        const fs::path output = tempWorkspace.createFile("output.csv", previousOutput);

        CliProcess process(tempWorkspace, {"export", "s", "--out", output});
        waitUntil("itsrec to open the database", [&] { return hasOpenFile(process, databaseFile); });
        verifySignalCancels(process, SIGTERM);
        QCOMPARE(readFile(output), previousOutput);
    }

    void blockedStandardOutputIsCancelled() {
        TempWorkspace tempWorkspace;
        runSingleRunStudy(tempWorkspace);
        const fs::path fifo = tempWorkspace.getPath("pipe");
        createFifo(fifo);
        const int descriptor = open(fifo.c_str(), O_RDWR | O_CLOEXEC);  // A reader that never reads.
        const auto closeGuard = qScopeGuard([&] { close(descriptor); });
        QVERIFY(fcntl(descriptor, F_SETPIPE_SZ, 4096) > 0);

        QProcess process;
        process.setStandardOutputFile(fifo.c_str());
        process.start(QCoreApplication::applicationDirPath() + "/itsrec",
                      {"recommend", "1", "--all", "--workspace", tempWorkspace.getPath("workspace").c_str()});
        waitUntil("the first bytes of the table", [&] {
            int byteCount = 0;
            return ioctl(descriptor, FIONREAD, &byteCount) == 0 && byteCount > 0;
        });
        verifySignalCancels(process, SIGINT);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(SignalHandlingTest)
#include "signal_handling_test.moc"
