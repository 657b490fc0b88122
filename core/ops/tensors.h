#pragma once

#include <ATen/ATen.h>

#include <span>

#include "util/matrix.h"

namespace itsrec {

using at::Tensor;

/// Returns a read-only view of `matrix`, which must outlive it.
inline Tensor asTensor(const Matrix& matrix) {
    return at::from_blob(const_cast<float*>(matrix.values.data()), {matrix.rowCount, matrix.columnCount}, at::kFloat);
}

/// Returns a float32 copy of the two-dimensional `tensor`, which may be on any device.
inline Matrix toMatrix(const Tensor& tensor) {
    Matrix matrix{tensor.size(0), tensor.size(1)};
    at::from_blob(matrix.values.data(), tensor.sizes(), at::kFloat).copy_(tensor);
    return matrix;
}

/// Returns the cosine similarity of each row of `embeddings` to row `queryIndex`.
inline std::vector<float> computeCosineSimilarities(const Tensor& embeddings, int64_t queryIndex) {
    const Tensor norms = embeddings.norm(2, {1}).clamp_min(1e-12);
    return toMatrix((embeddings.mv(embeddings[queryIndex]) / (norms * norms[queryIndex])).unsqueeze(0)).values;
}

/// Returns a copy of the range `indices` as an int64 tensor on `device`.
inline Tensor toIndexTensor(const auto& indices, at::Device device = at::kCPU) {
    const Tensor tensor = at::empty({std::ssize(indices)}, at::kLong);
    std::copy(indices.begin(), indices.end(), tensor.data_ptr<int64_t>());
    return tensor.to(device);
}

}  // namespace itsrec
