#pragma once

#include <optional>
#include <span>
#include <vector>

namespace itsrec {

/// The per-case values of one metric for one variant, accumulated over its runs, one for each seed.
class MetricSamples {
public:
    /// A deterministic model has one run, and no variance between seeds.
    explicit MetricSamples(bool isDeterministic = false) : m_isDeterministic(isDeterministic) {}

    /// Adds one run's `values`, one per case in a fixed order. Throws RuntimeError if the case count differs from that
    /// of earlier runs.
    void addRun(std::span<const double> values);

    int64_t getRunCount() const { return std::ssize(m_runMeans); }
    int64_t getCaseCount() const { return std::ssize(m_caseSums); }
    bool isDeterministic() const { return m_isDeterministic; }
    /// Returns the mean over all runs and cases.
    double computeMean() const;
    /// Returns the sample standard deviation of the runs' means, or std::nullopt for fewer than two runs.
    std::optional<double> computeStandardDeviation() const;
    /// Returns the mean over the runs of the case at `index`.
    double getCaseMean(int64_t index) const { return m_caseSums[index] / static_cast<double>(getRunCount()); }

private:
    bool m_isDeterministic;
    std::vector<double> m_caseSums;
    std::vector<double> m_runMeans;
};

struct Uncertainty {
    double standardError = 0;
    double degreesOfFreedom = 0;
    double lowerBound = 0;  ///< Of the 95% confidence interval.
    double upperBound = 0;
    double pValue = 1;                   ///< Two-sided, not adjusted for multiple comparisons.
    double seedVarianceFraction = 0;     ///< The fraction of the variance that is due to seeds.
    double minimumDetectableEffect = 0;  ///< At 80% power and a significance level of 5%.
};

struct Estimate {
    double value = 0;
    /// std::nullopt if a non-deterministic model has only one run, or if there are fewer than two cases.
    std::optional<Uncertainty> uncertainty;
};

struct ContrastTerm {
    const MetricSamples* sample;
    double weight;
};

/// Returns the contrast sum_t weight_t mean(sample_t) of the non-empty `terms`, paired by case. Its variance is
///     var(per-case contrasts) / cases  +  sum_t weight_t^2 var(run means of sample_t) / runs_t,
/// with Satterthwaite's degrees of freedom. Throws RuntimeError if the samples' case counts differ.
Estimate estimateContrast(std::span<const ContrastTerm> terms);
/// Returns the contrast mean(a) - mean(b).
Estimate estimateDifference(const MetricSamples& a, const MetricSamples& b);

/// Returns the Holm-adjusted p-values, in the order of `pValues`.
std::vector<double> adjustPValuesHolm(const std::vector<double>& pValues);

}  // namespace itsrec
