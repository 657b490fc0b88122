#include "report/selection.h"

#include <set>

namespace itsrec {
namespace {

std::string quoteShellArgument(std::string_view argument) {
    const auto isShellSafe = [](char c) {
        return isLetter(c) || isDigit(c) || contains(std::string_view("_-./,=+"), c);
    };
    if (!argument.empty() && std::ranges::all_of(argument, isShellSafe)) return std::string(argument);
    std::string quoted = "'";
    for (const char c : argument) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return quoted + '\'';
}

/// Returns the minimal overrides that resolve to the settings of `run`. Keys whose defaults the planner derives from
/// the data or the machine are always kept.
Settings getMinimalOverrides(const Run& run) {
    const Settings& runSettings = run.plan.settings;
    Settings overrides = runSettings;
    for (const auto& [key, value] : runSettings.getOverrides().items()) {
        if (contains(std::array{"preset", "model.kind", "split.method", "train.batch", "text.precision"}, key))
            continue;
        Settings reduced = overrides;
        reduced.reset(key);
        if (reduced.getValue(key) == value) overrides = reduced;
    }
    return overrides;
}

/// Returns the name of `run`, extended by up to three settings that distinguish it from other variants of that name.
std::string makeDistinctVariantName(const Run& run, const std::vector<const Run*>& representativeRuns) {
    std::vector<const Run*> sameNameRuns;
    std::ranges::copy_if(representativeRuns, std::back_inserter(sameNameRuns),
                         [&](const Run* other) { return other->plan.name == run.plan.name; });
    Strings details;
    for (const std::string& key : findDifferingSettings(sameNameRuns)) {
        if (run.plan.settings.isSet(key) && details.size() < 3)
            details.push_back(fmt::format("{} {}", toLowercase(getSettingSpec(key).label),
                                          formatSettingValue(run.plan.settings.getValue(key))));
    }
    if (std::ranges::any_of(
            sameNameRuns, [&](const Run* other) { return other->plan.source.getName() != run.plan.source.getName(); }))
        details.push_back("on " + run.plan.source.getName());
    return details.empty() ? run.plan.name : fmt::format("{}, {}", run.plan.name, fmt::join(details, ", "));
}

}  // namespace

Strings findDifferingSettings(std::span<const Run* const> runs) {
    std::map<std::string_view, const Json*> firstValues;
    std::set<std::string_view> differingKeys;
    std::set<std::pair<std::string_view, std::string_view>> visitedVariants;
    for (const Run* run : runs) {
        if (!visitedVariants.emplace(run->plan.configHash, run->plan.datasetFingerprint).second) continue;
        for (const auto& [key, value] : run->plan.settings.getOverrides().get_ref<const Json::object_t&>()) {
            if (*firstValues.try_emplace(key, &value).first->second != value) differingKeys.insert(key);
        }
    }
    Strings keys;
    for (const SettingSpec& spec : getSettingsSchema()) {
        if (differingKeys.contains(spec.key) && !spec.isRuntimeOnly() && spec.key != "seed") keys.push_back(spec.key);
    }
    return keys;
}

StudyRecord makeStudyFromRuns(const std::vector<Run>& runs, RunId baseline) {
    if (runs.empty()) throw InputError("No run is selected.");
    StudyRecord record{.name = "Selected runs", .datasetFingerprint = runs.front().plan.datasetFingerprint};
    Study study{.name = record.name, .data = runs.front().plan.source, .seeds = {}};
    std::vector<const Run*> representativeRuns;
    for (const Run& run : runs) {
        const auto isSameVariant = [&](const Run* representative) {
            return representative->plan.configHash == run.plan.configHash &&
                   representative->plan.datasetFingerprint == run.plan.datasetFingerprint;
        };
        const size_t variant = std::ranges::find_if(representativeRuns, isSameVariant) - representativeRuns.begin();
        if (variant == representativeRuns.size()) representativeRuns.push_back(&run);
        record.variants.resize(representativeRuns.size());
        record.variants[variant].runIds.push_back(run.id);
        if (!contains(study.seeds, run.plan.settings.getInt("seed")))
            study.seeds.push_back(run.plan.settings.getInt("seed"));
    }
    for (size_t variant = 0; variant < representativeRuns.size(); ++variant) {
        std::string name = makeDistinctVariantName(*representativeRuns[variant], representativeRuns);
        if (std::ranges::count(study.variants, name, &Variant::name) > 0)
            name += fmt::format(" (run {})", representativeRuns[variant]->id);
        Settings overrides = getMinimalOverrides(*representativeRuns[variant]);
        overrides.reset("seed");
        study.variants.push_back({name, overrides});
        record.variants[variant].name = name;
        if (contains(record.variants[variant].runIds, baseline)) study.baseline = name;
    }
    std::ranges::sort(study.seeds);
    record.file = study.toJson();
    return record;
}

std::string buildCommandLine(const Run& run) {
    std::string command = "itsrec train";
    for (const FileRole role : fileRoles) {
        if (run.plan.source.getFile(role).empty()) continue;
        command += (role == FileRole::Interactions ? " " : " --" + getRoleName(role) + ' ') +
                   quoteShellArgument(run.plan.source.getFile(role).string());
    }
    const Settings overrides = getMinimalOverrides(run);
    for (const auto& [key, value] : overrides.getOverrides().items())
        command += " --set " + quoteShellArgument(key + '=' + formatSettingValue(value));
    return command;
}

std::string buildCommandLine(const Study& study) {
    // No line of the JSON can equal the here-document's delimiter, and quoting the delimiter disables expansion.
    // mktemp creates the file, so appending to it also works under the shell's noclobber option.
    return fmt::format(
        "study_file=$(mktemp ./study-XXXXXX.json) && cat >> \"$study_file\" <<'END' && itsrec run "
        "\"$study_file\"\n{}\nEND",
        dumpJson(study.toJson(), 1));
}

}  // namespace itsrec
