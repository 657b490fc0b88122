#include "ui/pages/runs/runs_page.h"

#include <QApplication>
#include <QClipboard>
#include <QMenu>

#include "report/selection.h"
#include "report/tables/run_tables.h"
#include "store/bundle.h"
#include "ui/controllers/qt_text.h"
#include "ui/pages/runs/disk_dialog.h"
#include "ui/pages/runs/run_pane.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/widget_factory.h"
#include "ui/widgets/widget_state.h"

namespace itsrec::ui {
namespace {

struct RunsPageFilter {
    std::optional<RunStatus> status;
    std::string datasetName;  ///< An empty name matches every dataset.
    bool groupsSeeds = false;
    bool showsSettings = false;
    RunId baseline = 0;
};

}  // namespace

RunsPage::RunsPage(SessionController& session)
    : m_session(session),
      m_listWorker(new Worker(session.workspace().paths.getRoot(), this)),
      m_importWorker(session.addWorker(Worker::Policy::Sequential)),
      m_errorBanner(new Banner(Banner::Kind::Error, "runsProblem")),
      m_messageBanner(new Banner(Banner::Kind::Note, "runsNote")),
      m_searchEdit(createLineEdit("search", "Search names, tags, notes, settings")),
      m_statusCombo(createComboBox("statusFilter", {"Any status"})),
      m_datasetCombo(createComboBox("dataFilter")),
      m_groupSeeds(createCheckBox("Group seeds", "groupSeeds")),
      m_showSettings(createCheckBox("Differing settings", "showSettings")),
      m_runTable(new TableView("history")),
      m_pane(new RunPane(session)) {
    for (const RunStatus status : {RunStatus::Queued, RunStatus::Running, RunStatus::Finished, RunStatus::Cancelled,
                                   RunStatus::Failed, RunStatus::Interrupted})
        m_statusCombo->addItem(toQString(getStatusName(status)), static_cast<int>(status));
    m_groupSeeds->setChecked(true);
    m_showSettings->setChecked(true);
    m_datasetCombo->setMinimumWidth(170);
    m_runTable->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_runTable->hideColumns({"Test HR@10", "Seconds", "Note"});
    m_runTable->enableSortingAndColumnHiding(session.preferences());
    QPushButton* moreButton = createButton("More", "moreRuns");
    moreButton->setMenu(new QMenu(moreButton));
    moreButton->menu()->addActions(m_runTable->actions());
    moreButton->menu()->addAction("Import a bundle…", this, &RunsPage::showImportDialog);
    moreButton->menu()->addAction("Disk usage…", this,
                                  [this] { (new DiskDialog(m_session.workspace().paths.getRoot(), this))->open(); });

    QWidget* panes = createSplitter("runPanes", Qt::Horizontal,
                                    {{createCard({}, {{m_runTable, 1}, createActionBar()}), 2}, {m_pane, 1}});
    bindToSettings(session.preferences(), {m_searchEdit, m_statusCombo, m_groupSeeds, m_showSettings, panes});
    m_runTable->setFilter(m_searchEdit->text());
    QPushButton* importButton = createButton("Import a bundle…", "importBundle");
    m_stack->addWidget(createEmptyState("No runs yet",
                                        "This page lists every run, from this window or the command line. Start one on "
                                        "the Study page, or import a bundle.",
                                        {importButton}));
    m_stack->addWidget(wrapLayout(createVBox(
        {createHBox({{m_searchEdit, 1}, m_statusCombo, m_datasetCombo, m_groupSeeds, m_showSettings, moreButton}, 12),
         {panes, 1}},
        12)));
    setPageLayout(this, createVBox({m_errorBanner, m_messageBanner, {m_stack, 1}}));

    connect(m_searchEdit, &QLineEdit::textChanged, m_runTable, &TableView::setFilter);
    connect(m_statusCombo, &QComboBox::activated, this, &RunsPage::reloadRuns);
    connect(m_datasetCombo, &QComboBox::activated, this, [this] {
        m_session.preferences().setValue("dataFilter", m_datasetCombo->currentData());
        reloadRuns();
    });
    for (const QCheckBox* box : {m_groupSeeds, m_showSettings})
        connect(box, &QCheckBox::toggled, this, &RunsPage::reloadRuns);
    connect(importButton, &QPushButton::clicked, this, &RunsPage::showImportDialog);
    connect(m_runTable, &TableView::selectedIdsChanged, this, &RunsPage::showSelectedRuns);
    connect(&session.runCache(), &RunCache::listChanged, this, &RunsPage::reloadRuns);
    for (const Worker* worker : {m_listWorker, m_importWorker}) {
        connect(worker, &Worker::failed, this,
                [this](const TaskError& error) { m_errorBanner->showMessage(error.message); });
    }
}

QLayout* RunsPage::createActionBar() {
    std::vector<LayoutItem> items;
    const auto addActionButton = [&](QPushButton* button, const std::function<void()>& callback) {
        connect(button, &QPushButton::clicked, this, callback);
        m_actionButtons.push_back(button);
        items.emplace_back(button);
    };
    addActionButton(createButton("Compare", "compareRuns", "primary"),
                    [this] { emit comparisonRequested(makeSelectionStudy(true)); });
    addActionButton(createButton("Inspect", "inspectRuns"), [this] {
        const std::vector<RunId>& rows = m_runTable->selectedIds();
        const bool usesBaseline = rows.size() == 1 && getBaselineRunId() != 0 && getBaselineRunId() != rows.front();
        emit inspectionRequested(usesBaseline ? getBaselineRunId() : rows.front(),
                                 usesBaseline || rows.size() > 1 ? rows.back() : 0);
    });
    addActionButton(createButton("Clone", "cloneRuns"), [this] {
        Study study = Study::fromJson(makeSelectionStudy(false).file);
        study.name.clear();
        emit cloneRequested(study.hoistCommonSettings());
    });
    addActionButton(createButton("Set as baseline", "setBaseline"), [this] {
        const RunId run = m_runTable->selectedIds().front();
        m_session.preferences().setValue("baselineRun", static_cast<qlonglong>(run == getBaselineRunId() ? 0 : run));
        reloadRuns();
    });
    addActionButton(createButton("Copy as command", "copyCommand"), [this] {
        QStringList commands;
        for (const RunId id : getSelectedRunIds())
            commands << toQString(buildCommandLine(*m_session.runCache().findRun(id)));
        QApplication::clipboard()->setText(commands.join('\n'));
        m_messageBanner->showMessage(toQString(fmt::format("Copied {}.", pluralize(commands.size(), "command"))));
    });
    items.emplace_back(Stretch());
    addActionButton(createDestructiveButton("Delete", "deleteRuns"), [this] { deleteSelectedRuns(); });
    m_runTable->addAction("Delete", QKeySequence::Delete, this, &RunsPage::deleteSelectedRuns)
        ->setShortcutContext(Qt::WidgetShortcut);
    return createHBox(items, 6);
}

void RunsPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    reloadRuns();
}

RunId RunsPage::getBaselineRunId() const {
    const RunId run = m_session.preferences().value("baselineRun").toLongLong();
    return m_session.runCache().findRun(run) != nullptr ? run : 0;
}

void RunsPage::reloadRuns() {
    if (!isVisible() || !m_session.runCache().isLoaded()) return;
    RunsPageFilter filter{.datasetName = m_session.preferences().value("dataFilter").toString().toStdString(),
                          .groupsSeeds = m_groupSeeds->isChecked(),
                          .showsSettings = m_showSettings->isChecked(),
                          .baseline = getBaselineRunId()};
    if (const QVariant status = m_statusCombo->currentData(); status.isValid())
        filter.status = static_cast<RunStatus>(status.toInt());
    m_listWorker->start(
        [allRuns = m_session.runCache().runs(), filter](Workspace&, const TaskContext&) {
            RunListing listing;
            std::vector<const Run*> runs;
            for (const auto& [id, run] : allRuns) {
                const std::string name = run->plan.source.getName();
                listing.datasets.insert(name);
                if (filter.status.value_or(run->status) == run->status &&
                    (filter.datasetName.empty() || filter.datasetName == name))
                    runs.push_back(run.get());
            }
            const std::vector<RunGroup> groups = groupRuns(runs, filter.groupsSeeds);
            for (const RunGroup& group : groups) {
                for (const Run* run : group) listing.groupMembers[group.front()->id].push_back(run->id);
            }
            listing.table = makeRunListTable(groups, filter.showsSettings ? findDifferingSettings(runs) : Strings(),
                                             filter.baseline);
            return listing;
        },
        [this](const RunListing& listing) { setListing(listing); });
}

void RunsPage::setListing(const RunListing& listing) {
    m_stack->setCurrentIndex(listing.datasets.empty() ? 0 : 1);
    const QString selectedDataset = m_session.preferences().value("dataFilter").toString();
    std::set<std::string> names = listing.datasets;
    if (!selectedDataset.isEmpty()) names.insert(selectedDataset.toStdString());
    if (m_datasetCombo->count() != std::ssize(names) + 1) {
        m_datasetCombo->clear();
        m_datasetCombo->addItem("Any dataset", QString());
        for (const std::string& name : names) m_datasetCombo->addItem(toQString(name), toQString(name));
        m_datasetCombo->setCurrentIndex(std::max(0, m_datasetCombo->findData(selectedDataset)));
    }
    m_groupMembers = listing.groupMembers;
    m_runTable->setTable(listing.table);
    if (!m_runTable->selectedId()) m_runTable->selectRow(0);
    showSelectedRuns();
}

std::vector<RunId> RunsPage::getSelectedRunIds() const {
    std::vector<RunId> runs;
    for (const RunId first : m_runTable->selectedIds()) {
        if (const auto group = m_groupMembers.find(first); group != m_groupMembers.end())
            runs.insert(runs.end(), group->second.begin(), group->second.end());
    }
    std::erase_if(runs, [&](RunId id) { return m_session.runCache().findRun(id) == nullptr; });
    return runs;
}

void RunsPage::showSelectedRuns() {
    constexpr size_t maxSelectedRunCount = 500;
    const std::vector<RunId> runs = getSelectedRunIds();
    for (QWidget* action : m_actionButtons) {
        const bool exceedsLimit = runs.size() > maxSelectedRunCount && action != m_actionButtons.back();
        setDisabledReason(action, runs.empty()   ? "Select at least one run."
                                  : exceedsLimit ? QString("Select at most %1 runs.").arg(maxSelectedRunCount)
                                                 : "");
    }
    m_pane->setRuns(runs);
    if (const Run* run = runs.empty() ? nullptr : m_session.runCache().findRun(runs.front()))
        emit m_session.pageContextChanged(this, toQString(run->plan.source.getName()),
                                          toQString(describeProtocol(run->plan.settings, run->getPrimaryProtocol())));
}

StudyRecord RunsPage::makeSelectionStudy(bool includeBaseline) const {
    const std::vector<RunId> selected = getSelectedRunIds();
    const Run* baselineRun = includeBaseline ? m_session.runCache().findRun(getBaselineRunId()) : nullptr;
    std::vector<Run> runs;
    for (const auto& [id, run] : m_session.runCache().runs()) {
        const bool matchesBaseline = baselineRun != nullptr && run->plan.configHash == baselineRun->plan.configHash &&
                                     run->plan.datasetFingerprint == baselineRun->plan.datasetFingerprint;
        if (matchesBaseline || contains(selected, id)) runs.push_back(*run);
    }
    return makeStudyFromRuns(runs, baselineRun != nullptr ? baselineRun->id : 0);
}

void RunsPage::deleteSelectedRuns() {
    const std::vector<RunId> runs = getSelectedRunIds();
    if (runs.empty()) return;
    const auto setDeleted = [this, runs](bool isDeleted) {
        m_session.modifyWorkspace(
            [runs, isDeleted](Workspace& workspace) { workspace.runs.setDeleted(runs, isDeleted); });
    };
    setDeleted(true);
    m_messageBanner->showMessage(toQString(fmt::format("Deleted {}.", pluralize(std::ssize(runs), "run"))),
                                 {{"Undo", [this, setDeleted] {
                                       setDeleted(false);
                                       m_messageBanner->clear();
                                   }}});
}

void RunsPage::showImportDialog() {
    showOpenFilesDialog(this, "Select a bundle", false, [this](const QStringList& files) {
        m_errorBanner->clear();
        m_importWorker->start(
            [file = files.front().toStdString()](Workspace& workspace, const TaskContext& context) {
                context.throwIfCancelled();
                return importBundle(workspace, file, context);
            },
            [this](const BundleImportResult& importResult) {
                m_messageBanner->showMessage(toQString(importResult.formatSummary()));
            });
    });
}

}  // namespace itsrec::ui
