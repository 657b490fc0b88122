#pragma once

#include "config/run_config.h"
#include "data/dataset.h"

namespace itsrec {

/// One evaluation case: predict `target` from the user's preceding interactions.
struct EvalCase {
    UserIndex user = 0;
    int32_t historyLength = 0;
    int32_t position = 0;  ///< The index of the target in Dataset::getHistory(user).
    ItemIndex target = 0;
    int32_t coldHistoryLength = 0;  ///< Preceding interactions with holdout items; not in `historyLength`.
};

enum class SplitPart : uint8_t { Validation, Test };

/// The partition of a dataset into training interactions and held-out validation and test cases.
/// It keeps a reference to the dataset, which must outlive it.
class Split {
public:
    /// Throws InputError if `options.method` is the global time split and `data` has no timestamps.
    Split(const Dataset& data, const SplitOptions& options);

    /// Returns the training items of `user` in chronological order, without holdout items.
    std::span<const ItemIndex> getTrainingItems(UserIndex user) const {
        return getVisibleItems(user).first(trainingLength[user]);
    }
    /// Returns the model input of `evalCase`: the preceding items in chronological order, without holdout items.
    std::span<const ItemIndex> getHistory(const EvalCase& evalCase) const {
        return getVisibleItems(evalCase.user).first(evalCase.historyLength);
    }
    /// Returns the history of `evalCase` including its holdout items.
    std::span<const ItemIndex> getSeenItems(const EvalCase& evalCase) const {
        return dataset.getHistory(evalCase.user).first(evalCase.historyLength + evalCase.coldHistoryLength);
    }
    /// Returns whether `item` is in the cold-start holdout. Such an item is removed from the training data and from
    /// every history, but remains a target and a candidate.
    bool isHoldoutItem(ItemIndex item) const { return !m_isHoldoutItem.empty() && m_isHoldoutItem[item]; }
    /// Returns whether the interaction at `position` in Dataset::getHistory(user) is in the training data.
    bool isTrainingInteraction(UserIndex user, int64_t position) const {
        return position < m_trainingEnd[user] && !isHoldoutItem(dataset.getHistory(user)[position]);
    }
    const std::vector<EvalCase>& getCases(SplitPart part) const { return part == SplitPart::Test ? test : validation; }
    int64_t countTrainingInteractions() const;
    /// Returns the number of test targets that have the same timestamp as another interaction of their user.
    int64_t countTiedTargets() const;
    /// Returns the number of test targets that precede the latest training interaction (temporal leakage).
    int64_t countTargetsBeforeTrainingEnd() const;

    /// Returns whether `review` is guaranteed to contain no information about a held-out interaction.
    bool isLeakFree(const Review& review) const;

    const Dataset& dataset;
    std::vector<int32_t> trainingLength;  ///< The number of training interactions of each user.
    std::vector<int32_t> popularity;      ///< The number of training interactions of each item.
    std::vector<ItemIndex> warmItems;     ///< The items with a training interaction, in ascending order.
    std::vector<ItemIndex> holdoutItems;
    std::vector<EvalCase> validation;  ///< Both case lists are sorted by user.
    std::vector<EvalCase> test;
    int64_t testUsersWithoutHistory = 0;  ///< Users with a test target but an empty history; they have no case.

private:
    void splitByGlobalTime();
    void splitLeaveOneOut();
    void holdOutColdItems(double fraction);
    std::span<const ItemIndex> getVisibleItems(UserIndex user) const {
        return m_isHoldoutItem.empty() ? dataset.getHistory(user)
                                       : std::span(m_visibleItems).subspan(dataset.offsets[user]);
    }

    std::vector<int32_t> m_trainingEnd;  ///< Each user's training length before holdout items are removed.
    std::vector<bool> m_isHoldoutItem;
    std::vector<ItemIndex> m_visibleItems;  ///< Dataset::items without holdout items, at the same user offsets.
    Time m_trainCutoffTime = noTime;        ///< Set only by the global time split.
    std::vector<bool> m_isTargetItem;       ///< Set only by leave-one-out: the item is the target of a case.
};

/// Returns whether the interaction at `position` in the history of `user` has the same timestamp as an adjacent one.
bool hasTiedTimestamp(const Dataset& dataset, UserIndex user, int64_t position);

}  // namespace itsrec
