#include "ui/widgets/settings_form.h"

#include <QCheckBox>
#include <QGridLayout>
#include <QLineEdit>

#include "ui/controllers/qt_text.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

SettingsForm::SettingsForm(const Strings& keys, int columnCount) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setHorizontalSpacing(24);
    grid->setVerticalSpacing(10);
    for (int index = 0; index < std::ssize(keys); ++index) {
        const SettingSpec& spec = getSettingSpec(keys[index]);
        const Field& field =
            m_fields.emplace_back(Field{&spec, createEditor(index, spec), createWrappedLabel({}, "problem")});
        field.editor->setObjectName(toQString(spec.key));
        field.editor->setAccessibleName(toQString(spec.label));
        field.editor->setFixedWidth(170);
        field.errorLabel->hide();
        QLabel* nameLabel = createLabel(toQString(spec.label));
        nameLabel->setToolTip(toQString(spec.key));
        grid->addLayout(createVBox({createHBox({{nameLabel, 1}, field.editor}),
                                    createWrappedLabel(toQString(spec.help), "hint"), field.errorLabel},
                                   2),
                        index / columnCount, index % columnCount, Qt::AlignTop);
        grid->setColumnStretch(index % columnCount, 1);
    }
    refreshEditors();
}

QWidget* SettingsForm::createEditor(size_t fieldIndex, const SettingSpec& spec) {
    if (spec.defaultValue.is_boolean()) {
        auto* checkBox = new QCheckBox;
        connect(checkBox, &QCheckBox::clicked, this,
                [this, fieldIndex](bool checked) { applyEdit(fieldIndex, checked ? "true" : "false"); });
        return checkBox;
    }
    if (spec.defaultValue.is_string() && !spec.choices.empty()) {
        QComboBox* comboBox = createComboBox({});
        for (const QString& choice : toQStringList(spec.choices)) comboBox->addItem(choice, choice);
        connect(comboBox, &QComboBox::activated, this,
                [this, fieldIndex, comboBox] { applyEdit(fieldIndex, comboBox->currentData().toString()); });
        return comboBox;
    }
    auto* lineEdit = new QLineEdit;
    connect(lineEdit, &QLineEdit::editingFinished, this,
            [this, fieldIndex, lineEdit] { applyEdit(fieldIndex, lineEdit->text()); });
    return lineEdit;
}

void SettingsForm::applyEdit(size_t fieldIndex, const QString& text) {
    const Field& field = m_fields[fieldIndex];
    const Settings previousOverrides = m_overrides;
    const bool hadError = !field.errorLabel->isHidden();
    field.errorLabel->hide();
    try {
        m_overrides.reset(field.spec->key);
        if (!text.trimmed().isEmpty()) m_overrides.set(field.spec->key, text.toStdString());
    } catch (const InputError& error) {
        m_overrides = previousOverrides;
        field.errorLabel->setText(toQString(error.what()));
        field.errorLabel->show();
    }
    refreshEditors();
    const bool hasFieldError = !field.errorLabel->isHidden();
    if (m_overrides != previousOverrides || hasFieldError != hadError) emit changed();
}

bool SettingsForm::hasError() const {
    return std::ranges::any_of(m_fields, [](const Field& field) { return !field.errorLabel->isHidden(); });
}

void SettingsForm::setOverrides(const Settings& settings) {
    m_overrides = {};
    for (const Field& field : m_fields) {
        field.errorLabel->hide();
        if (settings.isSet(field.spec->key)) m_overrides.set(field.spec->key, settings.getValue(field.spec->key));
    }
    refreshEditors();
}

void SettingsForm::setBaseSettings(const Settings& baseSettings) {
    m_baseSettings = baseSettings;
    refreshEditors();
}

void SettingsForm::refreshEditors() {
    const Settings mergedSettings = m_baseSettings.mergedWith(m_overrides);
    for (const auto& [spec, editor, errorLabel] : m_fields) {
        const QString value = toQString(formatSettingValue(mergedSettings.getValue(spec->key)));
        if (auto* checkBox = qobject_cast<QCheckBox*>(editor)) checkBox->setChecked(mergedSettings.getBool(spec->key));
        if (auto* comboBox = qobject_cast<QComboBox*>(editor)) comboBox->setCurrentIndex(comboBox->findData(value));
        if (auto* lineEdit = qobject_cast<QLineEdit*>(editor); lineEdit != nullptr && errorLabel->isHidden()) {
            lineEdit->setText(m_overrides.isSet(spec->key) ? value : QString());
            lineEdit->setPlaceholderText(value);
        }
        setDisabledReason(editor, mergedSettings.isApplicable(spec->key) || !errorLabel->isHidden()
                                      ? ""
                                      : "This setting has no effect with the current values of the other settings.");
    }
}

}  // namespace itsrec::ui
