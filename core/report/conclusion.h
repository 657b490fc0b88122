#pragma once

#include "report/comparison.h"

namespace itsrec {

enum class Outcome : uint8_t { Better, Worse, Equivalent, Inconclusive };

/// Returns Better or Worse if the adjusted p-value is below 0.05, otherwise Equivalent if the 95% confidence interval
/// lies within (-margin, margin), otherwise Inconclusive. `margin` is in units of the metric.
Outcome classifyOutcome(const PairedDifference& difference, double margin);

/// Returns why the metrics of `run` support no conclusion if it finished with fewer than 30 test users, and otherwise
/// std::nullopt.
std::optional<std::string> formatSmallSampleWarning(const Run& run);

/// Returns one sentence that compares the baseline with the best other variant on validation, one for each leaky
/// variant with a leak-free counterpart, and one for each shuffled-review control. With too few test users or with
/// unfinished runs, it returns only the reason why there is no conclusion.
Strings makeConclusions(const Comparison& comparison);

}  // namespace itsrec
