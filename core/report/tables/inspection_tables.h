#pragma once

#include "experiment/recommender.h"
#include "report/tables/table.h"
#include "store/workspace.h"

namespace itsrec {

/// Returns the title of `item`, or its id if it has no title.
std::string getItemLabel(const Dataset& dataset, ItemIndex item);

/// Returns up to 200 items whose title or id contains every word of `search`: an exact id match first, then in
/// descending order of interaction count. Row ids are item indices.
Table makeItemSearchTable(const Dataset& dataset, const std::string& search);

/// Returns the history of `query`, newest first, with a column of attention weights for each of the `models` that has
/// them. `models` must not be empty. Row ids are item indices.
Table makeHistoryTable(const Query& query, std::span<const Recommender* const> models);
/// Returns the `topK` recommendations for `query`, with the row of `target` in bold. Row ids are item indices.
Table makeRecommendationTable(const Recommender& model, const Query& query, size_t topK,
                              std::optional<ItemIndex> target);
/// Returns the ten nearest neighbours of `item` by cosine similarity of their embeddings. Row ids are item indices.
Table makeNeighborTable(const Recommender& model, ItemIndex item);

/// Returns up to 500 test users whose id contains `search`. Row ids are user indices.
Table makeTestUserTable(const Split& split, const std::string& search);
/// Returns up to 100 test users with the largest gain (if `isImprovement`) or loss in NDCG from `before` to `after`.
/// Row ids are user indices. Throws RuntimeError if the stored ranks of either run do not match the split of `before`.
Table makeRankChangeTable(const Workspace& workspace, const Recommender& before, const Recommender& after,
                          bool isImprovement);

/// Returns the `topK` recommendations of every user, given their complete history. Throws CancelledError if `context`
/// is cancelled.
Table makeAllUsersTable(const std::shared_ptr<const Recommender>& model, size_t topK, const TaskContext& context);

/// Returns up to 500 reviews of `item`, with one column per review strategy that marks the reviews it selects. Held-out
/// reviews are muted.
Table makeReviewSelectionTable(const Split& split, const Settings& settings, ItemIndex item);

}  // namespace itsrec
