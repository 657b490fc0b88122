#pragma once

#include "util/json.h"
#include "util/strings.h"

namespace itsrec {

// The data members of these structs keep their names: boost::pfr converts each name to a snake_case JSON key, which is
// stored in workspaces and bundles and printed by `itsrec inspect --json`.

/// The numbers of users, items and interactions that remain after one import step.
struct FilterStep {
    std::string name;
    int64_t users = 0;
    int64_t items = 0;
    int64_t interactions = 0;
};

struct RejectedRow {
    std::string file;
    int64_t line = 0;
    std::string reason;
};

/// The ids of one file that have no match in the file that it is joined with.
struct UnmatchedIds {
    int64_t count = 0;
    Strings examples;
    int64_t butForZeros = 0;  ///< The number of ids that would match if leading zeros were ignored.
    Strings zeroExamples;
};

struct ReviewCounts {
    int64_t kept = 0;
    int64_t repeated = 0;
    int64_t unmatched = 0;  ///< Reviews of an item that is not in the dataset.
    int64_t anonymous = 0;
    int64_t undated = 0;
    int64_t late = 0;  ///< Reviews written at or after the time split's training cutoff.
    int64_t unreadableVotes = 0;
};

struct SplitPreview {
    std::string method;
    int64_t training = 0;    ///< The number of training interactions.
    int64_t validation = 0;  ///< This member and the next three count cases.
    int64_t test = 0;
    int64_t withoutHistory = 0;
    int64_t tiedTargets = 0;
    int64_t reviewsLeftOut = 0;  ///< The number of reviews excluded to prevent leakage.
};

struct LargeUser {
    std::string id;
    int64_t interactions = 0;
};

/// The statistics of an imported dataset, and the rows that were dropped with their reasons.
struct ImportReport {
    static constexpr size_t maxListedRows = 1000;

    std::string fingerprint;
    int64_t users = 0;
    int64_t items = 0;
    int64_t interactions = 0;
    std::map<std::string, int64_t> text;  ///< The number of items that have each text field.
    bool hasTimes = false;
    bool hasVotes = false;

    Strings files;  ///< One description per file: its format and column mapping.
    Strings notes;
    std::vector<FilterStep> steps;
    int64_t rejectedRows = 0;
    std::vector<RejectedRow> rejected;  ///< The first `maxListedRows` rejected rows.
    UnmatchedIds itemsWithoutRow;       ///< Items with interactions but no row in the item file.
    UnmatchedIds reviewsWithoutItem;
    int64_t repeatedItemRows = 0;
    ReviewCounts reviews;

    double repurchaseShare = 0;  ///< The fraction of rows that are repeat interactions, excluding duplicates.
    double tiedShare = 0;        ///< The fraction of interactions whose timestamp is tied within their user.
    int64_t mostPerItem = 0;     ///< The maximum interaction count of an item.
    std::vector<LargeUser> largestUsers;
    std::vector<int64_t> historyLengths;  ///< A histogram: bin k counts the values in [2^k, 2^(k+1)).
    std::vector<int64_t> itemPopularity;  ///< The same histogram of interactions per item.
    std::vector<SplitPreview> splits;

    bool hasTextField(const std::string& field) const { return text.contains(field) && text.at(field) > 0; }
    Json toJson() const;
    /// Parses the output of toJson(). A member whose key is missing keeps its default value.
    static ImportReport fromJson(const Json& json);
};

}  // namespace itsrec
