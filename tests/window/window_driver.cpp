#include "window/window_driver.h"

#include <QAbstractItemModelTester>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QTabBar>
#include <QTimer>

#include "support/cli_process.h"
#include "ui/widgets/banner.h"

namespace itsrec::test {

WindowDriver::WindowDriver(const fs::path& workspace, bool enableModelTester) : window(workspace) {
    for (auto* model : window.findChildren<QAbstractTableModel*>()) {
        if (enableModelTester) new QAbstractItemModelTester(model, model);
    }
    window.show();
    waitUntil("the window to be exposed", [&] { return QTest::qWaitForWindowExposed(&window); });
}

void WindowDriver::waitUntil(const std::string& description, const std::function<bool()>& predicate) {
    if (QTest::qWaitFor(predicate, timeoutMs)) return;
    Strings banners;
    for (const QFrame* frame : window.findChildren<QFrame*>()) {
        if (const auto* banner = dynamic_cast<const ui::Banner*>(frame); banner != nullptr && banner->isVisible())
            banners.push_back(banner->message().toStdString());
    }
    throw RuntimeError("Timed out waiting for {}. Visible banners: {}", description, fmt::join(banners, " "));
}

void WindowDriver::waitUntilIdle() {
    waitUntil("all workers to be idle",
              [&] { return std::ranges::none_of(window.findChildren<ui::Worker*>(), &ui::Worker::isBusy); });
}

void WindowDriver::clickWidget(const QString& name) {
    QWidget* widget = findWidget(name);
    QTest::mouseClick(widget, Qt::LeftButton, {}, {8, widget->height() / 2});
}

void WindowDriver::typeText(const QString& name, const QString& text) {
    auto* lineEdit = findWidget<QLineEdit>(name);
    QTest::keyClick(lineEdit, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(lineEdit, Qt::Key_Backspace);
    QTest::keyClicks(lineEdit, text);
    QTest::keyClick(lineEdit, Qt::Key_Return);
}

void WindowDriver::selectComboBoxItem(const QString& name, const QString& entry) {
    auto* combo = findWidget<QComboBox>(name);
    const int index = combo->findText(entry, Qt::MatchStartsWith | Qt::MatchCaseSensitive);
    if (index < 0) throw RuntimeError("The combo box {} has no entry {}.", name.toStdString(), entry.toStdString());
    QTest::keyClick(combo, Qt::Key_F4);
    QTest::keyClick(combo->view(), Qt::Key_Home);
    for (int step = 0; step < index; ++step) QTest::keyClick(combo->view(), Qt::Key_Down);
    QTest::keyClick(combo->view(), Qt::Key_Return);
}

void WindowDriver::openTab(int index) {
    auto* bar = findWidget<QTabBar>({});
    QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(index).center());
}

void WindowDriver::activateWindow() {
    window.activateWindow();
    waitUntil("the window to be active", [&] { return window.isActiveWindow(); });
}

void WindowDriver::pressKey(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    activateWindow();
    QTest::keyClick(window.focusWidget() != nullptr ? window.focusWidget() : &window, key, modifiers);
    // A shortcut triggers animateClick(), which keeps the button down for 100 ms before it is clicked.
    waitUntil("all buttons to be released",
              [&] { return std::ranges::none_of(window.findChildren<QAbstractButton*>(), &QAbstractButton::isDown); });
}

void WindowDriver::clickRow(const QString& tableName, int row) {
    auto* view = findWidget<QTableView>(tableName);
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, view->visualRect(view->model()->index(row, 0)).center());
}

void WindowDriver::clickHeader(const QString& tableName, const std::string& header) {
    const Strings headers = findWidget<ui::TableView>(tableName)->table().headers;
    const auto section = static_cast<int>(std::ranges::find(headers, header) - headers.begin());
    QHeaderView* view = findWidget<QTableView>(tableName)->horizontalHeader();
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, {view->sectionViewportPosition(section) + 15, 8});
}

void WindowDriver::triggerMenuAction(QWidget* owner, const QString& entry) {
    auto* menu = qobject_cast<QMenu*>(owner);
    if (auto* menuButton = qobject_cast<QPushButton*>(owner)) menu = menuButton->menu();
    QMenu contextMenu;  // Qt's own context menu calls exec(), which would block the test.
    contextMenu.addActions(owner->actions());
    if (menu == nullptr) menu = &contextMenu;
    menu->popup(owner->mapToGlobal(QPoint()));
    const QList<QAction*> actions = menu->actions();
    const auto action = std::ranges::find(actions, entry, &QAction::text);
    if (action == actions.end()) throw RuntimeError("The menu has no entry {}.", entry.toStdString());
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*action).center());
}

void WindowDriver::waitForColumn(const QString& tableName, const std::string& header,
                                 const std::string& expectedCells) {
    std::string actualCells;
    try {
        waitUntil(expectedCells, [&] {
            if (!contains(findWidget<ui::TableView>(tableName)->table().headers, header)) return false;
            actualCells = getColumnText(tableName, header);
            return actualCells == expectedCells;
        });
    } catch (const RuntimeError& error) {
        throw RuntimeError("{} Actual cells: {}", error.what(), actualCells);
    }
}

void WindowDriver::waitForText(const QString& labelName, const QString& expectedPrefix) {
    waitUntil(expectedPrefix.toStdString(),
              [&] { return findWidget<QLabel>(labelName)->text().startsWith(expectedPrefix); });
}

void WindowDriver::acceptFileDialog(const std::vector<fs::path>& files) {
    QStringList names;
    for (const fs::path& file : files) names << QString("\"%1\"").arg(file.filename().c_str());
    // The text is set directly, because typing opens the completer popup, which consumes key events.
    auto* dialog = findWidget<QFileDialog>("QFileDialog");
    dialog->setDirectory(files.front().parent_path().c_str());
    auto* lineEdit = findWidget<QLineEdit>("fileNameEdit");
    lineEdit->setText(files.size() > 1 ? names.join(' ') : files.front().filename().c_str());
    QTimer overwritePromptTimer;  // The prompt runs a nested event loop inside keyClick().
    overwritePromptTimer.callOnTimeout(dialog, [dialog] {
        const auto* prompt = dialog->findChild<QMessageBox*>();
        if (prompt != nullptr && prompt->button(QMessageBox::Yes) != nullptr)
            QTest::mouseClick(prompt->button(QMessageBox::Yes), Qt::LeftButton);
    });
    overwritePromptTimer.start(10);
    QTest::keyClick(lineEdit, Qt::Key_Return);
    waitUntil("the file dialog to close",
              [&] { return std::ranges::none_of(window.findChildren<QFileDialog*>(), &QWidget::isVisible); });
}

std::string WindowDriver::getColumnText(const QString& name, const std::string& header) {
    const Table visibleTable = getTable(name);
    Strings cellTexts;
    for (int64_t row = 0; row < visibleTable.rowCount; ++row)
        cellTexts.push_back(visibleTable.row(row)
                                .at(std::ranges::find(visibleTable.headers, header) - visibleTable.headers.begin())
                                .toDisplayString());
    return fmt::format("{}", fmt::join(cellTexts, " "));
}

std::string WindowDriver::getBannerText(const QString& name) {
    return static_cast<ui::Banner*>(findWidget<QFrame>(name))->message().toStdString();
}

WorkerBlocker::WorkerBlocker(WindowDriver& driver) {
    driver.waitUntilIdle();
    const auto* session = driver.window.findChild<ui::SessionController*>();
    const std::shared_future<void> release = m_releasePromise.get_future();
    for (auto* worker : session->findChildren<ui::Worker*>(Qt::FindDirectChildrenOnly)) {
        if (worker == &session->runner()) continue;
        worker->start(
            [release](Workspace&, const TaskContext&) {
                release.wait();
                return true;
            },
            [](bool) {});
    }
}

}  // namespace itsrec::test
