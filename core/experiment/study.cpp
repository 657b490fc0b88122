#include "experiment/study.h"

#include <numeric>

namespace itsrec {
namespace {

constexpr size_t maxRunsPerStudy = 10'000;

void validateStudyKeys(const Json& object, const Strings& allowedKeys, std::string_view objectName) {
    if (!object.is_object())
        throw InputError("{} must be a JSON object, not {}.", objectName, quoteTruncated(dumpJson(object)));
    for (const auto& entry : object.items()) {
        if (contains(allowedKeys, entry.key())) continue;
        throw InputError("{} has the unknown key {}. Did you mean \"{}\"?", objectName, quoteTruncated(entry.key()),
                         findClosestMatch(entry.key(), allowedKeys));
    }
}

/// Returns `object[key]`, or `defaultValue` if it is absent. Throws InputError if their JSON types differ.
Json getStudyField(const Json& object, const char* key, const Json& defaultValue) {
    if (!object.contains(key)) return defaultValue;
    const Json& value = object.at(key);
    if (std::string_view(value.type_name()) == defaultValue.type_name()) return value;
    throw InputError("A study's \"{}\" must have the JSON type {}, not {}.", key, defaultValue.type_name(),
                     quoteTruncated(dumpJson(value)));
}

std::vector<Variant> parseStudyVariants(const Json& list) {
    std::vector<Variant> variants;
    for (const Json& entry : list) {
        validateStudyKeys(entry, {"name", "settings"}, "A variant");
        const std::string name = getStudyField(entry, "name", "");
        if (name.empty() || std::ranges::count(variants, name, &Variant::name) > 0)
            throw InputError("The variant name {} is empty or not unique.", quoteTruncated(name));
        Settings settings = Settings::fromJson(getStudyField(entry, "settings", Json::object()));
        if (settings.isSet("seed")) throw InputError(R"(A variant cannot set the seed; list the seeds under "seeds".)");
        variants.push_back({.name = name, .settings = std::move(settings)});
    }
    return variants;
}

Json parseStudyGrid(const Json& json) {
    Json grid = Json::object();
    for (const auto& [key, values] : json.items()) {
        if (key == "seed") throw InputError(R"(List the seeds under "seeds", not under "vary".)");
        if (!values.is_array() || values.empty()) throw InputError(R"("vary" needs a list of values for {}.)", key);
        for (const Json& value : values) grid[key].push_back(getSettingSpec(key).validateValue(value));
    }
    return grid;
}

std::vector<int> parseStudySeeds(const Json& list) {
    std::vector<int> seeds;
    for (const Json& entry : list) {
        const int seed = getSettingSpec("seed").validateValue(entry);
        if (contains(seeds, seed)) throw InputError("The seed {} is listed twice.", seed);
        seeds.push_back(seed);
    }
    if (seeds.empty()) throw InputError("A study needs at least one seed.");
    return seeds;
}

/// Returns the part of a variant name that identifies the value of the grid key `key`, such as "Width 64".
std::string formatGridValueName(const std::string& key, const Settings& settings) {
    if (key == "text.fields") return describeFields(settings.getStringList(key));
    if (key == "model.kind") return settings.getModel().getGridName();
    return fmt::format("{} {}", getSettingSpec(key).getGridName(), formatSettingValue(settings.getValue(key)));
}

}  // namespace

Study Study::fromJson(const Json& json) {
    validateStudyKeys(json,
                      {"name", "description", "data", "settings", "variants", "vary", "seeds", "baseline", "metrics",
                       "variants_in_columns", "margin"},
                      "A study");
    Study study;
    study.name = getStudyField(json, "name", "");
    study.description = getStudyField(json, "description", "");
    if (json.contains("data")) study.data = DataSource::fromJson(json.at("data"));
    study.settings = Settings::fromJson(getStudyField(json, "settings", Json::object()));
    study.variants = parseStudyVariants(getStudyField(json, "variants", Json::array()));
    study.grid = parseStudyGrid(getStudyField(json, "vary", Json::object()));
    if (study.settings.isSet("seed")) study.seeds = {study.settings.getInt("seed")};
    study.seeds = parseStudySeeds(getStudyField(json, "seeds", Json(study.seeds)));
    study.baseline = getStudyField(json, "baseline", "");
    study.variantsInColumns = getStudyField(json, "variants_in_columns", false);
    study.equivalenceMargin = getStudyField(json, "margin", study.equivalenceMargin);
    if (study.equivalenceMargin < 0 || study.equivalenceMargin >= 1)
        throw InputError(R"(A study's "margin" must be a fraction in [0, 1), such as 0.02, not {}.)",
                         study.equivalenceMargin);
    if (const Json metrics = getStudyField(json, "metrics", Json::array()); !metrics.empty()) {
        study.metrics.clear();
        for (const Json& metric : metrics) study.metrics.push_back(Metric::fromName(formatSettingValue(metric)));
    }
    return study;
}

Study Study::fromFile(const fs::path& file) {
    Study study = fromJson(readJsonFile(file));

    if (study.name.empty()) study.name = file.stem().string();
    const fs::path directory = fs::absolute(file).parent_path();
    study.data = study.data.resolvePaths(directory);

    const auto resolveEncoderPath = [&](const Json& encoder) {
        const fs::path candidatePath = directory / encoder.get<std::string>();
        return encoder != tfidfEncoderName && fs::is_directory(candidatePath)
                   ? Json(candidatePath.lexically_normal().string())
                   : encoder;
    };
    const auto resolveEncoderSetting = [&](Settings& settings) {
        if (settings.isSet("text.encoder"))
            settings.set("text.encoder", resolveEncoderPath(settings.getValue("text.encoder")));
    };
    resolveEncoderSetting(study.settings);
    for (Variant& variant : study.variants) resolveEncoderSetting(variant.settings);
    if (study.grid.contains("text.encoder"))
        std::ranges::transform(study.grid["text.encoder"], study.grid["text.encoder"].begin(), resolveEncoderPath);
    return study;
}

Json Study::toJson() const {
    Json json{{"name", name},
              {"description", description},
              {"data", data.toJson()},
              {"settings", settings.getOverrides()},
              {"variants", Json::array()},
              {"vary", grid},
              {"seeds", seeds},
              {"baseline", baseline},
              {"metrics", Json::array()},
              {"variants_in_columns", variantsInColumns},
              {"margin", equivalenceMargin}};
    if (data.interactions.empty()) json.erase("data");
    for (const Variant& variant : variants)
        json["variants"].push_back({{"name", variant.name}, {"settings", variant.settings.getOverrides()}});
    for (const Metric& metric : metrics) json["metrics"].push_back(metric.getKey());
    return json;
}

void Study::applyOverrides(const Settings& settingOverrides) {
    for (const auto& entry : settingOverrides.getOverrides().items()) {
        const auto setsKey = [&](const Variant& variant) { return variant.settings.isSet(entry.key()); };
        if (grid.contains(entry.key()) || std::ranges::any_of(variants, setsKey)) {
            throw InputError("Cannot override {}, because the study's variants or grid set it. Edit the study file.",
                             entry.key());
        }
    }
    settings = settings.mergedWith(settingOverrides);
    if (settingOverrides.isSet("seed")) seeds = {settingOverrides.getInt("seed")};
}

void Study::setSeedCount(int count) {
    seeds.resize(count);
    std::iota(seeds.begin(), seeds.end(), 1);
}

Study Study::hoistCommonSettings() const {
    Study result = *this;
    for (const auto& entry : variants.at(0).settings.getOverrides().items()) {
        const auto hasSameValue = [&](const Variant& variant) {
            return variant.settings.isSet(entry.key())
                       ? variant.settings.getValue(entry.key()) == entry.value()
                       : !settings.mergedWith(variant.settings).isApplicable(entry.key());
        };
        if (entry.key() == "text.fields" || !std::ranges::all_of(variants, hasSameValue)) continue;
        result.settings.set(entry.key(), entry.value());
        for (Variant& variant : result.variants) variant.settings.reset(entry.key());
    }
    return result;
}

std::vector<Variant> Study::expandVariants() const {
    std::vector<Variant> expanded = variants.empty() ? std::vector<Variant>(1) : variants;
    for (Variant& variant : expanded) variant.settings = settings.mergedWith(variant.settings);
    for (const auto& [key, values] : grid.items()) {
        if (expanded.size() * values.size() * seeds.size() > maxRunsPerStudy)
            throw InputError("The study has more than {} runs, which is the limit.", formatCount(maxRunsPerStudy));
        for (const Variant& variant : std::exchange(expanded, {})) {
            for (const Json& value : values) expanded.emplace_back(variant).settings.set(key, value);
        }
    }

    // Grid points that differ only in inapplicable settings get the same name, and only the first is kept.
    std::vector<Variant> distinctVariants;
    for (Variant& variant : expanded) {
        Strings nameParts = variant.name.empty() ? Strings() : Strings{variant.name};
        for (const auto& entry : grid.items()) {
            if (variant.settings.isApplicable(entry.key()))
                nameParts.push_back(formatGridValueName(entry.key(), variant.settings));
        }
        variant.name = fmt::format("{}", fmt::join(nameParts, ", "));
        if (std::ranges::count(distinctVariants, variant.name, &Variant::name) == 0)
            distinctVariants.push_back(std::move(variant));
    }
    return distinctVariants;
}

std::string describeProtocol(const Settings& settings, Protocol protocol) {
    return fmt::format("{} split, {}", settings.getString("split.method") == "time" ? "time" : "leave-one-out",
                       getProtocolLabel(protocol));
}

std::string describeFields(const Strings& fields) {
    return fields.empty() ? "ID only" : fmt::format("{}", fmt::join(fields, " + "));
}

std::string describeModel(const Settings& settings) {
    std::string text = settings.getModel().getGridName();
    if (!settings.getTextFields().empty() || settings.getModel().equivalentWithoutText)
        text += ": " + describeFields(settings.getTextFields());
    if (!settings.isApplicable("reviews.strategy")) return text;
    Strings details;
    if (settings.isApplicable("reviews.count"))
        details.push_back(
            fmt::format("{} {}", settings.getString("reviews.strategy"), settings.getInt("reviews.count")));
    if (settings.getBool("reviews.placebo")) details.emplace_back("placebo");
    if (settings.isLeaky()) details.emplace_back("leaky");
    return details.empty() ? text : fmt::format("{} ({})", text, fmt::join(details, ", "));
}

}  // namespace itsrec
