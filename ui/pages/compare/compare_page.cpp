#include "ui/pages/compare/compare_page.h"

#include <QMenu>

#include "data/load.h"
#include "report/sections.h"
#include "report/writers/export.h"
#include "report/writers/html_report.h"
#include "runner/planner.h"
#include "runner/study_bundle.h"
#include "ui/controllers/qt_text.h"
#include "ui/pages/compare/section_view.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/export_dialog.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/widget_factory.h"
#include "ui/widgets/widget_state.h"

namespace itsrec::ui {

ComparePage::ComparePage(SessionController& session)
    : m_session(session),
      m_comparisonWorker(new Worker(session.workspace().paths.getRoot(), this)),
      m_exportWorker(session.addWorker(Worker::Policy::Sequential)),
      m_studyCombo(createComboBox("studyChoice")),
      m_metricCombo(createComboBox("metric", {"NDCG", "HR"})),
      m_cutoffCombo(createComboBox("cutOff")),
      m_protocolCombo(createComboBox("protocol", {"Study default"})),
      m_baselineCombo(createComboBox("baseline")),
      m_errorBanner(new Banner(Banner::Kind::Error, "compareProblem")),
      m_messageBanner(new Banner(Banner::Kind::Note, "compareNote")),
      m_sectionView(new SectionView),
      m_exportButton(createButton("Export table…", "exportResults", "primary")) {
    for (const Metric& metric : allMetrics) {
        if (metric.isNdcg) m_cutoffCombo->addItem(QString::number(metric.k), metric.k);
    }
    m_cutoffCombo->setCurrentIndex(m_cutoffCombo->findData(primaryMetric.k));
    for (const Protocol protocol : allProtocols) m_protocolCombo->addItem(toQString(getProtocolLabel(protocol)));
    bindToSettings(session.preferences(), {m_metricCombo, m_cutoffCombo, m_protocolCombo});
    m_sectionTabs->setObjectName("sections");
    m_sectionTabs->setDrawBase(false);
    m_sectionTabs->setExpanding(false);
    for (const SectionDescriptor& descriptor : getSectionDescriptors()) {
        if (descriptor.isExportOnly) continue;
        const int tabIndex = m_sectionTabs->addTab(toQString(descriptor.title));
        m_sectionTabs->setTabData(tabIndex, toQString(descriptor.name));
    }
    QPushButton* reportButton = createButton("HTML report…", "exportReport");

    m_stack->addWidget(
        createEmptyState("Nothing to compare yet",
                         "Start a study on the Study page, or select some runs on the Runs page. The table "
                         "appears here as runs finish, and the conclusion when all have."));
    m_stack->addWidget(
        wrapLayout(createVBox({createCard({}, {createHBox({{createLabeledField("Study", m_studyCombo), 8},
                                                           {createLabeledField("Metric", m_metricCombo), 2},
                                                           {createLabeledField("K", m_cutoffCombo), 2},
                                                           {createLabeledField("Evaluation", m_protocolCombo), 6},
                                                           {createLabeledField("Baseline", m_baselineCombo), 6}},
                                                          12)}),
                               createHBox({{m_sectionTabs, 1}, createMoreButton(), reportButton, m_exportButton}),
                               m_errorBanner,
                               m_messageBanner,
                               {createScrollArea(createVBox({m_sectionView})), 1}},
                              10)));
    setPageLayout(this, createVBox({m_stack}));

    connect(m_studyCombo, &QComboBox::activated, this, [this](int index) {
        if (const auto study = findStudyById(m_studyCombo->itemData(index).toLongLong())) selectStudy(*study);
    });
    for (const QComboBox* combo : {m_metricCombo, m_cutoffCombo, m_protocolCombo, m_baselineCombo})
        connect(combo, &QComboBox::activated, this, &ComparePage::updateComparison);
    connect(m_sectionTabs, &QTabBar::currentChanged, this, &ComparePage::updateComparison);
    connect(m_exportButton, &QPushButton::clicked, m_sectionView->getTableView(), &TableView::showExportDialog);
    connect(reportButton, &QPushButton::clicked, this, [this] {
        showExportDialog({"HTML report (*.html)"},
                         [](const Comparison& comparison, const StudyRecord&, const fs::path& file,
                            const TaskContext& context) { writeHtmlReport(comparison, file, context); });
    });
    connect(&session, &SessionController::studyStarted, this, [this](const StudyRecord& study) {
        selectSection(resultSectionName);
        selectStudy(study);
    });
    connect(&session.runCache(), &RunCache::studiesChanged, this, &ComparePage::handleStudiesChanged);
    connect(&session.runCache(), &RunCache::listChanged, this, &ComparePage::updateComparison);
    connect(m_exportWorker, &Worker::failed, this,
            [this](const TaskError& error) { m_errorBanner->showMessage(error.message); });

    connect(m_exportWorker, &Worker::cancelled, this, [this] {
        m_messageBanner->showMessage("Stopped. Unfinished exports were cancelled and changed no file.");
    });
    connect(m_comparisonWorker, &Worker::failed, this, [this](const TaskError& error) {
        m_sectionView->showUnavailableReason(error.message);
        setDisabledReason(m_exportButton, "This section has no table.");
    });
}

QPushButton* ComparePage::createMoreButton() {
    QPushButton* moreButton = createButton("More", "moreResults");
    auto* menu = new QMenu(moreButton);
    moreButton->setMenu(menu);
    menu->addAction("Rerun on new data…", this, [this] {
        showOpenFilesDialog(this, "Select the new interaction, item and review files", true,
                            [this](const QStringList& files) { rerunStudy(files); });
    });
    for (const bool includeData : {false, true}) {
        menu->addAction(
            includeData ? "Bundle with data and weights…" : "Bundle the results…", this, [this, includeData] {
                showExportDialog({"Bundle (*.zip)"},
                                 [includeData](const Comparison& comparison, const StudyRecord& study,
                                               const fs::path& file, const TaskContext& context) {
                                     exportStudyBundle(comparison.workspace, study, includeData, file, context);
                                 });
            });
    }
    for (const SectionDescriptor& descriptor : getSectionDescriptors()) {
        if (!descriptor.isExportOnly) continue;
        const auto exportSection = [&descriptor](const Comparison& comparison, const StudyRecord&, const fs::path& file,
                                                 const TaskContext& context) {
            exportTable(descriptor.makeSection(comparison).table.value_or(Table()), file, context);
        };
        menu->addAction(toQString(fmt::format("Export the {} table…", toLowercase(descriptor.title))), this,
                        [this, exportSection] { showExportDialog(makeTableFileFilters(), exportSection); });
    }
    return moreButton;
}

void ComparePage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    updateComparison();
}

void ComparePage::selectStudy(const StudyRecord& study) {
    m_currentStudy = study;
    if (study.id == 0) m_selection = study;
    m_baselineCombo->clear();
    for (const StudyRecord::Variant& variant : study.variants) m_baselineCombo->addItem(toQString(variant.name));
    m_baselineCombo->setCurrentText(toQString(study.file.value("baseline", "")));
    m_sectionView->setSection({});
    setDisabledReason(m_exportButton, "The table is being computed.");
    m_messageBanner->clear();
    m_errorBanner->clear();
    updateStudyCombo();
    updateComparison();
}

std::optional<StudyRecord> ComparePage::findStudyById(StudyId id) const {
    if (id == 0) return m_selection;
    const std::vector<StudyRecord>& studies = m_session.runCache().studies();
    const auto study = std::ranges::find(studies, id, &StudyRecord::id);
    return study == studies.end() ? std::nullopt : std::optional(*study);
}

void ComparePage::handleStudiesChanged() {
    const std::vector<StudyRecord>& studies = m_session.runCache().studies();
    const std::optional<StudyRecord> storedStudy = findStudyById(m_currentStudy.id);
    if (m_currentStudy.variants.empty() && !studies.empty()) {
        selectStudy(studies.front());
    } else if (storedStudy && *storedStudy != m_currentStudy) {  // The study was started again or renamed.
        selectStudy(*storedStudy);
    } else {
        updateStudyCombo();
        updateComparison();
    }
}

void ComparePage::updateStudyCombo() {
    const auto addStudy = [this](const StudyRecord& study) {
        m_studyCombo->addItem(toQString(study.name + " on " + study.getSource().getName()), qlonglong{study.id});
    };
    m_studyCombo->clear();
    for (const StudyRecord& study : m_session.runCache().studies()) addStudy(study);
    if (m_selection) addStudy(*m_selection);
    m_studyCombo->setCurrentIndex(m_studyCombo->findData(qlonglong{m_currentStudy.id}));
    m_stack->setCurrentIndex(m_currentStudy.variants.empty() ? 0 : 1);
}

void ComparePage::selectSection(std::string_view name) {
    for (int tabIndex = 0; tabIndex < m_sectionTabs->count(); ++tabIndex) {
        if (m_sectionTabs->tabData(tabIndex).toString().toStdString() == name) m_sectionTabs->setCurrentIndex(tabIndex);
    }
}

ComparisonOptions ComparePage::getComparisonOptions() const {
    ComparisonOptions options{.metric = {m_metricCombo->currentIndex() == 0, m_cutoffCombo->currentData().toUInt()},
                              .baseline = m_baselineCombo->currentText().toStdString()};
    if (m_protocolCombo->currentIndex() > 0) options.protocol = allProtocols.at(m_protocolCombo->currentIndex() - 1);
    return options;
}

void ComparePage::updateComparison() {
    if (m_currentStudy.variants.empty() || !isVisible()) return;
    const QString sectionName = m_sectionTabs->tabData(m_sectionTabs->currentIndex()).toString();
    m_comparisonWorker->start(
        [study = m_currentStudy, options = getComparisonOptions(),
         makeSection = getSectionDescriptor(sectionName.toStdString()).makeSection](Workspace& workspace,
                                                                                    const TaskContext& context) {
            context.throwIfCancelled();
            const Comparison comparison(workspace, study, options);
            return std::pair(
                makeSection(comparison),
                describeProtocol(comparison.variants[comparison.baseline].getSettings(), comparison.protocol));
        },
        [this](const std::pair<Section, std::string>& result) {
            m_sectionView->setSection(result.first);
            setDisabledReason(m_exportButton, result.first.table
                                                  ? ""
                                                  : "This section has no table. Export a chart from its context menu.");
            emit m_session.pageContextChanged(this, toQString(m_currentStudy.getSource().getName()),
                                              toQString(result.second));
        });
}

void ComparePage::showExportDialog(const QStringList& filters, const ExportFunction& writeOutput) {
    showSaveFileDialog(this, filters, [this, writeOutput](const QString& file) {
        const auto writeExport = [study = m_currentStudy, options = getComparisonOptions(), writeOutput, file](
                                     Workspace& workspace, const TaskContext& context) {
            writeOutput(Comparison(workspace, study, options), study, file.toStdString(), context);
            return file;
        };
        const auto reportExport = [this](const QString& outputPath) {
            m_messageBanner->showMessage("Wrote " + outputPath, {{"OK", [this] { m_messageBanner->clear(); }}});
        };
        m_errorBanner->clear();
        m_exportWorker->start(writeExport, reportExport);
    });
}

void ComparePage::rerunStudy(const QStringList& files) {
    const auto queueRerun = [definition = m_currentStudy.file, paths = toPaths(files),
                             workerCount = m_session.maxParallelRuns()](Workspace& workspace,
                                                                        const TaskContext& context) {
        Study study = Study::fromJson(definition);
        study.data = inferFileRoles(paths).resolvePaths({});
        if (study.data.interactions.empty()) throw InputError("None of the selected files contains interactions.");
        return queueStudy(workspace, study, workerCount, context);
    };
    const auto startRerun = [this](const StudyRecord& record) {
        m_session.startStudy(record);
        selectSection(datasetSectionName);
    };
    m_errorBanner->clear();
    m_exportWorker->start(queueRerun, startRerun);
}

}  // namespace itsrec::ui
