#include "train/ensemble_weights.h"

#include <numeric>

#include "eval/ranking.h"
#include "eval/top_k.h"
#include "util/parallel.h"

namespace itsrec {
namespace {

/// The score differences that determine the rank of one case's target under any ensemble weights.
struct CaseScoreMargins {
    /// [candidates, members]: the candidate's score minus the target's. Empty if the case counts as a miss.
    std::vector<float> margins;
    /// For each member, the difference between the highest and the lowest score of its top candidates.
    std::vector<float> scoreRanges;
};

/// `scores` is [members, items]. The candidates are `negatives`, or under full ranking (`negatives` is empty) the union
/// of the members' top candidateCount items. A target outside that union counts as a miss.
CaseScoreMargins computeCaseMargins(const std::vector<std::span<float>>& scores, ItemIndex target,
                                    std::span<const ItemIndex> negatives) {
    constexpr size_t candidateCount = 40;
    CaseScoreMargins caseMargins;
    std::vector<ItemIndex> candidates;
    for (const std::span<float> memberScores : scores) {
        const std::vector<ScoredItem> topCandidates = selectTopK(memberScores, candidateCount);
        caseMargins.scoreRanges.push_back(topCandidates.front().score - topCandidates.back().score);
        for (const ScoredItem& entry : topCandidates) candidates.push_back(entry.item);
    }
    if (!negatives.empty()) {
        candidates.assign(negatives.begin(), negatives.end());
    } else {
        if (!contains(candidates, target)) return caseMargins;
        std::erase(candidates, target);
    }
    std::ranges::sort(candidates);
    candidates.erase(std::ranges::unique(candidates).begin(), candidates.end());
    for (const ItemIndex candidate : candidates) {
        for (const std::span<float> memberScores : scores)
            caseMargins.margins.push_back(memberScores[candidate] - memberScores[target]);
    }
    return caseMargins;
}

std::vector<CaseScoreMargins> computeAllCaseMargins(const ModelInput& input, std::span<const EvalCase> cases,
                                                    const EvalOptions& options, const TaskContext& context) {
    constexpr int64_t blockSize = 64;
    const Split& split = input.split;
    const size_t itemCount = split.dataset.getItemCount();
    const bool isSampled = options.protocol == Protocol::Sampled;
    const bool seenAreCandidates = options.keepRepeats;
    std::vector<CaseScoreMargins> allMargins(cases.size());
    parallelFor((std::ssize(cases) + blockSize - 1) / blockSize, options.threadCount, [&](int64_t index) {
        context.throwIfCancelled();
        const int64_t first = index * blockSize;
        const std::vector<Query> queries =
            makeQueries(split, cases.subspan(first, std::min(blockSize, std::ssize(cases) - first)));
        std::vector<Matrix> scores;
        for (const ModelInput::EnsembleMember& member : input.members) {
            scores.push_back(Matrix{std::ssize(queries), static_cast<int64_t>(itemCount)});
            member.scorer->score(queries, scores.back().values);
        }
        NegativeSampler sampler(split.dataset, SplitPart::Validation);
        for (int64_t row = 0; row < std::ssize(queries); ++row) {
            std::vector<std::span<float>> rows;
            for (Matrix& memberScores : scores) {
                rows.push_back(memberScores.getRow(row));
                for (const ItemIndex seenItem :
                     seenAreCandidates ? std::span<const ItemIndex>() : queries[row].seenItems)
                    rows.back()[seenItem] = maskedScore;
            }
            allMargins[first + row] = computeCaseMargins(
                rows, cases[first + row].target,
                isSampled ? sampler.sampleNegatives(queries[row].user) : std::span<const ItemIndex>());
        }
    });
    return allMargins;
}

/// Returns the sum of NDCG@10 over the cases, for the ensemble with `weights`.
double computeNdcgSum(const std::vector<CaseScoreMargins>& allMargins, const std::vector<float>& weights) {
    double sum = 0;
    for (const CaseScoreMargins& caseMargins : allMargins) {
        Rank rank = 1;
        for (auto margin = caseMargins.margins.begin(); margin != caseMargins.margins.end() && rank <= primaryMetric.k;
             margin += std::ssize(weights))
            rank += std::inner_product(weights.begin(), weights.end(), margin, 0.F) >= 0 ? 1 : 0;
        sum += caseMargins.margins.empty() ? 0 : primaryMetric.computeValue(rank);
    }
    return sum;
}

/// Appends to `grid` every extension of `prefix` to `memberCount` entries whose added entries are non-negative
/// integers that sum to `stepCount`.
void enumerateSimplexGrid(std::vector<float> prefix, size_t memberCount, int stepCount,
                          std::vector<std::vector<float>>& grid) {
    prefix.push_back(0);
    for (int assignedSteps = prefix.size() == memberCount ? stepCount : 0; assignedSteps <= stepCount;
         ++assignedSteps) {
        prefix.back() = static_cast<float>(assignedSteps);
        if (prefix.size() == memberCount) {
            grid.push_back(prefix);
        } else {
            enumerateSimplexGrid(prefix, memberCount, stepCount - assignedSteps, grid);
        }
    }
}

}  // namespace

std::vector<float> fitEnsembleWeights(const ModelInput& input, std::span<const EvalCase> cases,
                                      const EvalOptions& options, const TaskContext& context) {
    constexpr int stepCount = 20;
    const ProgressReporter progress(context, "Fitting the ensemble weights");
    const std::vector<CaseScoreMargins> allMargins = computeAllCaseMargins(input, cases, options, context);
    std::vector<std::vector<float>> grid;
    enumerateSimplexGrid({}, input.members.size(), stepCount, grid);
    // Dividing by each member's mean score range makes the grid independent of the scales of the members' scores.
    for (size_t memberIndex = 0; memberIndex < input.members.size(); ++memberIndex) {
        double meanScoreRange = 1e-6;
        for (const CaseScoreMargins& caseMargins : allMargins)
            meanScoreRange += safeDivide(caseMargins.scoreRanges[memberIndex], allMargins.size());
        for (std::vector<float>& weights : grid) weights[memberIndex] /= static_cast<float>(stepCount * meanScoreRange);
    }
    std::vector<double> ndcgValues(grid.size());
    parallelFor(std::ssize(grid), options.threadCount,
                [&](int64_t point) { ndcgValues[point] = computeNdcgSum(allMargins, grid[point]); });
    return grid[std::ranges::max_element(ndcgValues) - ndcgValues.begin()];
}

}  // namespace itsrec
