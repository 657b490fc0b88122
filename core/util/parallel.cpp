#include "util/parallel.h"

#include <atomic>
#include <exception>

#include "util/platform.h"

namespace itsrec {

void parallelFor(int64_t count, int threadCount, const std::function<void(int64_t)>& task) {
    setOpenMpBlockTime();
    std::atomic<bool> failed = false;
    std::exception_ptr error;
#pragma omp parallel for schedule(dynamic) num_threads(threadCount) if (count > 1)
    for (int64_t index = 0; index < count; ++index) {
        if (failed) continue;
        try {
            task(index);
        } catch (...) {
            if (!failed.exchange(true)) error = std::current_exception();
        }
    }
    if (error) std::rethrow_exception(error);
}

}  // namespace itsrec
