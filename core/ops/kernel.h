#pragma once

#include <torch/csrc/autograd/custom_function.h>

#include "ops/simd.h"

// Declarations shared by the fused kernels.

namespace itsrec::ops {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Returns the data pointer of `tensor` without checks. The caller must have verified that it is a contiguous float32
/// tensor on the CPU.
inline float* getFloatData(const at::Tensor& tensor) { return static_cast<float*>(tensor.data_ptr()); }

}  // namespace itsrec::ops
