#include "report/sections.h"

#include "report/charts/study_charts.h"
#include "report/tables/study_tables.h"

namespace itsrec {
namespace {

template <Table (*makeTable)(const Comparison&)>
Section makeTableSection(const Comparison& comparison) {
    return {.table = makeTable(comparison)};
}

Section makeResultSection(const Comparison& comparison) {
    Section section{.table = makeResultTable(comparison)};
    if (Chart chart = makeDifferenceChart(comparison); !chart.series.empty())
        section.charts.push_back(std::move(chart));
    return section;
}

}  // namespace

const std::vector<SectionDescriptor>& getSectionDescriptors() {
    static const std::vector<SectionDescriptor> descriptors{
        {std::string(resultSectionName), "Results", makeResultSection},
        {"curves", "Curves", makeCurveSection},
        {"cut-offs", "By K", makeCutoffSection},
        {"sweeps", "Sweeps", makeSweepSection},
        {"heat-map", "Heatmap", makeHeatmapSection},
        {"slices", "Slices", makeSliceSection},
        {"contributions", "Fields", makeTableSection<makeContributionTable>},
        {"new-items", "Cold start", makeTableSection<makeColdStartTable>},
        {std::string(datasetSectionName), "Datasets", makeDatasetSection},
        {"ranks", "Ranks", makeTableSection<makeRankTable>, true},
        {"split", "Split", makeTableSection<makeSplitTable>, true},
        {"negatives", "Negatives", makeTableSection<makeNegativeTable>, true},
    };
    return descriptors;
}

const SectionDescriptor& getSectionDescriptor(std::string_view name) {
    for (const SectionDescriptor& descriptor : getSectionDescriptors()) {
        if (descriptor.name == name) return descriptor;
    }
    throw InputError("There is no report section {}.", quoteTruncated(name));
}

}  // namespace itsrec
