#include "data/split.h"

#include <numeric>

#include "util/hash.h"
#include "util/random.h"

namespace itsrec {
namespace {

int32_t countTimesBefore(std::span<const Time> times, Time cutoff) {
    return static_cast<int32_t>(std::ranges::lower_bound(times, cutoff) - times.begin());
}

}  // namespace

Split::Split(const Dataset& data, const SplitOptions& options)
    : dataset(data), trainingLength(data.getUserCount()), popularity(data.getItemCount()) {
    if (options.method == SplitMethod::GlobalTime) {
        splitByGlobalTime();
    } else {
        splitLeaveOneOut();
    }
    m_trainingEnd = trainingLength;
    if (options.holdoutItemFraction > 0) holdOutColdItems(options.holdoutItemFraction);
    for (UserIndex user = 0; user < dataset.getUserCount(); ++user) {
        for (const ItemIndex item : getTrainingItems(user)) ++popularity[item];
    }
    for (ItemIndex item = 0; item < dataset.getItemCount(); ++item) {
        if (popularity[item] > 0) warmItems.push_back(item);
    }
}

void Split::splitByGlobalTime() {
    if (dataset.times.empty())
        throw InputError(
            "split.method=time requires timestamps, but the dataset has none. Use split.method=leave_one_out.");
    std::vector<Time> allTimes = dataset.times;
    const auto computeDecileTime = [&](int64_t decile) {
        const auto position = allTimes.begin() + (std::ssize(allTimes) * decile / 10);
        std::ranges::nth_element(allTimes, position);
        return *position;
    };
    m_trainCutoffTime = computeDecileTime(8);
    const Time validationCutoffTime = computeDecileTime(9);

    for (UserIndex user = 0; user < dataset.getUserCount(); ++user) {
        const std::span<const Time> times = dataset.getTimestamps(user);
        // The target is the last interaction in [begin, end). Interactions with the target's timestamp (its basket) are
        // excluded from the history.
        const auto addCase = [&](std::vector<EvalCase>& cases, int32_t begin, int32_t end) {
            if (begin == end) return;
            const int32_t historyLength = countTimesBefore(times, times[end - 1]);
            if (historyLength > 0) {
                cases.push_back({.user = user,
                                 .historyLength = historyLength,
                                 .position = end - 1,
                                 .target = dataset.getHistory(user)[end - 1]});
            }
            if (historyLength == 0 && &cases == &test) ++testUsersWithoutHistory;
        };
        trainingLength[user] = countTimesBefore(times, m_trainCutoffTime);
        addCase(validation, trainingLength[user], countTimesBefore(times, validationCutoffTime));
        addCase(test, countTimesBefore(times, validationCutoffTime), static_cast<int32_t>(times.size()));
    }
}

void Split::splitLeaveOneOut() {
    m_isTargetItem.resize(dataset.getItemCount());
    for (UserIndex user = 0; user < dataset.getUserCount(); ++user) {
        const std::span<const ItemIndex> items = dataset.getHistory(user);
        auto length = static_cast<int32_t>(items.size());
        if (length == 1) ++testUsersWithoutHistory;
        for (std::vector<EvalCase>* cases : {&test, &validation}) {
            if (length == 1) break;
            --length;
            cases->push_back({.user = user, .historyLength = length, .position = length, .target = items[length]});
            m_isTargetItem[items[length]] = true;
        }
        trainingLength[user] = length;
    }
}

void Split::holdOutColdItems(double fraction) {
    m_isHoldoutItem.resize(dataset.getItemCount());
    for (ItemIndex item = 0; item < dataset.getItemCount(); ++item) {
        m_isHoldoutItem[item] = Random(hash64(dataset.itemIds[item])).nextDouble() < fraction;
        if (m_isHoldoutItem[item]) holdoutItems.push_back(item);
    }
    const auto isVisible = [&](ItemIndex item) { return !m_isHoldoutItem[item]; };
    const auto countVisibleItems = [&](UserIndex user, int32_t prefixLength) {
        return static_cast<int32_t>(std::ranges::count_if(dataset.getHistory(user).first(prefixLength), isVisible));
    };
    m_visibleItems.resize(dataset.items.size());
    for (UserIndex user = 0; user < dataset.getUserCount(); ++user) {
        std::ranges::copy_if(dataset.getHistory(user), m_visibleItems.begin() + dataset.offsets[user], isVisible);
        trainingLength[user] = countVisibleItems(user, trainingLength[user]);
    }
    for (std::vector<EvalCase>* cases : {&validation, &test}) {
        for (EvalCase& evalCase : *cases) {
            evalCase.coldHistoryLength =
                evalCase.historyLength - countVisibleItems(evalCase.user, evalCase.historyLength);
            evalCase.historyLength -= evalCase.coldHistoryLength;
        }
        const size_t droppedCount =
            std::erase_if(*cases, [](const EvalCase& evalCase) { return evalCase.historyLength == 0; });
        if (cases == &test) testUsersWithoutHistory += static_cast<int64_t>(droppedCount);
    }
}

int64_t Split::countTrainingInteractions() const {
    return std::reduce(trainingLength.begin(), trainingLength.end(), int64_t{0});
}

int64_t Split::countTiedTargets() const {
    return std::ranges::count_if(
        test, [&](const EvalCase& evalCase) { return hasTiedTimestamp(dataset, evalCase.user, evalCase.position); });
}

int64_t Split::countTargetsBeforeTrainingEnd() const {
    if (dataset.times.empty()) return 0;
    Time latestTrainingTime = noTime;
    for (UserIndex user = 0; user < dataset.getUserCount(); ++user) {
        if (m_trainingEnd[user] > 0)
            latestTrainingTime = std::max(latestTrainingTime, dataset.getTimestamps(user)[m_trainingEnd[user] - 1]);
    }
    return std::ranges::count_if(test, [&](const EvalCase& evalCase) {
        return dataset.getTimestamps(evalCase.user)[evalCase.position] < latestTrainingTime;
    });
}

bool Split::isLeakFree(const Review& review) const {
    if (isHoldoutItem(review.item)) return false;
    if (m_trainCutoffTime != noTime) return review.time != noTime && review.time < m_trainCutoffTime;
    if (review.user == Review::externalAuthor) return true;
    if (review.user == Review::anonymous) return !m_isTargetItem[review.item];
    return !contains(dataset.getHistory(review.user).subspan(m_trainingEnd[review.user]), review.item);
}

bool hasTiedTimestamp(const Dataset& dataset, UserIndex user, int64_t position) {
    if (dataset.times.empty()) return false;
    const std::span<const Time> times = dataset.getTimestamps(user);
    return (position > 0 && times[position - 1] == times[position]) ||
           (position + 1 < std::ssize(times) && times[position + 1] == times[position]);
}

}  // namespace itsrec
