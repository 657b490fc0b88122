#pragma once

#include <QComboBox>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

#include "report/comparison.h"
#include "ui/controllers/session_controller.h"

namespace itsrec::ui {

class Banner;
class SectionView;

/// Compares the variants of a study with its baseline, with one tab per report section, and exports the results.
class ComparePage : public QWidget {
public:
    explicit ComparePage(SessionController& session);

    /// Displays `study`, which is a stored study or, if its id is 0, a selection of runs.
    void selectStudy(const StudyRecord& study);

protected:
    void showEvent(QShowEvent* event) override;

private:
    using ExportFunction =
        std::function<void(const Comparison&, const StudyRecord&, const fs::path&, const TaskContext&)>;

    QPushButton* createMoreButton();
    /// Returns the stored study or the selection with this `id`, or std::nullopt.
    std::optional<StudyRecord> findStudyById(StudyId id) const;
    void handleStudiesChanged();
    void updateStudyCombo();
    void selectSection(std::string_view name);
    ComparisonOptions getComparisonOptions() const;
    void updateComparison();
    /// Asks for an output file, and enqueues a task that calls `writeOutput` on the export worker's thread.
    void showExportDialog(const QStringList& filters, const ExportFunction& writeOutput);
    void rerunStudy(const QStringList& files);

    SessionController& m_session;
    Worker* m_comparisonWorker;
    Worker* m_exportWorker;
    std::optional<StudyRecord> m_selection;  ///< The latest selection of runs from the Runs page.
    StudyRecord m_currentStudy;

    QStackedWidget* m_stack = new QStackedWidget;
    QComboBox* m_studyCombo;
    QComboBox* m_metricCombo;
    QComboBox* m_cutoffCombo;
    QComboBox* m_protocolCombo;
    QComboBox* m_baselineCombo;
    QTabBar* m_sectionTabs = new QTabBar;
    Banner* m_errorBanner;
    Banner* m_messageBanner;
    SectionView* m_sectionView;
    QPushButton* m_exportButton;
};

}  // namespace itsrec::ui
