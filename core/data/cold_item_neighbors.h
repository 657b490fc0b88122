#pragma once

#include "data/dataset.h"
#include "util/matrix.h"

namespace itsrec {

/// A cold-start item, which has no training interactions, and its nearest warm items.
struct ColdItemNeighbors {
    ItemIndex item = 0;
    SparseVector neighbors;  ///< (warm item, cosine similarity) pairs, in descending order of similarity.
};

}  // namespace itsrec
