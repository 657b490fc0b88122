#include "ui/pages/inspect/inspect_page.h"

#include "eval/ranking.h"
#include "report/tables/inspection_tables.h"
#include "report/tables/run_tables.h"
#include "report/writers/export.h"
#include "runner/model_loader.h"
#include "ui/controllers/qt_text.h"
#include "ui/pages/inspect/case_picker.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/export_dialog.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/widget_factory.h"
#include "ui/widgets/widget_state.h"

namespace itsrec::ui {
namespace {

struct InspectionResult {
    std::string targetLabel;
    Table history;
    std::vector<Table> recommendationTables;
};

QString formatRunComboLabel(const Run& run) {
    const Settings& settings = run.plan.settings;
    return toQString(fmt::format("Run {}: {}{}, on {}", run.id, run.formatDisplayName(run.plan.name),
                                 settings.isSet("seed") ? fmt::format(", seed {}", settings.getInt("seed")) : "",
                                 run.plan.source.getName()));
}

InspectionResult computeInspectionResult(const std::vector<const Recommender*>& models,
                                         const CasePicker::Selection& selection) {
    const Recommender& first = *models.front();
    const Query query = selection.evalCase ? makeQuery(first.getSplit(), *selection.evalCase)
                                           : Query{.history = selection.customHistory};
    InspectionResult result{
        .targetLabel = selection.evalCase ? "History before the target item " +
                                                getItemLabel(first.getDataset(), selection.evalCase->target)
                       : selection.customHistory.empty() ? "Select a user, or add items to a custom history."
                                                         : "Custom history",
        .history = makeHistoryTable(query, models)};
    for (const Recommender* model : query.history.empty() ? std::vector<const Recommender*>() : models)
        result.recommendationTables.push_back(makeRecommendationTable(
            *model, query, 10, selection.evalCase ? std::optional(selection.evalCase->target) : std::nullopt));
    return result;
}

}  // namespace

struct InspectPage::LoadResult {
    Models models;
    CasePicker::UserTables userTables;
    RunId missingWeightsRunId = 0;   ///< The run that could not be loaded for lack of weights, or 0.
    RunId rejectedRebuildRunId = 0;  ///< Its rebuild, if that finished with different ranks; otherwise 0.
    std::string errorMessage;
};

InspectPage::InspectPage(SessionController& session)
    : m_session(session),
      m_loadWorker(session.addWorker()),
      m_scoringWorker(new Worker(session.workspace().paths.getRoot(), this)),
      m_neighborWorker(new Worker(session.workspace().paths.getRoot(), this)),
      m_exportWorker(session.addWorker(Worker::Policy::Sequential)),
      m_runCombos{createComboBox("firstRun"), createComboBox("secondRun")},
      m_topKCombo(createComboBox("topK")),
      m_exportButton(createButton("Export…", "exportRecommendations")),
      m_errorBanner(new Banner(Banner::Kind::Error, "inspectProblem")),
      m_messageBanner(new Banner(Banner::Kind::Note, "inspectNote")),
      m_picker(new CasePicker(session.workspace().paths.getRoot())),
      m_targetLabel(createWrappedLabel({}, "heading")),
      m_historyTable(new TableView("userHistory")),
      m_recommendationTitles{createElidedLabel("heading"), createElidedLabel("heading")},
      m_recommendationTables{new TableView("firstList"), new TableView("secondList")},
      m_neighborTitle(createElidedLabel("heading")),
      m_neighborTable(new TableView("neighbours")) {
    for (const int topK : {10, 20, 50, 100}) m_topKCombo->addItem(QString("Top %1").arg(topK), topK);
    m_content = createContent();
    m_stack->addWidget(createEmptyState(
        "No finished runs",
        "This page shows the recommendations and attention weights of a finished run. Start one on the Study page."));
    m_stack->addWidget(wrapLayout(createVBox(
        {createCard({}, {createHBox({{createLabeledField("First run", m_runCombos[0]), 1},
                                     {createLabeledField("Second run", m_runCombos[1]), 1},
                                     createLabeledField("Export recommendations",
                                                        wrapLayout(createHBox({{m_topKCombo, 1}, m_exportButton})))},
                                    12)}),
         m_errorBanner,
         m_messageBanner,
         {m_content, 1}},
        10)));
    setPageLayout(this, createVBox({m_stack}));

    for (const QComboBox* combo : m_runCombos) {
        connect(combo, &QComboBox::activated, this, [this] {
            selectRuns(m_runCombos[0]->currentData().toLongLong(), m_runCombos[1]->currentData().toLongLong());
        });
    }
    connect(m_exportButton, &QPushButton::clicked, this, &InspectPage::exportRecommendations);
    connect(m_picker, &CasePicker::selectionChanged, this, &InspectPage::updateRecommendations);
    for (TableView* itemTable : {m_historyTable, m_recommendationTables[0], m_recommendationTables[1]}) {
        itemTable->hideColumns({"Item"});
        connect(itemTable, &TableView::selectedIdsChanged, this, [this, itemTable] {
            if (const auto item = itemTable->selectedId()) showNeighbors(*item);
        });
    }
    m_neighborTable->hideColumns({"Item"});
    connect(&session.runCache(), &RunCache::listChanged, this, &InspectPage::refreshRunList);
    connect(&session.runCache(), &RunCache::listChanged, this, &InspectPage::reloadIfRebuildEnded);
    connect(&session.runner(), &Worker::busyChanged, this, &InspectPage::reloadIfRebuildEnded);
    connect(&session, &SessionController::studyStarted, this, &InspectPage::requestStudyRuns);
    connectWorkers();
}

void InspectPage::connectWorkers() {
    for (const Worker* worker : {m_loadWorker, m_scoringWorker, m_neighborWorker, m_exportWorker}) {
        connect(worker, &Worker::messageReceived, this,
                [this](const QString& message) { m_messageBanner->showMessage(message); });
    }
    for (const Worker* worker : {m_scoringWorker, m_neighborWorker, m_exportWorker}) {
        connect(worker, &Worker::failed, this,
                [this](const TaskError& error) { m_errorBanner->showMessage(error.message); });
    }
    const Banner::Action retryAction{"Retry", [this] { reloadModels(); }};
    connect(m_loadWorker, &Worker::failed, this, [this, retryAction](const TaskError& error) {
        clearResults();
        m_errorBanner->showMessage(error.message, {retryAction});
    });
    connect(m_loadWorker, &Worker::cancelled, this, [this, retryAction] {
        clearResults();
        m_messageBanner->showMessage("Loading the model was stopped.", {retryAction});
    });
}

void InspectPage::requestStudyRuns(const StudyRecord& study) {
    m_requestedRunIds = {study.variants.front().runIds.front(), study.variants.back().runIds.front()};
    for (const StudyRecord::Variant& variant : study.variants | std::views::drop(1)) {
        const Settings settings = m_session.workspace().runs.getRun(variant.runIds.front()).plan.settings;
        if (!settings.getTextFields().empty() && !settings.getBool("reviews.placebo"))
            m_requestedRunIds[1] = variant.runIds.front();
    }
}

QWidget* InspectPage::createContent() {
    m_targetLabel->setObjectName("target");
    QWidget* recommendationPanel =
        wrapLayout(createHBox({{createCard({}, {m_recommendationTitles[0], {m_recommendationTables[0], 1}}), 1},
                               {createCard({}, {m_recommendationTitles[1], {m_recommendationTables[1], 1}}), 1}},
                              12));
    QWidget* explanationPanel = wrapLayout(
        createHBox({{createCard({}, {m_targetLabel,
                                     {m_historyTable, 1},
                                     createLabel("Newest first, with each run's attention weights.", "hint")}),
                     1},
                    {createCard({}, {m_neighborTitle, {m_neighborTable, 1}}), 1}},
                   12));
    QWidget* resultSplitter =
        createSplitter("inspectRows", Qt::Vertical, {{explanationPanel, 39}, {recommendationPanel, 61}});
    QWidget* panes =
        createSplitter("inspectPanes", Qt::Horizontal, {{createCard({}, {m_picker}), 1}, {resultSplitter, 3}});
    bindToSettings(m_session.preferences(), {resultSplitter, panes});
    return panes;
}

void InspectPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    selectRuns(m_requestedRunIds[0], m_requestedRunIds[1]);  // This retries a load that failed.
}

void InspectPage::selectRuns(RunId first, RunId second) {
    m_requestedRunIds = {first, second};
    if (m_models.empty() && !m_loadWorker->isBusy()) m_attemptedRunIds = {};
    refreshRunList();
}

void InspectPage::refreshRunList() {
    constexpr size_t maxListedRunCount = 300;  // Older runs can be opened from the Runs page.
    // A run that is deleted and trained again keeps its id, but not its weights.
    const auto isStale = [&](const auto& model) {
        const Run* run = m_session.runCache().findRun(model->getRun().id);
        return run == nullptr || run->status != RunStatus::Finished || run->result.test != model->getRun().result.test;
    };
    if (std::ranges::any_of(m_models, isStale)) {
        m_models.clear();
        m_attemptedRunIds = {};
    }
    if (!isVisible()) return;
    std::vector<const Run*> finishedRuns;
    for (const auto& [id, run] : m_session.runCache().runs() | std::views::reverse) {
        if (run->status == RunStatus::Finished &&
            (finishedRuns.size() < maxListedRunCount || contains(m_requestedRunIds, id)))
            finishedRuns.push_back(run.get());
    }
    m_stack->setCurrentIndex(finishedRuns.empty() ? 0 : 1);
    if (finishedRuns.empty()) return;
    const auto requestedRun = std::ranges::find(finishedRuns, m_requestedRunIds[0], &Run::id);
    const Run& first = requestedRun != finishedRuns.end() ? **requestedRun : *finishedRuns.front();
    for (QComboBox* combo : m_runCombos) combo->clear();
    m_runCombos[1]->addItem("None", 0);
    for (const Run* run : finishedRuns) {
        m_runCombos[0]->addItem(formatRunComboLabel(*run), static_cast<qlonglong>(run->id));
        if (run != &first && run->plan.getIncomparabilityReason(first.plan).empty())
            m_runCombos[1]->addItem(formatRunComboLabel(*run), static_cast<qlonglong>(run->id));
    }
    m_runCombos[0]->setCurrentIndex(m_runCombos[0]->findData(static_cast<qlonglong>(first.id)));
    m_runCombos[1]->setCurrentIndex(
        std::max(0, m_runCombos[1]->findData(static_cast<qlonglong>(m_requestedRunIds[1]))));
    m_requestedRunIds[0] = first.id;
    emit m_session.pageContextChanged(this, toQString(first.plan.source.getName()),
                                      toQString(describeProtocol(first.plan.settings, Protocol::Full)));
    loadModels();
}

InspectPage::LoadResult InspectPage::loadRuns(const Workspace& workspace, const std::array<RunId, 2>& runIds,
                                              const Models& cachedModels, const std::map<RunId, RunId>& rebuildRunIds,
                                              const TaskContext& context) {
    const ProgressReporter progress(context, "Loading the model");
    LoadResult result;
    Models& models = result.models;
    for (const RunId id : std::span(runIds).first(runIds[1] != 0 ? 2 : 1)) {
        context.throwIfCancelled();
        const auto cachedModel =
            std::ranges::find(cachedModels, id, [](const auto& model) { return model->getRun().id; });
        try {
            models.push_back(cachedModel != cachedModels.end() ? *cachedModel
                                                               : loadRecommender(workspace, id, {}, context));
        } catch (const MissingWeightsError& error) {
            LoadResult failure{.missingWeightsRunId = id, .errorMessage = error.what()};
            if (!rebuildRunIds.contains(id)) return failure;
            const Run rebuild = workspace.runs.getRun(rebuildRunIds.at(id));
            try {
                if (!rebuild.isDeleted) throwIfRebuildRejected(workspace, rebuild.id);
            } catch (const RuntimeError& rejection) {
                failure.errorMessage = rejection.what();
                if (rebuild.status == RunStatus::Finished) failure.rejectedRebuildRunId = rebuild.id;
            }
            return failure;
        }
    }
    if (models.size() == 2) {
        result.userTables.largestGains = makeRankChangeTable(workspace, *models[0], *models[1], true);
        result.userTables.largestLosses = makeRankChangeTable(workspace, *models[0], *models[1], false);
    }
    result.userTables.allUsers = makeTestUserTable(models[0]->getSplit(), {});
    return result;
}

void InspectPage::loadModels() {
    const std::array<RunId, 2> runIds{m_requestedRunIds[0], m_runCombos[1]->currentData().toLongLong()};
    if (runIds == m_attemptedRunIds) return;
    m_attemptedRunIds = runIds;
    m_awaitedRebuildRunId = 0;
    m_errorBanner->clear();
    m_messageBanner->clear();
    for (Worker* worker : {m_loadWorker, m_scoringWorker, m_neighborWorker}) worker->cancelAndDiscardResult();
    const Models cachedModels = std::exchange(m_models, {});

    for (const auto& [originalRunId, rebuildRunId] : m_rebuildRunIds) {
        if (!contains(runIds, originalRunId) || !isRebuildInProgress(rebuildRunId)) continue;
        m_awaitedRebuildRunId = rebuildRunId;
        clearResults();
        m_messageBanner->showMessage(
            toQString(fmt::format("Run {} is rebuilding the weights of run {}. The Train page shows its progress.",
                                  rebuildRunId, originalRunId)));
        return;
    }
    if (const Run* second = m_session.runCache().findRun(m_requestedRunIds[1]); second != nullptr && runIds[1] == 0) {
        const std::string incomparabilityReason =
            second->plan.getIncomparabilityReason(m_session.runCache().findRun(runIds[0])->plan);
        if (!incomparabilityReason.empty())
            m_messageBanner->showMessage(toQString(fmt::format("Run {} is not comparable with run {}: {}.", second->id,
                                                               runIds[0], incomparabilityReason)));
    }
    for (QWidget* widget : std::initializer_list<QWidget*>{m_content, m_exportButton})
        setDisabledReason(widget, "The models are being loaded.");
    m_loadWorker->start(
        [runIds, cachedModels, rebuildRunIds = m_rebuildRunIds](Workspace& workspace, const TaskContext& context) {
            return loadRuns(workspace, runIds, cachedModels, rebuildRunIds, context);
        },
        [this](const LoadResult& result) {
            if (result.missingWeightsRunId != 0) {
                showMissingWeights(result);
            } else {
                showModels(result);
            }
        });
}

void InspectPage::reloadModels() {
    m_attemptedRunIds = {};
    refreshRunList();
}

void InspectPage::showModels(const LoadResult& result) {
    m_models = result.models;
    setDisabledReason(m_content, {});
    setDisabledReason(m_exportButton, {});
    m_exportButton->setToolTip(
        QString("Exports the recommendations of run %1 for every user.").arg(m_models.back()->getRun().id));
    m_recommendationTables[1]->parentWidget()->setVisible(m_models.size() > 1);
    for (size_t index = 0; index < m_models.size(); ++index) {
        const Run& run = m_models[index]->getRun();
        m_recommendationTitles.at(index)->setText(
            toQString(fmt::format("Run {}: {}", run.id, run.formatDisplayName(run.plan.name))));
    }
    m_picker->setModel(m_models.front(), result.userTables);
}

void InspectPage::showMissingWeights(const LoadResult& result) {
    clearResults();
    const RunId originalRunId = result.missingWeightsRunId;
    const RunId rebuildRunId = result.rejectedRebuildRunId;
    Banner::Action action{"Rebuild the weights", [this, originalRunId] { rebuildWeights(originalRunId); }};
    if (rebuildRunId != 0) {
        action.text = QString("Inspect run %1").arg(rebuildRunId);
        action.callback = [this, originalRunId, rebuildRunId] {
            std::ranges::replace(m_requestedRunIds, originalRunId, rebuildRunId);
            reloadModels();
        };
    }
    m_errorBanner->showMessage(toQString(result.errorMessage), {action});
}

void InspectPage::clearResults() {
    m_picker->clearModel();
    for (TableView* table : {m_historyTable, m_recommendationTables[0], m_recommendationTables[1], m_neighborTable})
        table->setTable({});
    for (QLabel* label : {m_targetLabel, m_recommendationTitles[0], m_recommendationTitles[1], m_neighborTitle})
        label->clear();
    setDisabledReason(m_content, {});
    setDisabledReason(m_exportButton, "No model is loaded.");
}

void InspectPage::rebuildWeights(RunId runId) {
    m_session.rebuildWeights(runId, [this, runId](RunId rebuildRunId) {
        m_rebuildRunIds[runId] = rebuildRunId;
        reloadModels();
    });
}

bool InspectPage::isRebuildInProgress(RunId rebuildRunId) const {
    const Run* rebuild = m_session.runCache().findRun(rebuildRunId);  // An accepted rebuild is deleted.
    return rebuild != nullptr &&
           (rebuild->status == RunStatus::Running || (rebuild->status == RunStatus::Queued && m_session.isTraining()));
}

void InspectPage::reloadIfRebuildEnded() {
    if (m_awaitedRebuildRunId != 0 && !isRebuildInProgress(m_awaitedRebuildRunId)) reloadModels();
}

void InspectPage::updateRecommendations() {
    if (m_models.empty()) return;
    m_scoringWorker->start(
        [models = m_models, selection = m_picker->getSelection()](Workspace&, const TaskContext&) {
            std::vector<const Recommender*> modelPointers;
            for (const auto& model : models) modelPointers.push_back(model.get());
            return computeInspectionResult(modelPointers, selection);
        },
        [this](const InspectionResult& result) {
            m_targetLabel->setText(toQString(result.targetLabel));
            m_historyTable->setTable(result.history);
            for (size_t index = 0; index < m_recommendationTables.size(); ++index)
                m_recommendationTables.at(index)->setTable(
                    index < result.recommendationTables.size() ? result.recommendationTables[index] : Table());
            m_neighborTable->setTable({});
            m_neighborTitle->setText("Select an item to see its nearest neighbours");
            if (!result.history.ids.empty()) showNeighbors(result.history.ids.front());
        });
}

void InspectPage::showNeighbors(int64_t item) {
    if (m_models.empty() || item >= m_models.back()->getDataset().getItemCount()) return;
    m_neighborWorker->start(
        [model = m_models.back(), item](Workspace&, const TaskContext&) {
            return makeNeighborTable(*model, static_cast<ItemIndex>(item));
        },
        [this](const Table& table) {
            m_neighborTitle->setText(toQString(table.caption));
            m_neighborTable->setTable(table);
        });
}

void InspectPage::exportRecommendations() {
    if (m_models.empty()) return;
    showSaveFileDialog(this, makeTableFileFilters(), [this, model = m_models.back()](const QString& file) {
        m_exportWorker->start(
            [model, file, topK = m_topKCombo->currentData().toInt()](Workspace&, const TaskContext& context) {
                context.throwIfCancelled();
                const Table table = makeAllUsersTable(model, topK, context);
                exportTable(table, file.toStdString(), context);
                return toQString(fmt::format("Wrote {}: {}", file.toStdString(), table.caption));
            },
            [this](const QString& message) {
                m_messageBanner->showMessage(message, {{"OK", [this] { m_messageBanner->clear(); }}});
            });
    });
}

}  // namespace itsrec::ui
