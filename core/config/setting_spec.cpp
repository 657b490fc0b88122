#include <cmath>

#include "config/schema.h"
#include "util/error.h"

namespace itsrec {
namespace {

std::string validateChoiceSetting(const SettingSpec& spec, std::string_view text) {
    if (spec.choices.empty()) return std::string(text);
    std::string lowercaseText = toLowercase(trimWhitespace(text));
    if (contains(spec.choices, lowercaseText)) return lowercaseText;
    throw InputError("{} cannot be {}. Did you mean {}? Valid values: {}.", spec.key, quoteTruncated(text),
                     findClosestMatch(text, spec.choices), fmt::join(spec.choices, ", "));
}

Json validateListSetting(const SettingSpec& spec, const Json& value) {
    Strings entries;
    if (value.is_array()) {
        for (const Json& entry : value) entries.push_back(formatSettingValue(entry));
    } else {
        entries = splitList(formatSettingValue(value));
    }
    if (spec.choices.empty() || entries == Strings{availableFields}) return entries;
    if (spec.key == "text.fields" && entries == Strings{metadataFields}) return entries;

    // A list of choices is a set. The canonical order makes equal sets compare and hash as equal.
    for (std::string& entry : entries) entry = validateChoiceSetting(spec, entry);
    Strings ordered = spec.choices;
    std::erase_if(ordered, [&](const std::string& choice) { return !contains(entries, choice); });
    return ordered;
}

Json validateNumberSetting(const SettingSpec& spec, std::string_view text) {
    const bool isInteger = spec.defaultValue.is_number_integer();
    const std::optional<double> number = parseNumber<double>(trimWhitespace(text));
    if (!number || !std::isfinite(*number) || (isInteger && *number != std::floor(*number))) {
        throw InputError("{} must be {} from {} to {}, not {}.", spec.key, isInteger ? "an integer" : "a number",
                         spec.minValue, spec.maxValue, quoteTruncated(text));
    }
    if (*number < spec.minValue || *number > spec.maxValue) {
        throw InputError("{} cannot be {}: its range is {} to {}. The nearest valid value is {}.", spec.key, *number,
                         spec.minValue, spec.maxValue, std::clamp(*number, spec.minValue, spec.maxValue));
    }
    return isInteger ? Json(static_cast<int64_t>(*number)) : Json(*number);
}

Json validateBoolSetting(const SettingSpec& spec, std::string_view text) {
    const std::string lowercaseText = toLowercase(trimWhitespace(text));
    if (contains(Strings{"true", "yes", "on", "1"}, lowercaseText)) return true;
    if (contains(Strings{"false", "no", "off", "0"}, lowercaseText)) return false;
    throw InputError("{} must be true or false, not {}.", spec.key, quoteTruncated(text));
}

}  // namespace

Json SettingSpec::validateValue(const Json& value) const {
    if (defaultValue.is_array() && (value.is_array() || value.is_string())) return validateListSetting(*this, value);
    if (value.is_structured() || value.is_null() || defaultValue.is_array()) {
        throw InputError("{} must be {}, not {}.", key, defaultValue.is_array() ? "a list" : "a single value",
                         quoteTruncated(dumpJson(value)));
    }
    if (defaultValue.is_boolean()) return validateBoolSetting(*this, formatSettingValue(value));
    if (defaultValue.is_number()) return validateNumberSetting(*this, formatSettingValue(value));
    return validateChoiceSetting(*this, formatSettingValue(value));
}

const SettingSpec& getSettingSpec(std::string_view key) {
    const auto found = std::ranges::find(getSettingsSchema(), key, &SettingSpec::key);
    if (found != getSettingsSchema().end()) return *found;
    Strings keys;
    for (const SettingSpec& spec : getSettingsSchema()) keys.push_back(spec.key);
    throw InputError("Unknown setting {}. Did you mean {}?", quoteTruncated(key), findClosestMatch(key, keys));
}

std::string formatSettingValue(const Json& value) {
    if (value.is_string()) return value.get<std::string>();
    if (value.is_number_float()) return fmt::format("{}", value.get<double>());
    if (!value.is_array()) return dumpJson(value);
    Strings entries;
    for (const Json& entry : value) entries.push_back(entry.is_string() ? entry.get<std::string>() : dumpJson(entry));
    return fmt::format("{}", fmt::join(entries, ","));
}

}  // namespace itsrec
