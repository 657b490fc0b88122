#include "data/import/raw_data.h"

#include "data/numbers.h"
#include "data/plain_text.h"

namespace itsrec {

int32_t RawData::addReview(Review review, std::string_view text, std::string_view votes, ReviewCounts& counts) {
    if (!hasPlainText(text)) return -1;
    const std::optional<int32_t> voteCount = parseVotes(votes);
    if (!voteCount) ++counts.unreadableVotes;
    review.votes = voteCount.value_or(0);
    review.textHash = hash64(text);
    review.textOffset = spoolBytes;
    review.textSize = static_cast<int32_t>(text.size());
    spool.write(text);
    spoolBytes += review.textSize;
    reviews.push_back(review);
    return static_cast<int32_t>(reviews.size()) - 1;
}

void keepLongerText(std::string& current, std::string candidate) {
    if (candidate.size() > current.size() || (candidate.size() == current.size() && candidate < current))
        current = std::move(candidate);
}

}  // namespace itsrec
