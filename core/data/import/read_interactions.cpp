#include "data/import/raw_data.h"
#include "data/import/row_condition.h"
#include "util/random.h"

namespace itsrec {
namespace {

/// Collects item titles or descriptions from the interaction file, where they are repeated on every row of an item.
class InlineTextCollector {
public:
    InlineTextCollector(Column column, Strings& texts) : m_column(column), m_texts(texts) {}

    void collectText(ColumnMappedReader& reader, int32_t item) {
        const std::string_view cell = reader.hasColumn(m_column) ? reader.getCell(m_column) : "";
        if (cell.empty()) return;
        m_lastHashByItem.resize(std::max<size_t>(m_lastHashByItem.size(), item + 1));
        m_texts.resize(m_lastHashByItem.size());
        const uint64_t previousHash = m_lastHashByItem[item];
        m_lastHashByItem[item] = hash64(cell);
        m_repeatCount += previousHash != 0 ? 1 : 0;
        if (previousHash == m_lastHashByItem[item]) return;
        m_changeCount += previousHash != 0 ? 1 : 0;
        keepLongerText(m_texts[item], reader.getPlainTextCell(m_column));
    }

    /// Discards the texts if they vary between the rows of an item, unless the user mapped the column explicitly. Such
    /// a column describes the interaction, as a review title does, and could leak held-out text.
    void dropIfRowSpecific(const ImportContext& import) {
        const std::string key = getColumnKey(FileRole::Interactions, m_column);
        if (safeDivide(m_changeCount, m_repeatCount) < 0.25 || !import.settings.getStringList(key).empty()) return;
        m_texts.clear();
        import.report.notes.push_back(
            fmt::format("The {} column of the interaction file varies between the rows of an item, so it is not used "
                        "as item text. Set {} to this column to use it.",
                        toLowercase(getSettingSpec(key).label), key));
    }

private:
    Column m_column;
    Strings& m_texts;
    std::vector<uint64_t> m_lastHashByItem;
    int64_t m_repeatCount = 0;
    int64_t m_changeCount = 0;
};

}  // namespace

void readInteractions(const ImportContext& import, RawData& raw) {
    ColumnMappedReader reader(import, FileRole::Interactions);
    std::vector<RowCondition> exclusions;
    for (const std::string& text : import.options.excludeConditions)
        exclusions.emplace_back(text, reader.getTable().columns, reader.getFileName());
    const double userFraction = import.options.userFraction;
    TimeColumn times = reader.makeTimeColumn();
    std::array inlineTexts{InlineTextCollector(Column::Title, raw.titles),
                           InlineTextCollector(Column::Description, raw.descriptions)};
    raw.hasTimes = reader.hasColumn(Column::Timestamp);

    reader.forEachRow([&]() -> std::string {
        const std::string_view user = reader.getCell(Column::UserId);
        const std::string_view item = reader.getCell(Column::ItemId);
        const std::string_view review = reader.getCell(Column::ReviewText);
        const std::string_view votes = reader.getCell(Column::Votes);
        if (user.empty() || item.empty() || reader.isMalformed())
            return user.empty() ? "missing user id" : "missing item id";
        if (raw.hasTimes) {
            if (std::string reason = times.addTime(reader.getCell(Column::Timestamp), reader.getTable().line);
                !reason.empty())
                return reason;
        }

        RawRow& row = raw.rows.emplace_back(RawRow{.user = raw.users.add(user), .item = raw.items.add(item)});
        if (std::ranges::any_of(
                exclusions, [&](const RowCondition& condition) { return condition.matchesRow(reader.getTable()); })) {
            row.exclusionReason = ExclusionReason::ByCondition;
        } else if (userFraction < 1 && Random(hash64(user)).nextDouble() >= userFraction) {
            row.exclusionReason = ExclusionReason::ByUserSampling;
        } else {
            row.review = raw.addReview({}, review, votes, import.report.reviews);
        }
        for (InlineTextCollector& text : inlineTexts) text.collectText(reader, row.item);
        return {};
    });

    const std::vector<Time> timestamps = times.resolveTimes();
    for (size_t index = 0; index < timestamps.size(); ++index) raw.rows[index].time = timestamps[index];
    for (InlineTextCollector& text : inlineTexts) text.dropIfRowSpecific(import);
    raw.titles.resize(raw.items.size());
    raw.descriptions.resize(raw.items.size());
}

}  // namespace itsrec
