#include "data/synthetic_dataset.h"

#include "util/random.h"
#include "util/strings.h"

namespace itsrec {
namespace {

const Json& getSyntheticWordList(const char* listName) {
    static const Json lists = Json::parse(
#include "sample_words.inc"
    );
    return lists.at(listName);
}

std::string sampleWord(const Json& list, Random& random) { return random.choice(list).get<std::string>(); }

struct LatentTraits {
    int64_t kind = 0;
    int64_t material = 0;
    int64_t use = 0;

    explicit LatentTraits(Random& random)
        : kind(random.nextInt(std::ssize(getSyntheticWordList("kinds")))),
          material(random.nextInt(std::ssize(getSyntheticWordList("materials")))),
          use(random.nextInt(std::ssize(getSyntheticWordList("uses")))) {}
};

std::string makeSyntheticItemRow(int64_t item, const LatentTraits& traits, Random& random) {
    const std::string look = sampleWord(getSyntheticWordList("looks"), random);
    const std::string color = sampleWord(getSyntheticWordList("colours"), random);
    const std::string noun = sampleWord(getSyntheticWordList("kinds")[traits.kind], random);
    const std::string material = sampleWord(getSyntheticWordList("materials")[traits.material], random);
    return fmt::format("P{:04},{} {} {},Made of {}. {}\n", item, look, color, noun, material,
                       sampleWord(getSyntheticWordList("promises"), random));
}

/// Returns the CSV cells "text,votes" of one review. Reviews that mention a use receive more votes.
std::string makeSyntheticReviewCells(const LatentTraits& traits, bool carriesSignal, Random& random) {
    const std::string opinion = sampleWord(getSyntheticWordList("opinions"), random);
    if (random.nextDouble() < 0.3) return fmt::format("{},{}", opinion, random.nextInt(2));
    const int64_t randomUse = random.nextInt(std::ssize(getSyntheticWordList("uses")));
    const std::string opening = sampleWord(getSyntheticWordList("openings"), random);
    const std::string use = sampleWord(getSyntheticWordList("uses")[carriesSignal ? traits.use : randomUse], random);
    return fmt::format("{} {} {}.,{}", opinion, opening, use, random.nextInt(12));
}

int64_t sampleWeightedIndex(const std::vector<double>& weights, Random& random) {
    double totalWeight = 0;
    for (const double weight : weights) totalWeight += weight;
    double remainingWeight = random.nextDouble() * totalWeight;
    int64_t index = 0;
    for (; index + 1 < std::ssize(weights); ++index) {
        remainingWeight -= weights[index];
        if (remainingWeight < 0) break;
    }
    return index;
}

}  // namespace

DataSource writeSyntheticDataset(const fs::path& directory, const SyntheticDatasetOptions& options) {
    constexpr int64_t startTimeSeconds = 1'672'531'200;  // 2023-01-01
    constexpr int64_t periodSeconds = int64_t{730} * 86'400;
    Random random(1);
    std::vector<LatentTraits> itemTraits;
    std::vector<double> popularityWeights;
    std::string itemsCsv = "item_id,title,description\n";
    for (int item = 0; item < options.items; ++item) {
        itemsCsv += makeSyntheticItemRow(item, itemTraits.emplace_back(random), random);
        popularityWeights.push_back(1 / (0.25 + random.nextDouble()));
    }

    std::string interactionsCsv = "user_id,item_id,timestamp,review,votes\n";
    for (int user = 0; user < options.users; ++user) {
        const LatentTraits preferences(random);
        std::vector<double> weights = popularityWeights;
        for (int item = 0; item < options.items; ++item) {
            if (itemTraits[item].kind == preferences.kind) weights[item] *= 8;
            if (itemTraits[item].material == preferences.material) weights[item] *= 5;
            if (itemTraits[item].use == preferences.use) weights[item] *= 14;
        }
        const int64_t interactionCount = std::min<int64_t>(5 + random.nextInt(5), options.items);
        for (int64_t interaction = 0; interaction < interactionCount; ++interaction) {
            const int64_t item = sampleWeightedIndex(weights, random);
            weights[item] = 0;
            const int64_t time = startTimeSeconds + random.nextInt(periodSeconds);
            interactionsCsv +=
                fmt::format("C{:04},P{:04},{},{}\n", user, item, time,
                            makeSyntheticReviewCells(itemTraits[item], options.reviewsCarrySignal, random));
        }
    }

    DataSource files{.interactions = directory / "synthetic_orders.csv", .items = directory / "synthetic_products.csv"};
    writeFile(files.interactions, interactionsCsv);
    writeFile(files.items, itemsCsv);
    return files;
}

}  // namespace itsrec
