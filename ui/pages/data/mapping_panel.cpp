#include "ui/pages/data/mapping_panel.h"

#include <QMenu>

#include "data/columns.h"
#include "ui/controllers/qt_text.h"
#include "ui/widgets/table_view.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

MappingPanel::MappingPanel(FileRole role)
    : m_role(role),
      m_controlLayout(new QGridLayout),
      m_previewTable(new TableView(toQString(getRoleName(role)) + "Preview", TableView::HeightMode::FitToRows)) {
    const QString title = toQString(getRoleName(role));
    m_controlLayout->setHorizontalSpacing(12);
    setLayout(createVBox({createCard(title.front().toUpper() + title.mid(1), {m_controlLayout, m_previewTable})}));
}

void MappingPanel::addControl(const std::string& key, QWidget* control) {
    constexpr int controlsPerRow = 5;
    const SettingSpec& spec = getSettingSpec(key);
    control->setObjectName(toQString(key));
    control->setToolTip(makePlainTooltip(toQString(key + ": " + spec.help)));
    const int index = m_controlLayout->count();
    m_controlLayout->addWidget(wrapLayout(createLabeledField(toQString(spec.label), control)), index / controlsPerRow,
                               index % controlsPerRow);
    for (int columnIndex = 0; columnIndex < controlsPerRow; ++columnIndex)
        m_controlLayout->setColumnStretch(columnIndex, 1);
}

void MappingPanel::addComboBox(const std::string& key, const Strings& values, const std::string& selectedValue) {
    QComboBox* combo = createComboBox({});
    for (const QString& value : toQStringList(values)) combo->addItem(value, value);
    if (!selectedValue.empty() && !contains(values, selectedValue))
        combo->addItem(toQString(selectedValue), toQString(selectedValue));
    combo->setPlaceholderText("Select…");
    combo->setCurrentIndex(combo->findData(toQString(selectedValue)));
    connect(combo, &QComboBox::activated, this, [this, key, combo] {
        const std::string value = combo->currentData().toString().toStdString();
        emit settingChanged(key, getSettingSpec(key).defaultValue.is_array() ? Json::array({value}) : Json(value));
    });
    addControl(key, combo);
}

void MappingPanel::addColumnMenu(const std::string& key, const Strings& columns, const Strings& selectedColumns) {
    const auto escapeMnemonics = [](const std::string& text) { return toQString(text).replace('&', "&&"); };
    QPushButton* menuButton = createButton(
        selectedColumns.empty() ? "none" : escapeMnemonics(fmt::format("{}", fmt::join(selectedColumns, " + "))), {});
    menuButton->setMinimumWidth(80);
    menuButton->setMenu(new QMenu(menuButton));
    for (const std::string& column : columns) {
        QAction* action =
            menuButton->menu()->addAction(escapeMnemonics(column), this, [this, key, column, selectedColumns] {
                Strings toggledColumns = selectedColumns;
                if (std::erase(toggledColumns, column) == 0) toggledColumns.push_back(column);
                emit settingChanged(key, toggledColumns.empty() ? Strings{"none"} : toggledColumns);
            });
        action->setCheckable(true);
        action->setChecked(contains(selectedColumns, column));
    }
    addControl(key, menuButton);
}

void MappingPanel::setPreview(const DataSource& source, const FilePreview& preview, const Settings& settings) {
    setVisible(!source.isSample() && !source.getFile(m_role).empty());
    clearLayout(m_controlLayout);
    for (const Column column : preview.columns.empty() ? std::vector<Column>() : getRoleColumns(source, m_role)) {
        const std::string key = getColumnKey(m_role, column);
        const Strings& mappedColumns = preview.mapping.at(key);
        if (column == Column::Title || column == Column::Description) {
            addColumnMenu(key, preview.columns, mappedColumns);
            continue;
        }
        Strings values = preview.columns;
        if (!isRequiredColumn(m_role, column)) values.emplace_back("none");
        addComboBox(key, values,
                    mappedColumns.empty() ? (isRequiredColumn(m_role, column) ? "" : "none") : mappedColumns.front());
    }

    const auto addSetting = [&](const char* name, const Strings& values) {
        addComboBox(getFileSettingKey(m_role, name), values, settings.getString(getFileSettingKey(m_role, name)));
    };
    if (preview.sheets.size() > 1) addSetting("sheet", preview.sheets);
    addComboBox(getFileSettingKey(m_role, "encoding"),
                {"UTF-8", "windows-1252", "windows-1250", "windows-1251", "UTF-16", "Shift_JIS", "GB18030"},
                makeReadOptions(source, m_role, settings).encoding);
    if (m_role != FileRole::Items) addSetting("date_order", getSettingSpec("data.date_order").choices);

    Table table{.caption = "First rows of " + source.getFile(m_role).filename().string(), .headers = preview.columns};
    std::vector<Row> rows;
    for (const Strings& cells : preview.rows) rows.emplace_back(cells.begin(), cells.end());
    table.setRows(std::move(rows));
    m_previewTable->setTable(table);
}

}  // namespace itsrec::ui
