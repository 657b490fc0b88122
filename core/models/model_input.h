#pragma once

#include "config/run_config.h"
#include "data/cold_item_neighbors.h"
#include "data/split.h"
#include "eval/scorer.h"

namespace itsrec {

/// The inputs from which a model is built. Every referenced object must outlive the model.
struct ModelInput {
    struct EnsembleMember {
        std::string name;
        const Scorer* scorer;
    };

    const Split& split;
    const ModelOptions& options;
    const Matrix& features;  ///< [items + 1, text dimension]; empty for a model without text.
    std::span<const ColdItemNeighbors> coldItems;
    std::vector<EnsembleMember> members;  ///< Empty unless the model is an ensemble.
};

}  // namespace itsrec
