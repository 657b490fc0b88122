#include "experiment/run.h"

#include <set>

namespace itsrec {
namespace {

constexpr std::array runStatusNames{"queued", "running", "finished", "cancelled", "failed", "interrupted"};

}  // namespace

std::string getStatusName(RunStatus status) { return runStatusNames.at(static_cast<size_t>(status)); }

RunStatus parseRunStatus(std::string_view name) {
    const auto* found = std::find(runStatusNames.begin(), runStatusNames.end(), name);
    if (found == runStatusNames.end()) throw InputError("There is no status {}.", quoteTruncated(name));
    return static_cast<RunStatus>(found - runStatusNames.begin());
}

RunConfig RunPlan::parseConfig() const {
    const Settings complete = settings.resolveDefaults();
    for (const auto& entry : complete.getOverrides().items()) {
        if (!settings.isSet(entry.key()))
            throw InputError("The stored settings of run {} lack the key {}.", quoteTruncated(name), entry.key());
    }
    return parseRunConfig(settings);
}

std::string RunPlan::getIncomparabilityReason(const RunPlan& other) const {
    if (datasetFingerprint != other.datasetFingerprint)
        return source == other.source ? "its data was filtered differently, or has changed"
                                      : "it ran on different data";
    for (const char* key : {"split.method", "split.hidden_items", "data.repeats"}) {
        if (settings.getValue(key) != other.settings.getValue(key))
            return fmt::format("{}={} changes its test cases", key, formatSettingValue(settings.getValue(key)));
    }
    return {};
}

Json RunResult::toJson() const {
    return {{"best_epoch", bestEpoch},
            {"validation", validation},
            {"test", test},
            {"coverage", coverage},
            {"encoding_seconds", encodingSeconds},
            {"text_input", textInput},
            {"notes", notes},
            {"device", device},
            {"new_items", coldStartMetrics},
            {"members", memberHashes}};
}

RunResult RunResult::fromJson(const Json& json) {
    return {.bestEpoch = json.at("best_epoch"),
            .validation = json.at("validation"),
            .test = json.at("test"),
            .coverage = json.at("coverage"),
            .encodingSeconds = json.at("encoding_seconds"),
            .textInput = json.at("text_input"),
            .notes = json.at("notes"),
            .device = json.value("device", ""),
            .coldStartMetrics = json.value("new_items", Json::object()),
            .memberHashes = json.value("members", Strings())};
}

std::string Run::formatDisplayName(const std::string& name) const {
    const bool isLeaky =
        plan.settings.isSet("reviews.leak") && plan.settings.isLeaky();  // isSet() is a cheap precheck.
    return isLeaky && toLowercase(name).find("leaky") == std::string::npos ? name + " (leaky)" : name;
}

std::optional<double> Run::getMetric(SplitPart part, Protocol protocol, const Metric& metric) const {
    if (status != RunStatus::Finished) return std::nullopt;
    return (part == SplitPart::Test ? result.test : result.validation)
        .at(getProtocolName(protocol))
        .at(metric.getKey())
        .get<double>();
}

Json Run::toJson(const std::vector<EpochMetrics>& epochs) const {
    return {{"id", id},
            {"name", plan.name},
            {"status", getStatusName(status)},
            {"leaky", plan.settings.isLeaky()},
            {"tags", splitList(tags)},
            {"note", note},
            {"data", plan.source.getName()},
            {"fingerprint", plan.datasetFingerprint},
            {"settings", plan.settings.getOverrides()},
            {"encoder", plan.encoderId},
            {"version", version},
            {"device", result.device},
            {"seconds", durationSeconds},
            {"encoding_seconds", result.encodingSeconds},
            {"best_epoch", result.bestEpoch},
            {"epochs", epochs},
            {"validation", result.validation},
            {"test", result.test},
            {"new_items", result.coldStartMetrics},
            {"coverage@10", result.coverage},
            {"notes", result.notes},
            {"error", error}};
}

}  // namespace itsrec
