#pragma once

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QStackedWidget>
#include <QTimer>

#include "experiment/study_builder.h"
#include "runner/study_estimator.h"
#include "ui/controllers/session_controller.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

class MethodPanel;
class SweepEditor;
class TableView;
class VariantPicker;

/// Defines a study on the loaded dataset, shows its estimated duration, and saves or queues it.
class StudyPage : public QWidget, public OutputPathValidator {
    Q_OBJECT

public:
    explicit StudyPage(SessionController& session);

    /// Rejects every input file except study files, which this page edits.
    void validateOutputFile(const QString& file) const override;

    /// Loads `study` into the form. If it names data files, emits dataRequested() and waits until they are loaded.
    void openStudy(Study study);

signals:
    void dataRequested(const itsrec::DataSource& source, const itsrec::Settings& settings);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* createTemplatePanel();
    void showOpenDialog();
    void applyDataset();
    /// Makes `study` the base that the form edits. Its variants are editable if a VariantSelection can express them.
    void setBaseStudy(const Study& study);
    /// Returns the study that the form describes. Throws InputError if the form is incomplete or invalid.
    Study buildStudy() const;
    std::string getDefaultStudyName() const;
    void refreshForm();
    void refreshButtons();
    void showReviewDialog();
    void requestEstimate();
    void showEstimate(const StudyEstimate& studyEstimate);
    Banner::Action makeSpeedupAction(EncodingSpeedup speedup);
    void limitReviews();
    void startStudy();
    void showSaveDialog();

    SessionController& m_session;
    Worker* m_planWorker;
    Worker* m_estimateWorker;
    QTimer m_estimateDebounceTimer;
    Study m_baseStudy;
    Study m_validatedStudy;  ///< The last result of buildStudy(), which can throw while an editor has unconfirmed text.
    QString m_formError;     ///< The message of the last buildStudy() error, or empty if the form is valid.
    bool m_usesPickerVariants = true;     ///< If false, the variants are those of `m_baseStudy`.
    std::optional<Study> m_pendingStudy;  ///< An opened study whose dataset is not loaded yet.

    QStackedWidget* m_stack = new QStackedWidget;
    QLineEdit* m_nameEdit;
    QComboBox* m_templateCombo;
    VariantPicker* m_picker;
    QLabel* m_baseDescriptionLabel;
    QWidget* m_baseCard;
    SweepEditor* m_sweepEditor;
    MethodPanel* m_methodPanel;
    TableView* m_planTable;
    Banner* m_errorBanner;
    Banner* m_adviceBanner;
    QLabel* m_summaryLabel;
    QPushButton* m_previewReviewsButton;
    QPushButton* m_saveButton;
    QPushButton* m_startButton;
};

}  // namespace itsrec::ui
