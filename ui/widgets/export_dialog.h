#pragma once

#include <QDialog>

#include <thread>

#include "report/writers/export.h"

class QComboBox;
class QPlainTextEdit;

namespace itsrec::ui {

class Banner;

/// Previews a table in each export format, and saves or copies it. Closing the dialog cancels a save in progress.
class ExportDialog : public QDialog {
public:
    ExportDialog(Table table, QWidget* parent);

private:
    const ExportFormat& getSelectedFormat() const;
    void updatePreview();
    void copyToClipboard();
    /// Exports a small table immediately, and a large one on m_saveThread.
    void saveTable(const fs::path& file);
    /// Closes the dialog if `errorMessage` is empty, and otherwise displays it.
    void finishExport(const QString& errorMessage);
    void setSaving(bool isSaving);

    Table m_table;
    QComboBox* m_formatCombo;
    QPlainTextEdit* m_preview;
    Banner* m_errorBanner;
    QPushButton* m_copyButton;
    QPushButton* m_saveButton;
    std::jthread m_saveThread;  // Declared last, so that it is stopped and joined before m_table is destroyed.
};

/// Copies `table` to the clipboard as tab-separated values, for pasting into a spreadsheet.
void copyTable(const Table& table);
/// Returns a file dialog filter for each export format, starting with getExportFormats()[firstFormatIndex].
QStringList makeTableFileFilters(size_t firstFormatIndex = 0);

}  // namespace itsrec::ui
