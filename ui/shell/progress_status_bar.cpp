#include "ui/shell/progress_status_bar.h"

#include <QProgressBar>

#include "ui/controllers/qt_text.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {

ProgressStatusBar::ProgressStatusBar(SessionController& session) {
    constexpr int stepCount = 1000;
    QLabel* stageLabel = createLabel();
    QLabel* remainingTimeLabel = createLabel({}, "hint");
    auto* progressBar = new QProgressBar;
    QPushButton* stopButton = createDestructiveButton("Stop", "stop");
    stageLabel->setObjectName("stage");
    stageLabel->setMinimumWidth(100);
    progressBar->setTextVisible(false);
    progressBar->setFixedWidth(220);
    progressBar->setRange(0, stepCount);
    setSizeGripEnabled(false);
    setContentsMargins(12, 3, 12, 3);
    addWidget(wrapLayout(createHBox({{stageLabel, 1}, remainingTimeLabel, progressBar, stopButton}, 12)), 1);

    const auto updateBusyState = [=, &session] {
        const bool isBusy = session.isBusy();
        setDisabledReason(stopButton, isBusy ? "" : "No task is running.");
        progressBar->setVisible(isBusy);
        if (isBusy) return;
        stageLabel->setText("Ready");
        remainingTimeLabel->clear();
        progressBar->setValue(0);
    };
    updateBusyState();
    connect(&session, &SessionController::busyChanged, this, updateBusyState);
    connect(stopButton, &QPushButton::clicked, &session, &SessionController::stopAll);
    connect(&session, &SessionController::progressChanged, this, [=](const Progress& progress) {
        stageLabel->setText(toQString(progress.stage));
        remainingTimeLabel->setText(
            progress.remainingSeconds ? toQString("about " + formatDuration(*progress.remainingSeconds) + " remaining")
                                      : "");
        progressBar->setValue(static_cast<int>(progress.fraction.value_or(0) * stepCount));
    });
}

}  // namespace itsrec::ui
