#include "data/dataset.h"

#include "config/schema.h"
#include "util/checksummed_file.h"
#include "util/random.h"

namespace itsrec {
namespace {

void forEachSerializedField(auto& dataset, const auto& visit) {
    visit(dataset.userIds);
    visit(dataset.itemIds);
    visit(dataset.offsets);
    visit(dataset.items);
    visit(dataset.times);
    visit(dataset.titles);
    visit(dataset.descriptions);
    visit(dataset.reviews);
    visit(dataset.fingerprint);
}

}  // namespace

int64_t Dataset::countItemsWithField(std::string_view field) const {
    if (field != "reviews") {
        return std::ranges::count_if(field == "title" ? titles : descriptions,
                                     [](const auto& text) { return !text.empty(); });
    }
    int64_t itemCount = 0;
    ItemIndex previousItem = -1;
    for (const Review& review : reviews) {
        if (review.item != previousItem) ++itemCount;
        previousItem = review.item;
    }
    return itemCount;
}

Strings Dataset::getTextFields() const {
    Strings fields = getTextFieldNames();
    std::erase_if(fields, [&](const std::string& field) { return countItemsWithField(field) == 0; });
    return fields;
}

bool Dataset::hasVotes() const {
    return std::ranges::any_of(reviews, [](const Review& review) { return review.votes != 0; });
}

bool Dataset::hasReviewDates() const {
    return std::ranges::any_of(reviews, [](const Review& review) { return review.time != noTime; });
}

std::string Dataset::computeFingerprint() const {
    Hasher hasher;
    for (const Strings* texts : {&userIds, &itemIds, &titles, &descriptions}) {
        hasher.add(std::ssize(*texts));
        for (const std::string& text : *texts) hasher.add(text);
    }
    hasher.add(asBytes(offsets)).add(asBytes(items)).add(asBytes(times));
    for (const Review& review : reviews) {
        hasher.add(
            static_cast<int64_t>(hashCombine(review.item, review.user, review.time, review.textHash, review.votes)));
    }
    return hasher.getDigest().toHex();
}

bool Dataset::isConsistent() const {
    const auto isValidItem = [&](ItemIndex item) { return item >= 0 && item < getItemCount(); };
    const auto isValidReview = [&](const Review& review) {
        return isValidItem(review.item) && review.user >= Review::anonymous && review.user < getUserCount() &&
               review.textOffset >= 0 && review.textSize >= 0;
    };
    return !items.empty() && offsets.size() == userIds.size() + 1 && offsets.front() == 0 &&
           offsets.back() == std::ssize(items) &&
           std::ranges::adjacent_find(offsets, std::greater_equal()) == offsets.end() &&
           (times.empty() || times.size() == items.size()) && titles.size() == itemIds.size() &&
           descriptions.size() == itemIds.size() && std::ranges::all_of(items, isValidItem) &&
           std::ranges::all_of(reviews, isValidReview) && std::ranges::is_sorted(reviews, {}, &Review::item) &&
           fingerprint == computeFingerprint();
}

void Dataset::verifyReviewText(const TaskContext& context) const {
    std::vector<const Review*> reviewsInFileOrder;
    for (const Review& review : reviews) reviewsInFileOrder.push_back(&review);
    std::ranges::sort(reviewsInFileOrder, {}, &Review::textOffset);
    std::ifstream file = openInputFile(getReviewFilePath(directory));
    std::string text;
    int64_t position = 0;
    for (const Review* review : reviewsInFileOrder) {
        context.throwIfCancelled();
        if (review->textOffset != position) file.seekg(review->textOffset);  // A seek discards the stream's buffer.
        text.resize(review->textSize);
        if (!file.read(text.data(), review->textSize) || hash64(text) != review->textHash)
            throw RuntimeError("{} is corrupt at byte {}.", getReviewFilePath(directory).string(), review->textOffset);
        position = review->textOffset + review->textSize;
    }
}

void Dataset::save() const {
    ChecksummedWriter writer;
    forEachSerializedField(*this, [&](const auto& field) { writer.add(field); });
    writer.save(getDataFilePath(directory));
}

Dataset Dataset::load(const fs::path& directory) {
    if (!fs::exists(getDataFilePath(directory)) || !fs::exists(getReviewFilePath(directory))) {
        throw RuntimeError("The prepared dataset in {} is missing. Import its source files again.", directory.string());
    }
    Dataset dataset{.directory = directory};
    ChecksummedReader reader(getDataFilePath(directory));
    forEachSerializedField(dataset, [&](auto& field) { reader.read(field); });
    const auto fileSize = static_cast<int64_t>(fs::file_size(getReviewFilePath(directory)));
    if (std::ranges::any_of(dataset.reviews, [&](const Review& review) {
            return review.textSize < 0 || review.textOffset > fileSize - review.textSize;
        })) {
        throw RuntimeError("{} is truncated: a review extends beyond its {} bytes. Import the source files again.",
                           getReviewFilePath(directory).string(), fileSize);
    }
    return dataset;
}

ReviewReader::ReviewReader(const Dataset& dataset) : m_path(Dataset::getReviewFilePath(dataset.directory)) {
    m_file.rdbuf()->pubsetbuf(nullptr, 0);  // Disable buffering, because reads are short and non-sequential.
    m_file.open(m_path, std::ios::binary);
}

std::string ReviewReader::readText(const Review& review) {
    std::string text(review.textSize, '\0');
    const std::scoped_lock lock(m_mutex);
    m_file.seekg(review.textOffset).read(text.data(), review.textSize);
    if (hash64(text) != review.textHash) {
        throw RuntimeError("{} is corrupt at byte {}. Delete its directory and import the source files again.",
                           m_path.string(), review.textOffset);
    }
    return text;
}

}  // namespace itsrec
