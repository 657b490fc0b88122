#include "experiment/study_estimate.h"

#include <fmt/format.h>

#include <algorithm>

#include "util/strings.h"

namespace itsrec {

std::string StudyEstimate::formatSummary() const {
    int64_t runCount = 0;
    int64_t finishedCount = 0;
    for (const VariantEstimate& variant : variants) {
        runCount += variant.runCount;
        finishedCount += variant.finishedCount;
    }
    if (finishedCount == runCount) return pluralize(runCount, "run") + ", all already done";
    return fmt::format(
        "{}, {} already done, about {}{}", pluralize(runCount, "run"), finishedCount,
        formatDuration(std::max(1.0, encodingSeconds + trainingSeconds)),
        encodingSeconds >= 5 ? fmt::format(" ({} of it encoding text)", formatDuration(encodingSeconds)) : "");
}

}  // namespace itsrec
