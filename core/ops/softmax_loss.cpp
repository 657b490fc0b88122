#include <cmath>

#include "ops/argument_checker.h"
#include "ops/gemm.h"
#include "ops/kernel.h"
#include "ops/ops.h"
#include "util/error.h"

namespace itsrec::ops {
namespace {

constexpr float maskedLogit = -1e30F;

/// The number of states per block. The logits of a block are stored as [negatives, softmaxBlockSize], so that every
/// loop is vectorised over the states.
constexpr int64_t softmaxBlockSize = 64;
using SoftmaxBlockValues = std::array<float, softmaxBlockSize>;

ITSREC_VECTORISED void updateMaxLogits(const float* logits, int64_t negativeCount, SoftmaxBlockValues& maxLogits) {
    SoftmaxBlockValues runningMax = maxLogits;
    for (int64_t negative = 0; negative < negativeCount; ++negative, logits += softmaxBlockSize) {
#pragma omp simd
        for (int64_t state = 0; state < softmaxBlockSize; ++state)
            runningMax[state] = logits[state] > runningMax[state] ? logits[state] : runningMax[state];
    }
    maxLogits = runningMax;
}

ITSREC_VECTORISED void exponentiateLogits(float* logits, int64_t negativeCount, const SoftmaxBlockValues& maxLogits,
                                          SoftmaxBlockValues& expSums) {
    for (int64_t negative = 0; negative < negativeCount; ++negative, logits += softmaxBlockSize) {
#pragma omp simd
        for (int64_t state = 0; state < softmaxBlockSize; ++state) {
            const float exponential = fastExp(logits[state] - maxLogits[state]);
            logits[state] = exponential;
            expSums[state] += exponential;
        }
    }
}

/// Computes the loss and its gradients in one pass over the blocks of states. The constructor does all the work.
class BlockedSoftmax {
public:
    BlockedSoftmax(const Tensor& states, const Tensor& items, const SampledSoftmaxArgs& args)
        : gradStates(at::zeros_like(states)),
          gradItems(at::zeros_like(items)),
          m_args(args),
          m_hiddenSize(states.size(1)),
          m_states(getFloatData(states)),
          m_items(getFloatData(items)),
          m_logits(at::empty({args.negativeCount, softmaxBlockSize})),
          m_scratch(softmaxBlockSize * m_hiddenSize) {
        for (; m_blockStart < states.size(0); m_blockStart += softmaxBlockSize) {
            if (args.stopToken.stop_requested()) throw CancelledError();
            m_blockLength = std::min(softmaxBlockSize, states.size(0) - m_blockStart);
            scoreNegatives();
            accumulateGradients();
        }
    }

    double loss = 0;
    Tensor gradStates;
    Tensor gradItems;

private:
    /// Stores exp(logit - maxLogit) of each negative in m_logits, and the sum of the negatives' embeddings, weighted by
    /// those values, in the current block of gradStates.
    void scoreNegatives() {
        float* logits = getFloatData(m_logits);
        transpose({m_states + (m_blockStart * m_hiddenSize), m_hiddenSize}, m_blockLength, m_hiddenSize,
                  m_scratch.data(), softmaxBlockSize);
        for (size_t negative = 0; negative < m_args.logQCorrection.size(); ++negative)
            std::fill_n(logits + (negative * softmaxBlockSize), softmaxBlockSize, m_args.logQCorrection[negative]);
        Gemm{.m = m_args.negativeCount,
             .n = softmaxBlockSize,
             .k = m_hiddenSize,
             .a = {m_items, m_hiddenSize},
             .b = {m_scratch.data(), softmaxBlockSize},
             .c = logits,
             .ldc = softmaxBlockSize,
             .bias = m_args.logQCorrection.empty() ? MatrixView() : MatrixView{logits, softmaxBlockSize}}
            .compute();
        for (int64_t state = 0; state < m_blockLength; ++state) {
            for (const int32_t negative : m_args.excludedNegatives[m_blockStart + state])
                logits[(negative * softmaxBlockSize) + state] = maskedLogit;
            if (const int64_t target = m_args.targets[m_blockStart + state]; target < m_args.negativeCount)
                logits[(target * softmaxBlockSize) + state] = maskedLogit;
        }
        m_maxLogits.fill(maskedLogit / 2);
        m_expSums.fill(0);
        updateMaxLogits(logits, m_args.negativeCount, m_maxLogits);

        constexpr int64_t chunkSize = 96;
        float* weightedSums = getFloatData(gradStates) + (m_blockStart * m_hiddenSize);
        for (int64_t negative = 0; negative < m_args.negativeCount; negative += chunkSize) {
            const int64_t negativeCount = std::min(chunkSize, m_args.negativeCount - negative);
            exponentiateLogits(logits + (negative * softmaxBlockSize), negativeCount, m_maxLogits, m_expSums);
            Gemm{.m = m_blockLength,
                 .n = m_hiddenSize,
                 .k = negativeCount,
                 .a = {logits + (negative * softmaxBlockSize), 1, softmaxBlockSize},
                 .b = {m_items + (negative * m_hiddenSize), m_hiddenSize},
                 .c = weightedSums,
                 .ldc = m_hiddenSize,
                 .bias = {weightedSums, m_hiddenSize}}
                .compute();
        }
    }

    /// Adds the current block to the loss and the gradients. The loss of one state is log(1 + Z / exp(t)), where Z is
    /// the sum of exp(logit) over the negatives and t is the logit of the target.
    void accumulateGradients() {
        for (int64_t index = 0; index < m_blockLength; ++index) {
            const float* state = m_states + ((m_blockStart + index) * m_hiddenSize);
            const int64_t targetOffset = m_args.targets[m_blockStart + index] * m_hiddenSize;
            const float logOdds =
                m_maxLogits[index] + std::log(m_expSums[index]) - dot(state, m_items + targetOffset, m_hiddenSize);
            const float expNegativeAbs = std::exp(-std::abs(logOdds));
            loss += std::max(logOdds, 0.F) + std::log1p(expNegativeAbs);
            // This is 1 - P(target), the total probability of the negatives.
            const float negativeProbability =
                logOdds < -30 ? 0 : (logOdds > 0 ? 1 : expNegativeAbs) / (1 + expNegativeAbs);
            const float negativeScale = negativeProbability / std::max(m_expSums[index], 1.F);
            float* gradState = getFloatData(gradStates) + ((m_blockStart + index) * m_hiddenSize);
            float* gradTarget = getFloatData(gradItems) + targetOffset;
            float* scaledState = m_scratch.data() + (index * m_hiddenSize);
#pragma omp simd
            for (int64_t i = 0; i < m_hiddenSize; ++i) {
                gradState[i] = (gradState[i] * negativeScale) - (negativeProbability * m_items[targetOffset + i]);
                gradTarget[i] -= negativeProbability * state[i];
                scaledState[i] = state[i] * negativeScale;
            }
        }
        Gemm{.m = m_args.negativeCount,
             .n = m_hiddenSize,
             .k = m_blockLength,
             .a = {getFloatData(m_logits), softmaxBlockSize},
             .b = {m_scratch.data(), m_hiddenSize},
             .c = getFloatData(gradItems),
             .ldc = m_hiddenSize,
             .bias = {getFloatData(gradItems), m_hiddenSize}}
            .compute();
    }

    const SampledSoftmaxArgs& m_args;
    int64_t m_hiddenSize;
    const float* m_states;
    const float* m_items;
    Tensor m_logits;
    std::vector<float> m_scratch;
    int64_t m_blockStart = 0;  ///< The index of the first state of the current block.
    int64_t m_blockLength = 0;
    SoftmaxBlockValues m_maxLogits{};
    SoftmaxBlockValues m_expSums{};
};

struct SampledSoftmaxFunction : torch::autograd::Function<SampledSoftmaxFunction> {
    static Tensor forward(AutogradContext* context, const Tensor& states, const Tensor& items,
                          const SampledSoftmaxArgs& args) {
        const BlockedSoftmax result(states, items, args);
        context->save_for_backward({result.gradStates, result.gradItems});
        return at::scalar_tensor(result.loss, at::kFloat);
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradOutputs) {
        const variable_list saved = context->get_saved_variables();
        return {saved[0].mul_(gradOutputs[0]), saved[1].mul_(gradOutputs[0]), Tensor()};
    }
};

}  // namespace

Tensor sampledSoftmaxLoss(const Tensor& states, const Tensor& items, const SampledSoftmaxArgs& args) {
    ArgumentChecker checker("sampledSoftmaxLoss");
    checker.checkFloatTensor("states", states, {ArgumentChecker::anySize, ArgumentChecker::anySize});
    checker.checkFloatTensor("items", items, {ArgumentChecker::anySize, states.size(1)});
    checker.checkRange("negativeCount", args.negativeCount, 1, items.size(0));
    checker.checkEqual("targets.size()", std::ssize(args.targets), states.size(0));
    checker.checkIndices("targets", std::span(args.targets), items.size(0));
    checker.checkEqual("excludedNegatives.size()", std::ssize(args.excludedNegatives), states.size(0));
    for (const std::span<const int32_t> negatives : args.excludedNegatives)
        checker.checkIndices("excludedNegatives", negatives, args.negativeCount);
    if (!args.logQCorrection.empty())
        checker.checkEqual("logQCorrection.size()", std::ssize(args.logQCorrection), args.negativeCount);
    return states.is_cpu() ? SampledSoftmaxFunction::apply(states.contiguous(), items.contiguous(), args)
                           : reference::sampledSoftmaxLoss(states, items, args);
}

Tensor reference::sampledSoftmaxLoss(const Tensor& states, const Tensor& items, const SampledSoftmaxArgs& args) {
    const at::Device device = states.device();
    std::vector<int64_t> maskedIndices;
    for (int64_t state = 0; state < states.size(0); ++state) {
        for (const int32_t negative : args.excludedNegatives[state])
            maskedIndices.push_back((state * args.negativeCount) + negative);
        if (args.targets[state] < args.negativeCount)
            maskedIndices.push_back((state * args.negativeCount) + args.targets[state]);
    }
    Tensor logits = states.mm(items.narrow(0, 0, args.negativeCount).t());
    if (!args.logQCorrection.empty()) logits = logits + at::tensor(args.logQCorrection).to(device);
    const Tensor negativeLogits = logits.flatten()
                                      .index_fill(0, toIndexTensor(maskedIndices, device), maskedLogit)
                                      .view({-1, args.negativeCount});
    const Tensor targetLogits = (states * items.index({toIndexTensor(args.targets, device)})).sum(1, true);
    return -at::cat({targetLogits, negativeLogits}, 1).log_softmax(1).select(1, 0).sum();
}

}  // namespace itsrec::ops
