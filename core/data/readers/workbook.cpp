#include <cmath>
#include <map>
#include <regex>

#include "data/readers/format_readers.h"
#include "data/readers/grid.h"
#include "data/readers/xml_reader.h"

// Cell values are read from the XML as text, so that no id or timestamp loses precision in a numeric type.

namespace itsrec {
namespace {

/// Replaces the escapes that Excel uses for control characters, such as _x000D_, with spaces.
std::string stripExcelEscapes(const std::string& text) {
    static const std::regex escapePattern("_x00[01][0-9A-F]_");
    return text.find("_x00") == std::string::npos ? text : std::regex_replace(text, escapePattern, " ");
}

/// Returns the value of the current cell or shared string: its number, or its concatenated text runs without phonetic
/// annotations.
std::string readCellValue(XmlReader& xml) {
    std::string value;
    for (const auto depth = xml.getContentDepth(); depth && xml.readNextElement(*depth);) {
        if (xml.hasName("rPh")) xml.readText();
        if (xml.hasName("t") || xml.hasName("v")) value += xml.readText();
    }
    return stripExcelEscapes(value);
}

bool isDateFormat(int id, std::string_view code) {
    if (code.empty()) return (id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    const std::string lowercaseCode = toLowercase(code);
    return lowercaseCode.find("yy") != std::string::npos || lowercaseCode.find("mmm") != std::string::npos;
}

struct CellStyle {
    bool isDate = false;
    bool isTime = false;
    size_t minDigits = 0;  ///< Non-zero for a zero-padding format such as 000000, which ids use.
};

std::vector<CellStyle> readStyles(XmlReader xml) {
    std::map<std::string, std::string> formatCodes;
    std::vector<CellStyle> styles;
    while (xml.readNextElement()) {
        if (xml.hasName("numFmt")) formatCodes[xml.getAttribute("numFmtId")] = xml.getAttribute("formatCode");
        for (const auto depth = xml.hasName("cellXfs") ? xml.getContentDepth() : std::nullopt;
             depth && xml.readNextElement(*depth);) {
            if (!xml.hasName("xf")) continue;
            const std::string& code = formatCodes[xml.getAttribute("numFmtId")];
            const int id = parseNumber<int>(xml.getAttribute("numFmtId")).value_or(0);
            styles.push_back(
                {.isDate = isDateFormat(id, code),
                 .isTime = (id >= 18 && id <= 21) || toLowercase(code).find("h:mm") != std::string::npos,
                 .minDigits = code.size() < 40 && code.find_first_not_of('0') == std::string::npos ? code.size() : 0});
        }
    }
    return styles;
}

struct Workbook {
    Strings sheetNames;
    Strings sheetMembers;
    bool uses1904Epoch = false;
};

Workbook readWorkbook(const fs::path& file) {
    std::map<std::string, std::string> targets;
    for (XmlReader xml(file, "xl/_rels/workbook.xml.rels"); xml.readNextElement();)
        targets[xml.getAttribute("Id")] = xml.getAttribute("Target");

    Workbook workbook;
    for (XmlReader xml(file, "xl/workbook.xml"); xml.readNextElement();) {
        if (xml.hasName("workbookPr"))
            workbook.uses1904Epoch |= contains(Strings{"1", "true"}, xml.getAttribute("date1904"));
        if (!xml.hasName("sheet")) continue;
        const std::string& target = targets[xml.getAttribute("id")];
        const std::string member = target.starts_with('/') ? target.substr(1) : "xl/" + target;
        XmlReader sheet(file, member);
        // List only sheets that contain a value, because new workbooks include empty default sheets.
        while (sheet.readNextElement()) {
            if (!sheet.hasName("v") && !sheet.hasName("t")) continue;
            workbook.sheetNames.push_back(xml.getAttribute("name"));
            workbook.sheetMembers.push_back(member);
            break;
        }
    }
    return workbook;
}

class SheetSource : public GridSource {
public:
    SheetSource(const fs::path& file, const Strings& members, const Workbook& workbook, size_t sheet)
        : m_xml(file, workbook.sheetMembers[sheet]), m_daysBefore1970(workbook.uses1904Epoch ? 24107 : 25569) {
        if (contains(members, "xl/styles.xml")) m_styles = readStyles({file, "xl/styles.xml"});
        if (!contains(members, "xl/sharedStrings.xml")) return;
        for (XmlReader xml(file, "xl/sharedStrings.xml"); xml.readNextElement();) {
            if (xml.hasName("si")) m_sharedStrings.push_back(readCellValue(xml));
        }
    }

    bool readRow(GridRow& row) override {
        do {
            if (!m_xml.readNextElement()) return false;
        } while (!m_xml.hasName("row"));
        m_line = parseNumber<int32_t>(m_xml.getAttribute("r")).value_or(m_line + 1);
        row.line = m_line;
        row.cells.clear();
        for (const auto depth = m_xml.getContentDepth(); depth && m_xml.readNextElement(*depth);) {
            if (!m_xml.hasName("c")) continue;
            row.cells.resize(std::max(row.cells.size(), parseColumnIndex(m_xml.getAttribute("r"))));
            row.cells.push_back(readCell());
        }
        return true;
    }

    int64_t getFilePosition() const override { return m_xml.getFilePosition(); }

private:
    /// Returns the 0-based column index of a cell `reference`: 27 for "AB12".
    static size_t parseColumnIndex(std::string_view reference) {
        size_t column = 0;
        for (const char letter : reference.substr(0, 3)) {
            if (letter >= 'A' && letter <= 'Z') column = (column * 26) + (letter - 'A') + 1;
        }
        return std::max<size_t>(column, 1) - 1;
    }

    std::string readCell() {
        const std::string type = m_xml.getAttribute("t");
        const size_t style = parseNumber<size_t>(m_xml.getAttribute("s")).value_or(0);
        std::string value = readCellValue(m_xml);
        if (type == "s") {
            const size_t index = parseNumber<size_t>(value).value_or(m_sharedStrings.size());
            return index < m_sharedStrings.size() ? m_sharedStrings[index] : "";
        }
        if (type == "b") return value == "1" ? "true" : "false";
        if (type == "e") return {};
        const auto number = type.empty() || type == "n" ? parseNumber<double>(value) : std::nullopt;
        return number ? formatNumericCell(*number, value, style < m_styles.size() ? m_styles[style] : CellStyle())
                      : value;
    }

    std::string formatNumericCell(double number, const std::string& rawText, const CellStyle& style) const {
        if ((style.isDate || style.isTime) && number >= 0 && number < 3e6) {
            using namespace std::chrono;
            const sys_time<milliseconds> time{milliseconds(std::llround((number - m_daysBefore1970) * 86'400'000))};
            const year_month_day date(floor<days>(time));
            const hh_mm_ss timeOfDay(time - floor<days>(time));
            std::string timeText =
                fmt::format("{:02}:{:02}:{:02}.{:03}", timeOfDay.hours().count(), timeOfDay.minutes().count(),
                            timeOfDay.seconds().count(), timeOfDay.subseconds().count());
            if (number < 1) return timeText;
            const std::string dateText =
                fmt::format("{}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
            return timeOfDay.to_duration().count() == 0 ? dateText : dateText + ' ' + timeText;
        }
        const bool isInteger = number == std::floor(number) && std::abs(number) < 1e15;
        return isInteger ? fmt::format("{:0{}}", static_cast<int64_t>(number), std::max<size_t>(style.minDigits, 1))
                         : rawText;
    }

    XmlReader m_xml;
    double m_daysBefore1970;
    std::vector<CellStyle> m_styles;
    Strings m_sharedStrings;
    int64_t m_line = 0;
};

}  // namespace

std::unique_ptr<TableReader> openWorkbook(const ReadOptions& options, const Strings& members) {
    const Workbook workbook = readWorkbook(options.file);
    auto source =
        std::make_unique<SheetSource>(options.file, members, workbook, selectSheet(options, workbook.sheetNames));
    auto table = readGrid(std::move(source), options, options.file.filename().string(), "");
    table->sheets = workbook.sheetNames;
    return table;
}

}  // namespace itsrec
