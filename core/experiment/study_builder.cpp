#include "experiment/study_builder.h"

namespace itsrec {

Study applyStudyEdits(const Study& baseStudy, const StudyEdits& edits) {
    Study study = baseStudy;
    study.name = edits.name;
    study.data = edits.data;
    study.settings = edits.dataSettings.mergedWith(baseStudy.settings);
    study.grid = edits.grid;
    if (edits.variants) study.variants = *edits.variants;
    const bool isBaselineRemoved =
        edits.variants && std::ranges::count(study.variants, study.baseline, &Variant::name) == 0;
    if (study.grid != baseStudy.grid || isBaselineRemoved) study.baseline.clear();
    return study;
}

Settings extractDataSettings(Study& study) {
    Settings dataSettings;
    const Json overrides = study.settings.getOverrides();
    for (const auto& [key, value] : overrides.items()) {
        if (!getSettingSpec(key).isDataSetting()) continue;
        dataSettings.set(key, value);
        study.settings.reset(key);
    }
    return dataSettings;
}

std::string makeDefaultStudyName(const std::vector<StudyRecord>& studies) {
    for (size_t number = studies.size() + 1;; ++number) {
        std::string name = fmt::format("study-{}", number);
        if (std::ranges::count(studies, name, &StudyRecord::name) == 0) return name;
    }
}

bool isEncodingSlow(const StudyEstimate& estimate) {
    constexpr double thresholdSeconds = 20 * 60;
    return estimate.encodingSeconds >= thresholdSeconds;
}

std::vector<EncodingSpeedup> listEncodingSpeedups(const Settings& settings, const ImportReport& report) {
    const std::string encoder = settings.getString("text.encoder");
    std::vector<EncodingSpeedup> speedups;
    if (encoder != miniLmModelId && encoder != tfidfEncoderName) speedups.push_back(EncodingSpeedup::UseMiniLm);
    if (encoder != tfidfEncoderName) speedups.push_back(EncodingSpeedup::UseTfidf);
    if (report.hasTextField("reviews") && settings.getInt("reviews.count") > suggestedReviewCount)
        speedups.push_back(EncodingSpeedup::LimitReviews);
    return speedups;
}

}  // namespace itsrec
