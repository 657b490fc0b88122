#include "models/model_input.h"

namespace itsrec {
namespace {

/// The most-popular baseline: the score of an item is its training interaction count, for every query.
class Popularity : public Scorer {
public:
    explicit Popularity(const Split& split) : m_counts(split.popularity.begin(), split.popularity.end()) {}

    void score(std::span<const Query> queries, std::span<float> scores) const override {
        for (size_t query = 0; query < queries.size(); ++query)
            std::ranges::copy(m_counts, &scores[query * m_counts.size()]);
    }

private:
    std::vector<float> m_counts;
};

}  // namespace

std::unique_ptr<Scorer> fitPopularity(const ModelInput& input, const TaskContext& /*context*/) {
    return std::make_unique<Popularity>(input.split);
}

}  // namespace itsrec
