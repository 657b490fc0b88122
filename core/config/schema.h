#pragma once

#include <string>
#include <vector>

#include "util/json.h"
#include "util/strings.h"

namespace itsrec {

class Settings;

/// As the only entry of a list of text fields, this selects every field that the dataset has.
inline const std::string availableFields = "available";
/// As the only entry of `text.fields`, this selects every field of the dataset except the reviews.
inline const std::string metadataFields = "all_but_reviews";

/// The value of `text.encoder` for TF-IDF followed by a truncated SVD.
inline const std::string tfidfEncoderName = "lexical";
/// The Hugging Face id of the small pretrained encoder that is offered as a faster alternative to BERT.
inline const std::string miniLmModelId = "sentence-transformers/all-MiniLM-L6-v2";

/// Returns "title", "description" and "reviews", in the canonical order of a list of text fields.
const Strings& getTextFieldNames();

/// The schema of one setting. Forms, study files, `--set`, the run hash and docs/settings.md all derive from it.
struct SettingSpec {
    std::string key;
    std::string label;     ///< Display text. To change it, keep the released text in `gridName`.
    std::string gridName;  ///< Empty if it equals `label`; see getGridName().
    Json defaultValue;     ///< The default under `preset=recommended`. Its JSON type is the setting's type.
    Json paperValue;       ///< The default under `preset=paper`; null if it equals `defaultValue`.
    Strings choices;       ///< The valid values of a string, or entries of a list; empty if any is valid.
    double minValue = 0;   ///< The inclusive lower bound of a number.
    double maxValue = 0;   ///< The inclusive upper bound of a number.
    bool (*isApplicable)(const Settings&) = nullptr;  ///< Null if the setting always applies.
    std::string help;

    /// Returns the setting's name within generated variant names, such as "Width" in "Width 64". It never changes,
    /// because study files and scripts refer to variants by name.
    const std::string& getGridName() const { return gridName.empty() ? label : gridName; }
    /// Returns `value`, which is typed JSON or command-line text, in this setting's type and canonical form. Throws
    /// InputError, with a suggestion, if it is invalid.
    Json validateValue(const Json& value) const;
    /// Returns whether the setting controls the import, in which case the dataset fingerprint reflects it.
    bool isDataSetting() const { return key.starts_with("data."); }
    /// Returns whether the setting only controls execution, or is expanded into other keys. Such a setting does not
    /// distinguish variants.
    bool isRuntimeOnly() const {
        return contains(std::array{"preset", "threads", "device", "train.checkpoint_seconds"}, key);
    }
};

/// Returns every setting, in display order.
const std::vector<SettingSpec>& getSettingsSchema();
/// Returns the defaults that replace those of `preset=recommended` under `train.loss=bce`, as a JSON object.
const Json& getBceDefaults();
/// Returns the setting `key`. Throws InputError, which suggests the closest key, if it is unknown.
const SettingSpec& getSettingSpec(std::string_view key);

/// Returns `value` in the syntax of `--set KEY=VALUE`, in which a list is comma-separated.
std::string formatSettingValue(const Json& value);

}  // namespace itsrec
