#pragma once

#include "data/import_report.h"
#include "experiment/study.h"
#include "experiment/study_estimate.h"
#include "experiment/study_record.h"

namespace itsrec {

/// The values that replace those of a template or of an opened study file.
struct StudyEdits {
    std::string name;
    DataSource data;
    Settings dataSettings;  ///< The settings that `data` was imported with. The base study's settings override them.
    std::optional<std::vector<Variant>> variants;  ///< std::nullopt keeps the base study's variants.
    Json grid = Json::object();
};

/// Returns `baseStudy` with `edits` applied. The baseline is reset to the first variant if the grid changes, since
/// that renames the variants, or if the edited variants do not contain it.
Study applyStudyEdits(const Study& baseStudy, const StudyEdits& edits);

/// Removes the data settings from `study.settings` and returns them.
Settings extractDataSettings(Study& study);

/// Returns "study-N" for the smallest N above the number of `studies` that none of them uses as its name.
std::string makeDefaultStudyName(const std::vector<StudyRecord>& studies);

/// A change to a study that shortens text encoding.
enum class EncodingSpeedup : uint8_t {
    UseMiniLm,
    UseTfidf,
    LimitReviews,  ///< Encode at most `suggestedReviewCount` reviews per item.
};

inline constexpr int suggestedReviewCount = 5;

/// Returns whether `estimate` predicts at least 20 minutes of text encoding.
bool isEncodingSlow(const StudyEstimate& estimate);
/// Returns the speedups that would change a study with `settings` on the dataset that `report` describes.
std::vector<EncodingSpeedup> listEncodingSpeedups(const Settings& settings, const ImportReport& report);

}  // namespace itsrec
