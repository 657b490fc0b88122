#include <numeric>

#include "data/import/raw_data.h"
#include "data/load.h"
#include "util/random.h"

namespace itsrec {
namespace {

struct InteractionCounts {
    std::vector<int32_t> perUser;
    std::vector<int32_t> perItem;

    explicit InteractionCounts(const RawData& raw) : perUser(raw.users.size()), perItem(raw.items.size()) {
        for (const RawRow& row : raw.rows) {
            ++perUser[row.user];
            ++perItem[row.item];
        }
    }
};

/// Appends the current counts to the report as the step `name`. Throws FilterError if no row remains.
void recordFilterStep(const ImportContext& import, const RawData& raw, std::string name) {
    import.context.throwIfCancelled();
    if (raw.rows.empty()) {
        const FilterStep& previousStep = import.report.steps.back();
        throw FilterError("The filters removed all interactions: the step \"{}\" dropped the remaining {} of {}.", name,
                          pluralize(previousStep.interactions, "interaction"), pluralize(previousStep.users, "user"));
    }
    const InteractionCounts counts(raw);
    const auto isPresent = [](int32_t count) { return count > 0; };
    import.report.steps.push_back({.name = std::move(name),
                                   .users = std::ranges::count_if(counts.perUser, isPresent),
                                   .items = std::ranges::count_if(counts.perItem, isPresent),
                                   .interactions = std::ssize(raw.rows)});
}

void dropRowsWithoutText(const ImportContext& import, RawData& raw) {
    std::vector<bool> isReviewed(raw.items.size());
    if (!raw.hasInlineReviews) {
        for (const Review& review : raw.reviews) isReviewed[review.item] = true;
    }
    const Strings& requiredFields = import.options.requiredFields;
    for (const std::string& field : getTextFieldNames()) {
        if (!contains(requiredFields, field) && !contains(requiredFields, availableFields)) continue;
        const Strings* texts = field == "title" ? &raw.titles : field == "description" ? &raw.descriptions : nullptr;
        const auto isMissingText = [&](const RawRow& row) {
            return texts != nullptr ? (*texts)[row.item].empty() : row.review < 0 && !isReviewed[row.item];
        };
        if (std::ranges::all_of(raw.rows, isMissingText)) {
            if (contains(requiredFields, field))
                throw FilterError("data.require includes {}, but the dataset does not have this field.", field);
            continue;
        }
        std::erase_if(raw.rows, isMissingText);
        recordFilterStep(import, raw, fmt::format("With {} (data.require)", field));
    }
}

/// Groups the rows by user with a stable counting sort, which preserves the file order within each user.
void groupByUser(RawData& raw) {
    std::vector<int32_t> nextPositions = InteractionCounts(raw).perUser;
    std::exclusive_scan(nextPositions.begin(), nextPositions.end(), nextPositions.begin(), 0);
    std::vector<RawRow> groupedRows(raw.rows.size());
    for (const RawRow& row : raw.rows) groupedRows[nextPositions[row.user]++] = row;
    raw.rows = std::move(groupedRows);
}

void forEachUser(RawData& raw, const TaskContext& context, const std::function<void(std::span<RawRow>)>& visit) {
    for (auto start = raw.rows.begin(); start != raw.rows.end();) {
        context.throwIfCancelled();
        const auto end =
            std::find_if(start, raw.rows.end(), [&](const RawRow& row) { return row.user != start->user; });
        visit({start, end});
        start = end;
    }
}

void sortByTime(const ImportContext& import, RawData& raw) {
    const bool shuffleTies = import.options.shuffleTies;
    std::vector<uint64_t> itemHashes(raw.items.size());
    for (int32_t item = 0; item < raw.items.size(); ++item) itemHashes[item] = hash64(raw.items[item]);
    forEachUser(raw, import.context, [&](std::span<RawRow> rows) {
        if (rows.size() < 2) return;
        const uint64_t userHash = hash64(raw.users[rows.front().user]);
        std::ranges::stable_sort(rows, {}, [&](const RawRow& row) {
            return std::pair(row.time, shuffleTies ? hashCombine(userHash, itemHashes[row.item]) : 0);
        });
    });
}

/// Drops duplicates (same user, item and timestamp) and, unless `keepRepeats` is set, later interactions of a user with
/// the same item. The rows must be grouped by user and sorted by time.
void dropRepeatInteractions(const ImportContext& import, RawData& raw) {
    const bool keepRepeats = import.options.keepRepeats;
    // Duplicate rows may have different reviews. This total order selects one independently of the file order.
    const auto getReviewPriority = [&](int32_t review) {
        return review < 0 ? std::tuple(false, 0, uint64_t{0})
                          : std::tuple(true, raw.reviews[review].votes, raw.reviews[review].textHash);
    };
    std::vector<int64_t> lastKeptIndex(raw.items.size(), -1);
    int64_t keptCount = 0;
    int64_t repeatCount = 0;
    int64_t duplicateCount = 0;
    for (const RawRow row : raw.rows) {
        RawRow* previous = lastKeptIndex[row.item] >= 0 ? &raw.rows[lastKeptIndex[row.item]] : nullptr;
        if (previous != nullptr && previous->user == row.user) {
            const bool isDuplicate = raw.hasTimes && previous->time == row.time;
            if (isDuplicate) {
                ++duplicateCount;
            } else {
                ++repeatCount;
            }
            if (isDuplicate && row.review >= 0 && previous->review >= 0) ++import.report.reviews.repeated;
            if (isDuplicate && getReviewPriority(row.review) > getReviewPriority(previous->review))
                previous->review = row.review;
            if (isDuplicate || !keepRepeats) continue;
        }
        lastKeptIndex[row.item] = keptCount;
        raw.rows[keptCount] = row;
        ++keptCount;
    }
    import.report.repurchaseShare = safeDivide(repeatCount, std::ssize(raw.rows) - duplicateCount);
    raw.rows.resize(keptCount);
    recordFilterStep(
        import, raw,
        keepRepeats ? "Without exact duplicates (data.repeats)" : "Without repeat interactions (data.repeats)");
}

/// Drops the users and items below their minimum interaction counts, and iterates to a fixed point.
void applyKCoreFilter(const ImportContext& import, RawData& raw) {
    const int minPerUser = import.options.minUserInteractions;
    const int minPerItem = import.options.minItemInteractions;
    for (size_t droppedCount = 1; droppedCount > 0;) {
        import.context.throwIfCancelled();
        const InteractionCounts counts(raw);
        droppedCount = std::erase_if(raw.rows, [&](const RawRow& row) {
            return counts.perUser[row.user] < minPerUser || counts.perItem[row.item] < minPerItem;
        });
    }
    recordFilterStep(import, raw,
                     fmt::format("k-core: at least {} per user, {} per item (data.min_user, data.min_item)", minPerUser,
                                 minPerItem));
}

}  // namespace

void filterRows(const ImportContext& import, RawData& raw) {
    const ProgressReporter progress(import.context, "Filtering");
    recordFilterStep(import, raw, "Rows read");
    if (!import.options.excludeConditions.empty()) {
        std::erase_if(raw.rows, [](const RawRow& row) { return row.exclusionReason == ExclusionReason::ByCondition; });
        recordFilterStep(import, raw,
                         fmt::format("Without {} (data.exclude)", fmt::join(import.options.excludeConditions, ", ")));
    }
    if (const double userFraction = import.options.userFraction; userFraction < 1) {
        std::erase_if(raw.rows,
                      [](const RawRow& row) { return row.exclusionReason == ExclusionReason::ByUserSampling; });
        recordFilterStep(import, raw, fmt::format("{:g}% of users (data.user_share)", 100 * userFraction));
    }
    dropRowsWithoutText(import, raw);
    groupByUser(raw);
    if (raw.hasTimes) sortByTime(import, raw);
    dropRepeatInteractions(import, raw);
    applyKCoreFilter(import, raw);
}

}  // namespace itsrec
