#include <numeric>

#include "data/import/raw_data.h"
#include "data/plain_text.h"
#include "util/parallel.h"

namespace itsrec {
namespace {

/// Fills `sortedIds` with the ids that the remaining rows reference through `member`. Returns a map from each raw index
/// to its index in `sortedIds`, or to -1 if it is unreferenced.
std::vector<int32_t> reindexIds(const RawData& raw, const StringInterner& ids, int32_t RawRow::* member,
                                Strings& sortedIds) {
    std::vector<int32_t> newIndices(ids.size(), -1);
    std::vector<std::pair<std::string_view, int32_t>> usedIds;
    for (const RawRow& row : raw.rows) {
        const int32_t rawIndex = row.*member;
        if (newIndices[rawIndex] >= 0) continue;
        newIndices[rawIndex] = 0;
        usedIds.emplace_back(ids[rawIndex], rawIndex);
    }
    std::ranges::sort(usedIds);
    for (const auto& [id, rawIndex] : usedIds) {
        newIndices[rawIndex] = static_cast<int32_t>(sortedIds.size());
        sortedIds.emplace_back(id);
    }
    return newIndices;
}

void copyHistories(const RawData& raw, const std::vector<UserIndex>& userIndexMap,
                   const std::vector<ItemIndex>& itemIndexMap, Dataset& dataset) {
    dataset.offsets.resize(dataset.getUserCount() + 1);
    for (const RawRow& row : raw.rows) ++dataset.offsets[userIndexMap[row.user] + 1];
    std::partial_sum(dataset.offsets.begin(), dataset.offsets.end(), dataset.offsets.begin());
    dataset.items.resize(raw.rows.size());
    dataset.times.resize(raw.hasTimes ? raw.rows.size() : 0);
    std::vector<int64_t> nextPositions = dataset.offsets;
    for (const RawRow& row : raw.rows) {
        const int64_t position = nextPositions[userIndexMap[row.user]]++;
        dataset.items[position] = itemIndexMap[row.item];
        if (raw.hasTimes) dataset.times[position] = row.time;
    }
}

/// Returns the reviews that remain after filtering, with dataset indices. An inline review is kept if its row is kept;
/// a review from a separate file is kept if its item is kept.
std::vector<Review> filterReviews(RawData& raw, const std::vector<UserIndex>& userIndexMap,
                                  const std::vector<ItemIndex>& itemIndexMap, ReviewCounts& counts) {
    std::vector<Review> reviews = std::move(raw.reviews);
    for (Review& review : reviews) {
        review.item = raw.hasInlineReviews ? -1 : itemIndexMap[review.item];
        if (review.user >= 0) review.user = std::max(userIndexMap[review.user], Review::externalAuthor);
        if (review.item < 0 && !raw.hasInlineReviews) ++counts.unmatched;
    }
    for (const RawRow& row : raw.rows) {
        if (row.review < 0) continue;
        reviews[row.review].item = itemIndexMap[row.item];
        reviews[row.review].user = userIndexMap[row.user];
        reviews[row.review].time = row.time;
    }
    std::erase_if(reviews, [](const Review& review) { return review.item < 0; });
    return reviews;
}

/// Converts the spooled reviews to plain text and writes them to the dataset's review file. Updates the offset, size
/// and hash of each review.
void writeReviewText(const ImportContext& import, RawData& raw, Dataset& dataset) {
    constexpr int64_t blockBytes = 4 << 20;
    raw.spool.close();
    std::ifstream spool = openInputFile(raw.spoolPath);
    OutputFile file(Dataset::getReviewFilePath(dataset.directory));
    ProgressReporter progress(import.context, "Writing reviews", raw.spoolBytes);
    int64_t writtenBytes = 0;
    std::string block;
    for (std::span remaining(dataset.reviews); !remaining.empty();) {
        const int64_t start = remaining.front().textOffset;
        progress.setCompleted(start);
        const std::span reviews(remaining.begin(), std::ranges::find_if(remaining, [&](const Review& review) {
                                    return review.textOffset > start + blockBytes;
                                }));
        remaining = remaining.subspan(reviews.size());
        block.resize(reviews.back().textOffset + reviews.back().textSize - start);
        if (!spool.seekg(start).read(block.data(), std::ssize(block)))
            throw RuntimeError("Cannot read {} bytes at offset {} of {}.", block.size(), start, raw.spoolPath.string());

        Strings shardTexts(std::min<size_t>(reviews.size(), 8));
        const auto getShardReviews = [&](size_t shard) {
            return std::span(
                reviews.begin() + static_cast<ptrdiff_t>(reviews.size() * shard / shardTexts.size()),
                reviews.begin() + static_cast<ptrdiff_t>(reviews.size() * (shard + 1) / shardTexts.size()));
        };
        parallelFor(std::ssize(shardTexts), import.settings.getThreadCount(), [&](int64_t shard) {
            for (Review& review : getShardReviews(shard)) {
                const std::string text =
                    stripMarkup(std::string_view(block).substr(review.textOffset - start, review.textSize));
                review.textHash = hash64(text);
                review.textSize = static_cast<int32_t>(text.size());
                shardTexts[shard] += text;
            }
        });
        for (Review& review : reviews) {
            review.textOffset = writtenBytes;
            writtenBytes += review.textSize;
        }
        for (const std::string& shard : shardTexts) file.write(shard);
    }
    file.close();
}

/// Sorts the reviews by item, and merges those with the same item, author and text. The merged review has the earliest
/// timestamp and the maximum vote count.
void sortAndDeduplicateReviews(const ImportContext& import, Dataset& dataset) {
    std::vector<int64_t> offsets(dataset.getItemCount() + 1);
    for (const Review& review : dataset.reviews) ++offsets[review.item + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<Review> reviewsByItem(dataset.reviews.size());
    std::vector<int64_t> nextPositions = offsets;
    for (const Review& review : dataset.reviews) reviewsByItem[nextPositions[review.item]++] = review;

    dataset.reviews.clear();
    for (ItemIndex item = 0; item < dataset.getItemCount(); ++item) {
        import.context.throwIfCancelled();
        const std::span reviews(reviewsByItem.begin() + offsets[item], reviewsByItem.begin() + offsets[item + 1]);
        std::ranges::sort(reviews, {}, [](const Review& review) {
            return std::tuple(review.textHash, review.user, review.time == noTime, review.time);
        });
        for (const Review& review : reviews) {
            Review* previous = dataset.reviews.empty() ? nullptr : &dataset.reviews.back();
            // Different unidentified authors can write the same short text, so their timestamps must match too.
            if (previous != nullptr && previous->item == item && previous->textHash == review.textHash &&
                previous->user == review.user && (review.user >= 0 || previous->time == review.time)) {
                previous->votes = std::max(previous->votes, review.votes);
                ++import.report.reviews.repeated;
            } else {
                dataset.reviews.push_back(review);
            }
        }
    }
}

}  // namespace

Dataset assembleDataset(const ImportContext& import, RawData& raw, const fs::path& directory) {
    Dataset dataset{.directory = directory};
    const std::vector<UserIndex> userIndexMap = reindexIds(raw, raw.users, &RawRow::user, dataset.userIds);
    const std::vector<ItemIndex> itemIndexMap = reindexIds(raw, raw.items, &RawRow::item, dataset.itemIds);
    import.context.throwIfCancelled();
    copyHistories(raw, userIndexMap, itemIndexMap, dataset);

    dataset.titles.resize(dataset.getItemCount());
    dataset.descriptions.resize(dataset.getItemCount());
    for (int32_t item = 0; item < raw.items.size(); ++item) {
        if (itemIndexMap[item] < 0) continue;
        dataset.titles[itemIndexMap[item]] = std::move(raw.titles[item]);
        dataset.descriptions[itemIndexMap[item]] = std::move(raw.descriptions[item]);
    }

    dataset.reviews = filterReviews(raw, userIndexMap, itemIndexMap, import.report.reviews);
    raw.rows = std::vector<RawRow>();
    writeReviewText(import, raw, dataset);
    sortAndDeduplicateReviews(import, dataset);
    dataset.fingerprint = dataset.computeFingerprint();
    return dataset;
}

}  // namespace itsrec
