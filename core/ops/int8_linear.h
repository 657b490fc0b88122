#pragma once

#include <ATen/core/Tensor.h>

namespace itsrec::ops {

/// A linear layer with dynamic int8 quantisation, for inference on the CPU. Each row of the input and of the weight has
/// its own quantisation scale, so the output of a row does not depend on the other rows of the batch.
class Int8Linear {
public:
    /// Quantises `weight`. weight: [outFeatures, inFeatures]; bias: contiguous, [outFeatures].
    /// Throws std::invalid_argument unless both are float32 CPU tensors of these shapes.
    Int8Linear(const at::Tensor& weight, at::Tensor bias);

    /// Returns input @ weight^T + bias as float32. Throws std::invalid_argument unless `input` is a float32 CPU tensor
    /// of shape [n, inFeatures].
    at::Tensor operator()(const at::Tensor& input) const;

private:
    int64_t m_inFeatures = 0;
    at::Tensor m_scales;
    at::Tensor m_zeroPoints;
    at::Tensor m_packedWeight;
    at::Tensor m_weightSums;  ///< [outFeatures]: the row sums of the dequantised weight.
    at::Tensor m_bias;
};

}  // namespace itsrec::ops
