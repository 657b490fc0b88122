#pragma once

#include "models/network.h"

namespace itsrec {

/// Assigns consecutive indices to the distinct items of one batch, so that each item is embedded only once.
class BatchItemIndex {
public:
    explicit BatchItemIndex(ItemIndex itemCount) : m_indexByItem(itemCount + 1, -1) {}

    /// Returns the index of `item`, and assigns the next one if it has none.
    int32_t add(ItemIndex item);
    /// Adds each of `items`, and returns their indices.
    std::vector<int64_t> add(std::span<const ItemIndex> items);
    /// Returns the index of `item`, or -1 if it has not been added.
    int32_t find(ItemIndex item) const { return m_indexByItem[item]; }
    const std::vector<ItemIndex>& getItems() const { return m_items; }
    void clear();

private:
    std::vector<int32_t> m_indexByItem;
    std::vector<ItemIndex> m_items;
};

/// The training loss and its negative sampling. With s the logit of the target and n that of a negative:
///     softmax, sampled softmax:  log(exp(s) + sum over negatives of exp(n + logQ correction)) - s
///     binary cross-entropy:      softplus(-s) + softplus(n), with one negative
///     BPR:                       softplus(n - s), with one negative
/// Negatives are warm items outside the user's training history, so held-out data cannot affect the loss. Under
/// TrainOptions::keepRepeats the softmax losses use the history's items as negatives too. The class is thread-safe.
class LossFunction {
public:
    LossFunction(const Network& network, const TrainOptions& options, std::stop_token stopToken);

    /// Returns the loss summed over the predictions of `batch`, as a scalar tensor. `itemIndex` is overwritten.
    Tensor computeLoss(const PackedBatch& batch, BatchItemIndex& itemIndex, Random& random,
                       ForwardContext& forwardContext) const;

    /// Samples TrainOptions::negativeCount distinct negatives into the empty `itemIndex`, and returns their logQ
    /// corrections -log(1 - exp(-q(i) draws)), the negative logarithms of their inclusion probabilities. Here `draws`
    /// counts the draws with replacement, and with f = TrainOptions::popularNegativeFraction
    ///     q(i) = f users(i) / sum_j users(j) + (1 - f) / warm items.
    /// For the full softmax, or if negativeCount covers all warm items, adds them all and returns an empty vector.
    std::vector<float> sampleNegatives(BatchItemIndex& itemIndex, Random& random) const;

private:
    struct ForwardResult {
        Tensor hiddenStates;  ///< One row per prediction.
        Tensor candidates;    ///< The candidate embeddings, with one row per item of the BatchItemIndex.
    };

    ForwardResult forward(const PackedBatch& batch, BatchItemIndex& itemIndex, ForwardContext& forwardContext) const;

    Tensor computeSoftmaxLoss(const PackedBatch& batch, BatchItemIndex& itemIndex, Random& random,
                              ForwardContext& forwardContext) const;
    Tensor computePairwiseLoss(const PackedBatch& batch, BatchItemIndex& itemIndex, Random& random,
                               ForwardContext& forwardContext) const;
    std::span<const ItemIndex> getUserItems(UserIndex user) const {
        return {m_userItems.data() + m_userOffsets[user], m_userItems.data() + m_userOffsets[user + 1]};
    }

    const Network& m_network;
    std::stop_token m_stopToken;
    Loss m_loss;
    size_t m_negativeCount;
    double m_popularNegativeFraction;
    bool m_seenAreCandidates;
    std::vector<int64_t> m_userOffsets{0};   ///< CSR offsets into m_userItems.
    std::vector<ItemIndex> m_userItems;      ///< Each user's distinct training items, sorted.
    std::vector<int32_t> m_userCountByItem;  ///< The number of users with a training interaction with each item.
};

}  // namespace itsrec
