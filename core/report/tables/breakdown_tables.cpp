#include "eval/slices.h"
#include "report/charts/study_charts.h"
#include "report/stored_ranks.h"
#include "report/tables/column_names.h"
#include "report/tables/study_tables.h"

// Breakdowns of a study's results: by slice of the test cases, by warm and cold-start targets, and by dataset.

namespace itsrec {
namespace {

/// Returns the per-case samples of `variant` for each of the `slices` of `split`. Each run's ranks are loaded once.
std::vector<MetricSamples> collectSliceSamples(const Comparison& comparison, size_t variant, const Split& split,
                                               const std::vector<Slice>& slices) {
    std::vector<MetricSamples> samples(slices.size(), MetricSamples(comparison.variants[variant].isDeterministic()));
    std::vector<double> values;
    for (const Run& run : comparison.variants[variant].runs) {
        const std::vector<double> caseValues =
            comparison.metric.computePerCase(loadTestRanks(comparison.workspace, run.id, comparison.protocol, split));
        for (size_t slice = 0; slice < slices.size(); ++slice) {
            values.resize(slices[slice].cases.size());
            std::ranges::transform(slices[slice].cases, values.begin(),
                                   [&](int32_t index) { return caseValues.at(index); });
            samples[slice].addRun(values);
        }
    }
    return samples;
}

}  // namespace

Section makeSliceSection(const Comparison& comparison) {
    const auto split = comparison.loadSplit();
    const std::vector<Slice> slices = computeTestSlices(*split);
    const std::vector<MetricSamples> baselineSamples =
        collectSliceSamples(comparison, comparison.baseline, *split, slices);
    std::vector<std::vector<Row>> rows(slices.size());
    std::vector<std::vector<std::pair<size_t, Estimate>>> differences(slices.size());
    for (size_t variant = 0; variant < comparison.variants.size(); ++variant) {
        if (!comparison.areComparable(variant, comparison.baseline) || comparison.getDuplicateVariant(variant))
            continue;
        const bool isBaseline = variant == comparison.baseline;
        const std::vector<MetricSamples> samples =
            isBaseline ? baselineSamples : collectSliceSamples(comparison, variant, *split, slices);
        for (size_t slice = 0; slice < slices.size(); ++slice) {
            if (!isBaseline)
                differences[slice].emplace_back(variant, estimateDifference(samples[slice], baselineSamples[slice]));
            rows[slice].push_back({slices[slice].dimension, slices[slice].name,
                                   Cell::fromCount(samples[slice].getCaseCount()),
                                   comparison.variants[variant].formatDisplayName(), makeMeanCell(samples[slice]),
                                   isBaseline ? Cell() : makeDifferenceCell(differences[slice].back().second)});
        }
    }

    Section section;
    std::vector<Row> allRows;
    for (size_t slice = 0; slice < slices.size(); ++slice) {
        allRows.insert(allRows.end(), rows[slice].begin(), rows[slice].end());
        const bool startsDimension = slice == 0 || slices[slice].dimension != slices[slice - 1].dimension;
        if (startsDimension && !differences[slice].empty())
            section.charts.push_back(comparison.makeIntervalChart(slices[slice].dimension));
        for (const auto& [index, difference] : differences[slice]) {
            const VariantRuns& variant = comparison.variants[index];
            addInterval(section.charts.back(), fmt::format("{}: {}", slices[slice].name, variant.formatDisplayName()),
                        variant.getStyleIndex(), difference);
        }
    }
    Table& table = section.table.emplace(
        Table{.caption = comparison.formatCaption(),
              .headers = {"Sliced by", "Slice", "Cases", "Variant", comparison.metric.getLabel(), "Change"},
              .notes = {"The 95% CIs are not adjusted for the number of slices, so they are exploratory."}});
    table.setRows(std::move(allRows));
    return section;
}

Table makeColdStartTable(const Comparison& comparison) {
    const Run& firstRun = comparison.variants[comparison.baseline].runs.front();
    if (firstRun.result.coldStartMetrics.empty())
        throw InputError(
            "This study has no cold-start holdout. Set split.hidden_items, as experiments/new-items.json does.");
    const Json& counts = firstRun.result.coldStartMetrics.at("test");
    const Metric& metric = comparison.metric;
    const Metric hitRate{false, metric.k};
    const int64_t coldItemCount = counts.at("hidden_items");
    const double randomHitRate =
        std::min(1.0, metric.k / counts.value("hidden_candidates", static_cast<double>(coldItemCount)));
    const std::string coldOnlyColumn = hitRate.getLabel() + " among hidden";
    const std::string liftColumn = "Times chance";
    Table table{.caption = fmt::format("{} on {}: {} split, with {} held out of training.", comparison.study.name,
                                       firstRun.plan.source.getName(), firstRun.plan.settings.getString("split.method"),
                                       pluralize(coldItemCount, "item")),
                .headers = {"Variant", column_names::seedCount, "Warm " + metric.getLabel(),
                            "Cold " + metric.getLabel(), coldOnlyColumn, liftColumn},
                .labels = getStatisticLabels(),
                .notes = {fmt::format("Test metrics. Warm ({}) and cold-start ({}) targets use full ranking. Cold-only "
                                      "ranking ranks a cold-start target among the held-out items alone.",
                                      pluralize(counts.at("warm").at("users"), "case"),
                                      pluralize(counts.at("cold").at("users"), "case"))}};
    table.labels.insert({{coldOnlyColumn, "Cold-only " + hitRate.getLabel()}, {liftColumn, "Lift over random"}});
    std::vector<Row> rows;
    for (size_t index = 0; index < comparison.variants.size(); ++index) {
        if (!comparison.areComparable(index, comparison.baseline)) continue;
        const VariantRuns& variant = comparison.variants[index];
        const auto collectGroupSamples = [&](const char* group, const Metric& targetMetric) {
            return variant.collectSamples([&](const Run& run) {
                return run.result.coldStartMetrics.at("test").at(group).at(targetMetric.getKey()).get<double>();
            });
        };
        const MetricSamples coldOnlySamples = collectGroupSamples("among_hidden", hitRate);
        rows.push_back({variant.formatDisplayName(), Cell::fromCount(std::ssize(variant.runs)),
                        makeMeanCell(collectGroupSamples("warm", metric)),
                        makeMeanCell(collectGroupSamples("cold", metric)), makeMeanCell(coldOnlySamples),
                        Cell::fromNumber(coldOnlySamples.computeMean() / randomHitRate, 1)});
    }
    table.setRows(std::move(rows));
    return table;
}

Section makeDatasetSection(const Comparison& comparison) {
    std::vector<StudyRecord> studies = comparison.workspace.studies.listStudies();
    std::erase_if(studies, [&](const StudyRecord& study) { return study.name != comparison.study.name; });
    if (studies.size() < 2)
        throw InputError(
            "This study has run on one dataset. Use “Rerun on new data” to test whether its effects replicate.");
    const std::string& baseline = comparison.variants[comparison.baseline].name;
    Table table{.caption = fmt::format("{} on each dataset, against {}: {}.", comparison.study.name, baseline,
                                       getProtocolLabel(comparison.protocol)),
                .headers = {"Data", "Test cases", "Variant", comparison.metric.getLabel(), "Change",
                            column_names::adjustedPValue},
                .labels = getStatisticLabels(),
                .notes = {"Each dataset is tested separately; results are not pooled."}};
    Chart chart = comparison.makeIntervalChart("Changes against " + baseline);
    std::vector<Row> rows;
    for (const StudyRecord& study : studies | std::views::reverse) {
        const auto hasSameSourceName = [&](const StudyRecord& other) {
            return other.getSource().getName() == study.getSource().getName();
        };
        const std::string datasetLabel =
            study.getSource().getName() +
            (std::ranges::count_if(studies, hasSameSourceName) > 1 ? " " + study.datasetFingerprint.substr(0, 6) : "");
        try {
            const Comparison datasetComparison(comparison.workspace, study,
                                               {comparison.protocol, comparison.metric, baseline});
            for (size_t index = 0; index < datasetComparison.variants.size(); ++index) {
                const VariantRuns& variant = datasetComparison.variants[index];
                const auto& difference = datasetComparison.getPairedDifferences(datasetComparison.protocol)[index];
                rows.push_back({datasetLabel, Cell::fromCount(variant.runs.front().result.test.at("users")),
                                variant.formatDisplayName(),
                                makeMeanCell(variant.collectSamples(SplitPart::Test, datasetComparison.protocol,
                                                                    datasetComparison.metric)),
                                difference ? makeDifferenceCell(difference->estimate) : Cell(),
                                difference ? makePValueCell(difference->adjustedPValue) : Cell()});
                if (difference)
                    addInterval(chart, fmt::format("{}: {}", datasetLabel, variant.formatDisplayName()),
                                variant.getStyleIndex(), difference->estimate);
            }
        } catch (const InputError& error) {
            table.notes.push_back(fmt::format("{}: {}", datasetLabel, error.what()));
        }
    }
    table.setRows(std::move(rows));
    return {table, chart.series.empty() ? std::vector<Chart>() : std::vector{chart}};
}

}  // namespace itsrec
