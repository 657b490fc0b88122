#include "eval/statistics.h"

#include <boost/math/distributions/students_t.hpp>

#include <numeric>

#include "util/error.h"
#include "util/strings.h"

namespace itsrec {
namespace {

double computeArithmeticMean(std::span<const double> values) {
    return safeDivide(std::reduce(values.begin(), values.end()), values.size());
}

double computeSampleVariance(std::span<const double> values) {
    const double mean = computeArithmeticMean(values);
    double sumOfSquares = 0;
    for (const double value : values) sumOfSquares += (value - mean) * (value - mean);
    return safeDivide(sumOfSquares, values.size() - 1);
}

}  // namespace

void MetricSamples::addRun(std::span<const double> values) {
    if (getRunCount() > 0 && values.size() != m_caseSums.size())
        throw RuntimeError("The runs of one variant have different test case counts: {} and {}.", m_caseSums.size(),
                           values.size());
    m_caseSums.resize(values.size());
    std::ranges::transform(m_caseSums, values, m_caseSums.begin(), std::plus());
    m_runMeans.push_back(computeArithmeticMean(values));
}

double MetricSamples::computeMean() const { return computeArithmeticMean(m_runMeans); }

std::optional<double> MetricSamples::computeStandardDeviation() const {
    return getRunCount() > 1 ? std::optional(std::sqrt(computeSampleVariance(m_runMeans))) : std::nullopt;
}

Estimate estimateContrast(std::span<const ContrastTerm> terms) {
    std::vector<double> caseContrasts(terms.front().sample->getCaseCount());
    for (const auto& [sample, weight] : terms) {
        if (sample->getCaseCount() != std::ssize(caseContrasts))
            throw RuntimeError("The variants have different test case counts: {} and {}.", caseContrasts.size(),
                               sample->getCaseCount());
        for (int64_t index = 0; index < sample->getCaseCount(); ++index)
            caseContrasts[index] += weight * sample->getCaseMean(index);
    }
    const double value = computeArithmeticMean(caseContrasts);
    if (caseContrasts.size() < 2) return {value};

    double variance = 0;
    double satterthwaiteDenominator = 0;
    const auto addVarianceComponent = [&](double sampleVariance, auto count) {
        const double component = safeDivide(sampleVariance, count);
        variance += component;
        satterthwaiteDenominator += safeDivide(component * component, count - 1);
    };
    addVarianceComponent(computeSampleVariance(caseContrasts), caseContrasts.size());
    const double caseVariance = variance;
    for (const auto& [sample, weight] : terms) {
        if (sample->isDeterministic()) continue;
        const std::optional<double> standardDeviation = sample->computeStandardDeviation();
        if (!standardDeviation) return {value};
        addVarianceComponent(std::pow(weight * *standardDeviation, 2), sample->getRunCount());
    }
    if (satterthwaiteDenominator == 0)
        return {value, Uncertainty{.lowerBound = value, .upperBound = value, .pValue = value == 0 ? 1.0 : 0.0}};

    const double standardError = std::sqrt(variance);
    const boost::math::students_t distribution(variance * variance / satterthwaiteDenominator);
    const double marginOfError = quantile(distribution, 0.975) * standardError;
    return {value,
            Uncertainty{.standardError = standardError,
                        .degreesOfFreedom = distribution.degrees_of_freedom(),
                        .lowerBound = value - marginOfError,
                        .upperBound = value + marginOfError,
                        .pValue = 2 * cdf(distribution, -std::abs(value) / standardError),
                        .seedVarianceFraction = 1 - (caseVariance / variance),
                        .minimumDetectableEffect = marginOfError + (quantile(distribution, 0.8) * standardError)}};
}

Estimate estimateDifference(const MetricSamples& a, const MetricSamples& b) {
    return estimateContrast(std::array{ContrastTerm{&a, 1}, ContrastTerm{&b, -1}});
}

std::vector<double> adjustPValuesHolm(const std::vector<double>& pValues) {
    std::vector<size_t> order(pValues.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t index) { return pValues[index]; });
    std::vector<double> adjustedPValues(pValues.size());
    double runningMax = 0;
    for (size_t step = 0; step < order.size(); ++step) {
        runningMax = std::max(runningMax, pValues[order[step]] * static_cast<double>(order.size() - step));
        adjustedPValues[order[step]] = std::min(runningMax, 1.0);
    }
    return adjustedPValues;
}

}  // namespace itsrec
