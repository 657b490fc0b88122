#include "models/embeddings.h"

namespace itsrec {
namespace {

constexpr double embeddingInitStandardDeviation = 0.02;

/// Returns the embedding row of each key: consecutive rows from 1 for keys with a positive count, and row 0 for the
/// others. Keys that occur only in held-out data therefore do not change the initial embedding of any other key.
std::vector<int32_t> assignEmbeddingRows(const std::vector<int32_t>& counts) {
    std::vector<int32_t> rows;
    rows.reserve(counts.size() + 1);
    int32_t lastRow = 0;
    for (const int32_t count : counts) {
        if (count > 0) ++lastRow;
        rows.push_back(count > 0 ? lastRow : 0);
    }
    return rows;
}

Tensor lookupEmbeddings(const Tensor& table, const std::vector<int32_t>& rowByKey, std::span<const int32_t> keys,
                        ForwardContext& forwardContext) {
    std::vector<int32_t> rows(keys.size());
    std::ranges::transform(keys, rows.begin(),
                           [&](int32_t key) { return key == Query::unknownUser ? 0 : rowByKey[key]; });
    return forwardContext.lookupRows(table, toIndexTensor(rows, table.device()));
}

}  // namespace

ItemEmbedding::ItemEmbedding(Parameters& parameters, const ModelInput& input, int64_t embeddingDim)
    : m_rowByItem(assignEmbeddingRows(input.split.popularity)) {
    m_rowByItem.push_back(static_cast<int32_t>(input.split.warmItems.size()) + 1);
    m_idEmbeddings =
        parameters.addEmbedding("items", m_rowByItem.back() + 1, embeddingDim, embeddingInitStandardDeviation);
    if (input.features.rowCount == 0) return;
    m_features = asTensor(input.features).to(parameters.getDevice());
    m_projection =
        parameters.addNormal("text", {input.features.columnCount, embeddingDim}, embeddingInitStandardDeviation);
    m_idDropoutRate = input.options.idDropoutRate;
    m_textInCandidates = input.options.textInCandidates;
}

ItemEmbeddingPair ItemEmbedding::operator()(std::span<const ItemIndex> items, ForwardContext& forwardContext) const {
    const Tensor idEmbeddings = lookupEmbeddings(m_idEmbeddings, m_rowByItem, items, forwardContext);
    if (!m_features.defined()) return {idEmbeddings, idEmbeddings};
    const Tensor combinedEmbeddings = forwardContext.dropoutWithRate(
        m_idDropoutRate, idEmbeddings,
        ops::gatherMatmul(m_features, toIndexTensor(items, idEmbeddings.device()), m_projection));
    return {combinedEmbeddings, m_textInCandidates ? combinedEmbeddings : idEmbeddings};
}

UserEmbedding::UserEmbedding(Parameters& parameters, const Split& split, int64_t embeddingDim)
    : m_rowByUser(assignEmbeddingRows(split.trainingLength)),
      m_embeddings(parameters.addEmbedding("users", std::ranges::max(m_rowByUser) + 1, embeddingDim,
                                           embeddingInitStandardDeviation)) {}

Tensor UserEmbedding::operator()(std::span<const UserIndex> users, ForwardContext& forwardContext) const {
    return lookupEmbeddings(m_embeddings, m_rowByUser, users, forwardContext);
}

}  // namespace itsrec
