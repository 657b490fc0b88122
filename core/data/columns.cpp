#include "data/columns.h"

namespace itsrec {
namespace {

/// Returns `name` in lower case, without punctuation or a RecBole type suffix: "User ID", "user_id" and "user_id:token"
/// all become "userid".
std::string normalizeColumnName(std::string_view name) {
    for (const std::string_view typeSuffix : {":token", ":token_seq", ":float", ":float_seq"}) {
        if (name.ends_with(typeSuffix)) name.remove_suffix(typeSuffix.size());
    }
    std::string normalized = toLowercase(name);
    std::erase_if(normalized, [](char c) { return !isLetter(c) && !isDigit(c) && (c & 0x80) == 0; });
    return normalized;
}

/// Column aliases in descending priority. The first tier with a match is used, so an id column takes precedence over a
/// name column.
using AliasTiers = std::vector<Strings>;

const AliasTiers& getColumnAliases(Column column) {
    static const std::array<AliasTiers, columnTypeCount> aliases{
        AliasTiers{{"userkey"},
                   {"userid", "reviewerid", "customerid", "clientid", "buyerid", "shopperid", "memberid", "visitorid",
                    "custid", "uid", "customerno", "customernumber"},
                   {"user", "customer", "reviewer", "client", "buyer", "shopper", "authorid", "accountid"},
                   {"username", "author", "sessionid"}},
        AliasTiers{{"itemkey"},
                   {"parentasin"},
                   {"itemid", "asin", "productid", "sku", "movieid", "articleid", "bookid", "stockcode", "productcode",
                    "itemcode", "productsku", "iid", "isbn", "businessid", "trackid"},
                   {"item", "product", "article", "movie"}},
        AliasTiers{{"unixreviewtime"},
                   {"timestamp", "time", "date", "datetime", "ts", "unixtime", "eventtime", "orderdate", "ordertime",
                    "orderedat", "purchasedate", "purchasetime", "purchasedat", "invoicedate", "transactiondate",
                    "createdat", "reviewdate", "reviewedat", "reviewtime"}},
        AliasTiers{{"reviewtext", "review", "reviewbody"}, {"text", "comment", "body"}},
        AliasTiers{{"vote", "votes", "helpful", "helpfulvote", "helpfulvotes", "helpfulcount", "helpfulness",
                    "helpfulnessnumerator", "upvotes", "likes"}},
        AliasTiers{
            {"itemtitle", "producttitle", "movietitle", "booktitle"}, {"title"}, {"productname", "itemname"}, {"name"}},
        AliasTiers{{"itemdescription", "productdescription"}, {"description", "desc"}},
    };
    return aliases.at(static_cast<size_t>(column));
}

std::string getColumnName(Column column) {
    return std::array{"user", "item", "time", "review", "votes", "title", "description"}.at(
        static_cast<size_t>(column));
}

std::string formatColumnList(const Strings& header) {
    constexpr size_t maxListedColumns = 40;
    Strings names;
    for (const std::string& name : std::span(header).first(std::min(maxListedColumns, header.size())))
        names.push_back(quoteTruncated(name));
    return fmt::format("Its columns are {}{}.", fmt::join(names, ", "),
                       header.size() > maxListedColumns ? " and more" : "");
}

Strings getConfiguredColumnNames(const Settings& settings, const std::string& key) {
    if (settings.getValue(key).is_array()) return settings.getStringList(key);
    return settings.getString(key).empty() ? Strings() : Strings{settings.getString(key)};
}

std::vector<int> findColumnIndices(const Strings& header, const Strings& names) {
    std::vector<int> matches;
    for (int index = 0; index < std::ssize(header); ++index) {
        if (contains(names, normalizeColumnName(header[index]))) matches.push_back(index);
    }
    return matches;
}

AliasTiers getCandidateColumnNames(FileRole role, Column column, const Settings& settings) {
    AliasTiers tiers = getColumnAliases(column);
    const std::string interactionKey = getColumnKey(FileRole::Interactions, column);
    if (getColumnKey(role, column) != interactionKey) {
        // A joined file often uses the same column name as the interaction file.
        Strings interactionColumnNames = getConfiguredColumnNames(settings, interactionKey);
        for (std::string& name : interactionColumnNames) name = normalizeColumnName(name);
        tiers.insert(tiers.begin(), interactionColumnNames);
    }
    if (role == FileRole::Items && column == Column::ItemId) tiers.push_back({"id"});
    // In an interaction file, "name" may be the user's name rather than the item's title.
    if (role == FileRole::Interactions && column == Column::Title) tiers.pop_back();
    return tiers;
}

}  // namespace

std::vector<Column> getRoleColumns(const DataSource& source, FileRole role) {
    using enum Column;
    if (role == FileRole::Items) return {ItemId, Title, Description};
    std::vector columns{UserId, ItemId, Timestamp};
    if (role == FileRole::Reviews || source.reviews.empty()) columns.insert(columns.end(), {ReviewText, Votes});
    if (role == FileRole::Interactions && source.items.empty()) columns.insert(columns.end(), {Title, Description});
    return columns;
}

bool isRequiredColumn(FileRole role, Column column) {
    return column == Column::ItemId || (column == Column::UserId && role == FileRole::Interactions) ||
           (column == Column::ReviewText && role == FileRole::Reviews);
}

std::string getFileSettingKey(FileRole role, std::string_view name) {
    return role == FileRole::Interactions ? fmt::format("data.{}", name)
                                          : fmt::format("data.{}.{}", getRoleName(role), name);
}

std::string getColumnKey(FileRole role, Column column) {
    const bool hasPerFileKey = column == Column::UserId || column == Column::ItemId || column == Column::Timestamp;
    return getFileSettingKey(hasPerFileKey ? role : FileRole::Interactions, "columns." + getColumnName(column));
}

ReadOptions makeReadOptions(const DataSource& source, FileRole role, const Settings& settings) {
    Strings knownNames{"id", "rating"};
    for (const Column column : getRoleColumns(source, role)) {
        for (const Strings& tier : getCandidateColumnNames(role, column, settings))
            knownNames.insert(knownNames.end(), tier.begin(), tier.end());
        for (const std::string& name : getConfiguredColumnNames(settings, getColumnKey(role, column))) {
            // A numeric name is a column number in a file without a header.
            if (!std::ranges::all_of(name, isDigit)) knownNames.push_back(normalizeColumnName(name));
        }
    }
    const std::string encoding = settings.getString(getFileSettingKey(role, "encoding"));
    return {.file = source.getFile(role),
            .sheet = settings.getString(getFileSettingKey(role, "sheet")),
            .sheetKey = getFileSettingKey(role, "sheet"),
            .encoding = encoding.empty() ? settings.getString("data.encoding") : encoding,
            .encodingKey = role == FileRole::Interactions
                               ? "data.encoding"
                               : getFileSettingKey(role, "encoding") + " (or data.encoding, for all files)",
            .allowsSequenceFormat = role == FileRole::Interactions,
            .isKnownColumn = [knownNames](std::string_view name) {
                return name.size() < 200 && contains(knownNames, normalizeColumnName(name));
            }};
}

int findNamedColumn(const Strings& header, const fs::path& file, std::string_view name, std::string_view settingKey) {
    if (std::count(header.begin(), header.end(), name) == 1)
        return static_cast<int>(std::find(header.begin(), header.end(), name) - header.begin());
    const std::vector<int> matches = findColumnIndices(header, {normalizeColumnName(name)});
    if (matches.size() == 1) return matches.front();
    throw InputError("{} has {} column {} (specified in {}). {}", file.filename().string(),
                     matches.empty() ? "no" : "more than one", quoteTruncated(name), settingKey,
                     formatColumnList(header));
}

std::vector<int> findColumns(const Strings& header, const DataSource& source, FileRole role, Column column,
                             const Settings& settings) {
    const std::string key = getColumnKey(role, column);
    const std::string fileName = source.getFile(role).filename().string();
    const Strings configuredNames = getConfiguredColumnNames(settings, key);
    if (configuredNames == Strings{"none"} && !isRequiredColumn(role, column)) return {};

    std::vector<int> matches;
    for (const std::string& name : configuredNames)
        matches.push_back(findNamedColumn(header, source.getFile(role), name, key));
    for (const Strings& tier : getCandidateColumnNames(role, column, settings)) {
        if (matches.empty()) matches = findColumnIndices(header, tier);
    }
    if (configuredNames.empty() && matches.size() > 1) {
        Strings names;
        for (const int index : matches) names.push_back(quoteTruncated(header[index]));
        throw InputError("In {}, the {} column is ambiguous: {}. Set {} to one of them. {}", fileName,
                         getColumnName(column), fmt::join(names, " or "), key, formatColumnList(header));
    }
    if (matches.empty() && isRequiredColumn(role, column)) {
        throw InputError(
            "{} has no {} column with a recognised name. {} Set {} to one of them, or check that the files are not "
            "swapped: this file was passed as the {} file.",
            fileName, getColumnName(column), formatColumnList(header), key, getRoleName(role));
    }
    return matches;
}

bool isTimeColumnName(std::string_view name) {
    const std::string normalized = normalizeColumnName(name);
    const auto hasPrefixOrSuffix = [&](const char* affix) {
        return normalized.starts_with(affix) || normalized.ends_with(affix);
    };
    return std::ranges::any_of(std::array{"time", "date", "stamp", "when", "epoch", "edat"}, hasPrefixOrSuffix);
}

}  // namespace itsrec
