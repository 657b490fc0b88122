#include "ui/pages/study/sweep_editor.h"

#include "config/schema.h"
#include "ui/controllers/qt_text.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {
namespace {

/// Returns a semicolon for a list-valued setting, whose values contain commas, and otherwise a comma.
QChar getSweepValueSeparator(const SettingSpec& spec) { return spec.defaultValue.is_array() ? ';' : ','; }

const SettingSpec& getSelectedSettingSpec(const QComboBox& keyCombo) {
    return getSettingSpec(keyCombo.currentData().toString().toStdString());
}

}  // namespace

SweepEditor::SweepEditor() : m_rowLayout(createVBox({}, 6)) {
    QPushButton* addButton = createButton("Add a sweep", "addSweep");
    connect(addButton, &QPushButton::clicked, this, [this] {
        addSweep("model.layers", "1, 2, 3");
        emit changed();
    });
    setLayout(createVBox(
        {createCard("Parameter sweep",
                    {m_rowLayout,
                     createHBox({addButton, {createWrappedLabel("Each variant runs at every value.", "hint"), 1}})})}));
}

void SweepEditor::addSweep(const std::string& key, const QString& values) {
    const QString indexSuffix = QString::number(m_nextSweepIndex++);
    QComboBox* keyCombo = createComboBox("sweepKey" + indexSuffix);
    for (const SettingSpec& spec : getSettingsSchema()) {
        if (spec.key == key || (!spec.isDataSetting() && !spec.isRuntimeOnly() && spec.key != "seed"))
            keyCombo->addItem(toQString(spec.key), toQString(spec.key));
    }
    keyCombo->setCurrentIndex(keyCombo->findData(toQString(key)));
    QLineEdit* valuesEdit =
        createLineEdit("sweepValues" + indexSuffix, "Values, separated by commas; lists by semicolons");
    valuesEdit->setClearButtonEnabled(false);
    valuesEdit->setText(values);
    QPushButton* removeButton = createButton("Remove", "removeSweep" + indexSuffix, "quiet");
    QWidget* rowWidget = wrapLayout(createHBox({{keyCombo, 2}, {valuesEdit, 3}, removeButton}));
    m_rowLayout->addWidget(rowWidget);
    m_sweeps.emplace_back(keyCombo, valuesEdit);

    connect(keyCombo, &QComboBox::activated, this, [this, keyCombo, valuesEdit] {
        const SettingSpec& spec = getSelectedSettingSpec(*keyCombo);
        valuesEdit->setText(spec.choices.empty()
                                ? toQString(formatSettingValue(spec.defaultValue))
                                : toQStringList(spec.choices).join(getSweepValueSeparator(spec) + QString(" ")));
        emit changed();
    });
    connect(valuesEdit, &QLineEdit::editingFinished, this, &SweepEditor::changed);
    connect(removeButton, &QPushButton::clicked, this, [this, rowWidget, keyCombo] {
        std::erase_if(m_sweeps, [&](const auto& entry) { return entry.first == keyCombo; });
        rowWidget->deleteLater();
        emit changed();
    });
}

void SweepEditor::setGrid(const Json& grid) {
    clearLayout(m_rowLayout);
    m_sweeps.clear();
    m_nextSweepIndex = 0;
    for (const auto& [key, values] : grid.items()) {
        QStringList texts;
        for (const Json& value : values) texts << toQString(formatSettingValue(value));
        addSweep(key, texts.join(getSweepValueSeparator(getSettingSpec(key)) + QString(" ")));
    }
}

Json SweepEditor::getGrid() const {
    Json sweepGrid = Json::object();
    for (const auto& [keyCombo, valuesEdit] : m_sweeps) {
        const SettingSpec& spec = getSelectedSettingSpec(*keyCombo);
        if (sweepGrid.contains(spec.key)) throw InputError("{} is swept twice. Remove one of its rows.", spec.key);
        for (const QString& text : valuesEdit->text().split(getSweepValueSeparator(spec))) {
            if (spec.defaultValue.is_array() || !text.trimmed().isEmpty())
                sweepGrid[spec.key].push_back(spec.validateValue(text.trimmed().toStdString()));
        }
        if (!sweepGrid.contains(spec.key))
            throw InputError("The sweep of {} has no values. Enter at least one, or remove the sweep.", spec.key);
    }
    return sweepGrid;
}

}  // namespace itsrec::ui
