#include <xlsxwriter.h>

#include <future>
#include <map>
#include <thread>

#include "report/writers/export.h"
#include "util/platform.h"

namespace itsrec {
namespace {

void checkXlsxError(lxw_error error) {
    if (error != LXW_NO_ERROR) throw RuntimeError("Cannot write the workbook: {}", lxw_strerror(error));
}

using WorkbookPointer = std::unique_ptr<lxw_workbook, decltype(&lxw_workbook_free)>;

/// Writes `workbook` to `file`, which must not exist yet. workbook_close() serialises and compresses all cells, takes
/// seconds for a large table and cannot be interrupted, so it runs on a thread that a cancelled export abandons.
void saveWorkbook(WorkbookPointer workbook, const fs::path& file, const TaskContext& context) {
    const ProgressReporter progress(context, "Compressing the workbook");
    std::packaged_task<lxw_error()> closeWorkbook([ownedWorkbook = std::move(workbook)]() mutable {
        const Utf8Locale localeGuard;  // libxlsxwriter formats numbers in the locale of the calling thread.
        return workbook_close(ownedWorkbook.release());
    });
    std::future<lxw_error> result = closeWorkbook.get_future();
    std::thread(std::move(closeWorkbook)).detach();
    while (result.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
        // Cancelling before the thread has created the file would leave it behind after the caller's cleanup.
        if (fs::exists(file)) context.throwIfCancelled();
    }
    checkXlsxError(result.get());
}

class SheetWriter {
public:
    explicit SheetWriter(lxw_workbook* workbook)
        : m_workbook(workbook), m_sheet(workbook_add_worksheet(workbook, "Table")) {}

    /// Appends a row. Text is written as string cells, which a spreadsheet never evaluates as formulas.
    void addRow(const Row& cells) {
        for (lxw_col_t column = 0; column < static_cast<lxw_col_t>(cells.size()); ++column) {
            const Cell& cell = cells[column];
            checkXlsxError(
                cell.number
                    ? worksheet_write_number(m_sheet, m_rowIndex, column, *cell.number, getCellFormat(cell))
                    : worksheet_write_string(m_sheet, m_rowIndex, column, cell.text.c_str(), getCellFormat(cell)));
        }
        ++m_rowIndex;
    }

    /// Appends a frozen header row, and sizes the columns for the first 100 rows of `table`.
    void addHeader(const Table& table) {
        Row cells(table.headers.begin(), table.headers.end());
        std::vector<size_t> widths;
        for (Cell& cell : cells) {
            cell.isBold = true;
            widths.push_back(std::max<size_t>(cell.text.size(), 8));
        }
        for (int64_t index = 0; index < std::min<int64_t>(table.rowCount, 100); ++index) {
            std::ranges::transform(widths, table.row(index), widths.begin(),
                                   [](size_t width, const Cell& cell) { return std::max(width, cell.text.size()); });
        }
        for (lxw_col_t column = 0; column < static_cast<lxw_col_t>(widths.size()); ++column) {
            worksheet_set_column(m_sheet, column, column, static_cast<double>(std::min<size_t>(widths[column], 60) + 2),
                                 nullptr);
        }
        worksheet_freeze_panes(m_sheet, 1, 1);
        addRow(cells);
    }

private:
    lxw_format* getCellFormat(const Cell& cell) {
        lxw_format*& format = m_formats[{cell.decimals, cell.isBold}];
        if (format != nullptr) return format;
        format = workbook_add_format(m_workbook);
        if (cell.decimals > 0) format_set_num_format(format, ("0." + std::string(cell.decimals, '0')).c_str());
        if (cell.isBold) format_set_bold(format);
        return format;
    }

    lxw_workbook* m_workbook;
    lxw_worksheet* m_sheet;
    lxw_row_t m_rowIndex = 0;
    std::map<std::pair<int, bool>, lxw_format*> m_formats;
};

}  // namespace

void writeXlsx(const Table& table, const fs::path& file, const TaskContext& context) {
    const Table exported = table.toMachineReadable();
    if (exported.rowCount + std::ssize(exported.notes) + 3 > LXW_ROW_MAX || exported.headers.size() > LXW_COL_MAX) {
        throw InputError("A worksheet cannot hold {} of {}. Export the table as CSV.",
                         pluralize(exported.rowCount, "row"), pluralize(std::ssize(exported.headers), "column"));
    }
    OutputFile(file).close();  // Unlike libxlsxwriter, this reports why a directory is not writable.
    fs::remove(file);
    WorkbookPointer workbook(workbook_new(file.c_str()), lxw_workbook_free);
    SheetWriter sheet(workbook.get());
    sheet.addHeader(exported);
    exported.forEachRow(context, [&](const Row& row) { sheet.addRow(row); });
    sheet.addRow({});
    sheet.addRow({exported.caption});
    for (const std::string& note : exported.notes) sheet.addRow({note});
    saveWorkbook(std::move(workbook), file, context);
}

}  // namespace itsrec
