#pragma once

#include "data/dataset.h"
#include "data/import/column_mapped_reader.h"
#include "data/string_interner.h"

namespace itsrec {

enum class ExclusionReason : uint8_t { None, ByCondition, ByUserSampling };

/// One row of the interaction file. `user` and `item` are indices into RawData::users and RawData::items.
struct RawRow {
    int32_t user = 0;
    int32_t item = 0;
    Time time = noTime;
    int32_t review = -1;  ///< An index into RawData::reviews, or -1 if the row has no review.
    ExclusionReason exclusionReason = ExclusionReason::None;
};

/// The unfiltered content of the source files. Raw review text is buffered in a temporary spool file.
struct RawData {
    explicit RawData(const fs::path& spoolFile) : spoolPath(spoolFile), spool(spoolFile) {}

    StringInterner users;
    StringInterner items;
    std::vector<RawRow> rows;
    bool hasTimes = false;
    Strings titles;  ///< Titles and descriptions are indexed by item.
    Strings descriptions;
    std::vector<Review> reviews;   ///< In ascending order of spool offset.
    bool hasInlineReviews = true;  ///< False if the reviews come from a separate file.

    fs::path spoolPath;
    OutputFile spool;
    int64_t spoolBytes = 0;

    /// Appends `text` to the spool file and `review` to `reviews`. Returns the index of the review, or -1 if `text` has
    /// no plain text. Unparsable `votes` are stored as 0 and counted in `counts`.
    int32_t addReview(Review review, std::string_view text, std::string_view votes, ReviewCounts& counts);
};

/// Reads the interaction file into `raw`, and marks the rows that filterRows() drops by condition or user sampling.
void readInteractions(const ImportContext& import, RawData& raw);
/// Joins the titles and descriptions of the item file to `raw`. Throws InputError if no item id matches, or if the file
/// has no text column.
void readItems(const ImportContext& import, RawData& raw);
/// Joins the review file to `raw`. Throws InputError if no item id matches.
void readReviews(const ImportContext& import, RawData& raw);

/// Applies the filters of `import.options`, records each step in the report, and groups the rows by user in
/// chronological order. Throws InputError if a filter removes every row.
void filterRows(const ImportContext& import, RawData& raw);

/// Builds the dataset from the filtered rows, with indices in id order, and writes its review file to `directory`.
/// It moves the rows and texts out of `raw`.
Dataset assembleDataset(const ImportContext& import, RawData& raw, const fs::path& directory);

/// Writes the statistics and split previews of `dataset` to `report`.
void summarizeDataset(const Dataset& dataset, ImportReport& report);

/// Replaces `current` if `candidate` is longer. Ties are broken lexicographically, so the result is independent of row
/// order.
void keepLongerText(std::string& current, std::string candidate);

}  // namespace itsrec
