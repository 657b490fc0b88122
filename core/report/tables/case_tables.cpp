#include "eval/ranking.h"
#include "report/stored_ranks.h"
#include "report/tables/study_tables.h"

namespace itsrec {
namespace {

Row makeCaseCells(const Split& split, const EvalCase& evalCase) {
    return {split.dataset.userIds[evalCase.user], split.dataset.itemIds[evalCase.target]};
}

/// Returns the role of the interaction at `position` of the history of `user`. Scripts parse these exported values.
std::string getInteractionRole(const Split& split, UserIndex user, int64_t position) {
    for (const SplitPart part : {SplitPart::Validation, SplitPart::Test}) {
        const auto evalCase = std::ranges::lower_bound(split.getCases(part), user, {}, &EvalCase::user);
        if (evalCase != split.getCases(part).end() && evalCase->user == user && evalCase->position == position)
            return part == SplitPart::Test ? "test" : "validation";
    }
    return split.isTrainingInteraction(user, position) ? "training" : "not trained on";
}

}  // namespace

Table makeRankTable(const Comparison& comparison) {
    const auto split = comparison.loadSplit();
    Table table{.caption = comparison.formatCaption(),
                .headers = {"User", "Target"},
                .notes = {"The 1-based rank of each test target in each run."},
                .rowCount = std::ssize(split->test)};
    const auto ranksByRun = std::make_shared<std::vector<std::vector<Rank>>>();
    for (size_t index = 0; index < comparison.variants.size(); ++index) {
        if (!comparison.areComparable(index, comparison.baseline)) continue;
        const VariantRuns& variant = comparison.variants[index];
        for (const Run& run : variant.runs) {
            const Settings& settings = run.plan.settings;
            table.headers.push_back(
                fmt::format("{}{}{}", variant.name, settings.isLeaky() ? ", leaky" : "",
                            settings.isApplicable("seed") ? fmt::format(", seed {}", settings.getInt("seed")) : ""));
            ranksByRun->push_back(loadTestRanks(comparison.workspace, run.id, comparison.protocol, *split));
        }
    }
    table.row = [split, ranksByRun](int64_t index) {
        Row row = makeCaseCells(*split, split->test[index]);
        for (const std::vector<Rank>& ranks : *ranksByRun) row.push_back(Cell::fromCount(ranks[index]));
        return row;
    };
    return table;
}

Table makeSplitTable(const Comparison& comparison) {
    const auto split = comparison.loadSplit();
    return {.caption = comparison.formatCaption(),
            .headers = {"User", "Position", "Item", "Time (ns)", "Role"},
            .notes = {"A target's history consists of its user's earlier rows; under the time split, only those with "
                      "an earlier timestamp."},
            .rowCount = std::ssize(split->dataset.items),
            .row = [split](int64_t index) {
                const Dataset& dataset = split->dataset;
                const auto user = static_cast<UserIndex>(std::ranges::upper_bound(dataset.offsets, index) -
                                                         dataset.offsets.begin() - 1);
                const int64_t position = index - dataset.offsets[user];
                return Row{dataset.userIds[user], Cell::fromCount(position + 1), dataset.itemIds[dataset.items[index]],
                           dataset.times.empty() ? "" : std::to_string(dataset.times[index]),
                           getInteractionRole(*split, user, position)};
            }};
}

Table makeNegativeTable(const Comparison& comparison) {
    const auto split = comparison.loadSplit();
    Table table{.caption = comparison.formatCaption(),
                .headers = {"User", "Target"},
                .notes = {"Each test case's sampled negatives."},
                .rowCount = std::ssize(split->test)};
    for (size_t number = 1; number <= negativesPerCase; ++number)
        table.headers.push_back(fmt::format("Negative {}", number));
    table.row = [split, sampler = std::make_shared<NegativeSampler>(split->dataset, SplitPart::Test)](int64_t index) {
        Row row = makeCaseCells(*split, split->test[index]);
        for (const ItemIndex item : sampler->sampleNegatives(split->test[index].user))
            row.emplace_back(split->dataset.itemIds[item]);
        row.resize(2 + negativesPerCase);
        return row;
    };
    return table;
}

}  // namespace itsrec
