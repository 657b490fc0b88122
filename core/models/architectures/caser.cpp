#include "models/network.h"

namespace itsrec {
namespace {

/// Caser (Tang and Wang, 2018): convolutions over the [windowSize, hiddenSize] matrix of the latest items' embeddings,
/// concatenated with a user embedding and trained on the next targetCount items. Shorter histories are left-padded.
class Caser : public Network {
public:
    // An item's row holds its input embedding [hiddenSize], its output embedding [2 * hiddenSize] and its bias.
    explicit Caser(const ModelInput& input)
        : Network(input, (3 * input.options.hiddenSize) + 1),
          m_hiddenSize(input.options.hiddenSize),
          m_userEmbedding(m_parameters, input.split, m_hiddenSize),
          m_verticalFilters(
              m_parameters.addNormal("vertical", {verticalFilterCount, windowSize}, 1 / std::sqrt(windowSize))),
          m_hiddenLayer(m_parameters, "hidden",
                        (verticalFilterCount * m_hiddenSize) + (horizontalFilterCount * windowSize), m_hiddenSize) {
        for (int64_t height = 1; height <= windowSize; ++height) {
            m_horizontalFilters.emplace_back(m_parameters, fmt::format("horizontal{}", height), height * m_hiddenSize,
                                             horizontalFilterCount);
        }
    }

    std::vector<Example> makeExamples() const override {
        std::vector<Example> examples;
        for (UserIndex user = 0; user < m_split.dataset.getUserCount(); ++user) {
            const int32_t length = m_split.trainingLength[user];
            for (int32_t next = 1; next < length; ++next)
                examples.push_back({user, next, std::min(next + targetCount, length)});
        }
        return examples;
    }

    void addExample(const Example& example, Random& /*random*/, PackedBatch& batch) const override {
        for (const ItemIndex target : getExampleItems(example))
            batch.addTarget(std::ssize(batch.users), example.user, target);
        addWindow(example.user, m_split.getTrainingItems(example.user).first(example.begin), batch);
    }

    void addQuery(const Query& query, PackedBatch& batch) const override {
        batch.stateIndices.push_back(std::ssize(batch.users));
        addWindow(query.user, query.history, batch);
    }

    ItemEmbeddingPair embedItems(std::span<const ItemIndex> items, ForwardContext& forwardContext) const override {
        const auto chunks =
            m_itemEmbedding(items, forwardContext).input.split_with_sizes({m_hiddenSize, (2 * m_hiddenSize) + 1}, 1);
        return {chunks[0].contiguous(), chunks[1].contiguous()};
    }

    /// Returns [histories, 2 * hiddenSize + 1]: the hidden layer, the user embedding, and a 1 for the item bias.
    Tensor forward(const PackedBatch& batch, const Tensor& inputs, ForwardContext& forwardContext) const override {
        const Tensor image = (inputs * std::sqrt(m_hiddenSize)).view({-1, windowSize, m_hiddenSize});
        std::vector<Tensor> featureMaps{m_verticalFilters.matmul(image).flatten(1)};
        for (int64_t height = 1; height <= windowSize; ++height) {
            // im2col: each row of `patches` holds `height` consecutive embeddings, so the convolution is one GEMM.
            std::vector<int64_t> tokens;
            for (int64_t first = 0; first < inputs.size(0); first += windowSize) {
                for (int64_t top = 0; top + height <= windowSize; ++top) {
                    for (int64_t row = 0; row < height; ++row) tokens.push_back(first + top + row);
                }
            }
            const Tensor patches = ops::gather(image.flatten(0, 1), toIndexTensor(tokens, inputs.device()))
                                       .view({-1, height * m_hiddenSize});
            featureMaps.push_back(m_horizontalFilters[height - 1](patches)
                                      .view({image.size(0), -1, horizontalFilterCount})
                                      .amax(1)
                                      .relu());
        }
        const Tensor hidden = m_hiddenLayer.forwardWithRelu(forwardContext.dropout(at::cat(featureMaps, 1)));
        return at::cat({hidden, m_userEmbedding(batch.users, forwardContext), hidden.new_ones({hidden.size(0), 1})}, 1);
    }

private:
    static constexpr int64_t windowSize = 5;
    static constexpr int32_t targetCount = 3;
    static constexpr int64_t horizontalFilterCount = 16;
    static constexpr int64_t verticalFilterCount = 4;

    void addWindow(UserIndex user, std::span<const ItemIndex> history, PackedBatch& batch) const {
        std::array<ItemIndex, windowSize> items{};
        items.fill(m_itemEmbedding.getMaskToken());
        std::ranges::copy_backward(history.last(std::min<size_t>(windowSize, history.size())), items.end());
        batch.addHistory(user, items);
    }

    int64_t m_hiddenSize;
    UserEmbedding m_userEmbedding;
    Tensor m_verticalFilters;
    Linear m_hiddenLayer;
    std::vector<Linear> m_horizontalFilters;  ///< Indexed by filter height - 1.
};

}  // namespace

std::unique_ptr<Network> makeCaser(const ModelInput& input) { return std::make_unique<Caser>(input); }

}  // namespace itsrec
