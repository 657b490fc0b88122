#include "ui/widgets/widget_state.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QSplitter>
#include <QTabWidget>

namespace itsrec::ui {

void bindToSettings(QSettings& preferences, const std::vector<QWidget*>& controls) {
    for (QWidget* control : controls) {
        const QString key = control->objectName();
        const auto storeValue = [&preferences, key](const QVariant& value) { preferences.setValue(key, value); };
        const QVariant savedValue = preferences.value(key);
        if (auto* lineEdit = qobject_cast<QLineEdit*>(control)) {
            lineEdit->setText(savedValue.toString());
            QObject::connect(lineEdit, &QLineEdit::textChanged, lineEdit, storeValue);
        } else if (auto* checkBox = qobject_cast<QCheckBox*>(control)) {
            if (savedValue.isValid()) checkBox->setChecked(savedValue.toBool());
            QObject::connect(checkBox, &QCheckBox::toggled, checkBox, storeValue);
        } else if (auto* comboBox = qobject_cast<QComboBox*>(control)) {
            if (savedValue.isValid() && savedValue.toInt() < comboBox->count())
                comboBox->setCurrentIndex(std::max(0, savedValue.toInt()));
            QObject::connect(comboBox, &QComboBox::activated, comboBox, storeValue);
        } else if (auto* tabs = qobject_cast<QTabWidget*>(control)) {
            tabs->setCurrentIndex(savedValue.toInt());
            QObject::connect(tabs, &QTabWidget::currentChanged, tabs, storeValue);
        } else if (auto* splitter = qobject_cast<QSplitter*>(control)) {
            splitter->restoreState(savedValue.toByteArray());
            QObject::connect(splitter, &QSplitter::splitterMoved, splitter,
                             [splitter, storeValue] { storeValue(splitter->saveState()); });
        }
    }
}

}  // namespace itsrec::ui
