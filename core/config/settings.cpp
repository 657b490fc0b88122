#include "config/settings.h"

#include "util/error.h"
#include "util/platform.h"

namespace itsrec {
namespace {

void setNestedSettings(Settings& settings, const std::string& prefix, const Json& values) {
    for (const auto& [key, value] : values.items()) {
        if (value.is_object()) {
            setNestedSettings(settings, prefix + key + '.', value);
        } else {
            settings.set(prefix + key, value);
        }
    }
}

}  // namespace

Settings Settings::fromJson(const Json& values) {
    if (!values.is_object())
        throw InputError("Settings must be a JSON object of keys and values, not {}.",
                         quoteTruncated(dumpJson(values)));
    Settings settings;
    setNestedSettings(settings, "", values);
    return settings;
}

Settings& Settings::set(std::string_view key, const Json& value) {
    const SettingSpec& spec = getSettingSpec(key);
    m_overrides[spec.key] = spec.validateValue(value);
    return *this;
}

Settings& Settings::applyAssignment(std::string_view assignment) {
    const size_t separatorIndex = assignment.find('=');
    if (separatorIndex == std::string_view::npos)
        throw InputError("A setting must have the form KEY=VALUE, not {}.", quoteTruncated(assignment));
    return set(trimWhitespace(assignment.substr(0, separatorIndex)),
               std::string(assignment.substr(separatorIndex + 1)));
}

Settings Settings::mergedWith(const Settings& other) const {
    Settings merged = *this;
    merged.m_overrides.update(other.m_overrides);
    return merged;
}

bool Settings::isApplicable(std::string_view key) const {
    // A key that any model lists in its settingKeys is model-specific, and applies only to the models that list it.
    const auto hasSettingKey = [&](const ModelDescriptor& descriptor) { return contains(descriptor.settingKeys, key); };
    if (std::ranges::any_of(getModelDescriptors(), hasSettingKey)) return hasSettingKey(getModel());
    const SettingSpec& spec = getSettingSpec(key);
    return spec.isApplicable == nullptr || spec.isApplicable(*this);
}

const Json& Settings::getValue(std::string_view key) const {
    if (isSet(key)) return m_overrides.at(key);
    const SettingSpec& spec = getSettingSpec(key);
    if (key == "preset" || key == "model.kind") return spec.defaultValue;

    const bool isPaperPreset = getString("preset") == "paper";
    const ModelDescriptor& descriptor = getModel();
    if (isPaperPreset && descriptor.paperDefaults.contains(key)) return descriptor.paperDefaults.at(key);
    if (isPaperPreset && !spec.paperValue.is_null()) return spec.paperValue;
    if (key != "train.loss" && getString("train.loss") == "bce" && getBceDefaults().contains(key))
        return getBceDefaults().at(key);
    return descriptor.defaults.contains(key) ? descriptor.defaults.at(key) : spec.defaultValue;
}

Strings Settings::getTextFields() const {
    return isApplicable("text.fields") ? getStringList("text.fields") : Strings();
}

int Settings::getThreadCount() const { return getInt("threads") > 0 ? getInt("threads") : getAvailableCoreCount(); }

Settings Settings::resolveDefaults() const {
    Settings resolvedSettings;
    for (const SettingSpec& spec : getSettingsSchema()) {
        const Json& current = getValue(spec.key);
        const bool isBlank = spec.isDataSetting() && formatSettingValue(current).empty() && !isSet(spec.key);
        if (isApplicable(spec.key) && !isBlank) resolvedSettings.m_overrides[spec.key] = current;
    }
    return resolvedSettings;
}

Settings Settings::getDataSettings() const {
    Settings data;
    for (const SettingSpec& spec : getSettingsSchema()) {
        if (spec.isDataSetting() && getValue(spec.key) != spec.defaultValue)
            data.m_overrides[spec.key] = getValue(spec.key);
    }
    return data;
}

bool Settings::operator==(const Settings& other) const {
    // Unlike Json, nlohmann::json sorts its keys, so the comparison ignores their insertion order.
    return nlohmann::json(m_overrides) == nlohmann::json(other.m_overrides);
}

}  // namespace itsrec
