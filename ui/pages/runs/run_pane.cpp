#include "ui/pages/runs/run_pane.h"

#include <QTabWidget>

#include "report/tables/run_tables.h"
#include "ui/controllers/qt_text.h"
#include "ui/plots/curves.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/widget_factory.h"
#include "ui/widgets/widget_state.h"

namespace itsrec::ui {

RunPane::RunPane(SessionController& session)
    : m_session(session),
      m_heading(createWrappedLabel({}, "heading")),
      m_nameEdit(createLabelEditor(RunLabel::Name, "runName", "Run name")),
      m_tagsEdit(createLabelEditor(RunLabel::Tags, "runTags", "tag1, tag2")),
      m_noteEdit(createLabelEditor(RunLabel::Note, "runNote", "Purpose of the run")),
      m_detailsLabel(createWrappedLabel({}, "hint")),
      m_metricTable(new TableView("runMetrics", TableView::HeightMode::FitToRows)),
      m_curves(new Curves(Qt::Vertical)),
      m_settingsTable(new TableView("runSettings")),
      m_logLabel(createWrappedLabel()) {
    m_logLabel->setObjectName("runLog");
    auto* tabs = new QTabWidget;
    tabs->setObjectName("runTabs");
    tabs->addTab(
        createScrollArea(createVBox({createHBox({{createLabeledField("Name", m_nameEdit), 3},
                                                 {createLabeledField("Tags", m_tagsEdit), 2}}),
                                     createLabeledField("Note", m_noteEdit), m_metricTable, m_detailsLabel, Stretch()}),
                         "plain"),
        "Summary");
    tabs->addTab(createScrollArea(createVBox({m_curves}), "plain"), "Curves");
    tabs->addTab(m_settingsTable, "Settings");
    tabs->addTab(createScrollArea(createVBox({m_logLabel, Stretch()}), "plain"), "Log");
    bindToSettings(session.preferences(), {tabs});
    setLayout(createVBox({createCard({}, {m_heading, {tabs, 1}})}));
    connect(&session.runCache(), &RunCache::runsChanged, this, [this](const std::vector<RunId>& changedRunIds) {
        if (isVisible() && !m_runIds.empty() && contains(changedRunIds, m_runIds.front())) setRuns(m_runIds);
    });
    setRuns({});
}

QLineEdit* RunPane::createLabelEditor(RunLabel label, const QString& name, const QString& placeholder) {
    QLineEdit* editor = createLineEdit(name, placeholder);
    editor->setClearButtonEnabled(false);
    connect(editor, &QLineEdit::editingFinished, this, [this, editor, label] {
        const std::string text = editor->text().trimmed().toStdString();
        if (!editor->isModified() || (text.empty() && label == RunLabel::Name)) return;
        editor->setModified(false);
        m_session.modifyWorkspace(
            [runs = m_runIds, label, text](Workspace& workspace) { workspace.runs.setLabel(runs, label, text); });
    });
    return editor;
}

void RunPane::setRuns(const std::vector<RunId>& runs) {
    constexpr size_t maxCurveCount = 20;
    const bool hasSelectionChanged = runs != m_runIds;
    m_runIds = runs;
    const Run* run = m_runIds.empty() ? nullptr : m_session.runCache().findRun(m_runIds.front());
    findChild<QTabWidget*>()->setEnabled(run != nullptr);
    m_curves->clear();
    if (run == nullptr) {
        m_heading->setText("Select a run to see its details.");
        for (TableView* table : {m_metricTable, m_settingsTable}) table->setTable({});
        for (QLineEdit* editor : {m_nameEdit, m_tagsEdit, m_noteEdit}) editor->clear();
        for (QLabel* text : {m_detailsLabel, m_logLabel}) text->clear();
        return;
    }
    const Table metricTable = makeRunMetricsTable(*run);
    m_heading->setText(
        toQString(metricTable.caption +
                  (m_runIds.size() > 1 ? fmt::format(" Edits apply to all {} selected runs.", m_runIds.size()) : "")));
    for (const auto& [editor, text] :
         {std::pair(m_nameEdit, run->plan.name), {m_tagsEdit, run->tags}, {m_noteEdit, run->note}}) {
        if (!hasSelectionChanged && editor->isModified()) continue;
        editor->setText(toQString(text));
        editor->setCursorPosition(0);
    }
    m_metricTable->setTable(metricTable);
    m_detailsLabel->setText(run->status == RunStatus::Finished
                                ? toQStringList(metricTable.notes).join('\n')
                                : toQString(fmt::format("This run is {}. {}", getStatusName(run->status), run->error)));
    m_settingsTable->setTable(makeProvenanceTable(*run));
    const Strings log = formatLogLines(m_session.workspace(), run->id);
    m_logLabel->setText(log.empty() ? "The log is empty." : toQStringList(log).join('\n'));
    for (const RunId id : m_runIds | std::views::take(maxCurveCount)) {
        if (const Run* selectedRun = m_session.runCache().findRun(id))
            m_curves->setRun(*selectedRun, m_session.workspace().runs.getEpochs(id));
    }
    m_curves->highlightRun(run->id);
}

}  // namespace itsrec::ui
