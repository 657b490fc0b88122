// Measures the latency and memory use of the window.
// Usage: window_bench launch | history | compare | memory | train DATA [ITEMS]

#include <QApplication>
#include <QLineEdit>
#include <QProcess>
#include <QTimer>

#include "support/cli_process.h"
#include "support/fixtures.h"
#include "util/random.h"
#include "window/window_driver.h"

namespace itsrec::test {
namespace {

/// Measures the longest interval in which the event loop processes no timer event.
class EventLoopStallMeter {
public:
    EventLoopStallMeter() {
        m_timer.setTimerType(Qt::PreciseTimer);
        m_timer.callOnTimeout([this] {
            m_maxStallSeconds = std::max(m_maxStallSeconds, std::exchange(m_stopwatch, {}).getElapsedSeconds());
        });
        m_timer.start(4);
    }

    void printLongestStall(std::string_view activity) {
        fmt::print("Longest event loop stall while {}: {:.0f} ms\n", activity,
                   1000 * std::exchange(m_maxStallSeconds, 0));
    }

private:
    QTimer m_timer;
    Stopwatch m_stopwatch;
    double m_maxStallSeconds = 0;
};

/// Runs an event loop until `predicate` is true. QTest::qWaitFor() sleeps between polls, which would distort the
/// timings.
void spinUntil(const std::function<bool()>& predicate) {
    QEventLoop loop;
    QTimer timer;
    timer.callOnTimeout([&] {
        if (predicate()) loop.quit();
    });
    timer.start(2);
    loop.exec();
}

void spinUntilIdle(WindowDriver& driver) {
    const auto workers = driver.window.findChildren<ui::Worker*>();
    spinUntil([&] { return std::ranges::none_of(workers, &ui::Worker::isBusy); });
}

void measureAction(std::string_view description, WindowDriver& driver, const std::function<void()>& action) {
    const Stopwatch stopwatch;
    action();
    spinUntilIdle(driver);
    driver.window.repaint();
    fmt::print("{}: {:.0f} ms\n", description, 1000 * stopwatch.getElapsedSeconds());
}

/// Stores a study of `variantCount` x `seedCount` finished runs, each with `caseCount` random ranks.
void createSyntheticStudy(TempWorkspace& tempWorkspace, int variantCount, int seedCount, size_t caseCount) {
    RunRecord record{
        tempWorkspace.trainModel({tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1)))}, {})};
    StudyRecord study{.name = "synthetic", .file = Study{.name = "synthetic", .data = record.run.plan.source}.toJson()};
    Random random(1);
    for (int variant = 0; variant < variantCount; ++variant) {
        study.variants.push_back({fmt::format("variant {}", variant)});
        for (int seed = 1; seed <= seedCount; ++seed) {
            RunPlan& plan = record.run.plan;
            plan.settings.set("seed", seed).set("model.max_length", 2 + variant);
            plan.name = study.variants.back().name;
            plan = computeRunHashes(plan);
            record.ranks.test.full.resize(caseCount);
            for (Rank& rank : record.ranks.test.full) rank = static_cast<Rank>(1 + random.nextInt(200));
            record.ranks.test.sampled = record.ranks.test.full;
            record.ranks.validation = record.ranks.test;
            record.run.result.test = record.ranks.test.toSummaryJson();
            record.run.result.validation = record.run.result.test;
            study.variants.back().runIds.push_back(tempWorkspace.getWorkspace().runs.importRun(record).first);
        }
    }
    tempWorkspace.getWorkspace().studies.saveStudy(study);
}

void benchmarkLaunch() {
    const TempWorkspace tempWorkspace;
    for (int trial = 0; trial < 3; ++trial) {
        const Stopwatch stopwatch;
        QProcess child;
        child.start(QCoreApplication::applicationFilePath(), {"open", tempWorkspace.getPath("workspace").c_str()});
        child.waitForReadyRead();
        fmt::print("From launch to a painted window: {:.0f} ms\n", 1000 * stopwatch.getElapsedSeconds());
        child.waitForFinished();
    }
}

void benchmarkRunList() {
    TempWorkspace tempWorkspace;
    createSyntheticStudy(tempWorkspace, 1000, 10, 20);
    const Stopwatch stopwatch;
    WindowDriver driver(tempWorkspace.getPath("workspace"), false);
    EventLoopStallMeter meter;
    driver.clickWidget("runs");
    spinUntilIdle(driver);
    fmt::print("10,000 runs listed after {:.0f} ms\n", 1000 * stopwatch.getElapsedSeconds());
    measureAction("Each seed in its own row", driver, [&] { driver.clickWidget("groupSeeds"); });
    for (const char* header : {"Val. NDCG@10", "Name"})
        measureAction(fmt::format("Sorting by {}", header), driver, [&] { driver.clickHeader("history", header); });
    for (const char* query : {"variant", "variant 99", ""})
        measureAction(fmt::format("Searching for \"{}\"", query), driver,
                      [&] { driver.findWidget<QLineEdit>("search")->setText(query); });
    measureAction("Filtering by status", driver, [&] { driver.selectComboBoxItem("statusFilter", "finished"); });
    meter.printLongestStall("listing");
}

void benchmarkComparison() {
    TempWorkspace tempWorkspace;
    createSyntheticStudy(tempWorkspace, 8, 5, 400'000);
    WindowDriver driver(tempWorkspace.getPath("workspace"), false);
    spinUntilIdle(driver);
    measureAction("Compare, 40 runs of 400,000 users", driver, [&] { driver.clickWidget("compare"); });
    measureAction("Another metric", driver, [&] { driver.selectComboBoxItem("metric", "HR"); });
    if (driver.getTable("results").rowCount != 8) throw RuntimeError("The result table does not have 8 rows.");
}

void startStudyInWindow(WindowDriver& driver, const TempWorkspace& tempWorkspace, const Study& study) {
    driver.clickWidget("study");
    driver.clickWidget("openStudy");
    driver.acceptFileDialog({tempWorkspace.createFile("study.json", dumpJson(study.toJson()))});
    spinUntilIdle(driver);
    driver.clickWidget("start");
}

void benchmarkMemory() {
    const TempWorkspace tempWorkspace;
    Study study{.name = "many",
                .data = {tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1)))},
                .settings = makeSettings({"model.kind=sasrec", "train.epochs=3"})};
    WindowDriver driver(tempWorkspace.getPath("workspace"), false);
    for (int round = 1; round <= 10; ++round) {
        study.seeds.clear();
        for (int seed = 0; seed < 100; ++seed) study.seeds.push_back((100 * round) + seed);
        startStudyInWindow(driver, tempWorkspace, study);
        spinUntilIdle(driver);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);  // As QApplication::exec() does.
        // Only one run is read, since reading all of them would itself take memory.
        if (Workspace(tempWorkspace.getPath("workspace")).runs.getRun(100L * round).status != RunStatus::Finished)
            throw RuntimeError("Run {} did not finish.", 100 * round);
        const std::string status = readFile("/proc/self/status");
        fmt::print("After {} runs: {:.1f} MB\n", 100 * round,
                   std::stod(status.substr(status.find("VmRSS:") + 6)) / 1024);
    }
}

void benchmarkTraining(const DataSource& data) {
    const Study study{.name = "timed",
                      .data = data,
                      .settings = makeSettings({"train.epochs=3", "split.method=leave_one_out"}),
                      .seeds = {1, 2}};
    const auto formatMeanTimes = [](const TempWorkspace& tempWorkspace) {
        const Workspace workspace(tempWorkspace.getPath("workspace"));
        std::vector<EpochMetrics> epochs = workspace.runs.getEpochs(1);
        std::ranges::copy(workspace.runs.getEpochs(2), std::back_inserter(epochs));
        double meanTrainSeconds = 0;
        double meanValidationSeconds = 0;
        for (const EpochMetrics& epoch : epochs) {
            meanTrainSeconds += safeDivide(epoch.trainSeconds, epochs.size());
            meanValidationSeconds += safeDivide(epoch.validationSeconds, epochs.size());
        }
        return fmt::format("{:.1f} s per run, {:.2f} + {:.2f} s per epoch",
                           (workspace.runs.getRun(1).durationSeconds + workspace.runs.getRun(2).durationSeconds) / 2,
                           meanTrainSeconds, meanValidationSeconds);
    };
    const TempWorkspace cliWorkspace;
    const Stopwatch cliStopwatch;
    runCli(cliWorkspace, {"run", cliWorkspace.createFile("study.json", dumpJson(study.toJson()))});
    fmt::print("Command line: {:.1f} s; {}\n", cliStopwatch.getElapsedSeconds(), formatMeanTimes(cliWorkspace));

    const TempWorkspace windowWorkspace;
    WindowDriver driver(windowWorkspace.getPath("workspace"), false);
    const Stopwatch windowStopwatch;
    EventLoopStallMeter meter;
    driver.window.openFiles(data.items.empty() ? QStringList{data.interactions.c_str()}
                                               : QStringList{data.interactions.c_str(), data.items.c_str()});
    spinUntilIdle(driver);
    meter.printLongestStall("loading");
    startStudyInWindow(driver, windowWorkspace, study);
    EventLoopStallMeter trainingMeter;
    spinUntilIdle(driver);
    trainingMeter.printLongestStall("encoding and training");
    fmt::print("Window: {:.1f} s; {}\n", windowStopwatch.getElapsedSeconds(), formatMeanTimes(windowWorkspace));
}

void runBenchmark(const Strings& arguments) {
    const std::map<std::string, void (*)()> benchmarks{{"launch", benchmarkLaunch},
                                                       {"history", benchmarkRunList},
                                                       {"compare", benchmarkComparison},
                                                       {"memory", benchmarkMemory}};
    if (arguments.at(0) == "train") {
        benchmarkTraining(DataSource{arguments.at(1), arguments.size() > 2 ? arguments[2] : ""}.resolvePaths({}));
    } else if (arguments[0] == "open") {
        WindowDriver driver(arguments.at(1), false);
        driver.window.repaint();
        fmt::print("painted\n");
        std::fflush(stdout);
    } else {
        benchmarks.at(arguments[0])();
    }
}

}  // namespace
}  // namespace itsrec::test

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    try {
        itsrec::test::runBenchmark({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        qCritical("%s", error.what());
        return 1;
    }
}
