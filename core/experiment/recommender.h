#pragma once

#include "data/string_interner.h"
#include "eval/scorer.h"
#include "eval/top_k.h"
#include "experiment/run.h"

namespace itsrec {

/// Answers top-K queries with the model of a finished run. loadRecommender() creates one. It is thread-safe.
class Recommender {
public:
    /// `scorer` must score the items of `split->dataset`.
    Recommender(Run run, std::shared_ptr<const Split> split, std::shared_ptr<const Scorer> scorer);

    const Run& getRun() const { return m_run; }
    const Dataset& getDataset() const { return m_split->dataset; }
    const Split& getSplit() const { return *m_split; }
    const Scorer& getScorer() const { return *m_scorer; }
    /// Throws InputError if the dataset has no item with this `id`.
    ItemIndex getItemIndex(std::string_view id) const;
    /// Throws InputError if the dataset has no user with this `id`.
    UserIndex getUserIndex(std::string_view id) const;

    /// Returns the `topK` items in descending order of score, without seen items unless the run keeps repeats.
    std::vector<ScoredItem> recommend(const Query& query, size_t topK) const;
    /// Returns the `topK` items of each user, given their complete history.
    std::vector<std::vector<ScoredItem>> recommendToAllUsers(size_t topK, const TaskContext& context) const;
    /// Returns the `topK` items by cosine similarity of their embeddings to `item`; empty for a model without
    /// embeddings.
    std::vector<ScoredItem> findNearestItems(ItemIndex item, size_t topK) const;

private:
    std::vector<ScoredItem> selectRecommendations(std::span<float> scores, std::span<const ItemIndex> seenItems,
                                                  size_t topK) const;

    Run m_run;
    bool m_keepRepeats;
    std::shared_ptr<const Split> m_split;
    std::shared_ptr<const Scorer> m_scorer;
    StringInterner m_items;
};

}  // namespace itsrec
