#include "eval/ranking.h"

#include <atomic>
#include <cmath>

#include "eval/top_k.h"
#include "util/hash.h"
#include "util/parallel.h"
#include "util/platform.h"
#include "util/random.h"

namespace itsrec {
namespace {

/// Returns the number of `scores` that are at least `target`, or std::nullopt if any score is not finite.
ITSREC_VECTORISED std::optional<Rank> countGreaterOrEqual(std::span<const float> scores, float target) {
    Rank count = 0;
    float zeroOrNan = 0;  // Infinity or NaN times zero is NaN, which avoids a branch in the loop.
    const float* values = scores.data();
    const size_t size = scores.size();
#pragma omp simd reduction(+ : count, zeroOrNan)
    for (size_t item = 0; item < size; ++item) {
        count += values[item] >= target ? 1 : 0;
        zeroOrNan += values[item] * 0;
    }
    return std::isnan(zeroOrNan) ? std::nullopt : std::optional(count);
}

/// Returns the items of rank at most 10. Ties are broken pessimistically, as for targets, so items that tie with the
/// 11th are excluded.
std::vector<ItemIndex> selectTopTenItems(std::span<const float> scores) {
    const std::vector<ScoredItem> topScored = selectTopK(scores, 11);
    std::vector<ItemIndex> items;
    for (const auto& [item, score] : topScored) {
        if (topScored.size() <= 10 || score > topScored.back().score) items.push_back(item);
    }
    return items;
}

}  // namespace

std::span<const ItemIndex> NegativeSampler::sampleNegatives(UserIndex user) {
    m_negatives.clear();
    const auto tryExclude = [&](ItemIndex item) { return std::exchange(m_isExcluded[item], 1) == 0; };
    const auto eligibleItemCount =
        static_cast<size_t>(m_dataset.getItemCount() - std::ranges::count_if(m_dataset.getHistory(user), tryExclude));
    Random random(hashCombine(hash64(m_dataset.userIds[user]), m_part));
    for (ItemIndex sequentialItem = 0; m_negatives.size() < std::min(eligibleItemCount, negativesPerCase);
         ++sequentialItem) {
        const ItemIndex item = eligibleItemCount <= negativesPerCase
                                   ? sequentialItem
                                   : static_cast<ItemIndex>(random.nextInt(m_dataset.getItemCount()));
        if (tryExclude(item)) m_negatives.push_back(item);
    }
    for (const ItemIndex item : m_dataset.getHistory(user)) m_isExcluded[item] = 0;
    for (const ItemIndex item : m_negatives) m_isExcluded[item] = 0;
    return m_negatives;
}

Query makeQuery(const Split& split, const EvalCase& evalCase) {
    return {evalCase.user, split.getHistory(evalCase), split.getSeenItems(evalCase)};
}

std::vector<Query> makeQueries(const Split& split, std::span<const EvalCase> cases) {
    std::vector<Query> queries;
    for (const EvalCase& evalCase : cases) queries.push_back(makeQuery(split, evalCase));
    return queries;
}

Evaluation evaluateScorer(const Scorer& scorer, const Split& split, SplitPart part, std::span<const EvalCase> cases,
                          const EvalOptions& options, const TaskContext& context) {
    const size_t itemCount = split.dataset.getItemCount();
    // A block of scores holds about 2^19 floats, and its query count is a multiple of the GEMM tile's 6 rows.
    const size_t blockSize = std::clamp<size_t>((size_t{1} << 19) / itemCount / 6 * 6, 48, 240);
    const bool seenAreCandidates = options.keepRepeats;
    Evaluation result{{std::vector<Rank>(cases.size()), std::vector<Rank>(cases.size())}};
    if (!split.holdoutItems.empty()) result.coldOnlyRanks.resize(cases.size());
    std::vector<std::atomic<bool>> isRecommended(itemCount);
    std::atomic<int64_t> insufficientNegativeCount = 0;
    std::atomic<size_t> nextCase = 0;

    parallelFor(options.threadCount, options.threadCount, [&](int64_t) {
        NegativeSampler sampler(split.dataset, part);
        std::vector<float> scores(std::min(blockSize, cases.size()) * itemCount);
        for (size_t blockStart = nextCase.fetch_add(blockSize); blockStart < cases.size();
             blockStart = nextCase.fetch_add(blockSize)) {
            context.throwIfCancelled();
            const std::vector<Query> queries =
                makeQueries(split, cases.subspan(blockStart, std::min(blockSize, cases.size() - blockStart)));
            scorer.score(queries, scores);

            for (size_t index = 0; index < queries.size(); ++index) {
                const std::span<float> row = std::span(scores).subspan(index * itemCount, itemCount);
                const EvalCase& evalCase = cases[blockStart + index];
                const float target = row[evalCase.target];
                if (!seenAreCandidates) {
                    // The multiplication turns a non-finite score into NaN, so that masking does not hide it.
                    for (const ItemIndex item : queries[index].seenItems) row[item] = (row[item] * 0) + maskedScore;
                }
                const std::optional<Rank> rank = countGreaterOrEqual(row, target);
                if (!rank)
                    throw RuntimeError(
                        "The model returned a score that is not finite for user {}. Lower train.learning_rate.",
                        quoteTruncated(split.dataset.userIds[evalCase.user]));
                result.ranks.full[blockStart + index] = *rank;

                const auto countAtOrAboveTarget = [&](std::span<const ItemIndex> candidateItems) {
                    return static_cast<Rank>(
                        std::ranges::count_if(candidateItems, [&](ItemIndex item) { return row[item] >= target; }));
                };
                const std::span<const ItemIndex> negatives = sampler.sampleNegatives(evalCase.user);
                result.ranks.sampled[blockStart + index] = 1 + countAtOrAboveTarget(negatives);
                if (split.isHoldoutItem(evalCase.target))
                    result.coldOnlyRanks[blockStart + index] = countAtOrAboveTarget(split.holdoutItems);
                if (negatives.size() < negativesPerCase) ++insufficientNegativeCount;
                if (part != SplitPart::Test) continue;
                for (const ItemIndex item : selectTopTenItems(row))
                    isRecommended[item].store(true, std::memory_order_relaxed);
            }
        }
    });
    result.insufficientNegativeCaseCount = insufficientNegativeCount;
    result.coverage = safeDivide(std::count(isRecommended.begin(), isRecommended.end(), true), itemCount);
    return result;
}

Json computeColdStartMetrics(const Split& split, SplitPart part, const Evaluation& evaluation,
                             const EvalOptions& options) {
    std::map<std::string, std::vector<Rank>> groups{{"warm", {}}, {"cold", {}}, {"among_hidden", {}}};
    int64_t candidateCount = 0;
    for (size_t index = 0; index < split.getCases(part).size(); ++index) {
        const EvalCase& evalCase = split.getCases(part)[index];
        const bool isCold = split.isHoldoutItem(evalCase.target);
        groups[isCold ? "cold" : "warm"].push_back(evaluation.ranks.full[index]);
        if (!isCold) continue;
        groups["among_hidden"].push_back(evaluation.coldOnlyRanks[index]);
        candidateCount += std::ssize(split.holdoutItems) - (options.keepRepeats ? 0 : evalCase.coldHistoryLength);
    }
    Json metrics{{"hidden_items", split.holdoutItems.size()},
                 {"hidden_candidates", safeDivide(candidateCount, groups["cold"].size())}};
    for (const auto& [name, ranks] : groups) {
        metrics[name]["users"] = ranks.size();
        for (const Metric& metric : allMetrics) metrics[name][metric.getKey()] = metric.computeMean(ranks);
    }
    return metrics;
}

}  // namespace itsrec
