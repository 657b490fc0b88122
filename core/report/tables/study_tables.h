#pragma once

#include "report/comparison.h"
#include "report/tables/table.h"

namespace itsrec {

/// Returns each variant's test metrics as mean ± SD over seeds, its difference from the baseline, and the conclusions.
Table makeResultTable(const Comparison& comparison);
/// Returns the differences from the baseline within each slice of the test cases.
Section makeSliceSection(const Comparison& comparison);
/// Returns the differences from the baseline on each dataset that has a study of this name. Throws InputError if there
/// is only one.
Section makeDatasetSection(const Comparison& comparison);
/// Returns the metrics of warm and cold-start targets separately. Throws InputError if no item was held out.
Table makeColdStartTable(const Comparison& comparison);
/// Returns the main effect of each text field, averaged over all combinations of the other fields. Throws InputError if
/// the study lacks a combination.
Table makeContributionTable(const Comparison& comparison);

/// Returns the rank of each test target in each run that is comparable with the baseline. Throws RuntimeError if the
/// stored ranks of a run do not match the split.
Table makeRankTable(const Comparison& comparison);
/// Returns each interaction with its role in the baseline's split.
Table makeSplitTable(const Comparison& comparison);
/// Returns the sampled negatives of each test case.
Table makeNegativeTable(const Comparison& comparison);

/// Returns a cell with the mean of `samples`, and their standard deviation if there are several runs.
Cell makeMeanCell(const MetricSamples& samples);
/// Returns a signed cell with the value of `estimate`, and its confidence interval if it has one.
Cell makeDifferenceCell(const Estimate& estimate);
/// Returns a cell that displays values below 0.001 as "<0.001", or an empty cell for std::nullopt.
Cell makePValueCell(std::optional<double> pValue);
/// Returns the Table::labels of the seed count and adjusted p-value columns.
std::map<std::string, std::string> getStatisticLabels();

}  // namespace itsrec
