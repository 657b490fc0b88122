#include "ui/pages/study/study_page.h"

#include <QDir>

#include "experiment/data_support.h"
#include "report/tables/run_tables.h"
#include "runner/planner.h"
#include "store/output_path.h"
#include "ui/controllers/qt_text.h"
#include "ui/pages/study/method_panel.h"
#include "ui/pages/study/review_dialog.h"
#include "ui/pages/study/sweep_editor.h"
#include "ui/pages/study/variant_picker.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {
namespace {

/// A study template that has its own button.
struct TemplateShortcut {
    const char* templateId;  ///< The name of the file in experiments/, without its extension.
    const char* label;
};

constexpr std::array<TemplateShortcut, 6> templateShortcuts{{
    {"table2-baselines", "Baselines (Table 2)"},
    {"table3-text-fields", "Text fields (Table 3)"},
    {"table4-review-strategies", "Review strategies (Table 4)"},
    {"table5-history-length", "History length (Table 5)"},
    {"table6-layers", "Layers (Table 6)"},
    {"are-reviews-worth-using", "Are reviews worth using?"},
}};

/// Returns the ids of all embedded templates. Those of `templateShortcuts` come first, in the same order.
QStringList listTemplateIds() {
    QStringList templateIds;
    for (const TemplateShortcut& shortcut : templateShortcuts) templateIds << shortcut.templateId;
    for (const QFileInfo& file : QDir(":/experiments").entryInfoList()) templateIds << file.completeBaseName();
    templateIds.removeDuplicates();
    return templateIds;
}

Study readStudyTemplate(const QString& templateId) {
    QFile file(QString(":/experiments/%1.json").arg(templateId));
    if (!file.open(QIODevice::ReadOnly))
        throw RuntimeError("The study template {} is not embedded in this build.", templateId.toStdString());
    return Study::fromJson(Json::parse(file.readAll().toStdString()));
}

std::string formatStudyDescription(const Study& study) {
    const auto formatOverrides = [](const Settings& settings) {
        Strings parts;
        for (const auto& [key, value] : settings.getOverrides().items())
            parts.push_back(key + '=' + formatSettingValue(value));
        return fmt::format("{}", fmt::join(parts, "  "));
    };
    Strings lines{study.description};
    if (!study.settings.getOverrides().empty()) lines.push_back("All variants: " + formatOverrides(study.settings));
    for (const Variant& variant : study.variants)
        lines.push_back(fmt::format("• {}:  {}", variant.name, formatOverrides(variant.settings)));
    std::erase(lines, "");
    return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace

StudyPage::StudyPage(SessionController& session)
    : m_session(session),
      m_planWorker(session.addWorker()),
      m_estimateWorker(new Worker(session.workspace().paths.getRoot(), this)),
      m_nameEdit(createLineEdit("studyName", {})),
      m_templateCombo(createComboBox("studyTemplate", {"Custom variants"})),
      m_picker(new VariantPicker),
      m_baseDescriptionLabel(createWrappedLabel()),
      m_baseCard(createCard({}, {m_baseDescriptionLabel})),
      m_sweepEditor(new SweepEditor),
      m_methodPanel(new MethodPanel(session)),
      m_planTable(new TableView("plan", TableView::HeightMode::FitToRows)),
      m_errorBanner(new Banner(Banner::Kind::Error, "studyProblem")),
      m_adviceBanner(new Banner(Banner::Kind::Note, "studyAdvice")),
      m_summaryLabel(createElidedLabel("heading")),
      m_previewReviewsButton(createButton("Preview reviews…", "previewReviews")),
      m_saveButton(createButton("Save…", "saveStudy")),
      m_startButton(createButton("Start", "start", "primary")) {
    m_summaryLabel->setObjectName("summary");
    m_estimateDebounceTimer.setSingleShot(true);
    m_estimateDebounceTimer.setInterval(120);
    QPushButton* emptyStateOpenButton = createButton("Open a study file…", "openStudy");
    QPushButton* openFileButton = createButton("Open…", "openStudy");
    QWidget* variantColumn =
        createScrollArea(createVBox({createTemplatePanel(), m_baseCard, m_picker, m_sweepEditor, Stretch()}, 12));
    QWidget* methodColumn = createScrollArea(
        createVBox({createCard("Planned runs",
                               {m_planTable, createWrappedLabel("Inputs are compared with the first variant that has "
                                                                "the same text fields, or else with the baseline.",
                                                                "hint")}),
                    m_methodPanel, Stretch()},
                   12));
    m_stack->addWidget(createEmptyState(
        "No dataset is loaded",
        "Load your files or the synthetic dataset on the Data page, or open a study file that names its data.",
        {emptyStateOpenButton}));
    m_stack->addWidget(wrapLayout(createVBox(
        {{createHBox({{variantColumn, 4}, {methodColumn, 3}}, 12), 1},
         m_adviceBanner,
         createHBox({{m_summaryLabel, 1}, m_previewReviewsButton, openFileButton, m_saveButton, m_startButton})})));
    setPageLayout(this, createVBox({m_errorBanner, {m_stack, 1}}));

    connect(&session, &SessionController::datasetChanged, this, &StudyPage::applyDataset);
    connect(m_picker, &VariantPicker::changed, this, &StudyPage::refreshForm);
    connect(m_sweepEditor, &SweepEditor::changed, this, &StudyPage::refreshForm);
    connect(m_methodPanel, &MethodPanel::changed, this, &StudyPage::refreshForm);
    connect(&m_estimateDebounceTimer, &QTimer::timeout, this, &StudyPage::requestEstimate);
    connect(m_startButton, &QPushButton::clicked, this, &StudyPage::startStudy);
    connect(m_saveButton, &QPushButton::clicked, this, &StudyPage::showSaveDialog);
    for (const QPushButton* openButton : {emptyStateOpenButton, openFileButton})
        connect(openButton, &QPushButton::clicked, this, &StudyPage::showOpenDialog);
    connect(m_previewReviewsButton, &QPushButton::clicked, this, &StudyPage::showReviewDialog);
    connect(m_planWorker, &Worker::busyChanged, this, &StudyPage::refreshButtons);
    connect(m_estimateWorker, &Worker::failed, this, [this](const TaskError& taskError) {
        m_errorBanner->showMessage(taskError.message);
        m_summaryLabel->clear();
    });
    connect(m_planWorker, &Worker::failed, this, [this](const TaskError& taskError) {
        std::vector<Banner::Action> actions;
        if (taskError.isNetworkError) {  // TF-IDF needs no model download.
            actions.push_back({"Use TF-IDF", [this] {
                                   m_methodPanel->setEncoder(tfidfEncoderName);
                                   startStudy();
                               }});
        }
        m_errorBanner->showMessage(taskError.message, actions);
    });
}

QWidget* StudyPage::createTemplatePanel() {
    for (const QString& templateId : listTemplateIds()) m_templateCombo->addItem(templateId, templateId);
    const auto applyTemplate = [this](int itemIndex) {
        m_templateCombo->setCurrentIndex(itemIndex);
        m_nameEdit->clear();
        const QString templateId = m_templateCombo->currentData().toString();
        setBaseStudy(templateId.isEmpty() ? Study() : readStudyTemplate(templateId));
    };
    connect(m_templateCombo, &QComboBox::activated, this, applyTemplate);

    constexpr int columnCount = 3;
    auto* shortcutGrid = new QGridLayout;
    shortcutGrid->setSpacing(6);
    for (const TemplateShortcut& shortcut : templateShortcuts) {
        const QString templateId = shortcut.templateId;
        QPushButton* button = createButton(shortcut.label, templateId);
        button->setToolTip(makePlainTooltip(toQString(readStudyTemplate(templateId).description)));
        connect(button, &QPushButton::clicked, this,
                [applyTemplate, itemIndex = m_templateCombo->findData(templateId)] { applyTemplate(itemIndex); });
        shortcutGrid->addWidget(button, shortcutGrid->count() / columnCount, shortcutGrid->count() % columnCount);
    }
    return createCard({}, {createHBox({{createLabeledField("Template", m_templateCombo), 1},
                                       {createLabeledField("Study name", m_nameEdit), 1}},
                                      12),
                           shortcutGrid});
}

void StudyPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    if (m_session.dataset()) refreshForm();
}

void StudyPage::showOpenDialog() {
    showOpenFilesDialog(this, "Open a study file", false, [this](const QStringList& files) {
        try {
            openStudy(Study::fromFile(files.front().toStdString()));
        } catch (const std::exception& error) {
            m_errorBanner->showMessage(toQString(error.what()));
        }
    });
}

void StudyPage::openStudy(Study study) {
    m_templateCombo->setCurrentIndex(-1);
    m_templateCombo->setPlaceholderText("Opened study");
    m_nameEdit->setText(toQString(study.name));
    if (study.data.interactions.empty()) {
        m_pendingStudy = study;
        if (!m_session.dataset())
            m_errorBanner->showMessage(
                "The study names no data files. It opens once a dataset is loaded on the Data page.");
        applyDataset();
        return;
    }
    const Settings dataSettings = extractDataSettings(study);
    m_pendingStudy = study;
    emit dataRequested(study.data, dataSettings);
}

void StudyPage::applyDataset() {
    const auto& dataset = m_session.dataset();
    m_stack->setCurrentIndex(dataset ? 1 : 0);
    if (!dataset) return;
    m_picker->setImportReport(dataset->report);
    if (auto pendingStudy = std::exchange(m_pendingStudy, std::nullopt)) {
        m_methodPanel->extractFromStudy(*pendingStudy);
        setBaseStudy(*pendingStudy);
    }
    refreshForm();
}

void StudyPage::setBaseStudy(const Study& study) {
    m_baseStudy = study;
    const bool isBlank = study.variants.empty() && study.grid.empty() && study.name.empty();
    const std::optional<VariantSelection> selection = inferVariantSelection(study.variants);
    m_usesPickerVariants = isBlank || selection.has_value();
    if (selection) m_picker->setSelection(*selection);
    if (m_usesPickerVariants) m_baseStudy.variants.clear();
    m_sweepEditor->setGrid(study.grid);
    refreshForm();
}

std::string StudyPage::getDefaultStudyName() const {
    return m_baseStudy.name.empty() ? makeDefaultStudyName(m_session.runCache().studies()) : m_baseStudy.name;
}

Study StudyPage::buildStudy() const {
    const auto& dataset = m_session.dataset();
    if (!dataset) throw InputError("No dataset is loaded.");
    const std::string enteredName = m_nameEdit->text().trimmed().toStdString();
    StudyEdits edits{.name = enteredName.empty() ? getDefaultStudyName() : enteredName,
                     .data = dataset->source,
                     .dataSettings = dataset->settings};
    edits.grid = m_sweepEditor->getGrid();
    if (m_usesPickerVariants) edits.variants = buildVariants(m_picker->getSelection(), dataset->report);
    Study study = applyStudyEdits(m_baseStudy, edits);
    m_methodPanel->applyToStudy(study);
    return study;
}

void StudyPage::refreshForm() {
    const auto& dataset = m_session.dataset();
    m_picker->setVisible(m_usesPickerVariants);
    const std::string baseDescription = formatStudyDescription(m_baseStudy);
    m_baseDescriptionLabel->setText(toQString(baseDescription));
    m_baseCard->setVisible(!baseDescription.empty());
    m_nameEdit->setPlaceholderText(toQString(getDefaultStudyName()));
    const Settings baseSettings =
        dataset ? applySplitFallback(m_baseStudy.settings, dataset->report) : m_baseStudy.settings;
    m_methodPanel->setBaseSettings(baseSettings);

    m_formError.clear();
    try {
        m_validatedStudy = buildStudy();
        const Settings firstVariantSettings =
            baseSettings.mergedWith(m_validatedStudy.expandVariants().front().settings);
        const Protocol protocol = parseProtocol(firstVariantSettings.getString("eval.protocol"));
        emit m_session.pageContextChanged(this, {}, toQString(describeProtocol(firstVariantSettings, protocol)));
        m_summaryLabel->setText("Estimating the duration…");
        m_estimateDebounceTimer.start();
    } catch (const InputError& error) {
        m_formError = toQString(error.what());
        m_summaryLabel->clear();
        m_estimateDebounceTimer.stop();
    }
    m_estimateWorker->cancelAndDiscardResult();
    m_adviceBanner->clear();
    m_errorBanner->showMessage(m_formError);
    refreshButtons();
}

void StudyPage::refreshButtons() {
    const auto& dataset = m_session.dataset();
    const bool lacksReviews = dataset && !dataset->report.hasTextField("reviews");
    setDisabledReason(m_startButton, m_planWorker->isBusy() ? "The study is being queued." : m_formError);
    setDisabledReason(m_saveButton, m_formError);
    setDisabledReason(m_previewReviewsButton,
                      lacksReviews ? toQString(formatMissingData(MissingData::Reviews)) : m_formError);
}

void StudyPage::showReviewDialog() {
    const auto& dataset = m_session.dataset();
    if (!dataset) return;
    auto* dialog = new ReviewDialog(m_session.workspace().paths.getRoot(), m_validatedStudy.data,
                                    applySplitFallback(m_validatedStudy.settings, dataset->report), this);
    dialog->open();
}

void StudyPage::requestEstimate() {
    if (!isVisible() || !m_session.dataset()) return;
    m_estimateWorker->start(
        [study = m_validatedStudy, workerCount = m_session.maxParallelRuns()](Workspace& workspace,
                                                                              const TaskContext& context) {
            return estimateStudy(workspace, study, workerCount, context);
        },
        [this](const StudyEstimate& studyEstimate) { showEstimate(studyEstimate); });
}

void StudyPage::showEstimate(const StudyEstimate& studyEstimate) {
    m_summaryLabel->setText(toQString(studyEstimate.formatSummary()));
    m_planTable->setTable(makeStudyEstimateTable(studyEstimate));
    const auto& dataset = m_session.dataset();
    if (!dataset || !isEncodingSlow(studyEstimate)) return;

    std::vector<Banner::Action> actions;
    for (const EncodingSpeedup speedup : listEncodingSpeedups(m_validatedStudy.settings, dataset->report))
        actions.push_back(makeSpeedupAction(speedup));
    m_adviceBanner->showMessage(
        toQString(fmt::format("Text encoding would take about {}. The embeddings are cached, even if it is stopped.",
                              formatDuration(studyEstimate.encodingSeconds))),
        actions);
}

Banner::Action StudyPage::makeSpeedupAction(EncodingSpeedup speedup) {
    if (speedup == EncodingSpeedup::LimitReviews)
        return {QString("Use %1 reviews per item").arg(suggestedReviewCount), [this] { limitReviews(); }};
    const bool usesTfidf = speedup == EncodingSpeedup::UseTfidf;
    return {usesTfidf ? "Use TF-IDF" : "Use MiniLM", [this, usesTfidf] {
                m_methodPanel->setEncoder(usesTfidf ? tfidfEncoderName : miniLmModelId);
                refreshForm();
            }};
}

void StudyPage::limitReviews() {
    const auto& dataset = m_session.dataset();
    if (!dataset) return;
    m_methodPanel->setReviewCount(suggestedReviewCount);
    m_picker->setSelection(limitReviewStrategies(m_picker->getSelection(), dataset->report));
    if (!m_usesPickerVariants) m_baseStudy.settings.set("reviews.strategy", getLimitedReviewStrategy(dataset->report));
    refreshForm();
}

void StudyPage::startStudy() {
    refreshForm();
    if (!m_formError.isEmpty()) return;
    m_estimateDebounceTimer.stop();
    m_planWorker->start([study = m_validatedStudy, workerCount = m_session.maxParallelRuns()](
                            Workspace& workspace,
                            const TaskContext& context) { return queueStudy(workspace, study, workerCount, context); },
                        [this](const StudyRecord& record) {
                            m_methodPanel->refreshEncoderList();
                            m_session.startStudy(record);
                        });
}

void StudyPage::validateOutputFile(const QString& file) const {
    if (!isStudyFile(file.toStdString())) validateOutputPath(m_session.workspace(), file.toStdString());
}

void StudyPage::showSaveDialog() {
    showSaveFileDialog(this, {"Study file (*.json)"}, [this](const QString& file) {
        try {
            writeFile(file.toStdString(), dumpJson(buildStudy().toJson(), 2) + '\n');
        } catch (const std::exception& error) {
            m_errorBanner->showMessage(toQString(error.what()));
        }
    });
}

}  // namespace itsrec::ui
