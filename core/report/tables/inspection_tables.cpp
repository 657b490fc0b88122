#include "report/tables/inspection_tables.h"

#include <fmt/chrono.h>

#include <numeric>

#include "data/review_selection.h"
#include "report/stored_ranks.h"
#include "report/tables/column_names.h"

namespace itsrec {
namespace {

Table makeScoredItemTable(const Dataset& dataset, const std::vector<ScoredItem>& items, const std::string& scoreHeader,
                          std::optional<ItemIndex> highlightedItem) {
    Table table{.headers = {"Rank", "Title", column_names::item, scoreHeader}};
    std::vector<Row> rows;
    for (const auto& [item, score] : items) {
        rows.push_back({Cell::fromCount(std::ssize(rows) + 1), getItemLabel(dataset, item), dataset.itemIds[item],
                        Cell::fromNumber(score, 3)});
        for (Cell& cell : rows.back()) cell.isBold = item == highlightedItem;
        table.ids.push_back(item);
    }
    table.setRows(std::move(rows));
    return table;
}

std::string describeInspectedRun(const Run& run) {
    return fmt::format("run {} ({})", run.id, run.formatDisplayName(run.plan.name));
}

}  // namespace

std::string getItemLabel(const Dataset& dataset, ItemIndex item) {
    return dataset.titles[item].empty() ? dataset.itemIds[item] : dataset.titles[item];
}

Table makeItemSearchTable(const Dataset& dataset, const std::string& search) {
    constexpr size_t maxRowCount = 200;
    std::string commaSeparated = toLowercase(search);
    std::ranges::replace(commaSeparated, ' ', ',');
    const Strings words = splitList(commaSeparated);
    std::vector<int64_t> interactionCounts(dataset.getItemCount());
    for (const ItemIndex item : dataset.items) ++interactionCounts[item];
    std::vector<ItemIndex> matches;
    for (ItemIndex item = 0; item < dataset.getItemCount(); ++item) {
        const std::string text = words.empty() ? "" : toLowercase(dataset.titles[item] + ' ' + dataset.itemIds[item]);
        if (std::ranges::all_of(words, [&](const std::string& word) { return text.find(word) != std::string::npos; }))
            matches.push_back(item);
    }
    std::ranges::stable_sort(matches, std::greater(), [&](ItemIndex item) {
        return std::pair(dataset.itemIds[item] == trimWhitespace(search), interactionCounts[item]);
    });
    matches.resize(std::min(matches.size(), maxRowCount));

    Table table{.caption = "Items that match " + quoteTruncated(search),
                .headers = {"Title", column_names::item, column_names::interactionCount},
                .labels = {{column_names::interactionCount, "Interactions"}},
                .ids = {matches.begin(), matches.end()}};
    std::vector<Row> rows;
    for (const ItemIndex item : matches)
        rows.push_back({getItemLabel(dataset, item), dataset.itemIds[item], Cell::fromCount(interactionCounts[item])});
    table.setRows(std::move(rows));
    return table;
}

Table makeHistoryTable(const Query& query, std::span<const Recommender* const> models) {
    const Dataset& dataset = models.front()->getDataset();
    Table table{.caption = "The history, newest first, with the attention weight of each item.", .headers = {"Title"}};
    std::vector<Row> rows;
    for (const ItemIndex item : query.history | std::views::reverse) {
        rows.push_back({getItemLabel(dataset, item)});
        table.ids.push_back(item);
    }
    for (const Recommender* model : models) {
        std::vector<float> attentionWeights =
            query.history.empty() ? std::vector<float>() : model->getScorer().computeAttentionWeights(query);
        if (attentionWeights.empty()) continue;
        table.headers.push_back(fmt::format("Run {}", model->getRun().id));
        for (size_t row = 0; row < rows.size(); ++row) {
            Cell& cell = rows[row].emplace_back(Cell::fromNumber(attentionWeights[rows.size() - 1 - row], 2));
            cell.barFraction = attentionWeights[rows.size() - 1 - row];
        }
    }
    table.setRows(std::move(rows));
    return table;
}

Table makeRecommendationTable(const Recommender& model, const Query& query, size_t topK,
                              std::optional<ItemIndex> target) {
    Table table = makeScoredItemTable(model.getDataset(), model.recommend(query, topK), "Score", target);
    table.caption = fmt::format("Recommendations of {}, on {}.", describeInspectedRun(model.getRun()),
                                model.getRun().plan.source.getName());
    return table;
}

Table makeNeighborTable(const Recommender& model, ItemIndex item) {
    Table table = makeScoredItemTable(model.getDataset(), model.findNearestItems(item, 10), "Cosine", {});
    table.caption = table.rowCount > 0
                        ? fmt::format("Nearest to {} in {}.", quoteTruncated(getItemLabel(model.getDataset(), item)),
                                      describeInspectedRun(model.getRun()))
                        : fmt::format("There are no item embeddings in {}.", describeInspectedRun(model.getRun()));
    return table;
}

Table makeTestUserTable(const Split& split, const std::string& search) {
    constexpr size_t maxRowCount = 500;
    Table table{.caption = "Test users, and the length of their history.",
                .headers = {"User", column_names::interactionCount},
                .labels = {{column_names::interactionCount, "Interactions"}}};
    std::vector<Row> rows;
    const std::string searchTerm = toLowercase(search);
    for (auto evalCase = split.test.begin(); evalCase != split.test.end() && rows.size() < maxRowCount; ++evalCase) {
        if (toLowercase(split.dataset.userIds[evalCase->user]).find(searchTerm) == std::string::npos) continue;
        rows.push_back({split.dataset.userIds[evalCase->user], Cell::fromCount(evalCase->historyLength)});
        table.ids.push_back(evalCase->user);
    }
    table.setRows(std::move(rows));
    return table;
}

Table makeRankChangeTable(const Workspace& workspace, const Recommender& before, const Recommender& after,
                          bool isImprovement) {
    constexpr size_t maxRowCount = 100;
    const std::vector<Rank> ranksBefore =
        loadTestRanks(workspace, before.getRun().id, Protocol::Full, before.getSplit());
    const std::vector<Rank> ranksAfter = loadTestRanks(workspace, after.getRun().id, Protocol::Full, before.getSplit());
    const std::vector<EvalCase>& cases = before.getSplit().test;
    // (-|change in NDCG without a cutoff|, case index) pairs, so that an ascending sort puts the largest change first.
    std::vector<std::pair<double, size_t>> rankChanges;
    for (size_t index = 0; index < cases.size(); ++index) {
        const double gain = (1 / std::log2(ranksAfter[index] + 1.0)) - (1 / std::log2(ranksBefore[index] + 1.0));
        if (isImprovement ? gain > 0 : gain < 0) rankChanges.emplace_back(-std::abs(gain), index);
    }
    std::ranges::sort(rankChanges);
    rankChanges.resize(std::min(rankChanges.size(), maxRowCount));

    Table table{
        .caption = fmt::format(
            "The users with the largest {1} in {0}, relative to {2}: their target's rank under full ranking.",
            describeInspectedRun(after.getRun()), isImprovement ? "gain" : "loss",
            describeInspectedRun(before.getRun())),
        .headers = {"User", fmt::format("Run {}", before.getRun().id), fmt::format("Run {}", after.getRun().id)}};
    std::vector<Row> rows;
    for (const auto& [sortKey, index] : rankChanges) {
        rows.push_back({before.getDataset().userIds[cases[index].user], Cell::fromCount(ranksBefore[index]),
                        Cell::fromCount(ranksAfter[index])});
        table.ids.push_back(cases[index].user);
    }
    table.setRows(std::move(rows));
    return table;
}

Table makeAllUsersTable(const std::shared_ptr<const Recommender>& model, size_t topK, const TaskContext& context) {
    const auto lists =
        std::make_shared<std::vector<std::vector<ScoredItem>>>(model->recommendToAllUsers(topK, context));
    const auto offsets = std::make_shared<std::vector<int64_t>>(1);
    for (const std::vector<ScoredItem>& list : *lists) offsets->push_back(offsets->back() + std::ssize(list));
    return {.caption = fmt::format("Each user's top {} by {}, on {}, given their complete history.", topK,
                                   describeInspectedRun(model->getRun()), model->getRun().plan.source.getName()),
            .headers = {"User", "Rank", column_names::item, "Title", "Score"},
            .rowCount = offsets->back(),
            .row = [model, lists, offsets](int64_t index) {
                const int64_t user = std::ranges::upper_bound(*offsets, index) - offsets->begin() - 1;
                const int64_t position = index - (*offsets)[user];
                const auto [item, score] = (*lists)[user][position];
                const Dataset& dataset = model->getDataset();
                return Row{dataset.userIds[user], Cell::fromCount(position + 1), dataset.itemIds[item],
                           dataset.titles[item], Cell::fromNumber(score)};
            }};
}

Table makeReviewSelectionTable(const Split& split, const Settings& settings, ItemIndex item) {
    constexpr size_t maxRowCount = 500;
    const Dataset& dataset = split.dataset;
    Table table{.headers = {"Review", "Date", "Votes"}};
    std::vector<std::vector<const Review*>> selections;
    for (const std::string& strategy : getSettingSpec("reviews.strategy").choices) {
        if ((strategy == "helpful" && !dataset.hasVotes()) || (strategy == "recent" && !dataset.hasReviewDates()))
            continue;
        selections.push_back(
            ReviewSelector(split, parseRunConfig(Settings(settings).set("reviews.strategy", strategy)).features.reviews)
                .selectItemReviews(item));
        table.headers.push_back(strategy);
    }
    const auto countSelectingStrategies = [&](const Review* review) {
        return std::ranges::count_if(
            selections, [&](const auto& selection) { return std::ranges::binary_search(selection, review); });
    };
    std::vector<const Review*> reviews;
    for (const Review& review : std::ranges::equal_range(dataset.reviews, item, {}, &Review::item))
        reviews.push_back(&review);
    table.caption =
        fmt::format("{} has {}; {} held out, in grey at the end.", quoteTruncated(getItemLabel(dataset, item)),
                    pluralize(std::ssize(reviews), "review"), std::ssize(reviews) - std::ssize(selections.front()));
    // Reviews that only the `all` strategy selects sort last, so that truncation drops them first.
    std::ranges::stable_sort(reviews, std::greater(), [&](const Review* review) {
        return countSelectingStrategies(review) == 1 ? -1 : countSelectingStrategies(review);
    });
    reviews.resize(std::min(reviews.size(), maxRowCount));
    std::ranges::stable_sort(reviews, std::greater(), [&](const Review* review) {
        return std::pair(countSelectingStrategies(review) > 0, review->time);
    });

    ReviewReader reader(dataset);
    std::vector<Row> rows;
    for (const Review* review : reviews) {
        const std::chrono::sys_time<std::chrono::nanoseconds> time{std::chrono::nanoseconds(review->time)};
        Row& row =
            rows.emplace_back(Row{reader.readText(*review), review->time == noTime ? "" : fmt::format("{:%F}", time),
                                  Cell::fromCount(review->votes)});
        for (const auto& selection : selections)
            row.emplace_back(std::ranges::binary_search(selection, review) ? "✓" : "");
        for (Cell& cell : row) cell.isMuted = countSelectingStrategies(review) == 0;
    }
    table.setRows(std::move(rows));
    return table;
}

}  // namespace itsrec
