#include "report/writers/html_report.h"

#include "report/sections.h"
#include "report/selection.h"
#include "report/writers/markup.h"

namespace itsrec {
namespace {

constexpr std::string_view reportStyleSheet =
#include "report_style.inc"
    ;

std::string renderSectionHtml(const std::string& title, const Section& section) {
    std::string html = fmt::format("<h2>{}</h2>\n", escapeHtml(title));
    if (section.table) {
        for (const std::string& conclusion : section.table->conclusions)
            html += fmt::format("<p class=\"verdict\">{}</p>\n", escapeHtml(conclusion));
        html += renderHtmlTable(*section.table);
    }
    for (const Chart& chart : section.charts)
        html += fmt::format("<figure><figcaption>{}</figcaption>{}</figure>\n", escapeHtml(chart.title),
                            renderSvgChart(chart));
    return html;
}

Table makeVariantSettingsTable(const Comparison& comparison) {
    Table table{.caption = "Each setting's values, and the variants that have them.",
                .headers = {"Setting", "Value", "Variants"}};
    std::vector<Row> rows;
    const auto addRows = [&](const std::string& name, const std::function<std::string(const Run&)>& getValue) {
        std::map<std::string, Strings> variantsByValue;
        for (const VariantRuns& variant : comparison.variants)
            variantsByValue[getValue(variant.runs.front())].push_back(variant.name);
        for (const auto& [value, names] : variantsByValue) {
            if (value.empty()) continue;
            rows.push_back(
                {name, value,
                 names.size() == comparison.variants.size() ? "all" : fmt::format("{}", fmt::join(names, "; "))});
        }
    };
    for (const SettingSpec& spec : getSettingsSchema()) {
        if (spec.key == "seed") continue;
        addRows(spec.key, [&](const Run& run) {
            return run.plan.settings.isSet(spec.key) ? formatSettingValue(run.plan.settings.getValue(spec.key)) : "";
        });
    }
    addRows("data fingerprint", [](const Run& run) { return run.plan.datasetFingerprint; });
    addRows("encoder revision", [](const Run& run) { return run.plan.encoderId; });
    addRows("program version", [](const Run& run) { return run.version; });
    addRows("tags", [](const Run& run) { return run.tags; });
    addRows("note", [](const Run& run) { return run.note; });
    table.setRows(std::move(rows));
    return table;
}

}  // namespace

void writeHtmlReport(const Comparison& comparison, const fs::path& file, const TaskContext& context) {
    std::string html = fmt::format(
        R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title><style>{1}</style></head>
<body><h1>{0}</h1>
<p class="note">{2}</p><p>{3}</p>
)",
        escapeHtml(comparison.study.name), reportStyleSheet, escapeHtml(comparison.formatCaption()),
        escapeHtml(comparison.study.description));
    for (const SectionDescriptor& descriptor : getSectionDescriptors()) {
        const ProgressReporter stage(context, "Writing the report");
        try {
            if (descriptor.isShown) html += renderSectionHtml(descriptor.title, descriptor.makeSection(comparison));
        } catch (const InputError&) {  // This study has nothing to say there.
            continue;
        }
    }
    html += renderSectionHtml("Settings", {makeVariantSettingsTable(comparison)});
    html += fmt::format(
        "<h2>To repeat it</h2>\n<pre>{}</pre>\n<p class=\"note\">Made by ITS-Rec Workbench {}.</p>\n</body></html>\n",
        escapeHtml(buildCommandLine(comparison.study)), ITSREC_VERSION);
    writeFile(file, html);
}

}  // namespace itsrec
