#include "util/platform.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>
#include <utility>

namespace itsrec {
namespace {

std::filesystem::path getXdgDirectory(const char* variable, const char* homeRelativeDefault) {
    const std::filesystem::path configuredPath = getEnvironmentVariable(variable);
    return configuredPath.empty() ? std::filesystem::path(getEnvironmentVariable("HOME")) / homeRelativeDefault
                                  : configuredPath;
}

/// Returns `unit` times the integer after the token `name` in a /proc or /sys `file`, or its first integer if `name` is
/// empty. If there is no such integer, it returns the maximum int64_t, which means no limit.
int64_t readKernelValue(const std::filesystem::path& file, std::string_view name, int64_t unit) {
    std::ifstream stream(file);
    for (std::string token; !name.empty() && stream >> token && token != name;) {
    }
    int64_t value = 0;
    return stream >> value ? value * unit : std::numeric_limits<int64_t>::max();
}

}  // namespace

RuntimeError makeWriteError(const std::filesystem::path& path, int error) {
    const bool isDiskFull = error == ENOSPC || error == EDQUOT || error == EFBIG;
    return RuntimeError("Cannot write in {}: {}. {}", path.string(), std::generic_category().message(error),
                        isDiskFull ? "Free some disk space; `itsrec disk` lists what the workspace can free."
                                   : "Check that the directory exists and can be written to.");
}

std::optional<FileLock> FileLock::tryLock(const std::filesystem::path& file) {
    FileLock lock(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (lock.m_descriptor < 0) throw makeWriteError(file, errno);
    while (flock(lock.m_descriptor, LOCK_EX | LOCK_NB) != 0) {
        const int error = errno;
        if (error == EWOULDBLOCK) return std::nullopt;
        if (error == EINTR) continue;
        // NFS without a lock daemon returns ENOLCK, and Lustre without its `flock` mount option returns ENOSYS.
        throw RuntimeError(
            "Cannot lock a file in {}: {}. Use a directory on a local disk, or mount this file system with file locks "
            "(flock) enabled.",
            file.parent_path().string(), std::generic_category().message(error));
    }
    return lock;
}

FileLock::FileLock(FileLock&& other) noexcept : m_descriptor(std::exchange(other.m_descriptor, -1)) {}

FileLock::~FileLock() {
    if (m_descriptor >= 0) close(m_descriptor);
}

Utf8Locale::Utf8Locale() : m_locale(newlocale(LC_ALL_MASK, "C.UTF-8", nullptr)), m_previous(uselocale(m_locale)) {}

Utf8Locale::~Utf8Locale() {
    uselocale(m_previous);
    if (m_locale != nullptr) freelocale(m_locale);
}

void flushToDisk(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) throw makeWriteError(file, errno);
    const int error = fsync(descriptor) == 0 ? 0 : errno;
    close(descriptor);
    if (error != 0) throw makeWriteError(file, error);
}

std::string getEnvironmentVariable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::filesystem::path getUserDataDirectory() { return getXdgDirectory("XDG_DATA_HOME", ".local/share"); }

std::filesystem::path getUserCacheDirectory() { return getXdgDirectory("XDG_CACHE_HOME", ".cache"); }

std::filesystem::path getSystemCaBundlePath() { return "/etc/ssl/certs/ca-certificates.crt"; }

std::filesystem::path getCliExecutablePath() {
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename("itsrec");
}

bool isStandardErrorTerminal() { return isatty(STDERR_FILENO) != 0; }

int getAvailableCoreCount() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int64_t getAvailableMemory() {
    int64_t bytes = std::min(readKernelValue("/proc/meminfo", "MemAvailable:", 1024),
                             readKernelValue("/sys/fs/cgroup/memory.max", "", 1));
    for (const auto& [resource, usageKey] : {std::pair(RLIMIT_DATA, "VmData:"), std::pair(RLIMIT_AS, "VmSize:")}) {
        rlimit limit{};
        if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
            bytes = std::min(
                bytes, static_cast<int64_t>(limit.rlim_cur) - readKernelValue("/proc/self/status", usageKey, 1024));
    }
    return std::max<int64_t>(bytes, 0);
}

bool hasBf16Support() {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512bf16");
#else
    return false;
#endif
}

bool hasAvx512Support() {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512vl");
#else
    return false;
#endif
}

void setOpenMpBlockTime() {
    // The LLVM and Intel OpenMP runtimes export kmp_set_blocktime. libgomp does not, but it spins only briefly.
    static void* const setBlockTime = dlsym(RTLD_DEFAULT, "kmp_set_blocktime");
    if (setBlockTime != nullptr) reinterpret_cast<void (*)(int)>(setBlockTime)(1);
}

void configureMallocThresholds() {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

}  // namespace itsrec
