#include <QCoreApplication>
#include <QXmlStreamReader>

#include "report/charts/study_charts.h"
#include "report/sections.h"
#include "report/selection.h"
#include "report/tables/inspection_tables.h"
#include "report/tables/study_tables.h"
#include "report/writers/html_report.h"
#include "report/writers/markup.h"
#include "runner/study_estimator.h"
#include "support/cli_process.h"
#include "support/fixtures.h"

namespace itsrec::test {

class ReportsTest : public QObject {
    Q_OBJECT

    TempWorkspace m_tempWorkspace;
    const std::string m_nameWithMarkup = "<script>alert('&')</script>";
    const Study m_study{
        .name = m_nameWithMarkup,
        .data = {m_tempWorkspace.createFile("it's $HOME.csv", toCsv(makeRandomInteractions(1)))},
        .settings = makeSettings({"text.encoder=lexical", "train.epochs=3", "reviews.count=2", "threads=1"}),
        .variants = {{m_nameWithMarkup, makeSettings({"text.fields="})},
                     {"recent", makeSettings({"reviews.strategy=recent"})}},
        .grid = {{"model.layers", {1, 2}}},
        .seeds = {1, 2}};
    StudyRecord m_record;

    /// Runs `commands` with sh in the directory and workspace of `tempWorkspace`, and returns the metrics of its runs.
    static Json collectMetricsFromShell(TempWorkspace& tempWorkspace, const std::string& commands) {
        QProcess shell;
        shell.setWorkingDirectory(tempWorkspace.createFile("script", commands).parent_path().c_str());
        shell.setEnvironment({"PATH=/usr/bin:/bin:" + QCoreApplication::applicationDirPath(),
                              QString("ITSREC_WORKSPACE=") + tempWorkspace.getPath("workspace").c_str()});
        shell.start("sh", {"script"});
        shell.waitForFinished(-1);
        return collectRunMetrics(tempWorkspace.getWorkspace());
    }

private slots:
    void initTestCase() { m_record = m_tempWorkspace.runStudy(m_study); }

    void estimatingStudyCreatesNoRuns() {
        TempWorkspace tempWorkspace;
        const StudyEstimate estimate = estimateStudy(tempWorkspace.getWorkspace(), m_study, 0, {});
        QVERIFY(estimate.formatSummary().starts_with("8 runs, 0 already done, about"));
        QVERIFY(tempWorkspace.getWorkspace().runs.listRuns().empty());
    }

    void sectionsAreFoundByUniqueName() {
        for (const SectionDescriptor& descriptor : getSectionDescriptors())
            QCOMPARE(&getSectionDescriptor(descriptor.name), &descriptor);
        QVERIFY_FAILS(InputError, "no report section", getSectionDescriptor("Results"));
    }

    void htmlReportHasApplicableSectionsAndEscapesMarkup() {
        QCOMPARE(runCli(m_tempWorkspace, {"export", m_nameWithMarkup, "--out", m_tempWorkspace.getPath("report.html")})
                     .exitCode,
                 0);
        const std::string html = readFile(m_tempWorkspace.getPath("report.html"));
        for (const char* title :
             {"Results", "Curves", "By K", "Sweeps", "Heatmap", "Slices", "Settings", "Reproducing this study"})
            QVERIFY2(html.find(fmt::format("<h2>{}</h2>", title)) != std::string::npos, title);
        QVERIFY(html.find("<script") == std::string::npos &&
                html.find(escapeHtml(m_nameWithMarkup)) != std::string::npos);
        QVERIFY(html.find("src=") == std::string::npos && html.find("nan") == std::string::npos);
    }

    void svgChartIsWellFormedAndEscapesMarkup() {
        QXmlStreamReader svg(
            renderSvgChart(makeCurveSection(Comparison(m_tempWorkspace.getWorkspace(), m_record, {})).charts.front())
                .c_str());
        QStringList texts;
        while (!svg.atEnd()) texts << (svg.readNext() == QXmlStreamReader::Characters ? svg.text().toString() : "");
        QVERIFY(!svg.hasError() && texts.contains(QString::fromStdString(m_nameWithMarkup + ", Layers 1")));
    }

    void sweepPlotsValidationMeanAndStandardDeviation() {
        const Comparison comparison(m_tempWorkspace.getWorkspace(), m_record, {});
        const Chart sweep = makeSweepSection(comparison).charts.at(0);
        QCOMPARE(sweep.series.size(), 2U);
        const Chart::Point& point = sweep.series[0].points.at(1);
        const auto getValidationMetric = [&](int seed) {
            return comparison.variants[1]
                .runs[seed]
                .getMetric(SplitPart::Validation, Protocol::Full, primaryMetric)
                .value_or(0);
        };
        QCOMPARE(point.x, 2);
        QCOMPARE(point.y, (getValidationMetric(0) + getValidationMetric(1)) / 2);
        QCOMPARE(point.range.value_or(std::pair(0, 0)).second - point.y,
                 std::abs(getValidationMetric(0) - getValidationMetric(1)) / std::sqrt(2));
    }

    void studyCommandReproducesMetricsAndOverwritesNoFile() {
        TempWorkspace tempWorkspace;
        const fs::path existingFile = tempWorkspace.createFile("study.json", "existing content");
        QVERIFY(collectMetricsFromShell(tempWorkspace, buildCommandLine(m_study)) ==
                collectRunMetrics(m_tempWorkspace.getWorkspace()));
        QCOMPARE(readFile(existingFile), "existing content");
    }

    void runCommandReproducesMetrics() {
        TempWorkspace tempWorkspace;
        const Json studyMetrics = collectRunMetrics(m_tempWorkspace.getWorkspace());
        const Run run = m_tempWorkspace.getWorkspace().runs.getRun(8);
        const Json runMetrics = collectMetricsFromShell(tempWorkspace, buildCommandLine(run));
        QCOMPARE(runMetrics.size(), 1U);
        QVERIFY(runMetrics.at(run.plan.runHash) == studyMetrics.at(run.plan.runHash));
    }

    void studyEstimateCountsFinishedRunsAndChangedInputs() {
        Study study = m_study;
        study.grid = {{"reviews.count", {2, 9999}}};
        study.variants = {
            {"none", makeSettings({"text.fields="})}, {"all"}, {"recent", makeSettings({"reviews.strategy=recent"})}};
        const StudyEstimate estimate = estimateStudy(m_tempWorkspace.getWorkspace(), study, 0, {});
        QVERIFY(estimate.formatSummary().starts_with("8 runs, 4 already done"));
        QVERIFY(estimate.variants[2].changedItemFraction > 0.9 && estimate.variants[2].changedCaseFraction == 1);
        QVERIFY(estimate.variants[3].changedItemFraction == 0 && estimate.variants[3].changedCaseFraction == 0);
    }

    void reviewSelectionTableMutesHoldoutReviews() {
        const Comparison comparison(m_tempWorkspace.getWorkspace(), m_record, {});
        int holdoutCount = 0;
        for (ItemIndex item = 0; item < 10; ++item) {
            const Table reviews = makeReviewSelectionTable(*comparison.loadSplit(), m_study.settings, item);
            for (int64_t index = 0; index < reviews.rowCount; ++index) {
                const Row row = reviews.row(index);
                QCOMPARE(row[0].isMuted, row[3].text.empty());
                QCOMPARE(row[5].text.empty(), index >= 2);  // The two most recent usable reviews come first.
                holdoutCount += row[0].isMuted ? 1 : 0;
            }
        }
        QVERIFY(holdoutCount > 0);
    }

    // This test adds runs to the shared workspace, so it must stay last.
    void selectionGroupsSeedsAndMarksIncomparableVariants() {
        Study leaveOneOutStudy = m_study;
        leaveOneOutStudy.name.clear();
        leaveOneOutStudy.variants.resize(1);
        leaveOneOutStudy.grid = {{"model.layers", {1}}};
        leaveOneOutStudy.settings.set("split.method", "leave_one_out");
        m_tempWorkspace.runStudy(leaveOneOutStudy);
        const StudyRecord selection = makeStudyFromRuns(m_tempWorkspace.getWorkspace().runs.listRuns(), 3);
        QCOMPARE(selection.variants.size(), 5U);
        QCOMPARE(selection.variants[0].runIds, (std::vector<RunId>{1, 5}));
        const Table table = makeResultTable(Comparison(m_tempWorkspace.getWorkspace(), selection, {}));
        QVERIFY(table.row(2).back().text.starts_with("baseline"));
        QVERIFY(
            table.row(4).front().text.ends_with(toLowercase(getSettingSpec("split.method").label) + " leave_one_out"));
        QVERIFY(table.row(4).back().text.starts_with("not compared: split.method=leave_one_out"));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(ReportsTest)
#include "reports_test.moc"
