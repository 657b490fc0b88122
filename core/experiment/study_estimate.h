#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace itsrec {

/// The work that starting a study would take. Times are estimated from rates measured on this machine.
struct StudyEstimate {
    struct VariantEstimate {
        std::string name;
        int64_t runCount = 0;
        int64_t finishedCount = 0;
        double changedItemFraction = 1;  ///< The fraction of items whose text differs from the baseline's.
        double changedCaseFraction = 1;  ///< The fraction of test cases whose model input or target differs.
        bool isBaseline = false;
    };

    std::vector<VariantEstimate> variants;
    double encodingSeconds = 0;
    double trainingSeconds = 0;

    /// Returns a line such as "24 runs, 9 already done, about 6 min".
    std::string formatSummary() const;
};

}  // namespace itsrec
