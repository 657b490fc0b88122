#include "report/comparison.h"

#include "report/stored_ranks.h"
#include "store/prepared_data.h"

namespace itsrec {
namespace {

/// Returns the resolved settings that distinguish variants: all except the seed, the data settings and the runtime-only
/// settings. A model that equals another one without text is normalised to that model with no text fields.
nlohmann::json getComparableSettings(Settings settings) {
    for (const ModelDescriptor& descriptor : getModelDescriptors()) {
        if (descriptor.equivalentWithoutText == settings.getModel().kind)
            settings.set("model.kind", descriptor.name).set("text.fields", Strings());
    }
    const Json resolved = settings.resolveDefaults().getOverrides();
    nlohmann::json comparableSettings;
    for (const auto& [key, value] : resolved.items()) {
        if (key != "seed" && !getSettingSpec(key).isRuntimeOnly() && !getSettingSpec(key).isDataSetting())
            comparableSettings[key] = value;
    }
    return comparableSettings;
}

}  // namespace

MetricSamples VariantRuns::collectSamples(const std::function<double(const Run&)>& getValue) const {
    MetricSamples samples;
    for (const Run& run : runs) samples.addRun(std::array{getValue(run)});
    return samples;
}

MetricSamples VariantRuns::collectSamples(SplitPart part, Protocol protocol, const Metric& metric) const {
    return collectSamples([&](const Run& run) { return run.getMetric(part, protocol, metric).value_or(0); });
}

Comparison::Comparison(const Workspace& source, const StudyRecord& record, const ComparisonOptions& options)
    : workspace(source), study(Study::fromJson(record.file)), metric(options.metric) {
    Strings names;
    for (const StudyRecord::Variant& variant : record.variants) {
        names.push_back(variant.name);
        VariantRuns variantRuns{.name = variant.name};
        for (const RunId id : variant.runIds) variantRuns.runs.push_back(workspace.runs.getRun(id));
        std::erase_if(variantRuns.runs, std::mem_fn(&Run::isDeleted));
        variantRuns.unfinishedCount = static_cast<int64_t>(
            std::erase_if(variantRuns.runs, [](const Run& run) { return run.status != RunStatus::Finished; }));
        unfinishedRunCount += variantRuns.unfinishedCount;
        if (variantRuns.runs.empty()) {
            unfinishedVariants.push_back(variant.name);
            continue;
        }
        variantRuns.config = variantRuns.getPlan().parseConfig();
        m_comparableSettings.push_back(getComparableSettings(variantRuns.getSettings()));
        variants.push_back(std::move(variantRuns));
    }

    std::string baselineName = options.baseline.empty() ? study.baseline : options.baseline;
    if (baselineName.empty()) baselineName = names.front();
    if (!contains(names, baselineName))
        throw InputError("The study has no variant {}. Did you mean {}?", quoteTruncated(baselineName),
                         quoteTruncated(findClosestMatch(baselineName, names)));
    baseline = std::ranges::find(variants, baselineName, &VariantRuns::name) - variants.begin();
    if (baseline == variants.size())
        throw InputError("The baseline, {}, has no finished run yet.", quoteTruncated(baselineName));
    protocol = options.protocol.value_or(getPrimaryProtocol());
    for (size_t variant = 0; variant < variants.size(); ++variant)
        m_duplicateVariants.push_back(findDuplicateVariant(variant));
}

bool Comparison::isEqualExceptPrefixes(size_t first, size_t second, const Strings& prefixes) const {
    const auto hasMatchingEntries = [&](const nlohmann::json& entries, const nlohmann::json& other) {
        for (const auto& entry : entries.items()) {
            const auto hasPrefix = [&](const std::string& prefix) { return entry.key().starts_with(prefix); };
            const auto match = other.find(entry.key());
            if ((match == other.end() || *match != entry.value()) && std::ranges::none_of(prefixes, hasPrefix))
                return false;
        }
        return true;
    };
    return hasMatchingEntries(m_comparableSettings[first], m_comparableSettings[second]) &&
           hasMatchingEntries(m_comparableSettings[second], m_comparableSettings[first]) &&
           areComparable(first, second);
}

std::optional<size_t> Comparison::findDuplicateVariant(size_t variant) const {
    const auto haveEqualResults = [&](const Run& first, const Run& second) {
        // The metrics are compared before the ranks only to avoid loading ranks that must differ.
        return first.plan.settings.getInt("seed") == second.plan.settings.getInt("seed") &&
               first.result.textInput == second.result.textInput && first.result.test == second.result.test &&
               workspace.runs.findAllRanks(first.id) == workspace.runs.findAllRanks(second.id);
    };
    // These settings have no effect if they exceed the number of reviews or the length of every history.
    const Strings limitKeyPrefixes{"reviews.", "model.max_length"};
    const auto isDuplicate = [&](size_t other) {
        return isEqualExceptPrefixes(variant, other, limitKeyPrefixes) &&
               std::ranges::equal(variants[variant].runs, variants[other].runs, haveEqualResults);
    };
    if (variant == baseline) return std::nullopt;
    if (isDuplicate(baseline)) return baseline;
    for (size_t other = 0; other < variant; ++other) {
        if (isDuplicate(other)) return other;
    }
    return std::nullopt;
}

bool Comparison::isEligibleForSelection(size_t variant) const {
    return areComparable(variant, baseline) && !variants[variant].getSettings().isLeaky() &&
           !variants[variant].isPermutationControl() && !getDuplicateVariant(variant);
}

std::optional<size_t> Comparison::selectBestByValidation(std::optional<size_t> excludedVariant) const {
    std::optional<size_t> best;
    double bestValue = -1;
    for (size_t variant = 0; variant < variants.size(); ++variant) {
        const double value =
            variants[variant].collectSamples(SplitPart::Validation, getPrimaryProtocol(), primaryMetric).computeMean();
        if (variant == excludedVariant || value <= bestValue || !isEligibleForSelection(variant)) continue;
        best = variant;
        bestValue = value;
    }
    return best;
}

std::optional<size_t> Comparison::findVariantWithOverrides(size_t variant, const Settings& overrides) const {
    const nlohmann::json targetSettings = getComparableSettings(variants[variant].getSettings().mergedWith(overrides));
    for (size_t other = 0; other < variants.size(); ++other) {
        if (m_comparableSettings[other] == targetSettings && areComparable(variant, other)) return other;
    }
    return std::nullopt;
}

size_t Comparison::findVariantWithMaxTextFields() const {
    const auto countTextFields = [](const VariantRuns& variant) { return variant.config.features.fields.size(); };
    return std::ranges::max_element(variants, {}, countTextFields) - variants.begin();
}

MetricSamples Comparison::loadTestSamples(size_t variant, Protocol targetProtocol) const {
    // The dataset may be absent, so the case count comes from the first run with the same test cases.
    size_t referenceVariant = 0;
    while (!areComparable(variant, referenceVariant)) ++referenceVariant;
    const Run& referenceRun = variants[referenceVariant].runs.front();
    const int64_t caseCount = referenceRun.result.test.at("users");
    const std::string countSource = fmt::format("the result of run {}", referenceRun.id);

    MetricSamples samples(variants[variant].isDeterministic());
    for (const Run& run : variants[variant].runs)
        samples.addRun(metric.computePerCase(loadTestRanks(workspace, run.id, targetProtocol, caseCount, countSource)));
    return samples;
}

const std::vector<std::optional<PairedDifference>>& Comparison::getPairedDifferences(Protocol targetProtocol) const {
    if (m_pairedDifferences.contains(targetProtocol)) return m_pairedDifferences[targetProtocol];
    const MetricSamples baselineSamples = loadTestSamples(baseline, targetProtocol);
    std::vector<std::optional<PairedDifference>> differences(variants.size());
    // Unfinished variants count towards the family of hypotheses, with a p-value of 1.
    std::vector<double> pValues(unfinishedVariants.size(), 1);
    for (size_t variant = 0; variant < variants.size(); ++variant) {
        if (variant == baseline || !areComparable(variant, baseline) || getDuplicateVariant(variant)) continue;
        const Estimate estimate = estimateDifference(loadTestSamples(variant, targetProtocol), baselineSamples);
        differences[variant] = PairedDifference{estimate};
        pValues.push_back(estimate.uncertainty ? estimate.uncertainty->pValue : 1);
    }
    const std::vector<double> adjustedPValues = adjustPValuesHolm(pValues);
    size_t pValueIndex = unfinishedVariants.size();
    for (std::optional<PairedDifference>& difference : differences) {
        if (!difference) continue;
        if (difference->estimate.uncertainty) difference->adjustedPValue = adjustedPValues[pValueIndex];
        ++pValueIndex;
    }
    return m_pairedDifferences.emplace(targetProtocol, std::move(differences)).first->second;
}

std::shared_ptr<const Split> Comparison::loadSplit() const {
    return loadSharedSplit(workspace, variants[baseline].getPlan().datasetFingerprint,
                           variants[baseline].getSettings());
}

std::string Comparison::formatCaption() const {
    const Run& run = variants[baseline].runs.front();
    return fmt::format("{} on {}: {} split, {}, {}.", study.name, run.plan.source.getName(),
                       run.plan.settings.getString("split.method"), pluralize(run.result.test.at("users"), "test case"),
                       getProtocolLabel(protocol));
}

Chart Comparison::makeIntervalChart(const std::string& title) const {
    return {.kind = Chart::Kind::Intervals,
            .title = title,
            .xTitle = fmt::format("Change in test {}, {}, with 95% CI", metric.getLabel(), getProtocolLabel(protocol))};
}

StudyRecord findStudy(const Workspace& workspace, const std::string& name) {
    Strings names;
    for (StudyRecord& study : workspace.studies.listStudies()) {
        if (study.name == name) return std::move(study);
        names.push_back(study.name);
    }
    if (names.empty()) throw InputError("The workspace {} has no studies yet.", workspace.paths.getRoot().string());
    throw InputError("There is no study {}. Did you mean {}?", quoteTruncated(name),
                     quoteTruncated(findClosestMatch(name, names)));
}

}  // namespace itsrec
