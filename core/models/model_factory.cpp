#include "models/model_factory.h"

#include "models/network.h"

namespace itsrec {

// Each file in architectures/ defines one of these factory functions.
std::unique_ptr<Scorer> fitPopularity(const ModelInput& input, const TaskContext& context);
std::unique_ptr<Scorer> fitMarkovChain(const ModelInput& input, const TaskContext& context);
std::unique_ptr<Scorer> fitContentKnn(const ModelInput& input, const TaskContext& context);
std::unique_ptr<Network> makeSasRec(const ModelInput& input);
std::unique_ptr<Network> makeBert4Rec(const ModelInput& input);
std::unique_ptr<Network> makeGru4Rec(const ModelInput& input);
std::unique_ptr<Network> makeCaser(const ModelInput& input);
std::unique_ptr<Network> makeBprMf(const ModelInput& input);

std::unique_ptr<Scorer> fitHeuristicModel(const ModelInput& input, const TaskContext& context) {
    switch (input.options.kind) {
        case ModelKind::Popularity:
            return fitPopularity(input, context);
        case ModelKind::MarkovChain:
            return fitMarkovChain(input, context);
        case ModelKind::ContentKnn:
            return fitContentKnn(input, context);
        default:
            throw RuntimeError("fitHeuristicModel has no case for model.kind={}.", input.options.getDescriptor().name);
    }
}

std::unique_ptr<Network> makeNetwork(const ModelInput& input) {
    switch (input.options.kind) {
        case ModelKind::ItsRec:  // SASRec whose item embeddings include text.
        case ModelKind::SasRec:
            return makeSasRec(input);
        case ModelKind::Bert4Rec:
            return makeBert4Rec(input);
        case ModelKind::Gru4Rec:
            return makeGru4Rec(input);
        case ModelKind::Caser:
            return makeCaser(input);
        case ModelKind::BprMf:
            return makeBprMf(input);
        default:
            throw RuntimeError("makeNetwork has no case for model.kind={}.", input.options.getDescriptor().name);
    }
}

}  // namespace itsrec
