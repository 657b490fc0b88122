#pragma once

#include <cstdint>
#include <functional>

namespace itsrec {

/// Calls `task` with each index in [0, count) on up to `threadCount` threads, and rethrows the first exception.
/// It uses LibTorch's OpenMP thread pool, so tensor operations inside a task run on that task's thread only.
void parallelFor(int64_t count, int threadCount, const std::function<void(int64_t)>& task);

}  // namespace itsrec
