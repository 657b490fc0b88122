#include <sys/resource.h>

#include <csignal>

#include "core/store/store_helpers.h"
#include "store/bundle.h"
#include "store/disk_usage.h"
#include "support/fixtures.h"

namespace itsrec::test {

/// The program deletes and overwrites only what it created.
class UserFilesTest : public QObject {
    Q_OBJECT

    TempWorkspace m_project;  ///< A project directory that is also the workspace.

    std::string resolvePath(const QString& name) const { return m_project.getPath("workspace/" + name.toStdString()); }

private slots:
    void initTestCase() {
        m_project.createFile("workspace/datasets/orders.csv", toCsv(makeRandomInteractions(1)));
        m_project.createFile("workspace/datasets/items.csv", "item,title\ni1,Red lamp\ni2,Blue rug\ni3,Red rug\n");
        m_project.createFile("workspace/new.csv", "item,title\nnew,Blue lamp\n");
        m_project.createFile("workspace/draft.json", R"({"seeds": [1, 2]})");
        m_project.createFile("workspace/texts.txt", "red lamp\nblue lamp\nred rug\n");
        fs::create_symlink(resolvePath("datasets/orders.csv"), resolvePath("link.csv"));
        const Study study{.name = "s",
                          .data = {resolvePath("datasets/orders.csv"), resolvePath("datasets/items.csv")},
                          .settings = makeSettings({"train.epochs=1"}),
                          .seeds = {1}};
        QCOMPARE(
            runCli(m_project, {"run", m_project.createFile("workspace/study.json", dumpJson(study.toJson()))}).exitCode,
            0);
    }

    static void outputNeverReplacesAnInput_data() {
        QTest::addColumn<QStringList>("command");
        QTest::addColumn<QString>("output");
        const QStringList recommend{"recommend", "1", "--all"};
        QTest::newRow("interactions") << recommend << "datasets/orders.csv";
        QTest::newRow("items") << QStringList{"export", "s"} << "datasets/items.csv";
        QTest::newRow("another spelling") << recommend << "locks/../datasets/orders.csv";
        QTest::newRow("symbolic link") << recommend << "link.csv";
        QTest::newRow("cold-start items")
            << QStringList{"recommend", "1", "--all", "--new-items", "OUTPUT"} << "new.csv";
        QTest::newRow("texts") << QStringList{"encode", "OUTPUT"} << "texts.txt";
        QTest::newRow("study file") << QStringList{"export", "s"} << "study.json";
        QTest::newRow("study file that has not been run") << QStringList{"export", "s"} << "draft.json";
        QTest::newRow("settings table") << QStringList{"settings"} << "datasets/orders.csv";
        QTest::newRow("database") << QStringList{"bundle", "s"} << "workspace.sqlite";
        QTest::newRow("checkpoint") << QStringList{"bundle", "s"} << "checkpoints/1.safetensors";
    }

    void outputNeverReplacesAnInput() {
        QFETCH(const QStringList, command);
        QFETCH(const QString, output);
        const std::string path = resolvePath(output);
        Strings arguments;
        for (const QString& argument : command)
            arguments.push_back(argument == "OUTPUT" ? path : argument.toStdString());
        arguments.insert(arguments.end(), {"--out", path});
        const std::string originalBytes = readFile(path);
        const CliResult result = runCli(m_project, arguments);
        QCOMPARE(result.exitCode, 2);
        QVERIFY2(result.standardError.find("is not overwritten") != std::string::npos, result.standardError.c_str());
        QVERIFY(readFile(path) == originalBytes);
    }

    void freeingOrphanedFilesOnFullDiskContinuesWithOtherCategories() {
        TempWorkspace tempWorkspace;
        tempWorkspace.trainModel(DataSource::makeSample(), {"model.kind=pop"});
        tempWorkspace.getWorkspace().runs.setDeleted({1}, true);
        const fs::path download =
            tempWorkspace.createFile("workspace/downloads/amazon-2018/Gift_Cards.json.gz", "content");
        const CliResult result =
            CliProcess(tempWorkspace, {"disk", "--free", "leftovers,downloads"}, "-f 0").waitForResult();
        QVERIFY2(result.exitCode == 0, result.standardError.c_str());
        QVERIFY(!fs::exists(download));
    }

    void outputReplacesAnEarlierOutput() {
        const fs::path output = m_project.getPath("workspace/table.json");
        QCOMPARE(runCli(m_project, {"export", "s", "--out", output}).exitCode, 0);
        QCOMPARE(runCli(m_project, {"export", "s", "--table", "ranks", "--out", output}).exitCode, 0);
        QVERIFY(readJsonFile(output).at("rows").size() > 1);
    }

    static void commandsWorkOnAFullDisk_data() {
        QTest::addColumn<QStringList>("command");
        QTest::newRow("runs") << QStringList{"runs"};
        QTest::newRow("export") << QStringList{"export", "s"};
        QTest::newRow("disk") << QStringList{"disk", "--free", "downloads,leftovers"};
    }

    /// A file size limit of 0 fails every write that extends a file, as a full disk does.
    void commandsWorkOnAFullDisk() {
        QFETCH(const QStringList, command);
        Strings arguments;
        for (const QString& argument : command) arguments.push_back(argument.toStdString());
        const CliResult result = CliProcess(m_project, arguments, "-f 0").waitForResult();
        QVERIFY2(result.exitCode == 0, result.standardError.c_str());
        QCOMPARE(result.standardOutput.empty(), false);
    }

    void freeingDiskSpaceDeletesOnlyWorkspaceFiles() {
        const std::string hash(32, 'a');
        const Strings userFiles{"datasets/raw/2024.csv",          "datasets/" + hash + "/notes.txt",
                                "checkpoints/model.pt",           "checkpoints/7.safetensors",
                                "checkpoints/.unfinished-notes",  "vectors/glove.sqlite",
                                "vectors/items/table.npy",        "downloads/report.pdf",
                                "downloads/amazon-2018/notes.txt"};
        const Strings workspaceFiles{
            "downloads/amazon-2018/Gift_Cards.json.gz", "downloads/amazon-2018/meta_Gift_Cards.json.gz.part",
            "datasets/.unfinished-0123456789abcdef/reviews.txt", "datasets/" + std::string(32, 'b') + "/dataset.bin"};
        for (const Strings& names : {userFiles, workspaceFiles}) {
            for (const std::string& name : names) m_project.createFile("workspace/" + name, "content");
        }
        for (const auto& entry : fs::recursive_directory_iterator(m_project.getPath("workspace")))
            fs::last_write_time(entry, fs::file_time_type::clock::now() - std::chrono::hours(2));

        const CliResult result =
            runCli(m_project, {"disk", "--free", "vectors,checkpoints,downloads,leftovers", "--json"});
        for (const char* category : {"vectors", "checkpoints", "downloads", "leftovers"})
            QCOMPARE(Json::parse(result.standardOutput).at(category).get<int>(), 0);
        const auto exists = [&](const std::string& name) { return fs::exists(m_project.getPath("workspace/" + name)); };
        for (const std::string& name : userFiles) QVERIFY2(exists(name), name.c_str());
        for (const std::string& name : workspaceFiles) QVERIFY2(!exists(name), name.c_str());
        QVERIFY(exists("datasets/orders.csv") && !exists("checkpoints/1.safetensors") &&
                !exists("datasets/" + std::string(32, 'b')));
        QCOMPARE(recommendThroughCli(m_project, 1).size(), 10U);
    }

    void bundleIsWrittenWithoutWritingToTheWorkspace() {
        Workspace& workspace = m_project.getWorkspace();
        const auto modificationTime = fs::last_write_time(workspace.paths.getRoot());
        exportBundle(workspace, {.runIds = {1}}, m_project.getPath("bundle.zip"), {});
        QVERIFY(fs::last_write_time(workspace.paths.getRoot()) == modificationTime);
    }

    /// The file size limit of this process stands in for a full disk.
    void readOnlyWorkspaceReopensWhenSpaceIsFreed() {
        const TempWorkspace tempWorkspace;
        QCOMPARE(runCli(tempWorkspace, {"runs"}).exitCode, 0);
        rlimit limit{};
        getrlimit(RLIMIT_FSIZE, &limit);
        const rlimit fullDiskLimit{.rlim_cur = 0, .rlim_max = limit.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &fullDiskLimit);
        Workspace workspace(tempWorkspace.getPath("workspace"));
        workspace.reopenIfReadOnly();
        setrlimit(RLIMIT_FSIZE, &limit);

        QCOMPARE(runCli(tempWorkspace, {"train", "sample", "--set", "model.kind=pop"}).exitCode, 0);
        QVERIFY(workspace.runs.listRuns().empty());
        workspace.reopenIfReadOnly();
        QCOMPARE(workspace.runs.listRuns().size(), 1U);
    }

    void resultsCannotBeFreed() {
        QVERIFY_FAILS(InputError, "can be freed", freeStorage(m_project.getWorkspace(), "results"));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(UserFilesTest)
#include "user_files_test.moc"
