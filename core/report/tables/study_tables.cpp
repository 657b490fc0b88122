#include "report/tables/study_tables.h"

#include "report/conclusion.h"
#include "report/tables/column_names.h"

namespace itsrec {
namespace {

/// Scripts parse the exported text of this cell, so new wording belongs in its label.
Cell makeRemarkCell(const Comparison& comparison, size_t variant, std::optional<size_t> selectedVariant) {
    const VariantRuns& runs = comparison.variants[variant];
    Strings remarks;
    Strings labels;
    const auto addRemark = [&](const std::string& remark, const std::string& label = {}) {
        remarks.push_back(remark);
        labels.push_back(label.empty() ? remark : label);
    };
    if (variant == comparison.baseline) addRemark("baseline");
    if (variant == selectedVariant && comparison.variants.size() > 1) addRemark("chosen", "best on validation");
    if (const auto duplicate = comparison.getDuplicateVariant(variant))
        addRemark("identical to " + comparison.variants[*duplicate].name);
    const std::string incomparabilityReason =
        runs.getPlan().getIncomparabilityReason(comparison.variants[comparison.baseline].getPlan());
    if (!incomparabilityReason.empty()) addRemark("not compared: " + incomparabilityReason);
    if (runs.unfinishedCount > 0) addRemark(fmt::format("{} unfinished", runs.unfinishedCount));
    return Cell::fromLabeledText(fmt::format("{}", fmt::join(remarks, "; ")),
                                 fmt::format("{}", fmt::join(labels, "; ")));
}

/// Appends the test `metric` to the row of each variant. The highest mean of an eligible variant is bold.
void addMetricColumn(const Comparison& comparison, const Metric& metric, std::vector<Row>& rows) {
    double maxMean = 0;
    for (size_t variant = 0; variant < rows.size(); ++variant) {
        const MetricSamples seedSamples =
            comparison.variants[variant].collectSamples(SplitPart::Test, comparison.protocol, metric);
        rows[variant].push_back(makeMeanCell(seedSamples));
        if (comparison.isEligibleForSelection(variant)) maxMean = std::max(maxMean, seedSamples.computeMean());
    }
    for (size_t variant = 0; variant < rows.size(); ++variant) {
        rows[variant].back().isBold = rows.size() > 1 && maxMean > 0 && rows[variant].back().number == maxMean &&
                                      comparison.isEligibleForSelection(variant);
    }
}

/// Returns the preset, model, encoder and review count of the variants, with each distinct value once.
std::string formatMethodSummary(const Comparison& comparison) {
    Strings sentences;
    for (const char* key : {"preset", "model.kind", "text.encoder", "reviews.count"}) {
        Strings values;
        for (const VariantRuns& variant : comparison.variants) {
            const Settings& settings = variant.getSettings();
            const std::string value = std::string_view(key) == "model.kind"
                                          ? settings.getModel().label
                                          : formatSettingValue(settings.getValue(key));
            if (settings.isApplicable(key) && !contains(values, value)) values.push_back(value);
        }
        if (!values.empty())
            sentences.push_back(fmt::format("{}: {}.", getSettingSpec(key).label, fmt::join(values, ", ")));
    }
    return fmt::format("{}", fmt::join(sentences, " "));
}

/// Appends the method summary and the distinct notes that the runs stored.
void addRunNotes(const Comparison& comparison, Strings& notes) {
    notes.push_back(formatMethodSummary(comparison));
    if (std::ranges::any_of(comparison.variants, &Settings::isLeaky, &VariantRuns::getSettings))
        notes.emplace_back("Variants marked as leaky only measure the effect of leakage, and are never selected.");
    for (const VariantRuns& variant : comparison.variants) {
        for (const std::string& note : variant.runs.front().result.notes) {
            if (!contains(notes, note)) notes.push_back(note);
        }
    }
    if (!comparison.unfinishedVariants.empty())
        notes.push_back(fmt::format("No finished run: {}.", fmt::join(comparison.unfinishedVariants, ", ")));
}

}  // namespace

Cell makeMeanCell(const MetricSamples& samples) {
    Cell cell = Cell::fromNumber(samples.computeMean());
    cell.deviation = samples.computeStandardDeviation();
    return cell;
}

Cell makeDifferenceCell(const Estimate& estimate) {
    Cell cell = Cell::fromNumber(estimate.value);
    cell.isSigned = true;
    if (estimate.uncertainty) cell.interval = {estimate.uncertainty->lowerBound, estimate.uncertainty->upperBound};
    return cell;
}

Cell makePValueCell(std::optional<double> pValue) {
    Cell cell = Cell::fromNumber(pValue, 3);
    if (pValue && *pValue < 0.001) cell.text = "<0.001";
    return cell;
}

std::map<std::string, std::string> getStatisticLabels() {
    return {{column_names::seedCount, "Seeds"}, {column_names::adjustedPValue, "Adjusted p-value"}};
}

Table makeResultTable(const Comparison& comparison) {
    Table table{.caption = comparison.formatCaption(),
                .headers = {"Variant", column_names::seedCount},
                .labels = getStatisticLabels(),
                .conclusions = makeConclusions(comparison)};
    std::vector<Row> rows;
    for (const VariantRuns& variant : comparison.variants)
        rows.push_back({variant.formatDisplayName(), Cell::fromCount(std::ssize(variant.runs))});
    std::vector<Metric> metrics = comparison.study.metrics;
    if (!contains(metrics, comparison.metric)) metrics.push_back(comparison.metric);
    for (const Metric& metric : metrics) {
        table.headers.push_back(metric.getLabel());
        addMetricColumn(comparison, metric, rows);
    }

    const bool hasText = std::ranges::any_of(
        comparison.variants, [](const VariantRuns& variant) { return !variant.getPlan().encoderId.empty(); });
    table.headers.insert(table.headers.end(),
                         {"Change in " + comparison.metric.getLabel(), column_names::adjustedPValue, "Coverage"});
    if (hasText) table.headers.emplace_back("Encoding (s)");
    table.headers.emplace_back("Remarks");
    const auto& differences = comparison.getPairedDifferences(comparison.protocol);
    const auto selectedVariant = comparison.selectBestByValidation();
    for (size_t variant = 0; variant < rows.size(); ++variant) {
        const VariantRuns& runs = comparison.variants[variant];
        const auto& difference = differences[variant];
        rows[variant].insert(
            rows[variant].end(),
            {difference ? makeDifferenceCell(difference->estimate) : Cell(),
             difference ? makePValueCell(difference->adjustedPValue) : Cell(),
             Cell::fromNumber(runs.collectSamples([](const Run& run) { return run.result.coverage; }).computeMean(),
                              3)});
        if (hasText) rows[variant].push_back(Cell::fromNumber(runs.runs.front().result.encodingSeconds, 1));
        rows[variant].push_back(makeRemarkCell(comparison, variant, selectedVariant));
    }
    table.notes.emplace_back(
        "Test metrics are mean ± SD over seeds. The change is the paired difference from the baseline, with its 95% CI "
        "and "
        "Holm-adjusted p-value. Bold marks the highest test value, but use the variant that is best on validation. "
        "Coverage is the fraction of items in any user's top ten.");
    addRunNotes(comparison, table.notes);
    table.setRows(std::move(rows));
    return comparison.study.variantsInColumns ? table.toTransposed("Metric") : table;
}

Table makeContributionTable(const Comparison& comparison) {
    const size_t allFieldsVariant = comparison.findVariantWithMaxTextFields();
    const Strings& fields = comparison.variants[allFieldsVariant].config.features.fields;
    std::vector<MetricSamples> samples;  // Bit f of an index is set if that combination includes fields[f].
    for (size_t combination = 0; combination < size_t{1} << fields.size(); ++combination) {
        Strings subset;
        for (size_t field = 0; field < fields.size(); ++field) {
            if ((combination >> field & 1) != 0) subset.push_back(fields[field]);
        }
        const auto variant =
            comparison.findVariantWithOverrides(allFieldsVariant, Settings().set("text.fields", subset));
        if (!variant || fields.empty())
            throw InputError(
                "The fields' contributions need a study with every combination of them, such as "
                "experiments/text-combinations.json.");
        samples.push_back(comparison.loadTestSamples(*variant, comparison.protocol));
    }

    Table table{
        .caption = comparison.formatCaption(),
        .headers = {"Field", "Change in " + comparison.metric.getLabel(), column_names::adjustedPValue},
        .labels = getStatisticLabels(),
        .notes = {"The gain from adding the field, averaged over every combination of the others, with its 95% CI."}};
    if (comparison.variants[allFieldsVariant].getSettings().isLeaky())
        table.notes.emplace_back("Leaky: the reviews include those of held-out interactions.");
    std::vector<Estimate> gains;
    std::vector<double> pValues;
    for (size_t field = 0; field < fields.size(); ++field) {
        std::vector<ContrastTerm> terms;
        for (size_t combination = 0; combination < samples.size(); ++combination) {
            terms.push_back(
                {&samples[combination], safeDivide((combination >> field & 1) != 0 ? 2 : -2, samples.size())});
        }
        gains.push_back(estimateContrast(terms));
        pValues.push_back(gains.back().uncertainty.value_or(Uncertainty()).pValue);
    }
    pValues = adjustPValuesHolm(pValues);
    std::vector<Row> rows;
    for (size_t field = 0; field < fields.size(); ++field) {
        rows.push_back({fields[field], makeDifferenceCell(gains[field]),
                        gains[field].uncertainty ? makePValueCell(pValues[field]) : Cell()});
    }
    table.setRows(std::move(rows));
    return table;
}

}  // namespace itsrec
