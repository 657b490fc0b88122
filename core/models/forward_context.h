#pragma once

#include "ops/ops.h"
#include "util/random.h"

namespace itsrec {

/// The state of one forward pass. In training mode it applies dropout and records the embedding lookups, so that the
/// trainer can compute sparse gradients.
class ForwardContext {
public:
    struct Lookup {
        Tensor table;   ///< The embedding table, [rows, embeddingDim].
        Tensor rows;    ///< The row indices, [n].
        Tensor values;  ///< table[rows], [n, embeddingDim]: a leaf tensor that requires a gradient.
    };

    using RowReader = std::function<Tensor(const Tensor& table, const Tensor& rows)>;

    /// Creates a context in inference mode, without dropout.
    ForwardContext() = default;
    /// Creates a context in training mode. `seed` determines all dropout masks. Embedding rows are read through
    /// `rowReader`, because lazy Adam leaves the stored rows out of date.
    ForwardContext(double dropoutRate, uint64_t seed, RowReader rowReader)
        : m_dropoutRate(dropoutRate), m_seedGenerator(seed), m_rowReader(std::move(rowReader)) {}

    /// Returns residual + dropout(x), at the context's dropout rate. `residual` may be undefined.
    Tensor dropout(const Tensor& x, const Tensor& residual = {}) {
        return ops::dropout(x, residual, m_dropoutRate, m_seedGenerator.nextUint64());
    }

    /// Returns residual + dropout(x), at `rate` in training mode and without dropout in inference mode.
    Tensor dropoutWithRate(double rate, const Tensor& x, const Tensor& residual) {
        return ops::dropout(x, residual, m_rowReader ? rate : 0, m_seedGenerator.nextUint64());
    }

    /// Returns the self-attention output [tokens, hiddenSize] for `qkv` [tokens, 3 * hiddenSize].
    Tensor attention(const Tensor& qkv, const ops::AttentionShape& shape) {
        if (onAttention) onAttention(qkv.unflatten(1, {3, shape.headCount, -1}));
        return ops::attention(qkv, shape);
    }

    /// Returns table[rows], and in training mode records the lookup.
    Tensor lookupRows(const Tensor& table, const Tensor& rows) {
        if (!m_rowReader) return table.index_select(0, rows);
        m_lookups.push_back({.table = table, .rows = rows, .values = m_rowReader(table, rows).requires_grad_()});
        return m_lookups.back().values;
    }

    const std::vector<Lookup>& getLookups() const { return m_lookups; }

    /// If set, called with the queries, keys and values of each attention block: [tokens, 3, heads, head size].
    std::function<void(const Tensor&)> onAttention;

private:
    double m_dropoutRate = 0;
    Random m_seedGenerator{0};
    RowReader m_rowReader;  ///< Empty in inference mode.
    std::vector<Lookup> m_lookups;
};

}  // namespace itsrec
