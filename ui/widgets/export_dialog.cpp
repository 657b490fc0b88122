#include "ui/widgets/export_dialog.h"

#include <QApplication>
#include <QClipboard>
#include <QPlainTextEdit>

#include "ui/controllers/qt_text.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/widget_factory.h"

namespace itsrec::ui {
namespace {

constexpr int64_t previewRowCount = 40;
/// Tables of up to this size export in tens of milliseconds, which does not justify a thread.
constexpr int64_t maxSynchronousCellCount = 10'000;

/// Returns the content of the exported file. XLSX is binary, so its cells are returned as aligned text.
QString renderExportText(const Table& table, const ExportFormat& format) {
    if (format.write == writeXlsx) return toQString(formatAsText(table.toMachineReadable()));
    const TemporaryPath file(fs::temp_directory_path());
    format.write(table, file.getPath(), {});
    return toQString(readFile(file.getPath()));
}

/// Runs `action`, and returns the message of its exception, or an empty string if it throws none.
QString captureExportError(const std::function<void()>& action) {
    try {
        action();
        return {};
    } catch (const std::exception& error) {
        return toQString(formatException(error));
    }
}

}  // namespace

ExportDialog::ExportDialog(Table table, QWidget* parent)
    : QDialog(parent),
      m_table(std::move(table)),
      m_formatCombo(createComboBox("format")),
      m_preview(new QPlainTextEdit),
      m_errorBanner(new Banner(Banner::Kind::Error, "exportProblem")),
      m_copyButton(createButton("Copy", "copyExport")),
      m_saveButton(createButton("Save…", "saveExport", "primary")) {
    setWindowTitle("Export the table");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(900, 480);
    for (const ExportFormat& format : getExportFormats()) m_formatCombo->addItem(toQString(format.label));
    m_formatCombo->setMinimumWidth(170);
    m_preview->setObjectName("preview");
    m_preview->setReadOnly(true);
    m_preview->setTabChangesFocus(true);
    m_preview->setLineWrapMode(QPlainTextEdit::NoWrap);
    QPushButton* cancelButton = createButton("Cancel", "cancelExport");
    m_saveButton->setDefault(true);
    const std::string truncationNote =
        m_table.rowCount > previewRowCount
            ? fmt::format("The first {} of {}.", previewRowCount, pluralize(m_table.rowCount, "row"))
            : "";
    setPageLayout(this, createVBox({createHBox({createLabel("Format"), m_formatCombo, Stretch(),
                                                createLabel(toQString(truncationNote), "hint")}),
                                    {m_preview, 1},
                                    m_errorBanner,
                                    createHBox({Stretch(), cancelButton, m_copyButton, m_saveButton})},
                                   10));
    updatePreview();

    connect(m_formatCombo, &QComboBox::currentIndexChanged, this, &ExportDialog::updatePreview);
    connect(cancelButton, &QPushButton::clicked, this, &QDialog::reject);
    connect(this, &QDialog::rejected, this, [this] { m_saveThread.request_stop(); });
    connect(m_copyButton, &QPushButton::clicked, this, &ExportDialog::copyToClipboard);
    connect(m_saveButton, &QPushButton::clicked, this, [this] {
        showSaveFileDialog(this, makeTableFileFilters(m_formatCombo->currentIndex()),
                           [this](const QString& file) { saveTable(file.toStdString()); });
    });
}

const ExportFormat& ExportDialog::getSelectedFormat() const {
    return getExportFormats().at(m_formatCombo->currentIndex());
}

void ExportDialog::updatePreview() {
    Table previewTable = m_table;
    previewTable.rowCount = std::min(m_table.rowCount, previewRowCount);
    m_errorBanner->showMessage(
        captureExportError([&] { m_preview->setPlainText(renderExportText(previewTable, getSelectedFormat())); }));
}

void ExportDialog::copyToClipboard() {
    const ExportFormat& format = getSelectedFormat();
    const bool isForSpreadsheet = format.write == writeCsv || format.write == writeXlsx;
    finishExport(captureExportError([&] {
        QApplication::clipboard()->setText(isForSpreadsheet ? toQString(formatAsTsv(m_table))
                                                            : renderExportText(m_table, format));
    }));
}

void ExportDialog::saveTable(const fs::path& file) {
    if (m_table.rowCount * std::ssize(m_table.headers) <= maxSynchronousCellCount) {
        finishExport(captureExportError([&] { exportTable(m_table, file); }));
        return;
    }
    m_errorBanner->clear();
    setSaving(true);
    m_saveThread = std::jthread([this, file](const std::stop_token& stopToken) {
        const QString errorMessage = captureExportError([&] { exportTable(m_table, file, {.stopToken = stopToken}); });
        if (stopToken.stop_requested()) return;
        QMetaObject::invokeMethod(this, [this, errorMessage] { finishExport(errorMessage); }, Qt::QueuedConnection);
    });
}

void ExportDialog::finishExport(const QString& errorMessage) {
    setSaving(false);
    m_errorBanner->showMessage(errorMessage);
    if (errorMessage.isEmpty()) accept();
}

void ExportDialog::setSaving(bool isSaving) {
    m_saveButton->setText(isSaving ? "Saving…" : "Save…");
    for (QPushButton* button : {m_copyButton, m_saveButton})
        setDisabledReason(button, isSaving ? "The table is being saved." : "");
}

void copyTable(const Table& table) { QApplication::clipboard()->setText(toQString(formatAsTsv(table))); }

QStringList makeTableFileFilters(size_t firstFormatIndex) {
    QStringList filters;
    for (const ExportFormat& format : getExportFormats())
        filters << toQString(fmt::format("{} (*{})", format.label, format.extension));
    filters.move(static_cast<qsizetype>(firstFormatIndex), 0);
    return filters;
}

}  // namespace itsrec::ui
