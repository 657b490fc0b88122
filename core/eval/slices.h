#pragma once

#include "data/split.h"

namespace itsrec {

/// A subset of the test cases, for a breakdown of the metrics.
struct Slice {
    std::string dimension;       ///< The attribute that the cases are grouped by, such as "History length".
    std::string name;            ///< The attribute's value or range, such as "5 to 9 items".
    std::vector<int32_t> cases;  ///< Indices into Split::test.
};

/// Returns partitions of the test cases by target popularity, by history length and, if the dataset has timestamps, by
/// whether the target's timestamp is tied. No slice is empty.
std::vector<Slice> computeTestSlices(const Split& split);

}  // namespace itsrec
