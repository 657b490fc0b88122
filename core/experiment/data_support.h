#pragma once

#include "config/settings.h"
#include "data/import_report.h"

namespace itsrec {

/// The part of a dataset whose absence makes an option unusable.
enum class MissingData : uint8_t { None, Text, Reviews, ReviewVotes, ReviewDates };

/// Returns the text fields that at least one item in `report` has, in the order of getTextFieldNames().
Strings getAvailableTextFields(const ImportReport& report);

/// Returns what `report` lacks for `strategy`, which is a value of `reviews.strategy`.
MissingData findMissingData(const ImportReport& report, std::string_view strategy);
/// Returns what `report` lacks for `model`.
MissingData findMissingData(const ImportReport& report, const ModelDescriptor& model);
/// Returns a sentence that names `missingData`, or an empty string for MissingData::None.
std::string formatMissingData(MissingData missingData);

/// Returns a value of `reviews.strategy` that selects at most `reviews.count` reviews per item: "recent" if the
/// reviews in `report` have dates, otherwise "random".
std::string getLimitedReviewStrategy(const ImportReport& report);

/// Returns `settings` with `split.method=leave_one_out` if `report` has no timestamps, otherwise unchanged.
Settings applySplitFallback(Settings settings, const ImportReport& report);

}  // namespace itsrec
