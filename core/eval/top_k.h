#pragma once

#include <span>

#include "data/dataset.h"

namespace itsrec {

struct ScoredItem {
    ItemIndex item = 0;
    float score = 0;
};

/// The score that excludes an item from the candidates.
constexpr float maskedScore = std::numeric_limits<float>::lowest();

/// Returns at most `k` items in descending order of `scores`, which is indexed by item. Ties are in ascending item
/// order, and items with maskedScore are omitted.
std::vector<ScoredItem> selectTopK(std::span<const float> scores, size_t k);

}  // namespace itsrec
