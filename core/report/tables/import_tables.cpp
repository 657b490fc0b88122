#include "report/tables/import_tables.h"

#include "data/amazon.h"

namespace itsrec {
namespace {

std::string formatImportPercentage(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

Table makeImportStatisticsTable(const DatasetRecord& record) {
    const ImportReport& report = record.report;
    Table table{.caption = record.source.getName(),
                .headers = {"Statistic", "This data"},
                .labels = {{"This data", "This dataset"}}};
    std::vector<Row> rows{
        {"Users", Cell::fromCount(report.users)},
        {"Items", Cell::fromCount(report.items)},
        {"Interactions", Cell::fromCount(report.interactions)},
        {"Mean per user", Cell::fromNumber(safeDivide(report.interactions, report.users), 2)},
        {"Max per user", Cell::fromCount(report.largestUsers.at(0).interactions)},
        {"Mean per item", Cell::fromNumber(safeDivide(report.interactions, report.items), 2)},
        {"Max per item", Cell::fromCount(report.mostPerItem)},
        {"Density (%)", Cell::fromNumber(100 * safeDivide(report.interactions, report.users * report.items), 3)},
    };
    if (isPaperDataset(record.source)) {
        table.headers.emplace_back("The paper's Table 1");
        constexpr std::array published{381'441.0, 126'300.0, 3'462'063.0, 9.08, 3'801.0, 27.41, 8'896.0, 0.007};
        for (size_t index = 0; index < rows.size(); ++index)
            rows[index].push_back(Cell::fromNumber(published.at(index), rows[index][1].decimals));
    }
    table.setRows(std::move(rows));
    return table;
}

Table makeFilterStepTable(const ImportReport& report) {
    Table table{.caption = "Counts after each filter step",
                .headers = {"Step", "Users", "Items", "Interactions", "Dropped"}};
    std::vector<Row> rows;
    int64_t previousCount = report.steps.at(0).interactions;
    for (const FilterStep& step : report.steps) {
        rows.push_back({step.name, Cell::fromCount(step.users), Cell::fromCount(step.items),
                        Cell::fromCount(step.interactions),
                        rows.empty() ? Cell() : Cell::fromCount(previousCount - step.interactions)});
        previousCount = step.interactions;
    }
    table.setRows(std::move(rows));
    return table;
}

Table makeSplitPreviewTable(const ImportReport& report) {
    Table table{.caption = "Sizes under each split method",
                .headers = {"Split", "Training rows", "Validation cases", "Test cases", "Tied targets", "No history",
                            "Reviews left out"},
                .labels = {{"Reviews left out", "Excluded reviews"}}};
    std::vector<Row> rows;
    for (const SplitPreview& split : report.splits) {
        rows.push_back({split.method, Cell::fromCount(split.training), Cell::fromCount(split.validation),
                        Cell::fromCount(split.test), Cell::fromCount(split.tiedTargets),
                        Cell::fromCount(split.withoutHistory), Cell::fromCount(split.reviewsLeftOut)});
    }
    table.setRows(std::move(rows));
    return table;
}

void addUnmatchedIdRows(const std::string& label, const UnmatchedIds& ids, std::vector<Row>& rows) {
    if (ids.count > 0)
        rows.push_back({label, Cell::fromCount(ids.count), fmt::format("{}", fmt::join(ids.examples, ", "))});
    if (ids.butForZeros == 0) return;
    rows.push_back({"Of those, differing only in leading zeros", Cell::fromCount(ids.butForZeros),
                    fmt::format("{}", fmt::join(ids.zeroExamples, ", "))});
}

Table makeImportFindingsTable(const ImportReport& report) {
    Table table{.caption = "Text, joins and users", .headers = {"Finding", "Count", "Detail"}, .notes = report.files};
    table.notes.insert(table.notes.end(), report.notes.begin(), report.notes.end());
    std::vector<Row> rows;
    for (const std::string& field : getTextFieldNames()) {
        rows.push_back({"Items with " + field, Cell::fromCount(report.text.at(field)),
                        formatImportPercentage(safeDivide(report.text.at(field), report.items)) + " of items"});
    }
    const auto addRowIfNonzero = [&](const char* label, int64_t count, const char* detail) {
        if (count > 0) rows.push_back({label, Cell::fromCount(count), detail});
    };
    addRowIfNonzero("Rejected rows", report.rejectedRows, "not loaded");
    addUnmatchedIdRows("Item ids missing from the item file", report.itemsWithoutRow, rows);
    addRowIfNonzero("Duplicate item rows", report.repeatedItemRows, "counted once");
    addRowIfNonzero("Reviews", report.reviews.kept, report.hasVotes ? "with votes" : "without votes");
    addRowIfNonzero("Duplicate reviews", report.reviews.repeated, "counted once");
    addRowIfNonzero("Unmatched reviews", report.reviews.unmatched, "about items that are not in the dataset");
    addUnmatchedIdRows("Reviewed item ids without interactions", report.reviewsWithoutItem, rows);
    addRowIfNonzero("Anonymous reviews", report.reviews.anonymous, "under leave_one_out, excluded for held-out items");
    addRowIfNonzero("Undated reviews", report.reviews.undated, "excluded under the time split");
    addRowIfNonzero("Late reviews", report.reviews.late, "after the training cutoff, so excluded under the time split");
    addRowIfNonzero("Unparsable votes", report.reviews.unreadableVotes, "counted as no votes");
    rows.push_back(
        {"Repeat interactions (%)", Cell::fromNumber(100 * report.repurchaseShare, 1), "of rows, before data.repeats"});
    rows.push_back(report.hasTimes
                       ? Row{"Tied timestamps (%)", Cell::fromNumber(100 * report.tiedShare, 1), "of interactions"}
                       : Row{"No timestamps", {}, "the row order is used as the interaction order"});
    Strings activeUsers;
    for (const LargeUser& user : report.largestUsers)
        activeUsers.push_back(fmt::format("{} ({})", user.id, formatCount(user.interactions)));
    rows.push_back({"Most active users", {}, fmt::format("{}", fmt::join(activeUsers, ", "))});
    table.setRows(std::move(rows));
    return table;
}

Table makeRejectedRowTable(const ImportReport& report) {
    Table table{.caption = "Rejected rows", .headers = {"File", "Line", "Reason"}};
    std::vector<Row> rows;
    for (const RejectedRow& row : report.rejected) rows.push_back({row.file, Cell::fromCount(row.line), row.reason});
    if (report.rejectedRows > std::ssize(rows))
        table.caption +=
            fmt::format(": the first {} of {}", formatCount(std::ssize(rows)), formatCount(report.rejectedRows));
    table.setRows(std::move(rows));
    return table;
}

}  // namespace

ImportTables::ImportTables(const DatasetRecord& record)
    : statistics(makeImportStatisticsTable(record)),
      steps(makeFilterStepTable(record.report)),
      splits(makeSplitPreviewTable(record.report)),
      findings(makeImportFindingsTable(record.report)),
      rejected(makeRejectedRowTable(record.report)) {}

}  // namespace itsrec
