#pragma once

#include "report/tables/table.h"
#include "store/workspace.h"

namespace itsrec {

/// The tables of an import report, which the Data page and `itsrec inspect` display.
struct ImportTables {
    explicit ImportTables(const DatasetRecord& record);

    Table statistics;  ///< The dataset statistics of the paper's Table 1.
    Table steps;       ///< The counts after each filter step.
    Table splits;      ///< The sizes under each split method.
    Table findings;    ///< Text coverage, unmatched ids, reviews, and the most active users.
    Table rejected;    ///< The first rejected rows, with the reason for each.
};

}  // namespace itsrec
