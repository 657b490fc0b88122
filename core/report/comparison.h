#pragma once

#include <map>

#include "eval/statistics.h"
#include "experiment/study.h"
#include "report/charts/chart.h"
#include "store/workspace.h"

namespace itsrec {

/// The finished runs of one variant, which differ only in their seed. There is at least one.
struct VariantRuns {
    std::string name;
    std::vector<Run> runs;
    int64_t unfinishedCount = 0;
    RunConfig config;  ///< The parsed settings of the first run.

    const RunPlan& getPlan() const { return runs.front().plan; }
    const Settings& getSettings() const { return getPlan().settings; }
    std::string formatDisplayName() const { return runs.front().formatDisplayName(name); }
    int getStyleIndex() const { return runs.front().styleIndex; }
    /// Returns whether the model uses no random seed, and so has no variance between runs.
    bool isDeterministic() const { return !getSettings().isApplicable("seed"); }
    /// Returns whether the variant is a permutation control, with reviews shuffled among the items.
    bool isPermutationControl() const { return config.features.reviews.permute; }
    /// Returns samples with one value per run, which `getValue` provides.
    MetricSamples collectSamples(const std::function<double(const Run&)>& getValue) const;
    /// Returns samples with one value per run: its mean of `metric` over the cases of `part`.
    MetricSamples collectSamples(SplitPart part, Protocol protocol, const Metric& metric) const;
};

struct ComparisonOptions {
    std::optional<Protocol> protocol;  ///< Defaults to the primary protocol of the baseline.
    Metric metric = primaryMetric;
    std::string baseline;  ///< A variant name. Empty selects the study's baseline, or else its first variant.
};

/// The mean per-case difference between a variant and the baseline.
struct PairedDifference {
    Estimate estimate;
    std::optional<double> adjustedPValue;  ///< Adjusted with Holm's method over all variants of the study.
};

/// The results of a study's variants, relative to a baseline. Parameters of type size_t are indices into `variants`.
/// It caches results, so it is not thread-safe.
class Comparison {
public:
    /// Throws InputError if the baseline is not a variant of the study or has no finished run.
    Comparison(const Workspace& source, const StudyRecord& record, const ComparisonOptions& options);

    /// Returns whether two variants have the same test cases and candidates.
    bool areComparable(size_t first, size_t second) const {
        return variants[first].getPlan().getIncomparabilityReason(variants[second].getPlan()).empty();
    }
    /// Returns whether two variants are comparable and differ only in settings whose keys start with one of `prefixes`.
    bool isEqualExceptPrefixes(size_t first, size_t second, const Strings& prefixes) const;
    /// Returns the baseline or an earlier variant that has the same inputs and the same stored ranks as `variant`, or
    /// std::nullopt.
    std::optional<size_t> getDuplicateVariant(size_t variant) const { return m_duplicateVariants[variant]; }
    /// Returns false for leaky variants, permutation controls, duplicates, and variants that are not comparable with
    /// the baseline.
    bool isEligibleForSelection(size_t variant) const;
    /// Returns the eligible variant, other than `excludedVariant`, with the highest validation NDCG@10 under the
    /// primary protocol, or std::nullopt if there is none.
    std::optional<size_t> selectBestByValidation(std::optional<size_t> excludedVariant = {}) const;
    /// Returns the comparable variant whose settings are those of `variant` with `overrides` applied, or std::nullopt.
    std::optional<size_t> findVariantWithOverrides(size_t variant, const Settings& overrides) const;
    /// Returns the first variant with the largest number of text fields.
    size_t findVariantWithMaxTextFields() const;

    /// Returns the value of `metric` for each test case and run of `variant`. Throws RuntimeError if the number of
    /// stored ranks differs between comparable runs.
    MetricSamples loadTestSamples(size_t variant, Protocol targetProtocol) const;
    /// Returns one element per variant. It is std::nullopt for the baseline, for duplicates, and for variants that are
    /// not comparable with the baseline.
    const std::vector<std::optional<PairedDifference>>& getPairedDifferences(Protocol targetProtocol) const;
    Protocol getPrimaryProtocol() const { return variants[baseline].config.eval.protocol; }
    /// Returns the split of the baseline. Throws InputError if its dataset is unavailable.
    std::shared_ptr<const Split> loadSplit() const;
    /// Returns a sentence that names the study, the dataset, the split and the protocol.
    std::string formatCaption() const;
    /// Returns an empty interval chart whose x axis is the difference in `metric`.
    Chart makeIntervalChart(const std::string& title) const;

    const Workspace& workspace;
    Study study;
    std::vector<VariantRuns> variants;  ///< The variants that have a finished run.
    Strings unfinishedVariants;         ///< The names of the other variants.
    int64_t unfinishedRunCount = 0;     ///< Over all variants; deleted runs are not counted.
    size_t baseline = 0;
    Protocol protocol = Protocol::Full;
    Metric metric;

private:
    std::optional<size_t> findDuplicateVariant(size_t variant) const;

    std::vector<nlohmann::json> m_comparableSettings;
    std::vector<std::optional<size_t>> m_duplicateVariants;
    mutable std::map<Protocol, std::vector<std::optional<PairedDifference>>> m_pairedDifferences;
};

/// Returns the most recently started study with this `name`. Throws InputError, which suggests the closest name, if
/// there is none.
StudyRecord findStudy(const Workspace& workspace, const std::string& name);

}  // namespace itsrec
