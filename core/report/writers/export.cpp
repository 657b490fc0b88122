#include "report/writers/export.h"

namespace itsrec {

const std::vector<ExportFormat>& getExportFormats() {
    static const std::vector<ExportFormat> formats{
        {".csv", "CSV", writeCsv},          {".xlsx", "Excel workbook", writeXlsx}, {".tex", "LaTeX", writeLatex},
        {".md", "Markdown", writeMarkdown}, {".json", "JSON", writeJson},
    };
    return formats;
}

void exportTable(const Table& table, const fs::path& file, const TaskContext& context) {
    Strings extensions;
    for (const ExportFormat& format : getExportFormats()) {
        if (format.extension == toLowercase(file.extension().string())) {
            replaceFile(file, [&](const fs::path& path) {
                format.write(table, path, context);
                context.throwIfCancelled();
            });
            return;
        }
        extensions.push_back(format.extension);
    }
    throw InputError("Cannot infer the export format of {} from its extension. Use {}.", file.filename().string(),
                     fmt::join(extensions, ", "));
}

}  // namespace itsrec
