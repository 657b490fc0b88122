#include "models/transformer.h"

namespace itsrec {
namespace {

/// SASRec (Kang and McAuley, 2018): a causal Transformer over the history. With text features in its item embeddings
/// it is ITS-Rec.
class SasRec : public NextItemNetwork {
public:
    explicit SasRec(const ModelInput& input)
        : NextItemNetwork(input), m_transformer(m_parameters, input.options, /*isCausal=*/true) {}

    Tensor forward(const PackedBatch& batch, const Tensor& inputs, ForwardContext& forwardContext) const override {
        return m_transformer(batch, inputs, batch.computePositions(), forwardContext);
    }

private:
    Transformer m_transformer;
};

}  // namespace

std::unique_ptr<Network> makeSasRec(const ModelInput& input) { return std::make_unique<SasRec>(input); }

}  // namespace itsrec
