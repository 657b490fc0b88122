// An LD_PRELOAD library that makes flock() fail with the errno in the variable ITSREC_TEST_FLOCK_ERRNO.

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

/// EINTR is transient, so it is injected into every other call. Any other error is injected into every call.
extern "C" int flock(int descriptor, int operation) {
    static thread_local int callCount = 0;
    ++callCount;
    const char* variable = std::getenv("ITSREC_TEST_FLOCK_ERRNO");
    const int error = variable != nullptr ? std::atoi(variable) : 0;
    if (error == 0 || (error == EINTR && callCount % 2 == 0))
        return static_cast<int>(syscall(SYS_flock, descriptor, operation));
    errno = error;
    return -1;
}
