#include <numeric>

#include "models/network.h"

namespace itsrec {
namespace {

/// GRU4Rec (Hidasi et al., 2016): GRU layers over the history, with tied input and candidate embeddings.
class Gru4Rec : public NextItemNetwork {
public:
    explicit Gru4Rec(const ModelInput& input)
        : NextItemNetwork(input),
          m_hiddenSize(input.options.hiddenSize),
          m_layerCount(input.options.layerCount),
          m_output(m_parameters, "output", m_hiddenSize, m_hiddenSize) {
        for (int64_t layer = 0; layer < m_layerCount; ++layer) {
            const std::string name = fmt::format("gru{}.", layer);
            for (const char* suffix : {"input", "hidden"})
                m_weights.push_back(m_parameters.addNormal(name + suffix, {3 * m_hiddenSize, m_hiddenSize},
                                                           1 / std::sqrt(3 * m_hiddenSize)));
            for (const char* suffix : {"input_bias", "hidden_bias"})
                m_weights.push_back(m_parameters.addConstant(name + suffix, {3 * m_hiddenSize}, 0));
        }
    }

    Tensor forward(const PackedBatch& batch, const Tensor& inputs, ForwardContext& forwardContext) const override {
        // at::gru takes the PackedSequence layout: time-major, with the histories in descending order of length.
        const auto getLength = [&](size_t history) { return batch.offsets[history + 1] - batch.offsets[history]; };
        std::vector<size_t> histories(batch.users.size());
        std::iota(histories.begin(), histories.end(), 0);
        std::ranges::stable_sort(histories, std::greater(), getLength);
        std::vector<int64_t> sortedIndices;
        std::vector<int64_t> unsortedIndices(batch.items.size());
        std::vector<int64_t> batchSizes(getLength(histories.front()));
        for (int64_t step = 0; step < std::ssize(batchSizes); ++step) {
            for (const size_t history : histories) {
                if (getLength(history) <= step) break;
                unsortedIndices[batch.offsets[history] + step] = std::ssize(sortedIndices);
                sortedIndices.push_back(batch.offsets[history] + step);
                ++batchSizes[step];
            }
        }

        const Tensor packedInputs = ops::gather(forwardContext.dropout(inputs * std::sqrt(m_hiddenSize)),
                                                toIndexTensor(sortedIndices, inputs.device()));
        const Tensor initialState = inputs.new_zeros({m_layerCount, std::ssize(histories), m_hiddenSize});
        const Tensor hidden = std::get<0>(at::gru(packedInputs, toIndexTensor(batchSizes), initialState, m_weights,
                                                  /*has_biases=*/true, m_layerCount, 0,
                                                  /*train=*/packedInputs.requires_grad(), /*bidirectional=*/false));
        return m_output(forwardContext.dropout(ops::gather(hidden, toIndexTensor(unsortedIndices, inputs.device()))));
    }

private:
    int64_t m_hiddenSize;
    int64_t m_layerCount;
    Linear m_output;
    std::vector<Tensor> m_weights;
};

}  // namespace

std::unique_ptr<Network> makeGru4Rec(const ModelInput& input) { return std::make_unique<Gru4Rec>(input); }

}  // namespace itsrec
