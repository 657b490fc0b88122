#include "experiment/run_hash.h"

#include "experiment/study.h"
#include "util/hash.h"

namespace itsrec {
namespace {

constexpr size_t duplicateSuffixLength = 8;

/// Returns whether the value of `spec` enters the configuration hash directly.
bool isHashedSetting(const SettingSpec& spec) {
    // The encoder's keys are covered by its fingerprint, and the data settings by the dataset's.
    const bool isEncoderKey = contains(std::array{"text.encoder", "text.precision", "text.max_tokens"}, spec.key);
    const bool isDatasetKey = spec.isDataSetting() && spec.key != "data.repeats";
    return !isEncoderKey && !isDatasetKey && spec.key != "seed" && !spec.isRuntimeOnly();
}

}  // namespace

RunPlan computeRunHashes(RunPlan plan, int version) {
    plan.settings = plan.settings.resolveDefaults();
    Settings settings = plan.settings;
    if (const auto equivalent = settings.getModel().equivalentWithoutText;
        equivalent && settings.getTextFields().empty())
        settings = settings.set("model.kind", getModelDescriptor(*equivalent).name).resolveDefaults();

    Hasher hasher;
    hasher.add(version).add(plan.encoderId);
    const auto sortedValues = nlohmann::json(settings.getOverrides()).get<std::map<std::string, nlohmann::json>>();
    for (const auto& [key, value] : sortedValues) {
        if (isHashedSetting(getSettingSpec(key))) hasher.add(key).add(value.dump());
    }
    plan.configHash = hasher.getDigest().toHex();
    plan.runHash = hasher.add(plan.datasetFingerprint).add(settings.getInt("seed")).getDigest().toHex();
    return plan;
}

std::vector<RunPlan> getEnsembleMemberPlans(const RunPlan& plan, int version) {
    std::vector<RunPlan> memberPlans;
    for (const ModelKind kind : plan.settings.getModel().members) {
        const ModelDescriptor& descriptor = getModelDescriptor(kind);
        RunPlan memberPlan = plan;
        memberPlan.settings.set("model.kind", descriptor.name);
        if (memberPlan.settings.getTextFields().empty()) {
            if (descriptor.equivalentWithoutText) continue;  // That equivalent is already a member.
            memberPlan.encoderId.clear();
        }
        memberPlan.name = describeModel(memberPlan.settings);
        memberPlans.push_back(computeRunHashes(memberPlan, version));
    }
    return memberPlans;
}

RunPlan makeDuplicatePlan(RunPlan plan, std::string_view discriminator) {
    plan.runHash = fmt::format("{}-{}", getBaseRunHash(plan.runHash),
                               hash128(discriminator).toHex().substr(0, duplicateSuffixLength));
    // A variant of its own, so that no two runs of one seed are averaged as different seeds.
    plan.configHash = hash128(plan.runHash).toHex();
    return plan;
}

std::string getBaseRunHash(std::string_view runHash) { return std::string(runHash.substr(0, runHash.find('-'))); }

bool isValidRunHash(std::string_view text) {
    const size_t separator = text.find('-');
    return isHexDigest(text.substr(0, separator)) &&
           (separator == std::string_view::npos || isHexDigest(text.substr(separator + 1), duplicateSuffixLength));
}

}  // namespace itsrec
