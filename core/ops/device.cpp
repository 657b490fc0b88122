#include "ops/device.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <map>
#include <mutex>

#include "ops/int8_linear.h"
#include "util/error.h"
#include "util/platform.h"
#include "util/task_context.h"

namespace itsrec {

std::string resolveDeviceName(Device requestedDevice) {
    if (requestedDevice == Device::Cpu) return "cpu";
    if (at::hasCUDA()) return "cuda";
    if (requestedDevice == Device::Cuda)
        throw InputError(
            "device=cuda requires a GPU and a CUDA build of LibTorch, but CUDA is unavailable. Use device=cpu.");
    return "cpu";
}

void setThreadCount(int threadCount) {
    configureMallocThresholds();
    at::internal::lazy_init_num_threads();
    at::set_num_threads(threadCount);
}

double measureGemmFlops(Precision precision) {
    static std::mutex mutex;
    static std::map<Precision, double> flopsByPrecision;
    const std::scoped_lock lock(mutex);
    double& flops = flopsByPrecision[precision];
    if (flops > 0) return flops;

    setThreadCount(1);
    const at::ScalarType dtype = precision == Precision::Bf16 ? at::kBFloat16 : at::kFloat;
    const at::Tensor input = at::ones({256, 384}, dtype);
    const at::Tensor weight = at::ones({768, 384}, dtype);
    const auto int8Linear =
        precision == Precision::Int8 ? std::optional(ops::Int8Linear(weight, at::ones({768}))) : std::nullopt;
    // The fastest trial is used, because other processes can only lower the throughput.
    for (int trial = 0; trial < 12; ++trial) {
        const Stopwatch stopwatch;
        const at::Tensor output = int8Linear ? (*int8Linear)(input) : at::linear(input, weight);
        flops =
            std::max(flops, static_cast<double>(2 * output.numel() * input.size(1)) / stopwatch.getElapsedSeconds());
    }
    return flops;
}

}  // namespace itsrec
