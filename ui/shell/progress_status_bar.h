#pragma once

#include <QStatusBar>

#include "ui/controllers/session_controller.h"

namespace itsrec::ui {

/// Displays the stage, progress and remaining time of the current background task, and the Stop button.
class ProgressStatusBar : public QStatusBar {
public:
    explicit ProgressStatusBar(SessionController& session);
};

}  // namespace itsrec::ui
