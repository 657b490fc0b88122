#pragma once

#include <QLabel>
#include <QWidget>

#include "config/settings.h"

namespace itsrec::ui {

/// A form with one editor per setting, generated from the schema. An unedited setting keeps its default.
class SettingsForm : public QWidget {
    Q_OBJECT

public:
    /// Creates an editor for each of `keys`. An editor's object name is its setting key.
    explicit SettingsForm(const Strings& keys, int columnCount = 1);

    /// Returns the values that the user or setOverrides() has set.
    const Settings& getOverrides() const { return m_overrides; }
    /// Replaces the overrides with the values that `settings` sets for this form's keys, and clears all errors.
    void setOverrides(const Settings& settings);
    /// Sets the settings that the form overrides. They determine the displayed defaults and which editors are enabled.
    void setBaseSettings(const Settings& baseSettings);
    /// Returns whether an editor holds a value that failed validation.
    bool hasError() const;

signals:
    void changed();

private:
    struct Field {
        const SettingSpec* spec;
        QWidget* editor;
        QLabel* errorLabel;
    };

    QWidget* createEditor(size_t fieldIndex, const SettingSpec& spec);
    void applyEdit(size_t fieldIndex, const QString& text);
    void refreshEditors();

    std::vector<Field> m_fields;
    Settings m_overrides;
    Settings m_baseSettings;
};

}  // namespace itsrec::ui
