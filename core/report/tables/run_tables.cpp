#include "report/tables/run_tables.h"

#include <fmt/chrono.h>

#include "report/conclusion.h"
#include "report/tables/column_names.h"
#include "report/tables/study_tables.h"
#include "store/disk_usage.h"
#include "util/parallel.h"

namespace itsrec {
namespace {

std::string formatLocalTimestamp(int64_t seconds) {
    std::tm parts{};
    const std::time_t time = seconds;
    localtime_r(&time, &parts);
    return fmt::format("{:%F %T}", parts);
}

std::string formatGroupStatus(const RunGroup& group) {
    if (group.size() == 1) return getStatusName(group.front()->status);
    std::map<RunStatus, int> counts;
    for (const Run* run : group) ++counts[run->status];
    Strings parts;
    for (const auto& [status, count] : counts)
        parts.push_back(counts.size() > 1 ? fmt::format("{} {}", count, getStatusName(status)) : getStatusName(status));
    return fmt::format("{}", fmt::join(parts, ", "));
}

Row makeRunListRow(const RunGroup& group, const Strings& settingKeys) {
    const Run& firstRun = *group.front();
    const Settings& settings = firstRun.plan.settings;
    const Protocol protocol = firstRun.getPrimaryProtocol();
    const auto makeGroupMeanCell = [&](int decimals, const auto& getValue) {
        if (group.size() == 1)
            return firstRun.status == RunStatus::Finished ? Cell::fromNumber(getValue(firstRun), decimals) : Cell();
        MetricSamples samples;
        for (const Run* run : group) {
            if (run->status == RunStatus::Finished) samples.addRun(std::array{getValue(*run)});
        }
        Cell cell = samples.getRunCount() > 0 ? makeMeanCell(samples) : Cell();
        cell.decimals = decimals;
        return cell;
    };
    const auto makeMetricCell = [&](SplitPart part, const Metric& metric) {
        return makeGroupMeanCell(4, [&](const Run& run) { return run.getMetric(part, protocol, metric).value_or(0); });
    };
    Cell seeds = settings.isSet("seed") ? Cell::fromCount(settings.getInt("seed")) : Cell();
    if (group.size() > 1) seeds.text = pluralize(std::ssize(group), "seed");
    Row row{Cell::fromCount(firstRun.id),
            firstRun.formatDisplayName(firstRun.plan.name),
            firstRun.plan.source.getName(),
            formatGroupStatus(group),
            seeds,
            makeMetricCell(SplitPart::Validation, primaryMetric),
            makeMetricCell(SplitPart::Test, primaryMetric),
            makeMetricCell(SplitPart::Test, hitRate10),
            getProtocolName(protocol),
            settings.getString("split.method"),
            makeGroupMeanCell(1, [](const Run& run) { return run.durationSeconds; }),
            firstRun.tags,
            firstRun.note};
    row.reserve(row.size() + settingKeys.size());
    for (const std::string& key : settingKeys) {
        Cell& cell = row.emplace_back(settings.isSet(key) ? formatSettingValue(settings.getValue(key)) : "");
        if (settings.isSet(key) && settings.getValue(key).is_number()) {
            cell.number = settings.getDouble(key);
            cell.decimals = settings.getValue(key).is_number_integer() ? 0 : 4;
        }
    }
    return row;
}

}  // namespace

std::vector<RunGroup> groupRuns(std::span<const Run* const> runs, bool mergeSeeds) {
    std::vector<RunGroup> groups;
    std::map<std::pair<std::string_view, std::string_view>, size_t> groupIndices;
    for (const Run* run : runs) {
        const size_t groupIndex =
            mergeSeeds ? groupIndices.try_emplace({run->plan.configHash, run->plan.datasetFingerprint}, groups.size())
                             .first->second
                       : groups.size();
        groups.resize(std::max(groups.size(), groupIndex + 1));
        groups[groupIndex].push_back(run);
    }
    return groups;
}

Table makeRunListTable(const std::vector<RunGroup>& groups, const Strings& settingKeys, RunId baseline) {
    Table table{.caption = "Runs, each under its primary protocol.",
                .headers = {"Run", column_names::name, "Data", "Status", "Seed", column_names::validationNdcg,
                            column_names::testNdcg, column_names::testHitRate, "Protocol", "Split",
                            column_names::duration, "Tags", column_names::note},
                .sortRedirects = {{column_names::testNdcg, column_names::validationNdcg},
                                  {column_names::testHitRate, column_names::validationNdcg}}};
    table.headers.insert(table.headers.end(), settingKeys.begin(), settingKeys.end());
    std::vector<Row> rows(groups.size());
    parallelFor(std::ssize(rows), getAvailableCoreCount(),
                [&](int64_t row) { rows[row] = makeRunListRow(groups[row], settingKeys); });
    for (const RunGroup& group : groups) {
        Cell& name = rows[table.ids.size()][1];
        name.isBold = std::ranges::count(group, baseline, &Run::id) > 0;
        if (name.isBold) name.text += " (baseline)";
        table.ids.push_back(group.front()->id);
    }
    table.setRows(std::move(rows));
    return table;
}

Table makeQueueTable(std::span<const Run* const> runs) {
    Table table{.caption = "The queue.",
                .headers = {"Run", column_names::name, "Data", "Seed", "Status", "Progress",
                            column_names::validationNdcg, column_names::duration}};
    std::vector<Row> rows;
    for (const Run* run : runs) {
        const Settings& settings = run->plan.settings;
        rows.push_back(
            {Cell::fromCount(run->id), run->formatDisplayName(run->plan.name), run->plan.source.getName(),
             settings.isSet("seed") ? Cell::fromCount(settings.getInt("seed")) : Cell(), getStatusName(run->status),
             run->result.bestEpoch > 0 ? fmt::format("best epoch {}", run->result.bestEpoch)
                                       : run->progress + run->error,
             Cell::fromNumber(run->getMetric(SplitPart::Validation, run->getPrimaryProtocol(), primaryMetric)),
             run->status == RunStatus::Finished ? Cell::fromNumber(run->durationSeconds, 1) : Cell()});
        table.ids.push_back(run->id);
    }
    table.setRows(std::move(rows));
    return table;
}

Table makeStudyEstimateTable(const StudyEstimate& estimate) {
    Table table{.caption = "Each variant's runs, and the fraction of items and of test cases whose input it changes.",
                .headers = {"Variant", "Done", "Items changed", "Cases changed"},
                .labels = {{"Done", "Finished"}}};
    std::vector<Row> rows;
    for (const StudyEstimate::VariantEstimate& variant : estimate.variants) {
        const auto makePercentageCell = [&](double value) {
            Cell cell = Cell::fromNumber(value);
            cell.text = variant.isBaseline           ? "baseline"
                        : value > 0 && value < 0.005 ? "<1%"
                                                     : fmt::format("{:.0f}%", 100 * value);
            return cell;
        };
        rows.push_back({variant.name, fmt::format("{} of {}", variant.finishedCount, variant.runCount),
                        makePercentageCell(variant.changedItemFraction),
                        makePercentageCell(variant.changedCaseFraction)});
    }
    table.setRows(std::move(rows));
    return table;
}

Strings formatLogLines(const Workspace& workspace, RunId run) {
    Strings lines;
    for (const LogLine& line : workspace.runs.getLog(run))
        lines.push_back(formatLocalTimestamp(line.time) + "  " + line.text);
    return lines;
}

Table makeDiskUsageTable(const Workspace& workspace) {
    Table table{.caption = "Disk usage of " + workspace.paths.getRoot().string(),
                .headers = {column_names::name, "What", "Size", "If freed"},
                .labels = {{"What", "Contents"}, {"If freed", "Effect of deleting"}}};
    std::vector<Row> rows;
    for (const StorageCategory& category : getStorageCategories()) {
        Cell size = Cell::fromCount(computeDiskUsage(workspace, category.name));
        size.text = formatBytes(static_cast<int64_t>(size.number.value_or(0)));
        table.ids.push_back(std::ssize(rows));
        rows.push_back({category.name, category.label, size,
                        category.deletionWarning.empty() ? "It cannot be deleted." : category.deletionWarning});
    }
    table.setRows(std::move(rows));
    return table;
}

Table makeProvenanceTable(const Run& run) {
    std::vector<Row> rows;
    for (const auto& [key, value] : run.plan.settings.getOverrides().items())
        rows.push_back({key, formatSettingValue(value)});
    const Json files = run.plan.source.toJson();
    for (const auto& [role, file] : files.items()) rows.push_back({role + " file", formatSettingValue(file)});
    rows.insert(rows.end(), {{"data fingerprint", run.plan.datasetFingerprint},
                             {"encoder revision", run.plan.encoderId},
                             {"program version", run.version},
                             {"device used", run.result.device},
                             {"created", formatLocalTimestamp(run.createdAt)}});
    Table table{.caption = fmt::format("Settings of run {}.", run.id), .headers = {"Setting", "Value"}};
    table.setRows(std::move(rows));
    return table;
}

Table makeRunMetricsTable(const Run& run) {
    const std::string caseCounts =
        run.status != RunStatus::Finished
            ? ""
            : fmt::format(", {} and {}", pluralize(run.result.validation.at("users"), "validation case"),
                          pluralize(run.result.test.at("users"), "test case"));
    Table table{
        .caption = fmt::format("Run {}, {}, on {}; {} split{}{}.", run.id, run.formatDisplayName(run.plan.name),
                               run.plan.source.getName(), run.plan.settings.getString("split.method"), caseCounts,
                               run.result.bestEpoch > 0 ? fmt::format("; best epoch {}", run.result.bestEpoch) : ""),
        .headers = {"Metric", "Against", "Validation", "Test"},
        .labels = {{"Against", "Ranking"}},
        .notes = run.result.notes};
    if (const auto warning = formatSmallSampleWarning(run)) table.notes.insert(table.notes.begin(), *warning);
    table.notes.emplace_back("Full ranking ranks the target among all items, and sampled ranking among 100 negatives.");
    const Protocol primary = run.getPrimaryProtocol();
    std::vector<Row> rows;
    for (const Protocol protocol : {primary, primary == Protocol::Full ? Protocol::Sampled : Protocol::Full}) {
        for (const Metric& metric : allMetrics) {
            rows.push_back({metric.getLabel(), getProtocolName(protocol),
                            Cell::fromNumber(run.getMetric(SplitPart::Validation, protocol, metric)),
                            Cell::fromNumber(run.getMetric(SplitPart::Test, protocol, metric))});
        }
    }
    table.setRows(std::move(rows));
    return table;
}

}  // namespace itsrec
