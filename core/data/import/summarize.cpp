#include <bit>
#include <ranges>

#include "data/import/raw_data.h"
#include "data/split.h"

namespace itsrec {
namespace {

std::vector<int64_t> computeLog2Histogram(const std::vector<int64_t>& counts) {
    std::vector<int64_t> bins;
    for (const int64_t count : counts) {
        const size_t bin = std::bit_width(static_cast<uint64_t>(count)) - 1;
        bins.resize(std::max(bins.size(), bin + 1));
        ++bins[bin];
    }
    return bins;
}

double computeTiedFraction(const Dataset& dataset) {
    int64_t tiedCount = 0;
    for (UserIndex user = 0; user < dataset.getUserCount(); ++user) {
        for (int64_t position = 0; position < std::ssize(dataset.getHistory(user)); ++position)
            tiedCount += hasTiedTimestamp(dataset, user, position) ? 1 : 0;
    }
    return safeDivide(tiedCount, dataset.items.size());
}

SplitPreview makeSplitPreview(const Dataset& dataset, SplitMethod method, const std::string& methodName) {
    const Split split(dataset, {.method = method});
    return {.method = methodName,
            .training = split.countTrainingInteractions(),
            .validation = std::ssize(split.validation),
            .test = std::ssize(split.test),
            .withoutHistory = split.testUsersWithoutHistory,
            .tiedTargets = split.countTiedTargets(),
            .reviewsLeftOut = std::ranges::count_if(dataset.reviews,
                                                    [&](const Review& review) { return !split.isLeakFree(review); })};
}

}  // namespace

void summarizeDataset(const Dataset& dataset, ImportReport& report) {
    report.fingerprint = dataset.fingerprint;
    report.users = dataset.getUserCount();
    report.items = dataset.getItemCount();
    report.interactions = std::ssize(dataset.items);
    for (const std::string& field : getTextFieldNames()) report.text[field] = dataset.countItemsWithField(field);
    report.hasTimes = !dataset.times.empty();
    report.hasVotes = dataset.hasVotes();
    report.tiedShare = computeTiedFraction(dataset);

    std::vector<int64_t> countsPerItem(dataset.getItemCount());
    for (const ItemIndex item : dataset.items) ++countsPerItem[item];
    report.itemPopularity = computeLog2Histogram(countsPerItem);
    report.mostPerItem = std::ranges::max(countsPerItem);

    std::vector<int64_t> countsPerUser(dataset.getUserCount());
    for (UserIndex user = 0; user < dataset.getUserCount(); ++user)
        countsPerUser[user] = std::ssize(dataset.getHistory(user));
    report.historyLengths = computeLog2Histogram(countsPerUser);
    std::vector<UserIndex> topUsers(std::min(dataset.getUserCount(), 5));
    std::ranges::partial_sort_copy(
        std::views::iota(0, dataset.getUserCount()), topUsers,
        [&](UserIndex a, UserIndex b) { return std::pair(-countsPerUser[a], a) < std::pair(-countsPerUser[b], b); });
    for (const UserIndex user : topUsers) report.largestUsers.push_back({dataset.userIds[user], countsPerUser[user]});

    if (report.hasTimes) report.splits.push_back(makeSplitPreview(dataset, SplitMethod::GlobalTime, "time"));
    report.splits.push_back(makeSplitPreview(dataset, SplitMethod::LeaveOneOut, "leave_one_out"));

    ReviewCounts& counts = report.reviews;
    counts.kept = std::ssize(dataset.reviews);
    counts.anonymous = std::ranges::count(dataset.reviews, Review::anonymous, &Review::user);
    counts.undated = std::ranges::count(dataset.reviews, noTime, &Review::time);
    counts.late = report.hasTimes ? report.splits.front().reviewsLeftOut - counts.undated : 0;
}

}  // namespace itsrec
