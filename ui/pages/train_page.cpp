#include "ui/pages/train_page.h"

#include "report/tables/run_tables.h"
#include "ui/controllers/qt_text.h"
#include "ui/plots/curves.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/widget_factory.h"
#include "ui/widgets/widget_state.h"

namespace itsrec::ui {
namespace {

constexpr size_t maxTrainingCurveCount = 30;

std::string formatTrainingProgress(const Run& run, const std::vector<EpochMetrics>& epochs) {
    if (epochs.empty()) return run.progress.empty() ? getStatusName(run.status) : run.progress;
    const EpochMetrics& lastEpoch = epochs.back();
    const EpochMetrics bestEpoch = *std::ranges::max_element(epochs, {}, &EpochMetrics::ndcg);
    const std::string earlyStoppingText =
        run.status == RunStatus::Running
            ? fmt::format("  ·  early stopping in {}",
                          pluralize(run.plan.settings.getInt("train.patience") - (lastEpoch.number - bestEpoch.number),
                                    "epoch"))
            : "";
    return fmt::format("Epoch {}  ·  best {:.4f} at epoch {}{}  ·  {} examples/s", lastEpoch.number, bestEpoch.ndcg,
                       bestEpoch.number, earlyStoppingText,
                       formatCount(static_cast<int64_t>(safeDivide(lastEpoch.exampleCount, lastEpoch.trainSeconds))));
}

}  // namespace

TrainPage::TrainPage(SessionController& session)
    : m_session(session),
      m_errorBanner(new Banner(Banner::Kind::Error, "trainProblem")),
      m_messageBanner(new Banner(Banner::Kind::Note, "trainNote")),
      m_heading(createLabel({}, "heading")),
      m_metricsLabel(createLabel({}, "hint")),
      m_curves(new Curves(Qt::Horizontal)),
      m_queueTable(new TableView("queue")),
      m_moveUpButton(createButton("Move up", "earlier")),
      m_moveDownButton(createButton("Move down", "later")),
      m_cancelButton(createDestructiveButton("Stop this run", "cancelRun")),
      m_stopAllButton(createDestructiveButton("Stop all", "stopAll")),
      m_resumeButton(createButton("Resume", "resume")) {
    m_heading->setMinimumWidth(100);
    QWidget* panes = createSplitter(
        "trainPanes", Qt::Vertical,
        {{createCard({}, {createHBox({{m_heading, 1}, m_metricsLabel}), {m_curves, 1}}), 3},
         {createCard({}, {createHBox({createLabel("Queue", "heading"), Stretch(), m_moveUpButton, m_moveDownButton,
                                      m_cancelButton, m_stopAllButton, m_resumeButton}),
                          {m_queueTable, 1}}),
          2}});
    bindToSettings(session.preferences(), {panes});
    m_stack->addWidget(createEmptyState(
        "The queue is empty", "Select variants on the Study page and press Start. Their learning curves appear here."));
    m_stack->addWidget(wrapLayout(createVBox({m_errorBanner, m_messageBanner, {panes, 1}}, 12)));
    setPageLayout(this, createVBox({m_stack}));

    connect(&session, &SessionController::queueChanged, this, &TrainPage::loadQueue);
    connect(&session, &SessionController::studyStarted, this, [this](const StudyRecord& study) {
        m_queueTable->selectId(study.variants.front().runIds.front());
        m_autoSelectsRunningRun = true;
        m_errorBanner->clear();
    });
    connect(&session.runCache(), &RunCache::runsChanged, this, &TrainPage::updateRuns);
    connect(&session.runCache(), &RunCache::listChanged, this, &TrainPage::updateQueueStatus);
    connect(&session.runner(), &Worker::busyChanged, this, [this] {
        m_messageBanner->clear();
        updateQueueStatus();
    });
    connect(&session.runner(), &Worker::messageReceived, this,
            [this](const QString& message) { m_messageBanner->showMessage(message); });
    connect(&session.runner(), &Worker::failed, this,
            [this](const TaskError& error) { m_errorBanner->showMessage(error.message); });
    connect(m_queueTable, &TableView::selectedIdsChanged, this, &TrainPage::showSelectedRun);
    connect(m_queueTable, &TableView::selectedIdsChanged, this, &TrainPage::updateQueueStatus);
    connect(m_resumeButton, &QPushButton::clicked, this, &TrainPage::resumeQueue);
    connect(m_stopAllButton, &QPushButton::clicked, &session, &SessionController::stopAll);
    connect(m_cancelButton, &QPushButton::clicked, this, [this] {
        m_session.modifyWorkspace(
            [runs = m_queueTable->selectedIds()](Workspace& workspace) { workspace.queue.cancelRuns(runs); });
    });
    for (const auto& [moveButton, direction] : {std::pair(m_moveUpButton, -1), std::pair(m_moveDownButton, 1)}) {
        connect(moveButton, &QPushButton::clicked, this, [this, offset = direction] {
            if (const Run* other = findAdjacentQueuedRun(offset))
                m_session.modifyWorkspace(
                    [selectedRunId = getSelectedRun()->id, adjacentRunId = other->id](Workspace& workspace) {
                        workspace.queue.swapPositions(selectedRunId, adjacentRunId);
                    });
        });
    }
}

std::vector<const Run*> TrainPage::getQueuedRuns() const {
    std::vector<const Run*> runs;
    for (const RunId id : m_session.queue()) {
        if (const Run* run = m_session.runCache().findRun(id)) runs.push_back(run);
    }
    std::ranges::stable_sort(runs, {}, &Run::queuePosition);
    return runs;
}

const Run* TrainPage::getSelectedRun() const {
    return m_session.runCache().findRun(m_queueTable->selectedId().value_or(0));
}

const Run* TrainPage::findAdjacentQueuedRun(int direction) const {
    std::vector<const Run*> pendingRuns = getQueuedRuns();
    std::erase_if(pendingRuns, [](const Run* run) { return run->status != RunStatus::Queued; });
    const auto index = std::ranges::find(pendingRuns, getSelectedRun()) - pendingRuns.begin();
    const bool isInRange =
        index < std::ssize(pendingRuns) && index + direction >= 0 && index + direction < std::ssize(pendingRuns);
    return isInRange ? pendingRuns[index + direction] : nullptr;
}

void TrainPage::loadQueue() {
    m_curves->clear();
    m_plottedRunIds.clear();
    const std::vector<RunId> runIds(m_session.queue().begin(), m_session.queue().end());
    updateRuns(runIds);
    updateQueueStatus();
}

void TrainPage::updateRuns(const std::vector<RunId>& changedRunIds) {
    const std::vector<const Run*> runs = getQueuedRuns();
    const bool wasAutoSelecting = m_autoSelectsRunningRun;
    std::vector<const Run*> startedRuns;
    for (const Run* run : runs) {
        if (run->status != RunStatus::Queued) startedRuns.push_back(run);
        if (run->status == RunStatus::Failed && contains(changedRunIds, run->id))
            m_errorBanner->showMessage(
                toQString(fmt::format("Run {} ({}) failed: {}", run->id, run->plan.name, run->error)));
    }
    // Only the latest runs are plotted, because more curves overlap and are slow to draw.
    const std::span recentRuns = std::span(startedRuns).last(std::min(maxTrainingCurveCount, startedRuns.size()));
    std::erase_if(m_plottedRunIds, [&](RunId id) {
        const bool isStale =
            id != m_queueTable->selectedId() && !contains(recentRuns, m_session.runCache().findRun(id));
        if (isStale) m_curves->removeRun(id);
        return isStale;
    });
    for (const Run* run : recentRuns) {
        const bool isNew = m_plottedRunIds.insert(run->id).second;
        if (isNew || contains(changedRunIds, run->id))
            m_curves->setRun(*run, m_session.workspace().runs.getEpochs(run->id));
    }

    m_stack->setCurrentIndex(runs.empty() ? 0 : 1);
    m_queueTable->setTable(makeQueueTable(runs));
    const auto running = std::ranges::find(runs, RunStatus::Running, &Run::status);
    if (wasAutoSelecting && running != runs.end() &&
        (getSelectedRun() == nullptr || getSelectedRun()->status != RunStatus::Running))
        m_queueTable->selectId((*running)->id);
    if (getSelectedRun() == nullptr && !runs.empty()) selectDefaultRun(runs);
    showSelectedRun();
    m_autoSelectsRunningRun = wasAutoSelecting;
}

void TrainPage::selectDefaultRun(const std::vector<const Run*>& runs) {
    const StudyRecord* study = m_session.findStudyToResume(0);
    const std::vector<RunId> studyRunIds = study != nullptr ? study->getRunIds() : std::vector<RunId>();
    const auto studyRun = std::ranges::find_if(runs, [&](const Run* run) { return contains(studyRunIds, run->id); });
    m_queueTable->selectId(studyRun != runs.end() ? (*studyRun)->id : runs.front()->id);
}

void TrainPage::resumeQueue() {
    m_autoSelectsRunningRun = true;
    m_session.resumeQueue(m_queueTable->selectedId().value_or(0));
}

void TrainPage::showSelectedRun() {
    refreshButtons();
    const Run* run = getSelectedRun();
    if (run == nullptr) return;
    // If the user selects a run that is not running, the selection stops following the running one.
    m_autoSelectsRunningRun = run->status == RunStatus::Running;
    const std::vector<EpochMetrics> epochs = m_session.workspace().runs.getEpochs(run->id);
    if (m_plottedRunIds.insert(run->id).second) m_curves->setRun(*run, epochs);
    m_curves->highlightRun(run->id);
    m_heading->setText(toQString(fmt::format("Run {}: {}", run->id, run->formatDisplayName(run->plan.name))));
    m_metricsLabel->setText(toQString(formatTrainingProgress(*run, epochs)));
    emit m_session.pageContextChanged(this, toQString(run->plan.source.getName()),
                                      toQString(describeProtocol(run->plan.settings, run->getPrimaryProtocol())));
}

void TrainPage::updateQueueStatus() {
    refreshButtons();
    if (m_session.runner().isBusy()) return;
    const std::vector<const Run*> runs = getQueuedRuns();
    const auto countRuns = [&](RunStatus status) { return std::ranges::count(runs, status, &Run::status); };
    std::vector<Banner::Action> bannerActions;
    std::string text =
        fmt::format("{} of {} finished.", countRuns(RunStatus::Finished), pluralize(std::ssize(runs), "run"));
    if (countRuns(RunStatus::Running) > 0) {
        text += " Another process is executing the queue.";
    } else if (countRuns(RunStatus::Queued) + countRuns(RunStatus::Interrupted) + countRuns(RunStatus::Cancelled) > 0) {
        text += " The unfinished runs can resume from their last checkpoint";
        const StudyRecord* study = m_session.findStudyToResume(m_queueTable->selectedId().value_or(0));
        text += study != nullptr ? fmt::format(", starting with the study \"{}\".", study->name) : ".";
        bannerActions.push_back({"Continue the queue", [this] { resumeQueue(); }});
    }
    if (countRuns(RunStatus::Finished) > 0)
        bannerActions.push_back({"Compare the results", [this] { emit resultsRequested(); }});
    m_messageBanner->showMessage(toQString(text), bannerActions);
}

void TrainPage::refreshButtons() {
    const Run* run = getSelectedRun();
    const bool isTraining = m_session.runner().isBusy();
    const bool allFinished =
        std::ranges::all_of(getQueuedRuns(), [](const Run* other) { return other->status == RunStatus::Finished; });
    setDisabledReason(m_moveUpButton,
                      findAdjacentQueuedRun(-1) != nullptr ? "" : "Select a queued run that is not the first.");
    setDisabledReason(m_moveDownButton,
                      findAdjacentQueuedRun(1) != nullptr ? "" : "Select a queued run that is not the last.");
    setDisabledReason(m_cancelButton,
                      run != nullptr && run->isActive() ? "" : "Select a run that is queued or running.");
    setDisabledReason(m_stopAllButton, isTraining ? "" : "This window is not executing any run.");
    setDisabledReason(m_resumeButton, isTraining    ? "The queue is running."
                                      : allFinished ? "Every run has finished."
                                                    : "");
}

}  // namespace itsrec::ui
