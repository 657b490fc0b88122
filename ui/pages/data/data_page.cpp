#include "ui/pages/data/data_page.h"

#include <QDragEnterEvent>
#include <QMimeData>

#include "store/prepared_data.h"
#include "ui/controllers/qt_text.h"
#include "ui/pages/data/amazon_dialog.h"
#include "ui/pages/data/mapping_panel.h"
#include "ui/pages/data/report_panel.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/settings_form.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {
namespace {

enum DataPageTab : uint8_t { ReportTab, ColumnsTab, FiltersTab, RejectedTab };

const Strings& getDataFilterKeys() {
    static const Strings keys{"data.min_user", "data.min_item",   "data.repeats", "data.ties",
                              "data.exclude",  "data.user_share", "data.require"};
    return keys;
}

}  // namespace

DataPage::DataPage(SessionController& session)
    : m_session(session),
      m_loadWorker(session.addWorker()),
      m_previewWorker(session.addWorker()),
      m_errorBanner(new Banner(Banner::Kind::Error, "dataProblem")),
      m_messageBanner(new Banner(Banner::Kind::Note, "dataNote")),
      m_reportPanel(new ReportPanel),
      m_filterForm(new SettingsForm(getDataFilterKeys(), 2)),
      m_rejectedTable(new TableView("rejected")),
      m_nextButton(createButton("Set up a study", "toStudy", "primary")) {
    setAcceptDrops(true);
    QPushButton* sampleButton = createButton("Try the synthetic dataset", "trySample", "primary");
    QPushButton* openFilesButton = createButton("Open files…", "openOwn");
    m_stack->addWidget(createEmptyState(
        "Load a dataset",
        "Open or drop a file of interactions or reviews, with its item file if there is one: CSV, Excel, Parquet, "
        "JSON or an Amazon download. The synthetic dataset needs no download, and its first study takes about a "
        "minute.",
        {sampleButton, openFilesButton}));
    m_stack->addWidget(createContent());
    setPageLayout(
        this, createHBox({createSourcePanel(), {createVBox({m_errorBanner, m_messageBanner, {m_stack, 1}}), 1}}, 12));

    connect(sampleButton, &QPushButton::clicked, this, [this] { openSource(DataSource::makeSample()); });
    connect(openFilesButton, &QPushButton::clicked, this, &DataPage::showOpenDialog);
    connect(m_nextButton, &QPushButton::clicked, this, &DataPage::studyRequested);
    connect(m_loadWorker, &Worker::failed, this, &DataPage::showError);
    connect(m_loadWorker, &Worker::messageReceived, this,
            [this](const QString& message) { m_messageBanner->showMessage(message); });
    connect(m_loadWorker, &Worker::cancelled, this, [this] {
        if (!m_source.interactions.empty() && !m_session.dataset())
            m_messageBanner->showMessage("Loading was cancelled.", {{"Load again", [this] { loadDataset(); }}});
    });
    connect(m_filterForm, &SettingsForm::changed, this, [this] {
        if (m_filterForm->hasError()) return;
        for (const std::string& key : getDataFilterKeys()) m_settings.reset(key);
        m_settings = m_settings.mergedWith(m_filterForm->getOverrides());
        loadDataset();
    });
    refreshRecentList();
}

QWidget* DataPage::createSourcePanel() {
    QPushButton* openButton = createButton("Open files…", "openFiles");
    QPushButton* amazonButton = createButton("Download from Amazon…", "openAmazon");
    QPushButton* sampleButton = createButton("Synthetic dataset", "openSample");
    openButton->setShortcut(QKeySequence::Open);
    m_recentList->setObjectName("recent");
    m_recentList->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(openButton, &QPushButton::clicked, this, &DataPage::showOpenDialog);
    connect(amazonButton, &QPushButton::clicked, this, &DataPage::showAmazonDialog);
    connect(sampleButton, &QPushButton::clicked, this, [this] { openSource(DataSource::makeSample()); });
    const auto openRecentDataset = [this](const QListWidgetItem* item) {
        openSource(m_recentDatasets.at(m_recentList->row(item)).source);
    };
    connect(m_recentList, &QListWidget::itemClicked, this, openRecentDataset);
    connect(m_recentList, &QListWidget::itemActivated, this, openRecentDataset);

    QWidget* sourcePanel = createCard(
        "Data", {openButton, amazonButton, sampleButton, createLabel("Recent", "heading"), {m_recentList, 1}});
    sourcePanel->setFixedWidth(230);
    return sourcePanel;
}

QLayout* DataPage::createFileRow(FileRole role) {
    const QString name = toQString(getRoleName(role));
    auto* pathEdit = new QLineEdit;
    m_pathEdits[role] = pathEdit;
    pathEdit->setObjectName(name + "Path");
    pathEdit->setPlaceholderText(role == FileRole::Interactions ? "Required" : "Optional");
    QPushButton* browseButton = createButton("…", name + "Browse");
    browseButton->setToolTip("Choose the " + name + " file");
    const auto setFilePath = [this, role](const QString& file) {
        if (m_source.getFile(role) == file.toStdString() || (file.isEmpty() && role == FileRole::Interactions)) return;
        m_source.getFile(role) = file.toStdString();
        loadDataset();
    };
    connect(pathEdit, &QLineEdit::editingFinished, this, [pathEdit, setFilePath] { setFilePath(pathEdit->text()); });
    connect(browseButton, &QPushButton::clicked, this, [this, name, setFilePath] {
        showOpenFilesDialog(this, "Choose the " + name + " file", false,
                            [setFilePath](const QStringList& files) { setFilePath(files.front()); });
    });
    return createLabeledField(name.front().toUpper() + name.mid(1),
                              wrapLayout(createHBox({{pathEdit, 1}, browseButton}, 4)));
}

QWidget* DataPage::createContent() {
    std::vector<LayoutItem> fileRows;
    std::vector<LayoutItem> mappingPanels;
    for (const FileRole role : fileRoles) {
        fileRows.emplace_back(createFileRow(role), 1);
        auto* mappingPanel = new MappingPanel(role);
        m_mappingPanels[role] = mappingPanel;
        mappingPanels.emplace_back(mappingPanel);
        connect(mappingPanel, &MappingPanel::settingChanged, this, [this](const std::string& key, const Json& value) {
            m_settings.set(key, value);
            loadDataset();
        });
    }
    mappingPanels.emplace_back(Stretch());
    m_filePanel = wrapLayout(createHBox(fileRows, 12));
    m_tabs->setObjectName("dataTabs");
    m_tabs->addTab(createScrollArea(createVBox({m_reportPanel, Stretch()})), "Report");
    m_tabs->addTab(createScrollArea(createVBox(mappingPanels, 12)), "Columns");
    m_tabs->addTab(createScrollArea(createVBox({createCard({}, {m_filterForm}), Stretch()})), "Filters");
    m_tabs->addTab(createCard({}, {{m_rejectedTable, 1}}), "Rejected rows");
    return wrapLayout(createVBox({m_filePanel, {m_tabs, 1}, createHBox({Stretch(), m_nextButton})}));
}

void DataPage::showOpenDialog() {
    showOpenFilesDialog(this, "Open the interaction file, and any item and review files", true,
                        [this](const QStringList& files) { openFiles(files); });
}

void DataPage::dragEnterEvent(QDragEnterEvent* event) { event->setAccepted(event->mimeData()->hasUrls()); }

void DataPage::dropEvent(QDropEvent* event) {
    QStringList files;
    for (const QUrl& url : event->mimeData()->urls()) files << url.toLocalFile();
    openFiles(files);
}

void DataPage::openFiles(const QStringList& files) {
    m_loadWorker->start([paths = toPaths(files)](Workspace&, const TaskContext&) { return inferFileRoles(paths); },
                        [this](DataSource source) {
                            if (source.interactions.empty() && !m_source.interactions.empty() && !m_source.isSample()) {
                                m_source.items = source.items;
                                loadDataset();
                                return;
                            }
                            if (source.interactions.empty()) std::swap(source.interactions, source.items);
                            openSource(source);
                        });
}

void DataPage::showAmazonDialog() {
    try {
        auto* dialog = new AmazonDialog(AmazonCatalog::load(m_session.workspace().paths.getRoot()), this);
        connect(dialog, &QDialog::accepted, this, [this, dialog] {
            m_errorBanner->clear();
            m_loadWorker->start(
                [release = dialog->getRelease(), category = dialog->getCategory()](Workspace& workspace,
                                                                                   const TaskContext& context) {
                    return downloadAmazonCategory(release, category, workspace.paths.getDownloadDirectory(), context);
                },
                [this](const DataSource& source) { openSource(source); });
        });
        dialog->open();
    } catch (const InputError& error) {
        m_errorBanner->showMessage(toQString(error.what()));
    }
}

void DataPage::openSource(const DataSource& source) {
    const auto previousRecord = std::ranges::find(m_recentDatasets, source.resolvePaths({}), &DatasetRecord::source);
    Settings settings = previousRecord != m_recentDatasets.end() ? previousRecord->settings : Settings();
    // This value comes from a study with preset=paper. The user did not set it as a filter.
    if (settings.getStringList("data.require") == Strings{availableFields}) settings.reset("data.require");
    openWithSettings(source, settings);
}

void DataPage::openWithSettings(const DataSource& source, const Settings& settings) {
    m_source = source;
    m_settings = settings;
    m_filterForm->setOverrides(m_settings);
    m_tabs->setCurrentIndex(ReportTab);
    loadDataset();
}

void DataPage::loadDataset() {
    m_session.setDataset({});
    m_errorBanner->clear();
    m_messageBanner->clear();
    m_stack->setCurrentIndex(1);
    m_reportPanel->hide();
    m_rejectedTable->setTable({});
    m_tabs->setTabText(RejectedTab, "Rejected rows");
    m_filePanel->setVisible(!m_source.isSample());
    m_tabs->setTabVisible(ColumnsTab, !m_source.isSample());
    setDisabledReason(m_nextButton, "No dataset is loaded.");

    for (const FileRole role : fileRoles) m_pathEdits[role]->setText(toQString(m_source.getFile(role).string()));
    m_previewWorker->start(
        [source = m_source, settings = m_settings](Workspace&, const TaskContext&) {
            std::map<FileRole, FilePreview> previews;
            for (const FileRole role : fileRoles)
                previews[role] = source.getFile(role).empty() || source.isSample()
                                     ? FilePreview()
                                     : previewFile(source, role, settings);
            return previews;
        },
        [this](const std::map<FileRole, FilePreview>& previews) {
            for (const auto& [role, preview] : previews)
                m_mappingPanels[role]->setPreview(m_source, preview, m_settings);
        });
    m_loadWorker->start(
        [source = m_source, settings = m_settings](Workspace& workspace, const TaskContext& context) {
            return prepareData(workspace, source, settings, context);
        },
        [this](const DatasetRecord& record) { showDataset(record); });
}

void DataPage::showDataset(const DatasetRecord& record) {
    const ImportTables tables(record);
    m_reportPanel->setReport(record.report, tables);
    m_reportPanel->show();
    m_rejectedTable->setTable(tables.rejected);
    m_tabs->setTabText(RejectedTab,
                       toQString(fmt::format("Rejected rows ({})", formatCount(record.report.rejectedRows))));
    setDisabledReason(m_nextButton, {});
    m_session.setDataset(record);
    refreshRecentList();
}

void DataPage::showError(const TaskError& error) {
    // The synthetic dataset has no column mapping.
    if (!m_session.dataset())
        m_tabs->setCurrentIndex(error.isFilterError || m_source.isSample() ? FiltersTab : ColumnsTab);
    m_errorBanner->showMessage(error.message);
    emit activationRequested();
}

void DataPage::refreshRecentList() {
    m_recentDatasets = m_session.workspace().datasets.listRecentDatasets();
    m_recentList->clear();
    for (const DatasetRecord& record : m_recentDatasets) {
        auto* item = new QListWidgetItem(toQString(record.source.getName()), m_recentList);
        item->setToolTip(makePlainTooltip(toQString(record.source.interactions.string())));
    }
}

}  // namespace itsrec::ui
