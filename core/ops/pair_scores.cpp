#include "ops/argument_checker.h"
#include "ops/kernel.h"
#include "ops/ops.h"

namespace itsrec::ops {
namespace {

struct PairScoreArgs {
    PairScoreArgs(const Tensor& stateTensor, const Tensor& itemTensor, const Tensor& indexTensor)
        : states(getFloatData(stateTensor)),
          items(getFloatData(itemTensor)),
          indices(indexTensor.const_data_ptr<int64_t>()),
          stateCount(stateTensor.size(0)),
          candidateCount(indexTensor.size(0)),
          hiddenSize(stateTensor.size(1)) {}

    const float* states;
    const float* items;
    const int64_t* indices;
    int64_t stateCount;
    int64_t candidateCount;
    int64_t hiddenSize;
};

ITSREC_VECTORISED void pairScoresForward(PairScoreArgs args, float* scores) {
    for (int64_t state = 0; state < args.stateCount; ++state) {
        for (int64_t pairIndex = state; pairIndex < args.candidateCount * args.stateCount; pairIndex += args.stateCount)
            scores[pairIndex] = dot(args.states + (state * args.hiddenSize),
                                    args.items + (args.indices[pairIndex] * args.hiddenSize), args.hiddenSize);
    }
}

ITSREC_VECTORISED void pairScoresBackward(PairScoreArgs args, const float* gradScores, float* gradStates,
                                          float* gradItems) {
    for (int64_t state = 0; state < args.stateCount; ++state) {
        for (int64_t pairIndex = state; pairIndex < args.candidateCount * args.stateCount;
             pairIndex += args.stateCount) {
            const int64_t itemOffset = args.indices[pairIndex] * args.hiddenSize;
            axpy(gradStates + (state * args.hiddenSize), args.items + itemOffset, gradScores[pairIndex],
                 args.hiddenSize);
            axpy(gradItems + itemOffset, args.states + (state * args.hiddenSize), gradScores[pairIndex],
                 args.hiddenSize);
        }
    }
}

struct PairScoresFunction : torch::autograd::Function<PairScoresFunction> {
    static Tensor forward(AutogradContext* context, const Tensor& states, const Tensor& items, const Tensor& indices) {
        Tensor scores = at::empty(indices.sizes());
        pairScoresForward({states, items, indices}, getFloatData(scores));
        context->save_for_backward({states, items, indices});
        return scores;
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradOutputs) {
        const variable_list saved = context->get_saved_variables();
        const Tensor gradStates = at::zeros_like(saved[0]);
        const Tensor gradItems = at::zeros_like(saved[1]);
        pairScoresBackward({saved[0], saved[1], saved[2]}, getFloatData(gradOutputs[0].contiguous()),
                           getFloatData(gradStates), getFloatData(gradItems));
        return {gradStates, gradItems, Tensor()};
    }
};

}  // namespace

Tensor computePairScores(const Tensor& states, const Tensor& items, const Tensor& indices) {
    ArgumentChecker checker("computePairScores");
    checker.checkFloatTensor("states", states, {ArgumentChecker::anySize, ArgumentChecker::anySize});
    checker.checkFloatTensor("items", items, {ArgumentChecker::anySize, states.size(1)});
    checker.checkIndexTensor("indices", indices, {ArgumentChecker::anySize, states.size(0)}, items.size(0));
    return states.is_cpu() ? PairScoresFunction::apply(states.contiguous(), items.contiguous(), indices)
                           : reference::computePairScores(states, items, indices);
}

Tensor reference::computePairScores(const Tensor& states, const Tensor& items, const Tensor& indices) {
    return (items.index({indices}) * states).sum(2);
}

}  // namespace itsrec::ops
