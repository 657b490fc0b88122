#include "ui/shell/main_window.h"

#include <QCloseEvent>
#include <QMessageBox>
#include <QToolButton>

#include "store/output_path.h"
#include "ui/controllers/qt_text.h"
#include "ui/pages/compare/compare_page.h"
#include "ui/pages/data/data_page.h"
#include "ui/pages/inspect/inspect_page.h"
#include "ui/pages/runs/runs_page.h"
#include "ui/pages/study/study_page.h"
#include "ui/pages/train_page.h"
#include "ui/shell/context_bar.h"
#include "ui/shell/progress_status_bar.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {
namespace {

/// `name` is the object name of the button, and the file stem of its icon.
QToolButton* createNavigationButton(const QString& text, const QString& name) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setText(text);
    button->setIcon(createThemeIcon(name));
    button->setIconSize({22, 22});
    button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    return button;
}

}  // namespace

MainWindow::MainWindow(const fs::path& workspace) : m_session(workspace, this) {
    const QSettings& preferences = m_session.preferences();
    applyTheme(preferences.value("dark").toBool());
    setWindowTitle("ITS-Rec Workbench");
    setWindowIcon(QIcon(":/icons/app.svg"));
    resize(1280, 720);
    restoreGeometry(preferences.value("geometry").toByteArray());

    m_contextBar = new ContextBar(m_session);
    addPages();
    setCentralWidget(
        wrapLayout(createHBox({createNavigationBar(), {createVBox({m_contextBar, {m_pages, 1}}, 0), 1}}, 0)));
    setStatusBar(new ProgressStatusBar(m_session));
    const int lastPage = std::clamp(preferences.value("page").toInt(), 0, m_pages->count() - 1);
    showPage(lastPage == Study ? Data : lastPage);  // The Study page needs a dataset, and none is loaded yet.

    connect(&m_session, &SessionController::modificationFailed, this,
            [this](const TaskError& error) { showWarning(this, error.message); });
    connect(
        &m_session.runCache(), &RunCache::listChanged, this,
        [this] {  // After the first read of the runs, an unfinished queue overrides the saved page.
            if (!m_session.queue().empty() && !m_session.isBusy()) showPage(Train);
        },
        Qt::SingleShotConnection);
}

void MainWindow::addPages() {
    m_dataPage = new DataPage(m_session);
    auto* studyPage = new StudyPage(m_session);
    auto* trainPage = new TrainPage(m_session);
    auto* runsPage = new RunsPage(m_session);
    auto* comparePage = new ComparePage(m_session);
    auto* inspectPage = new InspectPage(m_session);
    for (QWidget* page :
         std::initializer_list<QWidget*>{m_dataPage, studyPage, trainPage, runsPage, comparePage, inspectPage})
        m_pages->addWidget(page);

    connect(m_dataPage, &DataPage::studyRequested, this, [this] { showPage(Study); });
    connect(m_dataPage, &DataPage::activationRequested, this, [this] { showPage(Data); });
    connect(studyPage, &StudyPage::dataRequested, m_dataPage, &DataPage::openWithSettings);
    connect(&m_session, &SessionController::studyStarted, this, [this] { showPage(Train); });
    connect(trainPage, &TrainPage::resultsRequested, this, [this] { showPage(Compare); });
    connect(runsPage, &RunsPage::cloneRequested, this, [this, studyPage](const itsrec::Study& study) {
        showPage(Study);
        studyPage->openStudy(study);
    });
    connect(runsPage, &RunsPage::comparisonRequested, this, [this, comparePage](const StudyRecord& selection) {
        comparePage->selectStudy(selection);
        showPage(Compare);
    });
    connect(runsPage, &RunsPage::inspectionRequested, this, [this, inspectPage](RunId first, RunId second) {
        inspectPage->selectRuns(first, second);
        showPage(Inspect);
    });
}

MainWindow::~MainWindow() {  // These widgets refer to m_session, which is destroyed before QObject deletes them.
    delete centralWidget();
    delete statusBar();
}

QWidget* MainWindow::createNavigationBar() {
    std::vector<LayoutItem> items;
    for (const auto& [text, name] : {std::pair("Data", "data"),
                                     {"Study", "study"},
                                     {"Train", "train"},
                                     {"Runs", "runs"},
                                     {"Compare", "compare"},
                                     {"Inspect", "inspect"}}) {
        QToolButton* pageButton = createNavigationButton(text, name);
        const QString shortcut = QString("Ctrl+%1").arg(items.size() + 1);
        pageButton->setCheckable(true);
        pageButton->setShortcut(shortcut);
        pageButton->setToolTip(shortcut);
        m_navigationButtons->addButton(pageButton, static_cast<int>(items.size()));
        items.emplace_back(pageButton);
    }
    QToolButton* themeButton = createNavigationButton("Theme", "theme");
    items.insert(items.end(), {Stretch(), themeButton});
    connect(m_navigationButtons, &QButtonGroup::idClicked, this, &MainWindow::showPage);
    connect(themeButton, &QToolButton::clicked, this, [this] { setTheme(!isDarkTheme()); });

    QWidget* navigationBar = wrapLayout(createVBox(items, 4));
    navigationBar->setObjectName("navigationBar");
    navigationBar->layout()->setContentsMargins(8, 10, 8, 10);
    return navigationBar;
}

void MainWindow::showPage(int page) {
    m_navigationButtons->button(page)->setChecked(true);
    m_pages->setCurrentIndex(page);
    m_contextBar->setCurrentPage(m_pages->currentWidget());
}

void MainWindow::openFiles(const QStringList& files) {
    showPage(Data);
    m_dataPage->openFiles(files);
}

void MainWindow::validateOutputFile(const QString& file) const {
    validateOutputPath(m_session.workspace(), file.toStdString());
}

void MainWindow::setTheme(bool isDark) {
    applyTheme(isDark);
    m_session.preferences().setValue("dark", isDark);
    for (QToolButton* pageButton : findChild<QWidget*>("navigationBar")->findChildren<QToolButton*>())
        pageButton->setIcon(createThemeIcon(pageButton->objectName()));
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (m_session.isWritingOutput() && !m_isCloseConfirmed) {
        event->ignore();
        auto* messageBox = new QMessageBox(QMessageBox::Question, "A task is running",
                                           m_session.runner().isBusy()
                                               ? "Closing the window stops training. Finished runs and cached text "
                                                 "embeddings are kept, and the queue can be resumed later."
                                               : "Closing the window cancels the export or import that is in progress.",
                                           QMessageBox::Close | QMessageBox::Cancel, this);
        messageBox->setAttribute(Qt::WA_DeleteOnClose);
        messageBox->button(QMessageBox::Close)->setText("Stop and close");
        messageBox->button(QMessageBox::Cancel)->setText("Keep running");
        messageBox->setDefaultButton(QMessageBox::Cancel);
        connect(messageBox, &QDialog::finished, this, [this](int answer) {
            m_isCloseConfirmed = answer == QMessageBox::Close;
            if (m_isCloseConfirmed) close();
        });
        messageBox->open();
        return;
    }
    m_session.stopAll();
    m_session.preferences().setValue("geometry", saveGeometry());
    m_session.preferences().setValue("page", m_pages->currentIndex());
    event->accept();
}

}  // namespace itsrec::ui
