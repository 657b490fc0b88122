#include <SQLiteCpp/SQLiteCpp.h>

#include <QCoreApplication>
#include <QProcess>

#include <set>

#include "support/fixtures.h"
#include "util/random.h"

// Pins the run hashes, losses and metrics of every model, and the JSON keys of the command line.
//
// characterization_expected.json was recorded from the `itsrec` executable of commit 022844a, on x86-64 with AVX2:
//     ITSREC_RECORD_FROM=PATH/TO/itsrec build/bin/core_tests characterization
// That command executes the runs below with the given executable and overwrites the file. Record it again only for a
// change that is meant to alter results or JSON keys, and review the diff.

namespace itsrec::test {

class CharacterizationTest : public QObject {
    Q_OBJECT

    /// Runs that are executed as one study: each of `variants` is one setting assignment on top of `settings`.
    struct RunGroup {
        std::string name;
        Strings settings;
        Strings variants;
    };

    /// Relative. SSE2 kernels without FMA change a loss by up to 5e-6, and another random stream by about 1e-2.
    static constexpr double lossTolerance = 5e-5;
    /// Rounding can swap two nearly equal scores, so each metric may differ by the contribution of one case.
    static constexpr double metricToleranceInCases = 1.001;

    const fs::path m_expectedFile = fs::path(ITSREC_SOURCE_DIR) / "tests/core/runner/characterization_expected.json";
    TempWorkspace m_tempWorkspace;
    QString m_executable;
    Json m_actual;
    Json m_expected;

    static std::vector<RunGroup> makeRunGroups() {
        Strings allModels;
        for (const ModelDescriptor& descriptor : getModelDescriptors())
            allModels.push_back("model.kind=" + descriptor.name);
        return {
            {"time", {"split.method=time"}, allModels},
            {"leave_one_out", {"split.method=leave_one_out"}, allModels},
            {"losses", {"split.method=leave_one_out"}, {"train.loss=bce", "train.loss=softmax", "train.loss=bpr"}},
            {"paper",
             {"preset=paper"},
             {"model.kind=itsrec", "model.kind=bpr", "model.kind=gru4rec", "model.kind=caser", "model.kind=bert4rec"}},
            {"cold_start", {"split.method=leave_one_out", "split.hidden_items=0.2"}, {"model.kind=itsrec"}}};
    }

    /// Returns 150 users' interactions with 130 items. Three quarters of the transitions advance by 1 to 3 items, and
    /// adjacent items have a title word in common, so both the sequences and the text carry signal.
    static Cells makeInteractions() {
        constexpr int itemCount = 130;
        Random random(1);
        Strings titles;
        for (int item = 0; item < itemCount; ++item) {
            titles.push_back(fmt::format("brand{}", item / 10));
            for (int word = 0; word < 3 + (item % 3); ++word) titles.back() += fmt::format(" t{}", random.nextInt(30));
        }
        Cells rows{{"user", "item", "time", "title", "review"}};
        for (int user = 0; user < 150; ++user) {
            int64_t item = random.nextInt(itemCount);
            int64_t day = random.nextInt(40);
            for (int position = 0; position < 6 + (user % 9); ++position) {
                item = random.nextInt(4) == 0 ? random.nextInt(itemCount) : (item + 1 + random.nextInt(3)) % itemCount;
                day += random.nextInt(12);
                std::string review = fmt::format("topic{}", item % 7);
                for (int word = 0; word < 3; ++word) review += fmt::format(" r{}", random.nextInt(20));
                rows.push_back({fmt::format("u{}", user), fmt::format("i{}", item),
                                std::to_string(1'600'000'000 + (86'400 * day)), titles[item], review});
            }
        }
        return rows;
    }

    /// Runs m_executable with --json and returns its output. Throws RuntimeError unless the exit status is 0.
    Json runCommand(const Strings& arguments, const Strings& assignments = {}) const {
        QStringList allArguments;
        for (const std::string& argument : arguments) allArguments << QString::fromStdString(argument);
        for (const std::string& assignment : assignments) allArguments << "--set" << QString::fromStdString(assignment);
        allArguments << "--json" << "--workspace" << m_tempWorkspace.getPath("workspace").c_str();
        // The signs of the text encoder's singular vectors depend on MKL's code path, so fix it for every processor.
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("MKL_CBWR", "COMPATIBLE");
        QProcess process;
        process.setProcessEnvironment(environment);
        process.start(m_executable, allArguments);
        const bool hasExited = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
        if (!hasExited || process.exitCode() != 0)
            throw RuntimeError("itsrec {} failed: {}", arguments.front(), process.readAllStandardError().toStdString());
        return Json::parse(process.readAllStandardOutput().toStdString());
    }

    /// Returns the pinned values of `run`, an object that `itsrec train --json` prints. Throws RuntimeError if the run
    /// has not finished.
    Json summarizeRun(const Json& run) const {
        if (run.at("status") != "finished") throw RuntimeError("The run did not finish: {}", dumpJson(run));
        // SQL instead of Workspace, which would migrate the database of an older executable.
        SQLite::Database database(m_tempWorkspace.getPath("workspace/workspace.sqlite"));
        const std::string runHash =
            database.execAndGet(fmt::format("SELECT identity FROM runs WHERE id = {}", run.at("id").get<int64_t>()))
                .getString();
        Json summary{{"run_hash", runHash}, {"losses", Json::array()}};
        for (const Json& epoch : run.at("epochs")) summary["losses"].push_back(epoch.at("loss"));
        for (const char* key : {"best_epoch", "validation", "test", "new_items"}) summary[key] = run.at(key);
        return summary;
    }

    /// Inserts the path of every object key in `json` into `paths`, such as "[].test.full.hr@10".
    static void collectKeyPaths(const Json& json, const std::string& prefix, std::set<std::string>& paths) {
        if (!json.is_structured()) return;
        for (const auto& entry : json.items()) {
            const std::string path = json.is_array() ? prefix + "[]" : prefix + '.' + entry.key();
            if (json.is_object()) paths.insert(path);
            collectKeyPaths(entry.value(), path, paths);
        }
    }

    static std::set<std::string> listKeyPaths(const Json& json) {
        std::set<std::string> paths;
        collectKeyPaths(json, "", paths);
        return paths;
    }

    /// Returns {"runs": summaries by run name, "keys": key paths by command}.
    Json executeAllCommands() const {
        const std::string data = m_tempWorkspace.createFile("interactions.csv", toCsv(makeInteractions()));
        const Strings commonSettings{"threads=1", "device=cpu", "text.encoder=lexical", "train.epochs=3"};
        // There are fewer negatives than items, and histories are longer than model.max_length, so that the logQ
        // correction and the sliding windows take effect.
        const Strings studySettings{"train.batch=64", "train.negatives=32", "model.max_length=6", "model.width=16"};
        Json results{{"runs", Json::object()}, {"keys", Json::object()}};
        Json studyRuns = Json::array();
        for (const RunGroup& group : makeRunGroups()) {
            Json study{{"seeds", Json::array({1})}};
            for (const std::string& variant : group.variants)
                study["variants"].push_back({{"name", variant}, {"settings", makeSettings({variant}).getOverrides()}});
            Strings assignments = commonSettings;
            assignments.insert(assignments.end(), studySettings.begin(), studySettings.end());
            assignments.insert(assignments.end(), group.settings.begin(), group.settings.end());
            const std::string studyFile = m_tempWorkspace.createFile(group.name + ".json", dumpJson(study));
            const Json runs = runCommand({"run", studyFile, data, "--jobs", "1"}, assignments);
            for (size_t index = 0; index < group.variants.size(); ++index) {
                results["runs"][group.name + ", " + group.variants[index]] = summarizeRun(runs.at(index));
                studyRuns.push_back(runs.at(index));
            }
        }
        const Json defaultRun = runCommand({"train", data}, commonSettings);
        results["runs"]["default settings"] = summarizeRun(defaultRun);
        results["keys"]["inspect"] = listKeyPaths(runCommand({"inspect", data}));
        results["keys"]["train"] = listKeyPaths(defaultRun);
        results["keys"]["run"] = listKeyPaths(studyRuns);
        results["keys"]["runs"] = listKeyPaths(runCommand({"runs"}));
        results["keys"]["recommend"] =
            listKeyPaths(runCommand({"recommend", dumpJson(defaultRun.at("id")), "--history", "i1,i2"}));
        return results;
    }

    /// Returns `json` with one line for each entry of the first `depth` levels of objects, which keeps diffs readable.
    static std::string formatExpectedValues(const Json& json, int depth, const std::string& indent = {}) {
        if (depth == 0 || !json.is_object()) return dumpJson(json);
        Strings lines;
        for (const auto& entry : json.items())
            lines.push_back(fmt::format("{} {}: {}", indent, dumpJson(entry.key()),
                                        formatExpectedValues(entry.value(), depth - 1, indent + ' ')));
        return fmt::format("{{\n{}\n{}}}", fmt::join(lines, ",\n"), indent);
    }

    /// Appends a line to `mismatches` for each value of `expected` that `actual` does not match. A metric, whose key
    /// contains "@", is compared with a tolerance that depends on the nearest enclosing case count; the rest exactly.
    static void compareMetrics(const Json& actual, const Json& expected, const std::string& path, double caseCount,
                               Strings& mismatches) {
        if (expected.is_object()) {
            for (const auto& entry : expected.items())
                compareMetrics(actual.at(entry.key()), entry.value(), path + '.' + entry.key(),
                               expected.value("users", caseCount), mismatches);
            return;
        }
        const double tolerance = contains(path, '@') ? safeDivide(metricToleranceInCases, caseCount) : 0;
        if (std::abs(actual.get<double>() - expected.get<double>()) > tolerance)
            mismatches.push_back(fmt::format("{} is {}, expected {}", path, dumpJson(actual), dumpJson(expected)));
    }

    /// Adds one data row, named after its key, for each entry of `entries`.
    static void addRowPerKey(const Json& entries) {
        QTest::addColumn<std::string>("name");
        for (const auto& entry : entries.items()) QTest::newRow(entry.key().c_str()) << entry.key();
    }

private slots:
    void initTestCase() {
        const QString recordedExecutable = qEnvironmentVariable("ITSREC_RECORD_FROM");
        m_executable =
            recordedExecutable.isEmpty() ? QCoreApplication::applicationDirPath() + "/itsrec" : recordedExecutable;
        m_actual = executeAllCommands();
        if (!recordedExecutable.isEmpty()) writeFile(m_expectedFile, formatExpectedValues(m_actual, 3) + '\n');
        m_expected = readJsonFile(m_expectedFile);
        // A new model kind adds runs, whose values must be recorded too.
        QCOMPARE(m_actual.at("runs").size(), m_expected.at("runs").size());
    }

    void runHashIsUnchanged_data() const { addRowPerKey(m_expected.at("runs")); }

    void runHashIsUnchanged() const {
        QFETCH(const std::string, name);
        QCOMPARE(m_actual.at("runs").at(name).at("run_hash").get<std::string>(),
                 m_expected.at("runs").at(name).at("run_hash").get<std::string>());
    }

    void lossCurveIsUnchanged_data() const { addRowPerKey(m_expected.at("runs")); }

    void lossCurveIsUnchanged() const {
        QFETCH(const std::string, name);
        const auto actual = m_actual.at("runs").at(name).at("losses").get<std::vector<double>>();
        const auto expected = m_expected.at("runs").at(name).at("losses").get<std::vector<double>>();
        QCOMPARE(actual.size(), expected.size());
        for (size_t index = 0; index < expected.size(); ++index) {
            QVERIFY2(std::abs(actual[index] - expected[index]) <= lossTolerance * expected[index],
                     fmt::format("The loss of epoch {} is {}, expected {}", index + 1, actual[index], expected[index])
                         .c_str());
        }
    }

    void metricsAreUnchanged_data() const { addRowPerKey(m_expected.at("runs")); }

    void metricsAreUnchanged() const {
        QFETCH(const std::string, name);
        Strings mismatches;
        for (const char* key : {"best_epoch", "validation", "test", "new_items"})
            compareMetrics(m_actual.at("runs").at(name).at(key), m_expected.at("runs").at(name).at(key), key, 0,
                           mismatches);
        QVERIFY2(mismatches.empty(), fmt::format("{}", fmt::join(mismatches, "\n")).c_str());
    }

    void jsonKeysAreUnchanged_data() const { addRowPerKey(m_expected.at("keys")); }

    void jsonKeysAreUnchanged() const {
        QFETCH(const std::string, name);
        const auto actual = m_actual.at("keys").at(name).get<Strings>();
        const auto expected = m_expected.at("keys").at(name).get<Strings>();
        QVERIFY(!expected.empty());
        Strings differences;
        std::ranges::set_symmetric_difference(actual, expected, std::back_inserter(differences));
        QVERIFY2(differences.empty(), fmt::format("Added or removed keys: {}", fmt::join(differences, ", ")).c_str());
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(CharacterizationTest)
#include "characterization_test.moc"
