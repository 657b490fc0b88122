#include "support/fixtures.h"

#include <archive.h>
#include <archive_entry.h>
#include <arrow/api.h>
#include <arrow/io/compressed.h>
#include <arrow/io/memory.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/writer.h>
#include <xlsxwriter.h>

namespace itsrec::test {
namespace {

void checkArrowStatus(const arrow::Status& status) {
    if (!status.ok()) throw RuntimeError("{}", status.ToString());
}

}  // namespace

std::string toCsv(const Cells& cells, char separator) {
    std::string text;
    for (const Strings& row : cells) {
        for (const std::string& cell : row) {
            const bool needsQuotes = cell.find_first_of({separator, '"', '\n'}) != std::string::npos;
            text += (needsQuotes ? '"' + QString::fromStdString(cell).replace('"', "\"\"").toStdString() + '"' : cell) +
                    separator;
        }
        text.back() = '\n';
    }
    return text;
}

std::string toJsonLines(const Cells& cells) {
    std::string text;
    for (const Strings& row : std::span(cells).subspan(1)) {
        Json object;
        for (size_t column = 0; column < row.size(); ++column) {
            const auto number = parseNumber<int64_t>(row[column]);
            object[cells[0][column]] = number ? Json(*number) : Json(row[column]);
        }
        text += object.dump(-1, ' ', /*ensure_ascii=*/true) + '\n';
    }
    return text;
}

std::string toParquet(const Cells& cells) {
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    for (size_t column = 0; column < cells[0].size(); ++column) {
        arrow::StringBuilder texts;
        arrow::TimestampBuilder times(arrow::timestamp(arrow::TimeUnit::MILLI, "UTC"), arrow::default_memory_pool());
        const bool isTime = cells[0][column] == "time";
        for (const Strings& row : std::span(cells).subspan(1))
            checkArrowStatus(isTime ? times.Append(1000 * std::stoll(row[column])) : texts.Append(row[column]));
        arrays.push_back(*(isTime ? times.arrow::ArrayBuilder::Finish() : texts.arrow::ArrayBuilder::Finish()));
        fields.push_back(arrow::field(cells[0][column], arrays.back()->type()));
    }
    const auto sink = *arrow::io::BufferOutputStream::Create();
    checkArrowStatus(parquet::arrow::WriteTable(*arrow::Table::Make(arrow::schema(fields), arrays),
                                                arrow::default_memory_pool(), sink, 100));
    return (*sink->Finish())->ToString();
}

std::string compressBytes(std::string_view bytes, const std::string& codec) {
    const auto compressor = *arrow::util::Codec::Create(*arrow::util::Codec::GetCompressionType(codec));
    const auto sink = *arrow::io::BufferOutputStream::Create();
    const auto stream = *arrow::io::CompressedOutputStream::Make(compressor.get(), sink);
    checkArrowStatus(stream->Write(bytes.data(), std::ssize(bytes)));
    checkArrowStatus(stream->Close());
    return (*sink->Finish())->ToString();
}

std::string makeZipArchive(const std::vector<std::pair<std::string, std::string>>& members) {
    std::string bytes(1 << 20, '\0');
    size_t size = 0;
    archive* zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_open_memory(zip, bytes.data(), bytes.size(), &size);
    for (const auto& [name, content] : members) {
        archive_entry* entry = archive_entry_new();
        archive_entry_set_pathname(entry, name.c_str());
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_write_header(zip, entry);
        archive_write_data(zip, content.data(), content.size());
        archive_entry_free(entry);
    }
    archive_write_free(zip);
    return bytes.substr(0, size);
}

fs::path writeWorkbook(const fs::path& file, const std::vector<std::pair<std::string, Cells>>& sheets) {
    fs::create_directories(file.parent_path());
    lxw_workbook* workbook = workbook_new(file.c_str());
    lxw_format* date = workbook_add_format(workbook);
    format_set_num_format(date, "dd/mm/yyyy hh:mm:ss");
    for (const auto& [name, cells] : sheets) {
        lxw_worksheet* sheet = workbook_add_worksheet(workbook, name.c_str());
        for (lxw_row_t row = 0; row < cells.size(); ++row) {
            for (lxw_col_t column = 0; column < static_cast<lxw_col_t>(cells[row].size()); ++column) {
                const std::string& text = cells[row][column];
                const auto number = parseNumber<int64_t>(text);
                if (!number || std::to_string(*number) != text) {
                    worksheet_write_string(sheet, row, column, text.c_str(), nullptr);
                } else if (column < cells[0].size() && cells[0][column] == "time") {
                    worksheet_write_number(sheet, row, column, 25569 + safeDivide(*number, 86'400), date);
                } else {
                    worksheet_write_number(sheet, row, column, static_cast<double>(*number), nullptr);
                }
            }
        }
    }
    workbook_close(workbook);
    return file;
}

}  // namespace itsrec::test
