#pragma once

#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabWidget>

#include "ui/controllers/session_controller.h"

namespace itsrec::ui {

class Banner;
class MappingPanel;
class ReportPanel;
class SettingsForm;
class TableView;

/// Imports a dataset, edits its column mapping and filters, and shows the import report.
class DataPage : public QWidget {
    Q_OBJECT

public:
    explicit DataPage(SessionController& session);

    /// Infers the role of each of `files` and imports them. A single item file is added to the current source.
    void openFiles(const QStringList& files);
    /// Imports `source` with the column mapping and filters in `settings`.
    void openWithSettings(const DataSource& source, const Settings& settings);

signals:
    void studyRequested();
    void activationRequested();

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* createSourcePanel();
    QWidget* createContent();
    QLayout* createFileRow(FileRole role);
    void showOpenDialog();
    void showAmazonDialog();
    /// Imports `source` with the column mapping and filters of its previous import, if there is one.
    void openSource(const DataSource& source);
    void loadDataset();
    void showDataset(const DatasetRecord& record);
    /// Shows `message`. After a failed import, also opens a tab in which the settings can be corrected.
    void showError(const TaskError& error);
    void refreshRecentList();

    SessionController& m_session;
    Worker* m_loadWorker;
    Worker* m_previewWorker;
    DataSource m_source;
    Settings m_settings;
    std::vector<DatasetRecord> m_recentDatasets;

    Banner* m_errorBanner;
    Banner* m_messageBanner;
    QListWidget* m_recentList = new QListWidget;
    QStackedWidget* m_stack = new QStackedWidget;
    QTabWidget* m_tabs = new QTabWidget;
    QWidget* m_filePanel = nullptr;
    std::map<FileRole, QLineEdit*> m_pathEdits;
    std::map<FileRole, MappingPanel*> m_mappingPanels;
    ReportPanel* m_reportPanel;
    SettingsForm* m_filterForm;
    TableView* m_rejectedTable;
    QPushButton* m_nextButton;
};

}  // namespace itsrec::ui
