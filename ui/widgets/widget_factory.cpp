#include "ui/widgets/widget_factory.h"

#include <QApplication>
#include <QDate>
#include <QFileDialog>
#include <QMessageBox>
#include <QPainter>
#include <QScrollArea>
#include <QSplitter>
#include <QWheelEvent>

#include "ui/controllers/qt_text.h"

namespace itsrec::ui {
namespace {

QBoxLayout* createBoxLayout(QBoxLayout::Direction direction, const std::vector<LayoutItem>& items, int spacing) {
    auto* layout = new QBoxLayout(direction);
    layout->setContentsMargins({});
    layout->setSpacing(spacing);
    for (const auto& [content, stretch] : items) {
        if (const auto* widget = std::get_if<QWidget*>(&content)) {
            layout->addWidget(*widget, stretch);
        } else if (const auto* childLayout = std::get_if<QLayout*>(&content)) {
            layout->addLayout(*childLayout, stretch);
        } else {
            layout->addStretch(stretch);
        }
    }
    return layout;
}

/// Propagates wheel events to its parent, so that scrolling the page does not change the value.
class NoWheelComboBox : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

/// When the focus widget is disabled or hidden, Qt focuses the next widget whose policy includes Qt::TabFocus, and
/// reports the same focus reason as for the Tab key. This button therefore has that policy only while Tab is pressed.
class DestructiveButton : public QPushButton {
public:
    explicit DestructiveButton(const QString& text) : QPushButton(text) {
        setFocusPolicy(Qt::ClickFocus);
        qApp->installEventFilter(this);
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::KeyPress) {
            const int key = static_cast<QKeyEvent*>(event)->key();
            setFocusPolicy(key == Qt::Key_Tab || key == Qt::Key_Backtab ? Qt::StrongFocus : Qt::ClickFocus);
        } else if (event->type() == QEvent::KeyRelease || event->type() == QEvent::WindowDeactivate) {
            setFocusPolicy(Qt::ClickFocus);
        }
        return false;
    }
};

class ElidedLabel : public QLabel {
protected:
    QSize minimumSizeHint() const override { return {40, QLabel::minimumSizeHint().height()}; }

    void paintEvent(QPaintEvent* /*event*/) override {
        const QString elidedText = fontMetrics().elidedText(text(), Qt::ElideRight, width());
        setToolTip(elidedText == text() ? QString() : makePlainTooltip(text()));
        QPainter(this).drawText(rect(), Qt::AlignVCenter | Qt::TextSingleLine, elidedText);
    }
};

QLabel* configurePlainLabel(QLabel* label, const char* role) {
    label->setTextFormat(Qt::PlainText);
    label->setProperty("role", role);
    return label;
}

QFileDialog* createFileDialog(QWidget* parent, const QString& title) {
    static QString lastDirectory;
    auto* dialog = new QFileDialog(parent, title, lastDirectory);
    QObject::connect(dialog, &QDialog::accepted, dialog, [dialog] { lastDirectory = dialog->directory().path(); });
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return dialog;
}

const OutputPathValidator* findOutputPathValidator(const QWidget* widget) {
    for (; widget != nullptr; widget = widget->parentWidget()) {
        if (const auto* validator = dynamic_cast<const OutputPathValidator*>(widget)) return validator;
    }
    return nullptr;
}

}  // namespace

QLabel* createLabel(const QString& text, const char* role) { return configurePlainLabel(new QLabel(text), role); }

QLabel* createElidedLabel(const char* role) { return configurePlainLabel(new ElidedLabel, role); }

QLabel* createWrappedLabel(const QString& text, const char* role) {
    QLabel* label = createLabel(text, role);
    label->setWordWrap(true);
    label->setMinimumWidth(60);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QPushButton* createButton(const QString& text, const QString& name, const char* role) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setProperty("role", role);
    return button;
}

QPushButton* createDestructiveButton(const QString& text, const QString& name) {
    auto* button = new DestructiveButton(text);
    button->setObjectName(name);
    return button;
}

QComboBox* createComboBox(const QString& name, const QStringList& entries) {
    auto* comboBox = new NoWheelComboBox;
    comboBox->setObjectName(name);
    comboBox->addItems(entries);
    comboBox->setMaxVisibleItems(20);
    comboBox->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    comboBox->setMinimumContentsLength(9);
    return comboBox;
}

QLineEdit* createLineEdit(const QString& name, const QString& placeholder) {
    auto* lineEdit = new QLineEdit;
    lineEdit->setObjectName(name);
    lineEdit->setPlaceholderText(placeholder);
    lineEdit->setClearButtonEnabled(true);
    return lineEdit;
}

QCheckBox* createCheckBox(const QString& text, const QString& name) {
    auto* checkBox = new QCheckBox(text);
    checkBox->setObjectName(name);
    return checkBox;
}

void setDisabledReason(QWidget* control, const QString& reason) {
    control->setEnabled(reason.isEmpty());
    control->setToolTip(reason.isEmpty() ? QString() : makePlainTooltip(reason));
}

QBoxLayout* createHBox(const std::vector<LayoutItem>& items, int spacing) {
    return createBoxLayout(QBoxLayout::LeftToRight, items, spacing);
}

QBoxLayout* createVBox(const std::vector<LayoutItem>& items, int spacing) {
    return createBoxLayout(QBoxLayout::TopToBottom, items, spacing);
}

QWidget* wrapLayout(QLayout* layout) {
    auto* widget = new QWidget;
    widget->setLayout(layout);
    return widget;
}

QWidget* createCard(const QString& title, const std::vector<LayoutItem>& items) {
    auto* frame = new QFrame;
    frame->setProperty("role", "card");
    QBoxLayout* layout = createVBox(items);
    layout->setContentsMargins(14, 12, 14, 12);
    if (!title.isEmpty()) layout->insertWidget(0, createLabel(title, "heading"));
    frame->setLayout(layout);
    return frame;
}

QWidget* createScrollArea(QLayout* content, const char* role) {
    auto* area = new QScrollArea;
    area->setWidgetResizable(true);
    area->setFocusPolicy(Qt::NoFocus);
    area->setWidget(wrapLayout(content));
    area->widget()->setObjectName("scrolled");
    for (QWidget* widget : {static_cast<QWidget*>(area), area->widget()}) widget->setProperty("role", role);
    return area;
}

QLayout* createLabeledField(const QString& title, QWidget* control) {
    control->setAccessibleName(title);
    return createVBox({createLabel(title, "hint"), control}, 2);
}

QWidget* createSplitter(const QString& name, Qt::Orientation orientation,
                        const std::vector<std::pair<QWidget*, int>>& panes) {
    auto* splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    splitter->setHandleWidth(12);
    splitter->setChildrenCollapsible(false);
    QList<int> sizes;
    for (const auto& [widget, stretchFactor] : panes) {
        splitter->addWidget(widget);
        sizes << 1000 * stretchFactor;
    }
    splitter->setSizes(sizes);
    return splitter;
}

void setPageLayout(QWidget* page, QLayout* content) {
    content->setContentsMargins(16, 14, 16, 14);
    page->setLayout(content);
}

QWidget* createEmptyState(const QString& title, const QString& hint, const std::vector<LayoutItem>& actions) {
    QLabel* heading = createLabel(title, "title");
    QLabel* text = createWrappedLabel(hint);
    heading->setAlignment(Qt::AlignCenter);
    text->setAlignment(Qt::AlignCenter);
    text->setFixedWidth(520);
    return wrapLayout(createVBox({Stretch(), heading, createHBox({Stretch(), text, Stretch()}),
                                  createHBox({Stretch(), createHBox(actions), Stretch()}), Stretch()},
                                 14));
}

void clearLayout(QLayout* layout) {
    while (const std::unique_ptr<QLayoutItem> item{layout->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
}

void showWarning(QWidget* parent, const QString& message) {
    auto* messageBox = new QMessageBox(QMessageBox::Warning, "Operation failed", message, QMessageBox::Ok, parent);
    messageBox->setTextFormat(Qt::PlainText);
    messageBox->setAttribute(Qt::WA_DeleteOnClose);
    messageBox->open();
}

void showOpenFilesDialog(QWidget* parent, const QString& title, bool allowMultiple,
                         const std::function<void(const QStringList&)>& onSelected) {
    QFileDialog* dialog = createFileDialog(parent, title);
    dialog->setFileMode(allowMultiple ? QFileDialog::ExistingFiles : QFileDialog::ExistingFile);
    QObject::connect(dialog, &QFileDialog::filesSelected, parent, onSelected);
    dialog->open();
}

void showSaveFileDialog(QWidget* parent, const QStringList& filters,
                        const std::function<void(const QString&)>& onSelected) {
    QFileDialog* dialog = createFileDialog(parent, "Export");
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilters(filters);
    const auto updateDefaultSuffix = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(filter.section("*.", 1).chopped(1));
    };
    updateDefaultSuffix(filters.front());
    dialog->selectFile("itsrec-" + QDate::currentDate().toString(Qt::ISODate));
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, updateDefaultSuffix);
    const auto validateSelection = [parent, onSelected](const QString& file) {
        try {
            if (const OutputPathValidator* validator = findOutputPathValidator(parent))
                validator->validateOutputFile(file);
        } catch (const std::exception& error) {
            showWarning(parent, toQString(formatException(error)));
            return;
        }
        onSelected(file);
    };
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, validateSelection);
    dialog->open();
}

}  // namespace itsrec::ui
