#include "report/conclusion.h"

namespace itsrec {
namespace {

constexpr double significanceLevel = 0.05;

std::string getOutcomeName(Outcome outcome) {
    return std::array{"better", "worse", "equivalent", "inconclusive"}.at(static_cast<size_t>(outcome));
}

/// Formats `change` as a percentage of `baselineValue`, or as an absolute difference if `baselineValue` is zero.
std::string formatRelativeChange(double change, double baselineValue) {
    return baselineValue > 0 ? fmt::format("{:+.1f}%", 100 * change / baselineValue) : fmt::format("{:+.4f}", change);
}

std::string formatChangeWithInterval(const Estimate& estimate, double baselineValue) {
    const auto& uncertainty = estimate.uncertainty;
    return formatRelativeChange(estimate.value, baselineValue) +
           (uncertainty ? fmt::format(", 95% CI {} to {}", formatRelativeChange(uncertainty->lowerBound, baselineValue),
                                      formatRelativeChange(uncertainty->upperBound, baselineValue))
                        : "");
}

/// Returns why a comparison is inconclusive, and what would increase its statistical power.
std::string formatPowerAdvice(const VariantRuns& variant, const Estimate& estimate, double baselineValue) {
    if (!estimate.uncertainty) return "one seed yields no estimate of the variance, so run at least three";
    const Uncertainty& uncertainty = *estimate.uncertainty;
    const bool isTimeSplit = variant.config.split.method == SplitMethod::GlobalTime;
    return fmt::format("the minimum detectable effect is about {}, and {}{}",
                       formatRelativeChange(uncertainty.minimumDetectableEffect, baselineValue).substr(1),
                       uncertainty.seedVarianceFraction > 0.25 ? "more seeds would help, as would more test cases"
                                                               : "more seeds would hardly help, only more test cases",
                       isTimeSplit ? " (the leave_one_out split has more)" : "");
}

std::string formatMainConclusion(const Comparison& comparison, size_t variant) {
    const auto classifyUnderProtocol = [&](Protocol protocol) {
        const PairedDifference difference =
            comparison.getPairedDifferences(protocol)[variant].value_or(PairedDifference());
        const double baselineValue = comparison.loadTestSamples(comparison.baseline, protocol).computeMean();
        return std::tuple(classifyOutcome(difference, comparison.study.equivalenceMargin * baselineValue),
                          difference.estimate, baselineValue);
    };
    const auto [outcome, estimate, baselineValue] = classifyUnderProtocol(comparison.protocol);
    const std::string name = quoteTruncated(comparison.variants[variant].name);
    const std::string baselineName = quoteTruncated(comparison.variants[comparison.baseline].name);
    const std::string metricSummary =
        fmt::format("{} {}", comparison.metric.getLabel(), formatChangeWithInterval(estimate, baselineValue));

    std::string sentence =
        fmt::format("{} is {} than {} ({})", name, getOutcomeName(outcome), baselineName, metricSummary);
    if (outcome == Outcome::Equivalent)
        sentence = fmt::format("{} is equivalent to {} within {:g}% ({})", name, baselineName,
                               100 * comparison.study.equivalenceMargin, metricSummary);
    if (outcome == Outcome::Inconclusive)
        sentence = fmt::format("{} against {} is inconclusive ({}): {}", name, baselineName, metricSummary,
                               formatPowerAdvice(comparison.variants[variant], estimate, baselineValue));

    const Protocol otherProtocol = comparison.protocol == Protocol::Full ? Protocol::Sampled : Protocol::Full;
    if (const Outcome otherOutcome = std::get<0>(classifyUnderProtocol(otherProtocol)); otherOutcome != outcome) {
        sentence += fmt::format("; full and sampled ranking disagree: under {} ranking it is {}",
                                getProtocolName(otherProtocol), getOutcomeName(otherOutcome));
    }
    return sentence + '.';
}

std::optional<std::string> formatLeakConclusion(const Comparison& comparison, size_t leakyVariant) {
    const auto leakFreeVariant =
        comparison.findVariantWithOverrides(leakyVariant, Settings().set("reviews.leak", false));
    if (!leakFreeVariant) return std::nullopt;
    const MetricSamples baselineSamples = comparison.loadTestSamples(*leakFreeVariant, comparison.protocol);
    return fmt::format(
        "Leaking held-out reviews changes {} by {}, against {}.", comparison.metric.getLabel(),
        formatChangeWithInterval(
            estimateDifference(comparison.loadTestSamples(leakyVariant, comparison.protocol), baselineSamples),
            baselineSamples.computeMean()),
        quoteTruncated(comparison.variants[*leakFreeVariant].name));
}

/// Tests whether reviews are significantly better than both no reviews and `controlVariant`, which permutes the reviews
/// among items but keeps each item's review count. Returns std::nullopt if the study lacks one of the three variants.
std::optional<std::string> formatReviewConclusion(const Comparison& comparison, size_t controlVariant) {
    Strings otherFields = comparison.variants[controlVariant].config.features.fields;
    std::erase(otherFields, "reviews");
    const auto reviewVariant =
        comparison.findVariantWithOverrides(controlVariant, Settings().set("reviews.placebo", false));
    const auto noReviewVariant =
        comparison.findVariantWithOverrides(controlVariant, Settings().set("text.fields", otherFields));
    if (!reviewVariant || !noReviewVariant) return std::nullopt;

    const MetricSamples withReviews = comparison.loadTestSamples(*reviewVariant, comparison.protocol);
    const std::array controlSamples{comparison.loadTestSamples(*noReviewVariant, comparison.protocol),
                                    comparison.loadTestSamples(controlVariant, comparison.protocol)};
    const std::array gains{estimateDifference(withReviews, controlSamples[0]),
                           estimateDifference(withReviews, controlSamples[1])};
    const auto getGainPValue = [](const Estimate& gain) {
        return gain.uncertainty && gain.value > 0 ? gain.uncertainty->pValue : 1;
    };
    const bool isSignificantlyBetter =
        std::ranges::max(adjustPValuesHolm({getGainPValue(gains[0]), getGainPValue(gains[1])})) < significanceLevel;
    return fmt::format(
        "Review content {}: {} against no reviews {}; against shuffled reviews {}.",
        isSignificantlyBetter ? "is significantly better than both controls" : "is not yet shown to beat both controls",
        comparison.metric.getLabel(), formatChangeWithInterval(gains[0], controlSamples[0].computeMean()),
        formatChangeWithInterval(gains[1], controlSamples[1].computeMean()));
}

}  // namespace

Outcome classifyOutcome(const PairedDifference& difference, double margin) {
    const auto& uncertainty = difference.estimate.uncertainty;
    if (!uncertainty || !difference.adjustedPValue) return Outcome::Inconclusive;
    if (*difference.adjustedPValue < significanceLevel)
        return difference.estimate.value > 0 ? Outcome::Better : Outcome::Worse;
    return uncertainty->lowerBound > -margin && uncertainty->upperBound < margin ? Outcome::Equivalent
                                                                                 : Outcome::Inconclusive;
}

std::optional<std::string> formatSmallSampleWarning(const Run& run) {
    // Per-user metrics are mostly zero, so the t interval of fewer users is unreliable.
    constexpr int64_t minTestUserCount = 30;
    if (run.status != RunStatus::Finished) return std::nullopt;
    const int64_t userCount = run.result.test.at("users");
    if (userCount >= minTestUserCount) return std::nullopt;
    const bool isTimeSplit = run.plan.parseConfig().split.method == SplitMethod::GlobalTime;
    return fmt::format("No conclusion: the split has {}, and at least {} are needed. Use more data{}.",
                       pluralize(userCount, "test user"), minTestUserCount,
                       isTimeSplit ? ", or split.method=leave_one_out" : "");
}

Strings makeConclusions(const Comparison& comparison) {
    if (const auto warning = formatSmallSampleWarning(comparison.variants[comparison.baseline].runs.front()))
        return {*warning};
    if (comparison.unfinishedRunCount > 0)
        return {fmt::format("No conclusion yet: the study has {}.",
                            pluralize(comparison.unfinishedRunCount, "unfinished run"))};

    Strings sentences;
    const auto appendSentence = [&](const std::optional<std::string>& sentence) {
        if (sentence) sentences.push_back(*sentence);
    };
    const auto candidate = comparison.selectBestByValidation(comparison.baseline);
    if (candidate && !comparison.variants[comparison.baseline].getSettings().isLeaky())
        appendSentence(formatMainConclusion(comparison, *candidate));
    for (size_t variant = 0; variant < comparison.variants.size(); ++variant) {
        if (comparison.variants[variant].getSettings().isLeaky()) {
            appendSentence(formatLeakConclusion(comparison, variant));
        } else if (comparison.variants[variant].isPermutationControl()) {
            appendSentence(formatReviewConclusion(comparison, variant));
        }
    }
    return sentences;
}

}  // namespace itsrec
