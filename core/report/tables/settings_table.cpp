#include "report/tables/settings_table.h"

#include "config/model_descriptor.h"
#include "util/error.h"

namespace itsrec {

std::string formatAllowedValues(const SettingSpec& spec) {
    if (spec.defaultValue.is_boolean()) return "true, false";
    if (spec.defaultValue.is_number()) return fmt::format("{} to {}", spec.minValue, spec.maxValue);
    return fmt::format("{}", fmt::join(spec.choices, ", "));
}

Table makeSettingsTable() {
    Table table{.caption = "Every setting, as written by itsrec settings --out docs/settings.md.",
                .headers = {"Key", "Default", "Under paper", "Values", "Meaning"},
                .labels = {{"Under paper", "Paper preset"}, {"Meaning", "Description"}}};
    std::vector<Row> rows;
    for (const SettingSpec& spec : getSettingsSchema()) {
        rows.push_back({spec.key, formatSettingValue(spec.defaultValue),
                        spec.paperValue.is_null() ? "" : formatSettingValue(spec.paperValue), formatAllowedValues(spec),
                        spec.help});
    }
    table.setRows(std::move(rows));

    const auto formatAssignments = [](const Json& values) {
        Strings parts;
        for (const auto& [key, value] : values.items()) parts.push_back(key + '=' + formatSettingValue(value));
        return fmt::format("{}", fmt::join(parts, ", "));
    };
    table.notes.push_back(
        fmt::format("Under train.loss=bce, recommended has {}.", formatAssignments(getBceDefaults())));
    for (const ModelDescriptor& descriptor : getModelDescriptors()) {
        if (descriptor.defaults.empty()) continue;
        table.notes.push_back(fmt::format("{} has its own defaults: {}. Under paper: {}.", descriptor.label,
                                          formatAssignments(descriptor.defaults),
                                          formatAssignments(descriptor.paperDefaults)));
    }
    return table;
}

}  // namespace itsrec
