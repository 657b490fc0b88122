#pragma once

#include "report/charts/chart.h"
#include "report/comparison.h"

namespace itsrec {

/// Returns an interval chart of each variant's difference from the baseline. It has no series if no variant has one.
Chart makeDifferenceChart(const Comparison& comparison);
/// Returns the validation NDCG@10 and the training loss per epoch, as mean ± SD over seeds. Throws InputError if no
/// variant trains in epochs.
Section makeCurveSection(const Comparison& comparison);
/// Returns the test NDCG@K and HR@K as functions of the cutoff K.
Section makeCutoffSection(const Comparison& comparison);
/// Returns the validation metric as a function of each numeric setting that the study varies. Throws InputError if it
/// varies none.
Section makeSweepSection(const Comparison& comparison);
/// Returns a heatmap of the test metric by metadata fields and review strategy. Throws InputError if it would have
/// fewer than two cells.
Section makeHeatmapSection(const Comparison& comparison);

/// Returns the point (x, mean of `samples`), with a range of ± 1 SD if there are several runs.
Chart::Point makeMeanPoint(double x, const MetricSamples& samples);
/// Appends a row with `estimate` and its confidence interval to an interval chart.
void addInterval(Chart& chart, const std::string& name, int styleIndex, const Estimate& estimate);

}  // namespace itsrec
