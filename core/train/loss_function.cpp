#include "train/loss_function.h"

#include <deque>
#include <ranges>

namespace itsrec {

int32_t BatchItemIndex::add(ItemIndex item) {
    if (m_indexByItem[item] < 0) {
        m_indexByItem[item] = static_cast<int32_t>(m_items.size());
        m_items.push_back(item);
    }
    return m_indexByItem[item];
}

std::vector<int64_t> BatchItemIndex::add(std::span<const ItemIndex> items) {
    std::vector<int64_t> indices(items.size());
    for (size_t index = 0; index < items.size(); ++index) indices[index] = add(items[index]);
    return indices;
}

void BatchItemIndex::clear() {
    for (const ItemIndex item : m_items) m_indexByItem[item] = -1;
    m_items.clear();
}

LossFunction::LossFunction(const Network& network, const TrainOptions& options, std::stop_token stopToken)
    : m_network(network),
      m_stopToken(std::move(stopToken)),
      m_loss(options.loss),
      m_negativeCount(options.negativeCount),
      m_popularNegativeFraction(options.popularNegativeFraction),
      m_seenAreCandidates(options.keepRepeats) {
    const Split& split = network.getSplit();
    for (UserIndex user = 0; user < split.dataset.getUserCount(); ++user) {
        const auto first = m_userItems.insert(m_userItems.end(), split.getTrainingItems(user).begin(),
                                              split.getTrainingItems(user).end());
        std::sort(first, m_userItems.end());
        m_userItems.erase(std::unique(first, m_userItems.end()), m_userItems.end());
        m_userOffsets.push_back(std::ssize(m_userItems));
    }
    m_userCountByItem.resize(split.dataset.getItemCount());
    for (const ItemIndex item : m_userItems) ++m_userCountByItem[item];
}

Tensor LossFunction::computeLoss(const PackedBatch& batch, BatchItemIndex& itemIndex, Random& random,
                                 ForwardContext& forwardContext) const {
    itemIndex.clear();
    return m_loss == Loss::Softmax || m_loss == Loss::SampledSoftmax
               ? computeSoftmaxLoss(batch, itemIndex, random, forwardContext)
               : computePairwiseLoss(batch, itemIndex, random, forwardContext);
}

LossFunction::ForwardResult LossFunction::forward(const PackedBatch& batch, BatchItemIndex& itemIndex,
                                                  ForwardContext& forwardContext) const {
    const at::Device device = m_network.getParameters().getDevice();
    const Tensor inputIndices = toIndexTensor(itemIndex.add(batch.items), device);
    const ItemEmbeddingPair embeddings = m_network.embedItems(itemIndex.getItems(), forwardContext);
    const Tensor hiddenStates = m_network.forward(batch, ops::gather(embeddings.input, inputIndices), forwardContext);
    const bool isIdentitySelection =
        std::ranges::equal(batch.stateIndices, std::views::iota(int64_t{0}, hiddenStates.size(0)));
    return {isIdentitySelection ? hiddenStates : ops::gather(hiddenStates, toIndexTensor(batch.stateIndices, device)),
            embeddings.candidate};
}

std::vector<float> LossFunction::sampleNegatives(BatchItemIndex& itemIndex, Random& random) const {
    const Split& split = m_network.getSplit();
    if (m_loss == Loss::Softmax || m_negativeCount >= split.warmItems.size()) {
        itemIndex.add(split.warmItems);
        return {};
    }
    double drawCount = 0;
    for (; itemIndex.getItems().size() < m_negativeCount; ++drawCount)
        itemIndex.add(random.choice(random.nextDouble() < m_popularNegativeFraction ? m_userItems : split.warmItems));
    std::vector<float> logQCorrection;
    for (const ItemIndex item : itemIndex.getItems()) {
        const double probability = safeDivide(m_popularNegativeFraction * m_userCountByItem[item], m_userItems.size()) +
                                   safeDivide(1 - m_popularNegativeFraction, split.warmItems.size());
        logQCorrection.push_back(static_cast<float>(-std::log(-std::expm1(-probability * drawCount))));
    }
    return logQCorrection;
}

Tensor LossFunction::computeSoftmaxLoss(const PackedBatch& batch, BatchItemIndex& itemIndex, Random& random,
                                        ForwardContext& forwardContext) const {
    ops::SampledSoftmaxArgs args{.logQCorrection = sampleNegatives(itemIndex, random), .stopToken = m_stopToken};
    args.negativeCount = std::ssize(itemIndex.getItems());
    args.targets = itemIndex.add(batch.targets);

    // A user's seen items are not candidates in evaluation, so they are excluded from that user's negatives.
    std::deque<std::vector<int32_t>> excludedNegatives;
    for (size_t prediction = 0; prediction < batch.targetUsers.size(); ++prediction) {
        const UserIndex user = batch.targetUsers[prediction];
        if (prediction == 0 || user != batch.targetUsers[prediction - 1]) {
            excludedNegatives.emplace_back();
            for (const ItemIndex item : m_seenAreCandidates ? std::span<const ItemIndex>() : getUserItems(user)) {
                if (const int32_t index = itemIndex.find(item); index >= 0 && index < args.negativeCount)
                    excludedNegatives.back().push_back(index);
            }
        }
        args.excludedNegatives.emplace_back(excludedNegatives.back());
    }
    const ForwardResult result = forward(batch, itemIndex, forwardContext);
    return ops::sampledSoftmaxLoss(result.hiddenStates, result.candidates, args);
}

Tensor LossFunction::computePairwiseLoss(const PackedBatch& batch, BatchItemIndex& itemIndex, Random& random,
                                         ForwardContext& forwardContext) const {
    const std::vector<ItemIndex>& warmItems = m_network.getSplit().warmItems;
    const int64_t targetCount = std::ssize(batch.targets);
    std::vector<ItemIndex> pairs = batch.targets;  // [2, targetCount]: the targets, followed by their negatives.
    const Tensor hasNegative = at::ones({targetCount});
    for (const UserIndex user : batch.targetUsers) __builtin_prefetch(getUserItems(user).data());
    for (int64_t prediction = 0; prediction < targetCount; ++prediction) {
        const std::span<const ItemIndex> userItems = getUserItems(batch.targetUsers[prediction]);
        ItemIndex negative = random.choice(warmItems);
        // A user who has interacted with every warm item has no valid negative.
        if (userItems.size() == warmItems.size()) hasNegative[prediction].zero_();
        while (userItems.size() < warmItems.size() && std::ranges::binary_search(userItems, negative))
            negative = random.choice(warmItems);
        pairs.push_back(negative);
    }

    const at::Device device = m_network.getParameters().getDevice();
    const Tensor pairIndices = toIndexTensor(itemIndex.add(pairs), device);
    const ForwardResult result = forward(batch, itemIndex, forwardContext);
    const auto scores =
        ops::computePairScores(result.hiddenStates, result.candidates, pairIndices.view({2, targetCount})).unbind(0);
    if (m_loss == Loss::Bpr) return at::softplus(scores[1] - scores[0]).dot(hasNegative.to(device));
    return at::softplus(-scores[0]).sum() + at::softplus(scores[1]).dot(hasNegative.to(device));
}

}  // namespace itsrec
