#include <QCoreApplication>

#include <cerrno>

#include "support/cli_process.h"
#include "support/fixtures.h"

namespace itsrec::test {

class FileLockTest : public QObject {
    Q_OBJECT

    /// Makes flock() fail with `error` in the processes that the test starts afterwards.
    static void injectFlockError(int error) {
        qputenv("LD_PRELOAD", (QCoreApplication::applicationDirPath() + "/libflock_faults.so").toUtf8());
        qputenv("ITSREC_TEST_FLOCK_ERRNO", QByteArray::number(error));
    }

    static Strings makeRunCommand(const TempWorkspace& tempWorkspace, const Strings& assignments, int seedCount) {
        Study study{.name = "s",
                    .data = {tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1)))},
                    .settings = makeSettings({"text.encoder=lexical", "train.epochs=1", "threads=1"})
                                    .mergedWith(makeSettings(assignments))};
        study.setSeedCount(seedCount);
        return {"run", tempWorkspace.createFile("study.json", dumpJson(study.toJson()))};
    }

private slots:
    void initTestCase() {
        // By default AddressSanitizer aborts if any library is loaded before its runtime.
        qputenv("ASAN_OPTIONS", qgetenv("ASAN_OPTIONS") + ":verify_asan_link_order=0");
    }

    void cleanup() { qunsetenv("LD_PRELOAD"); }

    void lockIsExclusiveUntilDestroyed() {
        const TempWorkspace tempWorkspace;
        const fs::path file = tempWorkspace.createFile("lock", "");
        {
            const std::optional<FileLock> lock = FileLock::tryLock(file);
            QVERIFY(lock.has_value());
            QVERIFY(!FileLock::tryLock(file).has_value());
        }
        QVERIFY(FileLock::tryLock(file).has_value());
    }

    void fileSystemWithoutLocksIsAnError_data() {
        QTest::addColumn<int>("error");
        QTest::addColumn<QString>("assignment");
        QTest::addColumn<int>("seedCount");
        QTest::newRow("ENOLCK when claiming a run") << ENOLCK << "model.kind=sasrec" << 1;
        QTest::newRow("ENOSYS when claiming a run") << ENOSYS << "model.kind=sasrec" << 1;
        QTest::newRow("ENOLCK in a worker pool with text") << ENOLCK << "model.kind=itsrec" << 2;
    }

    void fileSystemWithoutLocksIsAnError() {
        QFETCH(int, error);
        QFETCH(QString, assignment);
        QFETCH(int, seedCount);
        const TempWorkspace tempWorkspace;
        injectFlockError(error);
        const CliResult result =
            runCli(tempWorkspace, makeRunCommand(tempWorkspace, {assignment.toStdString()}, seedCount));
        QCOMPARE(result.exitCode, 1);
        const std::string& message = result.standardError;
        QVERIFY2(
            message.find("Cannot lock a file in " + tempWorkspace.getPath("workspace").string()) != std::string::npos,
            message.c_str());
        QVERIFY2(message.ends_with("with file locks (flock) enabled.\n"), message.c_str());
    }

    void interruptedFlockIsRetried() {
        const TempWorkspace tempWorkspace;
        injectFlockError(EINTR);
        const CliResult result = runCli(tempWorkspace, makeRunCommand(tempWorkspace, {"model.kind=itsrec"}, 1));
        QVERIFY2(result.exitCode == 0, result.standardError.c_str());
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(FileLockTest)
#include "file_lock_test.moc"
