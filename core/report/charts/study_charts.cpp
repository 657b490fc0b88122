#include "report/charts/study_charts.h"

#include <map>

namespace itsrec {
namespace {

Chart::Series makeVariantSeries(const VariantRuns& variant) {
    return {variant.formatDisplayName(), variant.getStyleIndex()};
}

/// `epochs` is indexed by [variant][run][epoch].
Chart makeCurveChart(const Comparison& comparison, const std::vector<std::vector<std::vector<EpochMetrics>>>& epochs,
                     double EpochMetrics::* metricField, const std::string& yTitle) {
    Chart chart{.title = yTitle, .xTitle = "Epoch", .yTitle = yTitle};
    for (size_t variant = 0; variant < epochs.size(); ++variant) {
        Chart::Series series = makeVariantSeries(comparison.variants[variant]);
        // The curve ends with the shortest run, because a mean over fewer seeds would be discontinuous.
        const size_t epochCount = std::ranges::min(epochs[variant], {}, &std::vector<EpochMetrics>::size).size();
        for (size_t epoch = 0; epoch < epochCount; ++epoch) {
            MetricSamples samples;
            for (const std::vector<EpochMetrics>& run : epochs[variant])
                samples.addRun(std::array{run[epoch].*metricField});
            series.points.push_back(makeMeanPoint(static_cast<double>(epoch + 1), samples));
        }
        if (epochCount > 0) chart.series.push_back(std::move(series));
    }
    return chart;
}

/// Returns one series for each group of variants that differ only in the setting `spec`.
Chart makeSweepChart(const Comparison& comparison, const SettingSpec& spec) {
    Chart chart{.title = spec.label, .xTitle = spec.label, .yTitle = "Validation " + comparison.metric.getLabel()};
    std::vector<bool> isDrawn(comparison.variants.size());
    for (size_t first = 0; first < isDrawn.size(); ++first) {
        const VariantRuns& firstVariant = comparison.variants[first];
        if (isDrawn[first] || !firstVariant.getSettings().isApplicable(spec.key)) continue;
        Chart::Series line{describeModel(firstVariant.getSettings()), firstVariant.getStyleIndex()};
        for (size_t other = first; other < isDrawn.size(); ++other) {
            const VariantRuns& variant = comparison.variants[other];
            const Json& value = variant.getSettings().getValue(spec.key);
            const bool isOnLine = other == first || (value != firstVariant.getSettings().getValue(spec.key) &&
                                                     comparison.findVariantWithOverrides(
                                                         first, Settings().set(spec.key, value)) == other);
            if (!isOnLine) continue;
            isDrawn[other] = true;
            line.points.push_back(makeMeanPoint(
                value, variant.collectSamples(SplitPart::Validation, comparison.protocol, comparison.metric)));
        }
        std::ranges::sort(line.points, {}, &Chart::Point::x);
        if (std::ranges::count(chart.series, line.name, &Chart::Series::name) > 0)
            line.name = "As " + firstVariant.formatDisplayName();
        if (line.points.size() > 1) chart.series.push_back(std::move(line));
    }
    return chart;
}

/// Returns the index of `name` in `names` as an axis coordinate, after appending it if it is missing.
double findOrAddCategory(Strings& names, const std::string& name) {
    if (!contains(names, name)) names.push_back(name);
    return static_cast<double>(std::ranges::find(names, name) - names.begin());
}

}  // namespace

Chart::Point makeMeanPoint(double x, const MetricSamples& samples) {
    Chart::Point point{x, samples.computeMean()};
    if (const auto deviation = samples.computeStandardDeviation())
        point.range = {point.y - *deviation, point.y + *deviation};
    return point;
}

void addInterval(Chart& chart, const std::string& name, int styleIndex, const Estimate& estimate) {
    Chart::Point point{estimate.value, static_cast<double>(chart.yNames.size())};
    if (estimate.uncertainty) point.range = {estimate.uncertainty->lowerBound, estimate.uncertainty->upperBound};
    chart.yNames.push_back(name);
    chart.series.push_back({name, styleIndex, {point}});
}

Chart makeDifferenceChart(const Comparison& comparison) {
    Chart chart =
        comparison.makeIntervalChart("Changes against " + comparison.variants[comparison.baseline].formatDisplayName());
    const auto& differences = comparison.getPairedDifferences(comparison.protocol);
    for (size_t index = 0; index < differences.size(); ++index) {
        const VariantRuns& variant = comparison.variants[index];
        if (const auto& difference = differences[index])
            addInterval(chart, variant.formatDisplayName(), variant.getStyleIndex(), difference->estimate);
    }
    return chart;
}

Section makeCurveSection(const Comparison& comparison) {
    std::vector<std::vector<std::vector<EpochMetrics>>> epochs;
    for (const VariantRuns& variant : comparison.variants) {
        epochs.emplace_back();
        const bool hasSameProtocol = variant.config.eval.protocol == comparison.getPrimaryProtocol();
        for (const Run& run : variant.runs)
            epochs.back().push_back(hasSameProtocol ? comparison.workspace.runs.getEpochs(run.id)
                                                    : std::vector<EpochMetrics>());
    }
    Section section{.charts = {makeCurveChart(comparison, epochs, &EpochMetrics::ndcg, "Validation NDCG@10"),
                               makeCurveChart(comparison, epochs, &EpochMetrics::loss, "Training loss")}};
    if (section.charts.front().series.empty()) throw InputError("None of these models trains in epochs.");
    section.charts.front().title += ", " + getProtocolLabel(comparison.getPrimaryProtocol());
    for (Chart& chart : section.charts) chart.title += ": mean ± SD over seeds";
    return section;
}

Section makeCutoffSection(const Comparison& comparison) {
    Section section;
    for (const bool isNdcg : {true, false}) {
        const std::string name = isNdcg ? "NDCG@K" : "HR@K";
        Chart chart{.title = fmt::format("{}, {}: mean ± SD over seeds", name, getProtocolLabel(comparison.protocol)),
                    .xTitle = "K",
                    .yTitle = "Test " + name};
        for (size_t index = 0; index < comparison.variants.size(); ++index) {
            if (!comparison.areComparable(index, comparison.baseline)) continue;
            Chart::Series& series = chart.series.emplace_back(makeVariantSeries(comparison.variants[index]));
            for (const Metric& metric : allMetrics) {
                if (metric.isNdcg == isNdcg)
                    series.points.push_back(makeMeanPoint(metric.k, comparison.variants[index].collectSamples(
                                                                        SplitPart::Test, comparison.protocol, metric)));
            }
        }
        section.charts.push_back(std::move(chart));
    }
    return section;
}

Section makeSweepSection(const Comparison& comparison) {
    Section section;
    for (const SettingSpec& spec : getSettingsSchema()) {
        if (!spec.defaultValue.is_number() || spec.isRuntimeOnly() || spec.key == "seed") continue;
        if (Chart chart = makeSweepChart(comparison, spec); !chart.series.empty())
            section.charts.push_back(std::move(chart));
    }
    if (section.charts.empty())
        throw InputError(
            "This study varies no numeric setting. Add a sweep on the Study page, or \"vary\" to the study file.");
    return section;
}

Section makeHeatmapSection(const Comparison& comparison) {
    Chart chart{
        .kind = Chart::Kind::Heatmap,
        .title = fmt::format("Test {}, {}", comparison.metric.getLabel(), getProtocolLabel(comparison.protocol)),
        .xTitle = "Reviews",
        .yTitle = "Item metadata",
        .series = {{}}};
    std::vector<Chart::Point>& cells = chart.series.front().points;
    const Strings textSettingPrefixes{"text.", "reviews.", "model.id_dropout"};
    const size_t referenceVariant = comparison.findVariantWithMaxTextFields();
    for (size_t index = 0; index < comparison.variants.size(); ++index) {
        const Settings& settings = comparison.variants[index].getSettings();
        if (!comparison.isEqualExceptPrefixes(index, referenceVariant, textSettingPrefixes) || settings.isLeaky() ||
            comparison.variants[index].isPermutationControl())
            continue;
        Strings fields = settings.getTextFields();
        std::string reviews = std::erase(fields, "reviews") > 0 ? settings.getString("reviews.strategy") : "none";
        if (settings.isApplicable("reviews.count")) reviews += fmt::format(" {}", settings.getInt("reviews.count"));
        const Chart::Point cell{.x = findOrAddCategory(chart.xNames, reviews),
                                .y = findOrAddCategory(chart.yNames, fields.empty() ? "none" : describeFields(fields)),
                                .value = comparison.variants[index]
                                             .collectSamples(SplitPart::Test, comparison.protocol, comparison.metric)
                                             .computeMean()};
        if (std::ranges::none_of(cells,
                                 [&](const Chart::Point& other) { return other.x == cell.x && other.y == cell.y; }))
            cells.push_back(cell);
    }
    if (cells.size() < 2)
        throw InputError("A heatmap needs variants that differ only in their text fields or review strategy.");
    return {.charts = {chart}};
}

}  // namespace itsrec
