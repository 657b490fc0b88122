#pragma once

#include <QGridLayout>
#include <QWidget>

#include "data/load.h"

namespace itsrec::ui {

class TableView;

/// Edits the column mapping, sheet, encoding and date order of one input file, and previews its first rows.
class MappingPanel : public QWidget {
    Q_OBJECT

public:
    explicit MappingPanel(FileRole role);

    /// Rebuilds the controls from `preview` and `settings`. Hides the panel if `source` has no file in this role.
    void setPreview(const DataSource& source, const FilePreview& preview, const Settings& settings);

signals:
    void settingChanged(const std::string& key, const itsrec::Json& value);

private:
    void addControl(const std::string& key, QWidget* control);
    void addComboBox(const std::string& key, const Strings& values, const std::string& selectedValue);
    void addColumnMenu(const std::string& key, const Strings& columns, const Strings& selectedColumns);

    FileRole m_role;
    QGridLayout* m_controlLayout;
    TableView* m_previewTable;
};

}  // namespace itsrec::ui
