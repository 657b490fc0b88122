#include "models/transformer.h"

namespace itsrec {
namespace {

/// BERT4Rec (Sun et al., 2019): a bidirectional Transformer, trained to predict masked items. In inference it predicts
/// a mask token appended to the history.
class Bert4Rec : public Network {
public:
    explicit Bert4Rec(const ModelInput& input)
        : Network(input, input.options.hiddenSize),
          m_maxLength(input.options.maxLength),
          m_maskProbability(input.options.maskProbability),
          m_transformer(m_parameters, input.options, /*isCausal=*/false) {}

    std::vector<Example> makeExamples() const override { return makeSlidingWindows(m_maxLength, 0); }

    void addExample(const Example& example, Random& random, PackedBatch& batch) const override {
        const int64_t firstToken = std::ssize(batch.items);
        batch.addHistory(example.user, getExampleItems(example));
        const auto applyMask = [&](int64_t token) {
            batch.addTarget(token, example.user, batch.items[token]);
            batch.items[token] = m_itemEmbedding.getMaskToken();
        };
        const size_t previousTargetCount = batch.stateIndices.size();
        for (int64_t token = firstToken; token < std::ssize(batch.items); ++token) {
            if (random.nextDouble() < m_maskProbability) applyMask(token);
        }
        if (batch.stateIndices.size() == previousTargetCount) applyMask(std::ssize(batch.items) - 1);
    }

    void addQuery(const Query& query, PackedBatch& batch) const override {
        const std::span<const ItemIndex> recentItems =
            query.history.last(std::min<size_t>(m_maxLength - 1, query.history.size()));
        std::vector<ItemIndex> items(recentItems.begin(), recentItems.end());
        items.push_back(m_itemEmbedding.getMaskToken());
        batch.addHistory(query.user, items);
        batch.stateIndices.push_back(std::ssize(batch.items) - 1);
    }

    /// Positions count backwards from the end of each history, so a query's mask token always has position 0.
    Tensor forward(const PackedBatch& batch, const Tensor& inputs, ForwardContext& forwardContext) const override {
        std::vector<int32_t> positions = batch.computePositions();
        for (size_t history = 0; history < batch.users.size(); ++history) {
            std::reverse(positions.begin() + batch.offsets[history], positions.begin() + batch.offsets[history + 1]);
        }
        return m_transformer(batch, inputs, positions, forwardContext);
    }

private:
    int32_t m_maxLength;
    double m_maskProbability;
    Transformer m_transformer;
};

}  // namespace

std::unique_ptr<Network> makeBert4Rec(const ModelInput& input) { return std::make_unique<Bert4Rec>(input); }

}  // namespace itsrec
