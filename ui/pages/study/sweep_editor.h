#pragma once

#include <QComboBox>
#include <QLineEdit>

#include "util/json.h"

namespace itsrec::ui {

/// Edits a study's parameter grid, with one row for each swept setting.
class SweepEditor : public QWidget {
    Q_OBJECT

public:
    SweepEditor();

    /// Replaces the rows with `grid`, which maps setting keys to arrays of values.
    void setGrid(const Json& grid);
    /// Returns the grid. Throws InputError for a duplicate key, an empty list of values or an invalid value.
    Json getGrid() const;

signals:
    void changed();

private:
    void addSweep(const std::string& key, const QString& values);

    QLayout* m_rowLayout;
    std::vector<std::pair<QComboBox*, QLineEdit*>> m_sweeps;
    int m_nextSweepIndex = 0;
};

}  // namespace itsrec::ui
