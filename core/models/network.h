#pragma once

#include "models/embeddings.h"

namespace itsrec {

/// One training example: the positions [begin, end) of a user's training sequence. The batch size counts examples.
struct Example {
    UserIndex user = 0;
    int32_t begin = 0;
    int32_t end = 0;
};

/// A batch of histories, concatenated without padding, and the predictions to make from them.
struct PackedBatch {
    std::vector<ItemIndex> items;     ///< One entry per token.
    std::vector<int64_t> offsets{0};  ///< History h is the tokens [offsets[h], offsets[h + 1]).
    std::vector<UserIndex> users;     ///< One entry per history.

    std::vector<int64_t> stateIndices;   ///< For each prediction, its row in the result of Network::forward().
    std::vector<ItemIndex> targets;      ///< The target item of each prediction; empty in inference.
    std::vector<UserIndex> targetUsers;  ///< The user of each prediction; empty in inference.

    void addHistory(UserIndex user, std::span<const ItemIndex> history);
    void addTarget(int64_t stateIndex, UserIndex user, ItemIndex target);
    /// Returns the zero-based position of each token within its history.
    std::vector<int32_t> computePositions() const;
};

/// A model that is trained by gradient descent. It encodes histories as hidden states, and the score of an item is the
/// dot product of a hidden state and the item's candidate embedding.
class Network {
public:
    virtual ~Network() = default;

    /// Returns the training examples of one epoch, in user order.
    virtual std::vector<Example> makeExamples() const = 0;
    /// Appends the history, predictions and targets of `example` to `batch`. `random` drives any input masking.
    virtual void addExample(const Example& example, Random& random, PackedBatch& batch) const = 0;
    /// Appends the history of `query` and one prediction, of its next item, to `batch`.
    virtual void addQuery(const Query& query, PackedBatch& batch) const = 0;

    /// Returns the input and candidate embeddings of `items`, with one row per item.
    virtual ItemEmbeddingPair embedItems(std::span<const ItemIndex> items, ForwardContext& forwardContext) const {
        return m_itemEmbedding(items, forwardContext);
    }
    /// Returns the hidden states [states, candidate embedding dimension] for the input embeddings `inputs`
    /// [tokens, hiddenSize]. PackedBatch::stateIndices selects rows of the result.
    virtual Tensor forward(const PackedBatch& batch, const Tensor& inputs, ForwardContext& forwardContext) const = 0;

    const Parameters& getParameters() const { return m_parameters; }
    const Split& getSplit() const { return m_split; }

protected:
    Network(const ModelInput& input, int64_t itemEmbeddingDim);

    std::span<const ItemIndex> getExampleItems(const Example& example) const;
    /// Returns windows of 2 to `length` interactions, from the end of each training sequence backwards. Consecutive
    /// windows overlap by `overlap` interactions. Unless ModelOptions::useAllWindows is set, only the last is returned.
    std::vector<Example> makeSlidingWindows(int32_t length, int32_t overlap) const;

    const Split& m_split;
    const ModelOptions& m_options;
    Parameters m_parameters;
    ItemEmbedding m_itemEmbedding;
};

/// An autoregressive network: it has one hidden state per token, which predicts the next token.
class NextItemNetwork : public Network {
public:
    std::vector<Example> makeExamples() const override { return makeSlidingWindows(m_maxLength + 1, 1); }
    void addExample(const Example& example, Random& random, PackedBatch& batch) const override;
    void addQuery(const Query& query, PackedBatch& batch) const override;

protected:
    explicit NextItemNetwork(const ModelInput& input);

private:
    int32_t m_maxLength;
};

/// Returns a scorer for `network`. It caches the item embeddings, so it is invalid once the weights change.
std::unique_ptr<Scorer> makeScorer(std::shared_ptr<const Network> network, const TaskContext& context);

}  // namespace itsrec
