#pragma once

#include <QComboBox>
#include <QLabel>
#include <QPushButton>

#include <future>

#include "support/temp_workspace.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/table_view.h"

namespace itsrec::test {

/// Operates a MainWindow with simulated mouse and key events. Each step waits until its widget is visible and enabled,
/// and throws RuntimeError on timeout.
class WindowDriver {
public:
    /// `enableModelTester` attaches QAbstractItemModelTester to every table model, which is too slow for benchmarks.
    explicit WindowDriver(const fs::path& workspace, bool enableModelTester = true);

    /// Waits for a visible and enabled widget with the object name `name`, and returns it.
    template <typename Widget = QWidget>
    Widget* findWidget(const QString& name) {
        Widget* found = nullptr;
        waitUntil(name.toStdString(), [&] {
            for (Widget* widget : window.findChildren<Widget*>(name))
                found = widget->isVisible() && widget->isEnabled() ? widget : found;
            return found != nullptr;
        });
        return found;
    }

    void clickWidget(const QString& name);
    /// Replaces the text of the line edit `name`, and presses Enter.
    void typeText(const QString& name, const QString& text);
    void selectComboBoxItem(const QString& name, const QString& entry);
    void openTab(int index);
    /// Activates the window, which keyboard focus and shortcuts require.
    void activateWindow();
    /// Sends a key click to the focus widget, or to the window if there is none.
    void pressKey(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void clickRow(const QString& tableName, int row);
    void clickHeader(const QString& tableName, const std::string& header);
    /// Clicks `entry` in `owner`, which is a menu, a button with a menu, or a widget with context menu actions.
    void triggerMenuAction(QWidget* owner, const QString& entry);
    /// Enters `files`, which are in one directory, into the open file dialog, and confirms any overwrite prompt.
    void acceptFileDialog(const std::vector<fs::path>& files);

    /// Returns the rows of the table view `name`, as sorted and filtered.
    Table getTable(const QString& name) {
        return dynamic_cast<ui::TableModel&>(*findWidget<QTableView>(name)->model()).getVisibleTable();
    }
    /// Returns the displayed cells of the column `header`, joined by spaces.
    std::string getColumnText(const QString& name, const std::string& header);
    std::string getBannerText(const QString& name);
    void waitUntil(const std::string& description, const std::function<bool()>& predicate);
    void waitUntilIdle();
    void waitForColumn(const QString& tableName, const std::string& header, const std::string& expectedCells);
    void waitForText(const QString& labelName, const QString& expectedPrefix);

    ui::MainWindow window;
};

/// Occupies the thread of every worker of the session, except the training supervisor, until it is destroyed. Tasks
/// that are started meanwhile remain unfinished, however fast the machine is.
class WorkerBlocker {
public:
    explicit WorkerBlocker(WindowDriver& driver);
    ~WorkerBlocker() { m_releasePromise.set_value(); }

private:
    std::promise<void> m_releasePromise;
};

}  // namespace itsrec::test
