#include "data/import/raw_data.h"

// Reads the item file and the review file, and joins them to the interactions by item id.

namespace itsrec {
namespace {

constexpr size_t maxUnmatchedExamples = 10;

/// Returns `id` without leading zeros, as a spreadsheet exports it after converting it to a number.
std::string_view stripLeadingZeros(std::string_view id) {
    return id.substr(std::min(id.find_first_not_of('0'), id.size() - 1));
}

/// Returns the count and examples of `unmatchedIds`, and of those that would match `otherIdsWithoutZeros` (the other
/// file's ids) if leading zeros were ignored.
UnmatchedIds summarizeUnmatchedIds(Strings unmatchedIds, const StringInterner& otherIdsWithoutZeros) {
    std::ranges::sort(unmatchedIds);
    UnmatchedIds unmatched{.count = std::ssize(unmatchedIds)};
    for (const std::string& id : unmatchedIds) {
        if (unmatched.examples.size() < maxUnmatchedExamples) unmatched.examples.push_back(id);
        if (!otherIdsWithoutZeros.find(stripLeadingZeros(id))) continue;
        ++unmatched.butForZeros;
        if (unmatched.zeroExamples.size() < maxUnmatchedExamples) unmatched.zeroExamples.push_back(id);
    }
    return unmatched;
}

InputError makeNoMatchError(const ColumnMappedReader& reader, FileRole role, std::string_view exampleId,
                            const RawData& raw, const UnmatchedIds& unmatched) {
    const std::string advice =
        unmatched.butForZeros > 0
            ? fmt::format("{} would match if leading zeros were ignored; spreadsheets often remove them.",
                          pluralize(unmatched.butForZeros, "id"))
            : fmt::format("Check that the files belong to the same dataset, and check {}.",
                          getColumnKey(role, Column::ItemId));
    return InputError(
        "No item id in {} (for example {}) matches an item id in the interaction file (for example {}). {}",
        reader.getFileName(), quoteTruncated(exampleId), quoteTruncated(raw.items[0]), advice);
}

std::string normalizeAuthorId(std::string_view id) {
    return toLowercase(stripLeadingZeros(id.ends_with(".0") && id.size() > 2 ? id.substr(0, id.size() - 2) : id));
}

/// Maps a review's author id to a user index. An id that matches a user only after normalisation may belong to that
/// user, so it resolves to Review::anonymous to prevent leakage.
class AuthorResolver {
public:
    explicit AuthorResolver(const StringInterner& users) : m_users(users) {
        for (int32_t user = 0; user < users.size(); ++user) m_normalizedIds.add(normalizeAuthorId(users[user]));
    }

    UserIndex resolveAuthor(std::string_view id) const {
        if (const auto user = m_users.find(id)) return *user;
        const std::string lowercaseId = toLowercase(id);
        const bool isAnonymous = id.empty() || contains(std::array{"anonymous", "anon", "guest", "unknown", "n/a", "na",
                                                                   "null", "none", "-"},
                                                        lowercaseId);
        return isAnonymous || m_normalizedIds.find(normalizeAuthorId(id)) ? Review::anonymous : Review::externalAuthor;
    }

private:
    const StringInterner& m_users;
    StringInterner m_normalizedIds;
};

}  // namespace

void readItems(const ImportContext& import, RawData& raw) {
    ColumnMappedReader reader(import, FileRole::Items);
    std::vector<bool> hasItemRow(raw.items.size());
    StringInterner unknownItems;
    std::string firstId;
    reader.forEachRow([&]() -> std::string {
        const std::string_view id = reader.getCell(Column::ItemId);
        if (id.empty()) return "missing item id";
        if (firstId.empty()) firstId = id;
        const auto item = raw.items.find(id);
        if (!item) {
            unknownItems.add(stripLeadingZeros(id));
            return {};
        }
        if (hasItemRow[*item]) ++import.report.repeatedItemRows;
        hasItemRow[*item] = true;
        keepLongerText(raw.titles[*item], reader.getPlainTextCell(Column::Title));
        keepLongerText(raw.descriptions[*item], reader.getPlainTextCell(Column::Description));
        return {};
    });

    Strings unmatchedIds;
    for (int32_t item = 0; item < raw.items.size(); ++item) {
        if (!hasItemRow[item]) unmatchedIds.push_back(raw.items[item]);
    }
    import.report.itemsWithoutRow = summarizeUnmatchedIds(std::move(unmatchedIds), unknownItems);
    const UnmatchedIds& unmatched = import.report.itemsWithoutRow;
    if (unmatched.count == raw.items.size()) throw makeNoMatchError(reader, FileRole::Items, firstId, raw, unmatched);
    if (!reader.hasColumn(Column::Title) && !reader.hasColumn(Column::Description)) {
        throw InputError(
            "{} has no title or description column with a recognised name. Its columns are {}. Set data.columns.title "
            "or data.columns.description.",
            reader.getFileName(), fmt::join(reader.getTable().columns, ", "));
    }
}

void readReviews(const ImportContext& import, RawData& raw) {
    ColumnMappedReader reader(import, FileRole::Reviews);
    const AuthorResolver authors(raw.users);
    TimeColumn times = reader.makeTimeColumn();
    std::vector<int32_t> reviewIndices;
    StringInterner unknownItems;
    bool hasMatch = false;
    raw.hasInlineReviews = false;

    reader.forEachRow([&]() -> std::string {
        const std::string_view id = reader.getCell(Column::ItemId);
        const std::string_view text = reader.getCell(Column::ReviewText);
        if (id.empty() || reader.isMalformed()) return "missing item id";
        if (const std::string_view time = reader.getCell(Column::Timestamp); time.empty()) {
            times.addMissing();
        } else if (std::string reason = times.addTime(time, reader.getTable().line); !reason.empty()) {
            return reason;
        }
        const auto item = raw.items.find(id);
        hasMatch = hasMatch || item;
        if (!item) {
            unknownItems.add(id);
            ++import.report.reviews.unmatched;
        }
        const UserIndex author = authors.resolveAuthor(reader.getCell(Column::UserId));
        reviewIndices.push_back(item ? raw.addReview({.item = *item, .user = author}, text,
                                                     reader.getCell(Column::Votes), import.report.reviews)
                                     : -1);
        return {};
    });

    const std::vector<Time> timestamps = times.resolveTimes();
    for (size_t index = 0; index < timestamps.size(); ++index) {
        if (reviewIndices[index] >= 0) raw.reviews[reviewIndices[index]].time = timestamps[index];
    }
    // If no author matches a user, the two files use different id schemes, and any review may belong to any user.
    if (std::ranges::none_of(raw.reviews, [](const Review& review) { return review.user >= 0; })) {
        for (Review& review : raw.reviews) review.user = Review::anonymous;
    }

    StringInterner itemIdsWithoutZeros;
    for (int32_t item = 0; item < raw.items.size(); ++item) itemIdsWithoutZeros.add(stripLeadingZeros(raw.items[item]));
    Strings unmatchedIds;
    for (int32_t unknownIndex = 0; unknownIndex < unknownItems.size(); ++unknownIndex)
        unmatchedIds.push_back(unknownItems[unknownIndex]);
    import.report.reviewsWithoutItem = summarizeUnmatchedIds(std::move(unmatchedIds), itemIdsWithoutZeros);
    if (!hasMatch)
        throw makeNoMatchError(reader, FileRole::Reviews, unknownItems[0], raw, import.report.reviewsWithoutItem);
}

}  // namespace itsrec
