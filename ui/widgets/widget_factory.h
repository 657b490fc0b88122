#pragma once

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include <variant>

// Factory functions for widgets and layouts. `role` selects a rule of the style sheet. `name` is the object name, by
// which tests find the widget and bindToSettings() stores its state.

namespace itsrec::ui {

/// Returns a plain-text label, so that markup in user data is never rendered.
QLabel* createLabel(const QString& text = {}, const char* role = "");
/// Returns a plain-text label that wraps, and whose text can be selected.
QLabel* createWrappedLabel(const QString& text = {}, const char* role = "");
/// Returns a single-line plain-text label that elides its text, and shows the full text as a tooltip.
QLabel* createElidedLabel(const char* role);
QPushButton* createButton(const QString& text, const QString& name, const char* role = "");
/// Returns a button for an action that stops or deletes something. It takes focus only from a click or the Tab key,
/// never because another widget was disabled or hidden.
QPushButton* createDestructiveButton(const QString& text, const QString& name);
QComboBox* createComboBox(const QString& name, const QStringList& entries = {});
QLineEdit* createLineEdit(const QString& name, const QString& placeholder);
QCheckBox* createCheckBox(const QString& text, const QString& name);

/// Disables `control` and shows `reason` as its tooltip. An empty `reason` enables it.
void setDisabledReason(QWidget* control, const QString& reason);

struct Stretch {};

/// A widget, a nested layout or a spacer, with its stretch factor.
struct LayoutItem {
    // NOLINTBEGIN(google-explicit-constructor): implicit conversion lets a layout be written as an initializer list.
    LayoutItem(QWidget* widget, int stretchFactor = 0) : content(widget), stretch(stretchFactor) {}
    LayoutItem(QLayout* layout, int stretchFactor = 0) : content(layout), stretch(stretchFactor) {}
    LayoutItem(Stretch space) : content(space), stretch(1) {}
    // NOLINTEND(google-explicit-constructor)

    std::variant<QWidget*, QLayout*, Stretch> content;
    int stretch;
};

QBoxLayout* createHBox(const std::vector<LayoutItem>& items, int spacing = 8);
QBoxLayout* createVBox(const std::vector<LayoutItem>& items, int spacing = 8);
QWidget* wrapLayout(QLayout* layout);
/// Returns a framed panel that stacks `items` vertically, under a heading unless `title` is empty.
QWidget* createCard(const QString& title, const std::vector<LayoutItem>& items);
/// Returns a scroll area around `content`. The role "plain" selects the background colour of a card.
QWidget* createScrollArea(QLayout* content, const char* role = "");
/// Returns a layout with the label `title` above `control`, and sets the accessible name of `control`.
QLayout* createLabeledField(const QString& title, QWidget* control);
/// Each of `panes` is a widget and its initial relative size.
QWidget* createSplitter(const QString& name, Qt::Orientation orientation,
                        const std::vector<std::pair<QWidget*, int>>& panes);
/// Sets `content` as the layout of `page`, with the standard page margins.
void setPageLayout(QWidget* page, QLayout* content);
/// Returns the placeholder of a page that has no content. `hint` describes the next step.
QWidget* createEmptyState(const QString& title, const QString& hint, const std::vector<LayoutItem>& actions = {});

/// Removes the widgets of `layout`. Their deletion is deferred, so a slot of one of them may call this function.
void clearLayout(QLayout* layout);
/// Opens a non-blocking message box, for an error that no banner displays.
void showWarning(QWidget* parent, const QString& message);

/// Implemented by the ancestor widget that knows the input files. showSaveFileDialog() consults it.
class OutputPathValidator {
public:
    virtual ~OutputPathValidator() = default;

    /// Throws InputError if writing `file` would replace an input.
    virtual void validateOutputFile(const QString& file) const = 0;
};

/// Opens a non-blocking dialog for existing files, and calls `onSelected` unless the user cancels.
void showOpenFilesDialog(QWidget* parent, const QString& title, bool allowMultiple,
                         const std::function<void(const QStringList&)>& onSelected);
/// Opens a non-blocking dialog for an output file, and calls `onSelected` unless the user cancels. If the nearest
/// OutputPathValidator among `parent` and its ancestors rejects the file, its error is shown instead.
/// Each of `filters` ends in "(*.ext)", which is the default suffix while that filter is selected.
void showSaveFileDialog(QWidget* parent, const QStringList& filters,
                        const std::function<void(const QString&)>& onSelected);

}  // namespace itsrec::ui
