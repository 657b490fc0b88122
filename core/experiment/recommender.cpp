#include "experiment/recommender.h"

#include <mutex>

#include "util/parallel.h"
#include "util/platform.h"

namespace itsrec {

Recommender::Recommender(Run run, std::shared_ptr<const Split> split, std::shared_ptr<const Scorer> scorer)
    : m_run(std::move(run)),
      m_keepRepeats(m_run.plan.parseConfig().eval.keepRepeats),
      m_split(std::move(split)),
      m_scorer(std::move(scorer)) {
    for (const std::string& item : getDataset().itemIds) m_items.add(item);
}

ItemIndex Recommender::getItemIndex(std::string_view id) const {
    if (const auto item = m_items.find(id)) return *item;
    throw InputError("The data of run {} has no item {}. The nearest id is {}.", m_run.id, quoteTruncated(id),
                     quoteTruncated(findClosestMatch(id, getDataset().itemIds)));
}

UserIndex Recommender::getUserIndex(std::string_view id) const {
    const auto found = std::lower_bound(getDataset().userIds.begin(), getDataset().userIds.end(), id);
    if (found == getDataset().userIds.end() || *found != id)
        throw InputError("The data of run {} has no user {}.", m_run.id, quoteTruncated(id));
    return static_cast<UserIndex>(found - getDataset().userIds.begin());
}

std::vector<ScoredItem> Recommender::selectRecommendations(std::span<float> scores,
                                                           std::span<const ItemIndex> seenItems, size_t topK) const {
    if (!m_keepRepeats) {
        for (const ItemIndex item : seenItems) scores[item] = maskedScore;
    }
    return selectTopK(scores, topK);
}

std::vector<ScoredItem> Recommender::recommend(const Query& query, size_t topK) const {
    if (query.history.empty()) throw InputError("A history needs at least one item.");
    std::vector<float> scores(getDataset().getItemCount());
    getScorer().score({&query, 1}, scores);
    return selectRecommendations(scores, query.seenItems, topK);
}

std::vector<std::vector<ScoredItem>> Recommender::recommendToAllUsers(size_t topK, const TaskContext& context) const {
    constexpr int64_t maxRowCount = 200'000'000;
    constexpr UserIndex usersPerBatch = 64;
    const size_t itemCount = getDataset().getItemCount();
    if (static_cast<int64_t>(std::min(topK, itemCount)) * getDataset().getUserCount() > maxRowCount)
        throw InputError("The output would exceed the limit of {} rows. Lower --top.", formatCount(maxRowCount));
    std::vector<std::vector<ScoredItem>> recommendations(getDataset().getUserCount());
    std::mutex mutex;
    int64_t completedCount = 0;
    ProgressReporter progressReporter(context, "Recommending", getDataset().getUserCount());
    parallelFor((getDataset().getUserCount() + usersPerBatch - 1) / usersPerBatch, getAvailableCoreCount(),
                [&](int64_t index) {
                    std::vector<Query> queries;
                    for (auto user = static_cast<UserIndex>(index * usersPerBatch);
                         user < getDataset().getUserCount() && queries.size() < usersPerBatch; ++user)
                        queries.push_back({user, getDataset().getHistory(user)});
                    std::vector<float> scores(queries.size() * itemCount);
                    getScorer().score(queries, scores);
                    for (size_t row = 0; row < queries.size(); ++row)
                        recommendations[queries[row].user] = selectRecommendations(
                            std::span(scores).subspan(row * itemCount, itemCount), queries[row].seenItems, topK);
                    const std::scoped_lock lock(mutex);
                    progressReporter.setCompleted(completedCount += usersPerBatch);
                });
    return recommendations;
}

std::vector<ScoredItem> Recommender::findNearestItems(ItemIndex item, size_t topK) const {
    std::vector<float> similarities = getScorer().computeItemSimilarities(item);
    if (!similarities.empty()) similarities[item] = maskedScore;
    return selectTopK(similarities, topK);
}

}  // namespace itsrec
