#pragma once

#include <mutex>
#include <span>

#include "data/time_column.h"
#include "util/files.h"
#include "util/strings.h"

namespace itsrec {

/// Indices into Dataset::userIds and Dataset::itemIds.
using UserIndex = int32_t;
using ItemIndex = int32_t;

/// The metadata of one review. It is serialised as raw bytes, so its layout is part of the file format.
struct Review {
    static constexpr UserIndex externalAuthor = -1;  ///< The author has an id, but is not a user of the dataset.
    static constexpr UserIndex anonymous = -2;       ///< The author is unknown and may be any user.

    ItemIndex item = 0;
    UserIndex user = anonymous;
    Time time = noTime;
    uint64_t textHash = 0;
    int64_t textOffset = 0;  ///< The byte offset of the text in the review file.
    int32_t textSize = 0;
    int32_t votes = 0;
};

/// Filtered interaction histories in CSR form, with item text and reviews.
/// User and item ids are sorted, so indices do not depend on the row order of the source files.
struct Dataset {
    Strings userIds;
    Strings itemIds;
    std::vector<int64_t> offsets;  ///< User u's interactions are at [offsets[u], offsets[u + 1]).
    std::vector<ItemIndex> items;  ///< In chronological order within each user.
    std::vector<Time> times;       ///< Parallel to `items`; empty if the data has no timestamps.
    Strings titles;                ///< Indexed by item; a missing text is an empty string.
    Strings descriptions;
    std::vector<Review> reviews;  ///< Sorted by item. ReviewReader reads their text from disk.
    std::string fingerprint;
    fs::path directory;

    UserIndex getUserCount() const { return static_cast<UserIndex>(userIds.size()); }
    ItemIndex getItemCount() const { return static_cast<ItemIndex>(itemIds.size()); }
    std::span<const ItemIndex> getHistory(UserIndex user) const {
        return {items.data() + offsets[user], items.data() + offsets[user + 1]};
    }
    std::span<const Time> getTimestamps(UserIndex user) const {
        return {times.data() + offsets[user], times.data() + offsets[user + 1]};
    }

    /// Returns the number of items that have `field`, which is "title", "description" or "reviews".
    int64_t countItemsWithField(std::string_view field) const;
    /// Returns the names of the text fields that at least one item has.
    Strings getTextFields() const;
    bool hasVotes() const;
    bool hasReviewDates() const;

    /// Returns a hexadecimal hash of every value that can affect a result.
    std::string computeFingerprint() const;
    /// Returns whether all sizes and indices are valid and `fingerprint` matches the content.
    /// Call it before using a dataset from an untrusted source, such as a bundle.
    bool isConsistent() const;
    /// Reads every review from disk, and throws RuntimeError if its text does not match its hash.
    void verifyReviewText(const TaskContext& context) const;
    /// Writes the data file to `directory`. The review file is written by the import.
    void save() const;
    /// Returns the dataset saved in `directory`. Throws RuntimeError if a file is missing, truncated or corrupt.
    static Dataset load(const fs::path& directory);
    static fs::path getDataFilePath(const fs::path& directory) { return directory / "dataset.bin"; }
    static fs::path getReviewFilePath(const fs::path& directory) { return directory / "reviews.txt"; }
};

/// Reads review text from a dataset's review file. It is thread-safe.
class ReviewReader {
public:
    explicit ReviewReader(const Dataset& dataset);
    /// Returns the text of `review`. Throws RuntimeError if it does not match `review.textHash`.
    std::string readText(const Review& review);

private:
    fs::path m_path;
    std::ifstream m_file;
    std::mutex m_mutex;
};

}  // namespace itsrec
