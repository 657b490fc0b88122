#pragma once

#include <QComboBox>

#include "experiment/study.h"
#include "ui/controllers/session_controller.h"

namespace itsrec::ui {

class SettingsForm;

/// Edits the settings that all variants of a study have in common: preset, split, seeds, encoder and advanced settings.
class MethodPanel : public QWidget {
    Q_OBJECT

public:
    explicit MethodPanel(SessionController& session);

    /// Displays the seeds of `study`, and moves the settings that have a control in this panel out of `study.settings`.
    void extractFromStudy(Study& study);
    /// Writes the panel's seeds and settings to `study`. Throws InputError if an editor holds an invalid value.
    void applyToStudy(Study& study) const;
    /// Sets the settings that the panel's own values override. They determine the displayed defaults.
    void setBaseSettings(const Settings& baseSettings);
    /// Selects `encoder`, a value of `text.encoder`. An empty string selects the preset's default.
    void setEncoder(const std::string& encoder);
    void setReviewCount(int count);
    /// Updates the download status in the labels of the pretrained encoders.
    void refreshEncoderList();

signals:
    void changed();

private:
    Settings getOverrides() const;

    QComboBox* m_encoderCombo;
    QComboBox* m_seedsCombo;
    SettingsForm* m_basicForm;
    SettingsForm* m_advancedForm;
};

}  // namespace itsrec::ui
