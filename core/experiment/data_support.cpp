#include "experiment/data_support.h"

namespace itsrec {

Strings getAvailableTextFields(const ImportReport& report) {
    Strings fields = getTextFieldNames();
    std::erase_if(fields, [&](const std::string& field) { return !report.hasTextField(field); });
    return fields;
}

MissingData findMissingData(const ImportReport& report, std::string_view strategy) {
    if (!report.hasTextField("reviews")) return MissingData::Reviews;
    if (strategy == "helpful" && !report.hasVotes) return MissingData::ReviewVotes;
    if (strategy == "recent" && report.reviews.undated >= report.reviews.kept) return MissingData::ReviewDates;
    return MissingData::None;
}

MissingData findMissingData(const ImportReport& report, const ModelDescriptor& model) {
    return model.requiresText && getAvailableTextFields(report).empty() ? MissingData::Text : MissingData::None;
}

std::string formatMissingData(MissingData missingData) {
    switch (missingData) {
        case MissingData::Text:
            return "The dataset has no text fields.";
        case MissingData::Reviews:
            return "The dataset has no reviews.";
        case MissingData::ReviewVotes:
            return "The reviews have no helpfulness votes.";
        case MissingData::ReviewDates:
            return "The reviews have no timestamps.";
        case MissingData::None:
            break;
    }
    return {};
}

std::string getLimitedReviewStrategy(const ImportReport& report) {
    return findMissingData(report, "recent") == MissingData::None ? "recent" : "random";
}

Settings applySplitFallback(Settings settings, const ImportReport& report) {
    if (!report.hasTimes) settings.set("split.method", "leave_one_out");
    return settings;
}

}  // namespace itsrec
