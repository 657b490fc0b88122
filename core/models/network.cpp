#include "models/network.h"

#include <c10/core/GradMode.h>

#include <numeric>

#include "ops/device.h"
#include "ops/gemm.h"

namespace itsrec {
namespace {

class NetworkScorer : public Scorer {
public:
    NetworkScorer(std::shared_ptr<const Network> network, const TaskContext& context) : m_network(std::move(network)) {
        constexpr size_t blockSize = 4096;
        const c10::NoGradGuard noGradient;
        const ItemIndex itemCount = m_network->getSplit().dataset.getItemCount();
        std::vector<ItemIndex> items(itemCount + 1);
        std::iota(items.begin(), items.end(), 0);
        std::vector<Tensor> inputs;
        std::vector<Tensor> candidates;
        for (size_t first = 0; first < items.size(); first += blockSize) {
            context.throwIfCancelled();
            ForwardContext forwardContext;
            const ItemEmbeddingPair embeddings = m_network->embedItems(
                std::span(items).subspan(first, std::min(blockSize, items.size() - first)), forwardContext);
            inputs.push_back(embeddings.input);
            candidates.push_back(embeddings.candidate);
        }
        m_inputs = at::cat(inputs);
        m_candidates = at::cat(candidates).narrow(0, 0, itemCount);
        if (!m_candidates.is_cpu()) return;
        for (const Tensor& panel : m_candidates.split(itemsPerPanel)) m_panels.push_back(panel.t().contiguous());
    }

    void score(std::span<const Query> queries, std::span<float> scores) const override {
        const c10::NoGradGuard noGradient;
        PackedBatch batch;
        for (const Query& query : queries) m_network->addQuery(query, batch);
        ForwardContext forwardContext;
        const Tensor hiddenStates = computeQueryStates(batch, forwardContext);
        const int64_t itemCount = m_candidates.size(0);
        if (!hiddenStates.is_cpu())
            at::from_blob(scores.data(), {hiddenStates.size(0), itemCount}, at::kFloat)
                .copy_(hiddenStates.mm(m_candidates.t()));
        float* panelScores = scores.data();
        for (const Tensor& panel : m_panels) {
            ops::Gemm{hiddenStates.size(0),
                      panel.size(1),
                      panel.size(0),
                      {hiddenStates.const_data_ptr<float>(), panel.size(0)},
                      {panel.const_data_ptr<float>(), panel.size(1)},
                      panelScores,
                      itemCount}
                .compute();
            panelScores += panel.size(1);
        }
    }

    /// Returns the attention weights of the last token, averaged over heads and blocks.
    std::vector<float> computeAttentionWeights(const Query& query) const override {
        const c10::NoGradGuard noGradient;
        PackedBatch batch;
        m_network->addQuery(query, batch);
        std::vector<Tensor> blockWeights;
        ForwardContext forwardContext;
        forwardContext.onAttention = [&](const Tensor& qkv) {
            blockWeights.push_back(((qkv.select(1, 1) * qkv[-1][0]).sum(2) / std::sqrt(qkv.size(3))).softmax(0));
        };
        computeQueryStates(batch, forwardContext);
        if (blockWeights.empty()) return {};
        const auto isCatalogItem = [&](ItemIndex item) { return item < m_candidates.size(0); };
        const Tensor meanWeights =
            at::cat(blockWeights, 1).mean(1).narrow(0, 0, std::ranges::count_if(batch.items, isCatalogItem));
        std::vector<float> weights = toMatrix((meanWeights / meanWeights.sum()).unsqueeze(0)).values;
        // Items beyond the maximum sequence length have zero weight.
        weights.insert(weights.begin(), query.history.size() - weights.size(), 0);
        return weights;
    }

    std::vector<float> computeItemSimilarities(ItemIndex item) const override {
        return computeCosineSimilarities(m_candidates, item);
    }

private:
    static constexpr int64_t itemsPerPanel = 96;

    /// Returns one hidden state per query of `batch`: [queries, candidate embedding dimension].
    Tensor computeQueryStates(const PackedBatch& batch, ForwardContext& forwardContext) const {
        const at::Device device = m_inputs.device();
        return m_network->forward(batch, m_inputs.index_select(0, toIndexTensor(batch.items, device)), forwardContext)
            .index_select(0, toIndexTensor(batch.stateIndices, device));
    }

    std::shared_ptr<const Network> m_network;
    Tensor m_inputs;      ///< The input embeddings, mask token included: [items + 1, hiddenSize].
    Tensor m_candidates;  ///< The candidate embeddings: [items, candidate embedding dimension].
    /// m_candidates, transposed, in panels of itemsPerPanel columns that fit the L1 cache. Empty on a GPU.
    std::vector<Tensor> m_panels;
};

}  // namespace

void PackedBatch::addHistory(UserIndex user, std::span<const ItemIndex> history) {
    items.insert(items.end(), history.begin(), history.end());
    offsets.push_back(std::ssize(items));
    users.push_back(user);
}

void PackedBatch::addTarget(int64_t stateIndex, UserIndex user, ItemIndex target) {
    targetUsers.push_back(user);
    stateIndices.push_back(stateIndex);
    targets.push_back(target);
}

std::vector<int32_t> PackedBatch::computePositions() const {
    std::vector<int32_t> positions(items.size());
    for (size_t history = 0; history < users.size(); ++history)
        std::iota(positions.begin() + offsets[history], positions.begin() + offsets[history + 1], 0);
    return positions;
}

Network::Network(const ModelInput& input, int64_t itemEmbeddingDim)
    : m_split(input.split),
      m_options(input.options),
      m_parameters(input.options.seed, at::Device(resolveDeviceName(input.options.device))),
      m_itemEmbedding(m_parameters, input, itemEmbeddingDim) {}

std::span<const ItemIndex> Network::getExampleItems(const Example& example) const {
    return m_split.getTrainingItems(example.user).subspan(example.begin, example.end - example.begin);
}

std::vector<Example> Network::makeSlidingWindows(int32_t length, int32_t overlap) const {
    const bool isLastWindowOnly = !m_options.useAllWindows;
    std::vector<Example> examples;
    for (UserIndex user = 0; user < m_split.dataset.getUserCount(); ++user) {
        for (int32_t end = m_split.trainingLength[user]; end >= 2; end -= length - overlap) {
            examples.push_back({user, std::max(0, end - length), end});
            if (isLastWindowOnly) break;
        }
    }
    return examples;
}

NextItemNetwork::NextItemNetwork(const ModelInput& input)
    : Network(input, input.options.hiddenSize), m_maxLength(input.options.maxLength) {}

void NextItemNetwork::addExample(const Example& example, Random& /*random*/, PackedBatch& batch) const {
    const std::span<const ItemIndex> items = getExampleItems(example);
    for (int64_t next = 1; next < std::ssize(items); ++next)
        batch.addTarget(std::ssize(batch.items) + next - 1, example.user, items[next]);
    batch.addHistory(example.user, items.first(items.size() - 1));
}

void NextItemNetwork::addQuery(const Query& query, PackedBatch& batch) const {
    batch.addHistory(query.user, query.history.last(std::min<size_t>(m_maxLength, query.history.size())));
    batch.stateIndices.push_back(std::ssize(batch.items) - 1);
}

std::unique_ptr<Scorer> makeScorer(std::shared_ptr<const Network> network, const TaskContext& context) {
    return std::make_unique<NetworkScorer>(std::move(network), context);
}

}  // namespace itsrec
