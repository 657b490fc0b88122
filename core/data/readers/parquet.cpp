#include <arrow/api.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <cmath>
#include <deque>

#include "data/readers/format_readers.h"
#include "data/readers/limits.h"

namespace itsrec {
namespace {

std::string formatArrowScalar(const arrow::Scalar& value) {
    if (!value.is_valid) return {};
    if (const auto* dictionary = dynamic_cast<const arrow::DictionaryScalar*>(&value))
        return formatArrowScalar(**dictionary->GetEncodedValue());
    if (const auto* number = dynamic_cast<const arrow::DoubleScalar*>(&value)) {
        return std::isnan(number->value) ? "" : fmt::format("{}", number->value);
    }
    const auto* list = dynamic_cast<const arrow::BaseListScalar*>(&value);
    if (list == nullptr) return value.ToString();
    Strings parts;
    for (int64_t index = 0; index < list->value->length(); ++index)
        parts.push_back(formatArrowScalar(**list->value->GetScalar(index)));
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, arrow::is_numeric(list->value->type_id()) ? ", " : " "));
}

class ParquetTable : public TableReader {
public:
    explicit ParquetTable(OpenedFile& file)
        : m_fileName(file.text->getFileName()), m_fileSize(static_cast<int64_t>(fs::file_size(file.options.file))) {
        formatName = "Parquet";
        std::shared_ptr<arrow::io::RandomAccessFile> source;
        if (readFirstBytes(file.options.file, 4) == "PAR1") {
            source = unwrapResult(arrow::io::ReadableFile::Open(file.options.file.string()));
        } else {
            source =
                std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::string(file.text->peekAll())));
        }
        parquet::ArrowReaderProperties properties;
        properties.set_batch_size(8192);
        properties.set_pre_buffer(false);
        parquet::arrow::FileReaderBuilder builder;
        checkStatus(builder.Open(source));
        m_fileReader = unwrapResult(builder.properties(properties)->Build());
        checkCompressionRatio(*m_fileReader->parquet_reader()->metadata());
        m_batchReader = unwrapResult(m_fileReader->GetRecordBatchReader());
        columns = m_batchReader->schema()->field_names();
    }

    bool readNextRow() override {
        m_formattedCells.clear();
        for (++m_rowIndex; !m_batch || m_rowIndex >= m_batch->num_rows(); m_rowIndex = 0) {
            checkStatus(m_batchReader->ReadNext(&m_batch));
            if (!m_batch) return false;
            checkStatus(m_batch->ValidateFull());
            m_arrays = m_batch->columns();
        }
        ++line;
        return true;
    }

    std::string_view getCell(int column) override {
        const arrow::Array& array = *m_arrays[column];
        if (array.IsNull(m_rowIndex)) return {};
        switch (array.type_id()) {
            case arrow::Type::STRING:
                return trimWhitespace(static_cast<const arrow::StringArray&>(array).GetView(m_rowIndex));
            case arrow::Type::LARGE_STRING:
                return trimWhitespace(static_cast<const arrow::LargeStringArray&>(array).GetView(m_rowIndex));
            case arrow::Type::INT64:
                return m_formattedCells.emplace_back(
                    std::to_string(static_cast<const arrow::Int64Array&>(array).Value(m_rowIndex)));
            default:
                return trimWhitespace(
                    m_formattedCells.emplace_back(formatArrowScalar(*unwrapResult(array.GetScalar(m_rowIndex)))));
        }
    }

    int64_t getFilePosition() const override {
        return static_cast<int64_t>(safeDivide(line, m_rowCount) * static_cast<double>(m_fileSize));
    }

private:
    void checkCompressionRatio(const parquet::FileMetaData& metadata) {
        m_rowCount = metadata.num_rows();
        double decompressedBytes = 0;
        for (int group = 0; group < metadata.num_row_groups(); ++group)
            decompressedBytes += static_cast<double>(metadata.RowGroup(group)->total_byte_size());
        if (std::max(decompressedBytes, 8 * static_cast<double>(m_rowCount)) <=
            static_cast<double>(limits::decompressionAllowanceBytes + (limits::maxCompressionRatio * m_fileSize)))
            return;
        throw InputError("{} decompresses to more than {} times its size, which is the limit.", m_fileName,
                         limits::maxCompressionRatio);
    }

    void checkStatus(const arrow::Status& status) const {
        if (!status.ok()) throw InputError("{} is truncated or corrupt ({}).", m_fileName, status.message());
    }

    template <typename Value>
    Value unwrapResult(arrow::Result<Value> result) const {
        checkStatus(result.status());
        return std::move(result).ValueUnsafe();
    }

    std::string m_fileName;
    int64_t m_fileSize;
    int64_t m_rowCount = 0;
    std::unique_ptr<parquet::arrow::FileReader> m_fileReader;
    std::unique_ptr<arrow::RecordBatchReader> m_batchReader;
    std::shared_ptr<arrow::RecordBatch> m_batch;
    arrow::ArrayVector m_arrays;
    int64_t m_rowIndex = 0;
    std::deque<std::string> m_formattedCells;
};

}  // namespace

std::unique_ptr<TableReader> openParquet(OpenedFile& file) {
    if (!file.head.starts_with("PAR1")) return nullptr;
    return std::make_unique<ParquetTable>(file);
}

}  // namespace itsrec
