#include "models/model_input.h"
#include "ops/tensors.h"

namespace itsrec {
namespace {

/// Content-based k-NN, which uses no interaction counts. With e the text embedding and age 0 for the latest item,
///     score(a) = e(a) . sum over the last 10 history items h of 0.6^age(h) e(h).
class ContentKnn : public Scorer {
public:
    explicit ContentKnn(const Matrix& features) : m_embeddings(asTensor(features).slice(0, 0, -1)) {}

    void score(std::span<const Query> queries, std::span<float> scores) const override {
        const Tensor userProfiles = at::zeros({std::ssize(queries), m_embeddings.size(1)});
        for (int64_t row = 0; row < std::ssize(queries); ++row) {
            double weight = 1;
            for (const ItemIndex item : queries[row].history | std::views::reverse | std::views::take(10)) {
                userProfiles[row].add_(m_embeddings[item], weight);
                weight *= 0.6;
            }
        }
        Tensor scoreMatrix = at::from_blob(scores.data(), {std::ssize(queries), m_embeddings.size(0)}, at::kFloat);
        at::mm_out(scoreMatrix, userProfiles, m_embeddings.t());
    }

    std::vector<float> computeItemSimilarities(ItemIndex item) const override {
        return computeCosineSimilarities(m_embeddings, item);
    }

private:
    Tensor m_embeddings;  ///< [items, text dimension]
};

}  // namespace

std::unique_ptr<Scorer> fitContentKnn(const ModelInput& input, const TaskContext& /*context*/) {
    return std::make_unique<ContentKnn>(input.features);
}

}  // namespace itsrec
