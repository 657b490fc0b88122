#pragma once

#include "data/split.h"
#include "eval/metrics.h"
#include "eval/scorer.h"

namespace itsrec {

constexpr size_t negativesPerCase = 100;

/// Samples the negatives of sampled ranking uniformly, without replacement, from the items outside the user's full
/// history. They depend only on the dataset, the user id and the split part.
class NegativeSampler {
public:
    NegativeSampler(const Dataset& dataset, SplitPart part)
        : m_dataset(dataset), m_part(part), m_isExcluded(dataset.getItemCount()) {}

    /// Returns negativesPerCase items, or all eligible items if there are fewer. The next call invalidates the span.
    std::span<const ItemIndex> sampleNegatives(UserIndex user);

private:
    const Dataset& m_dataset;
    SplitPart m_part;
    std::vector<uint8_t> m_isExcluded;
    std::vector<ItemIndex> m_negatives;
};

struct Evaluation {
    Ranks ranks;
    int64_t insufficientNegativeCaseCount = 0;  ///< The number of cases with fewer than negativesPerCase negatives.
    /// The fraction of items that are in the top 10 of at least one case; 0 unless the part is SplitPart::Test.
    double coverage = 0;
    /// For each case, the target's rank among the held-out cold-start items alone, or 0 if the target is not one of
    /// them. Empty if the split holds out no items.
    std::vector<Rank> coldOnlyRanks;
};

/// Returns the model input of `evalCase`. Its spans refer to `split` and its dataset.
Query makeQuery(const Split& split, const EvalCase& evalCase);
std::vector<Query> makeQueries(const Split& split, std::span<const EvalCase> cases);

/// Ranks the target of each of `cases` under both protocols. `part` selects the sampled negatives. Throws
/// RuntimeError if a score is not finite.
Evaluation evaluateScorer(const Scorer& scorer, const Split& split, SplitPart part, std::span<const EvalCase> cases,
                          const EvalOptions& options, const TaskContext& context);

/// Returns {"hidden_items", "hidden_candidates", "warm", "cold", "among_hidden"} for an `evaluation` of all cases of
/// `part`. The last three hold "users" and every metric: "warm" and "cold" under full ranking, and "among_hidden" for
/// cold-start targets among the held-out items alone. "hidden_candidates" is the mean candidate count of the latter.
Json computeColdStartMetrics(const Split& split, SplitPart part, const Evaluation& evaluation,
                             const EvalOptions& options);

}  // namespace itsrec
