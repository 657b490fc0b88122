#pragma once

#include <string>

#include "util/compute_options.h"

namespace itsrec {

/// Returns "cpu" or "cuda". Throws InputError if `requestedDevice` is Device::Cuda and CUDA is unavailable.
std::string resolveDeviceName(Device requestedDevice);

/// Sets LibTorch's intra-op thread count for the calling thread only, and configures malloc for tensor allocations.
void setThreadCount(int threadCount);

/// Returns the single-thread throughput of a dense layer at `precision`, in FLOP/s; Precision::Auto is measured as
/// fp32. The result is cached per precision. The first measurement sets the caller's thread count to 1.
double measureGemmFlops(Precision precision = Precision::Fp32);

}  // namespace itsrec
