#pragma once

#include <QLabel>
#include <QLineEdit>

#include "ui/controllers/session_controller.h"

namespace itsrec::ui {

class Curves;
class TableView;

/// Edits the name, tags and note of the selected runs, plots their learning curves, and shows the metrics, settings and
/// log of the first one.
class RunPane : public QWidget {
public:
    explicit RunPane(SessionController& session);

    void setRuns(const std::vector<RunId>& runs);

private:
    QLineEdit* createLabelEditor(RunLabel label, const QString& name, const QString& placeholder);

    SessionController& m_session;
    std::vector<RunId> m_runIds;

    QLabel* m_heading;
    QLineEdit* m_nameEdit;
    QLineEdit* m_tagsEdit;
    QLineEdit* m_noteEdit;
    QLabel* m_detailsLabel;
    TableView* m_metricTable;
    Curves* m_curves;
    TableView* m_settingsTable;
    QLabel* m_logLabel;
};

}  // namespace itsrec::ui
