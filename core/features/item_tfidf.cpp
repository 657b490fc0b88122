#include "features/item_tfidf.h"

#include <cmath>

#include "features/basic_tokenizer.h"
#include "features/tfidf_vectorizer.h"
#include "util/parallel.h"

namespace itsrec {
namespace {

/// Returns one group per item, with a single text: the concatenation of its selected title and description.
TextGroups makeItemTextGroups(const Dataset& dataset, const FeatureOptions& options) {
    std::vector<const Strings*> fields;
    if (contains(options.fields, "title")) fields.push_back(&dataset.titles);
    if (contains(options.fields, "description")) fields.push_back(&dataset.descriptions);
    TextGroups groups{.name = "items"};
    for (ItemIndex item = 0; item < dataset.getItemCount(); ++item) groups.offsets.push_back(item + 1);
    groups.getText = [fields, isAsciiOnly = options.encoder.asciiOnly](int64_t item) {
        std::string text;
        for (const Strings* field : fields) text.append((*field)[item]).push_back(' ');
        return isAsciiOnly ? removeNonAscii(text) : text;
    };
    return groups;
}

/// Returns the lift of each term: the observed number of its recurrences within `windowSize` interactions of one user,
/// divided by the number expected under independence. Both counts have add-one smoothing.
std::vector<double> computeTermRecurrenceLift(const ItemTfidf& tfidf, const Split& split, const TaskContext& context) {
    constexpr int64_t windowSize = 3;
    struct TermCounts {
        int64_t interactionCount = 0;
        int64_t trialCount = 0;  ///< The total number of preceding interactions in their windows.
        int64_t recurrenceCount = 0;
        int64_t lastPosition = -1;
    };
    std::vector<TermCounts> termCounts(tfidf.termCount);
    int64_t position = 0;  // The index into the concatenated training sequences of all users.
    for (UserIndex user = 0; user < split.dataset.getUserCount(); ++user) {
        context.throwIfCancelled();
        for (const int64_t firstPosition = position; const ItemIndex item : split.getTrainingItems(user)) {
            const int64_t precedingCount = std::min(windowSize, position - firstPosition);
            for (const auto& [term, weight] : tfidf.itemVectors[item]) {
                TermCounts& counts = termCounts[term];
                ++counts.interactionCount;
                counts.trialCount += precedingCount;
                if (position - counts.lastPosition <= precedingCount) ++counts.recurrenceCount;
                counts.lastPosition = position;
            }
            ++position;
        }
    }
    std::vector<double> lifts;
    for (const TermCounts& counts : termCounts) {
        const double absenceProbability = std::pow(1 - safeDivide(counts.interactionCount, position),
                                                   safeDivide(counts.trialCount, counts.interactionCount));
        lifts.push_back(safeDivide(1 + counts.recurrenceCount,
                                   1 + (static_cast<double>(counts.interactionCount) * (1 - absenceProbability))));
    }
    return lifts;
}

}  // namespace

ItemTfidf computeItemTfidf(const Split& split, const FeatureOptions& options, const TaskContext& context) {
    const TextGroups texts = makeItemTextGroups(split.dataset, options);
    const TfidfVectorizer vectorizer(texts, split.warmItems, std::numeric_limits<size_t>::max(), context);
    ItemTfidf tfidf{vectorizer.getTermCount(), std::vector<SparseVector>(texts.getGroupCount())};
    parallelFor(texts.getGroupCount(), options.encoder.threadCount,
                [&](int64_t item) { tfidf.itemVectors[item] = vectorizer.computeMeanTfidf(texts, item, context); });

    std::vector<float> termWeights;
    for (const double lift : computeTermRecurrenceLift(tfidf, split, context))
        termWeights.push_back(static_cast<float>(std::pow(lift, 0.25)));
    for (SparseVector& row : tfidf.itemVectors) {
        for (auto& [term, weight] : row) weight *= termWeights[term];
        normalizeL2(row);
    }
    return tfidf;
}

}  // namespace itsrec
