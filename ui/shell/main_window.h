#pragma once

#include <QButtonGroup>
#include <QMainWindow>
#include <QStackedWidget>

#include "ui/controllers/session_controller.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

class DataPage;
class ContextBar;

/// The top-level window: the navigation bar, the context bar, the stacked pages and the status bar.
class MainWindow : public QMainWindow, public OutputPathValidator {
public:
    explicit MainWindow(const fs::path& workspace);
    ~MainWindow() override;

    /// Shows the Data page and loads `files`, inferring the role of each.
    void openFiles(const QStringList& files);
    void validateOutputFile(const QString& file) const override;

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    enum Page : uint8_t { Data, Study, Train, Runs, Compare, Inspect };

    QWidget* createNavigationBar();
    void addPages();
    void showPage(int page);
    void setTheme(bool isDark);

    SessionController m_session;
    QStackedWidget* m_pages = new QStackedWidget;
    QButtonGroup* m_navigationButtons = new QButtonGroup(this);
    ContextBar* m_contextBar = nullptr;
    DataPage* m_dataPage = nullptr;
    bool m_isCloseConfirmed = false;
};

}  // namespace itsrec::ui
