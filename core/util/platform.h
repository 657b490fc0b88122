#pragma once

#include <clocale>
#include <filesystem>
#include <optional>
#include <string>

#include "util/error.h"

// Functions that are specific to the operating system or the processor.

/// Compiles a function for AVX-512, AVX2 and baseline x86-64. The dynamic loader selects one version at startup.
#if defined(__x86_64__) && !defined(__clang__)
#define ITSREC_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define ITSREC_VECTORISED
#endif

namespace itsrec {

/// An exclusive advisory lock (flock) on a file. The kernel releases it when its process exits.
class FileLock {
public:
    /// Creates `file` if necessary, and locks it without blocking. Returns std::nullopt if it is already locked. Throws
    /// RuntimeError on any other error, such as a file system that does not support locks.
    static std::optional<FileLock> tryLock(const std::filesystem::path& file);

    FileLock(FileLock&& other) noexcept;
    FileLock& operator=(FileLock&&) = delete;
    ~FileLock();

private:
    explicit FileLock(int descriptor) : m_descriptor(descriptor) {}

    int m_descriptor;
};

/// Sets the calling thread's locale to C.UTF-8 until it is destroyed, so that C libraries decode file names as UTF-8
/// and format numbers with a decimal point, regardless of the locale that the user or Qt has set.
class Utf8Locale {
public:
    Utf8Locale();
    ~Utf8Locale();
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;

private:
    locale_t m_locale;
    locale_t m_previous;
};

/// Returns the exception for a write to `path` that failed with the errno value `error`. Its message includes a remedy.
RuntimeError makeWriteError(const std::filesystem::path& path, int error);
/// Calls fsync() on `file`. Throws RuntimeError if that fails.
void flushToDisk(const std::filesystem::path& file);

/// Returns an empty string if the variable `name` is unset.
std::string getEnvironmentVariable(const char* name);
std::filesystem::path getUserDataDirectory();
std::filesystem::path getUserCacheDirectory();
std::filesystem::path getSystemCaBundlePath();
/// Returns the path of `itsrec`, which is in the directory of the running executable.
std::filesystem::path getCliExecutablePath();

bool isStandardErrorTerminal();
int getAvailableCoreCount();
/// Returns the available memory in bytes, capped by the cgroup limit and the resource limits of this process.
int64_t getAvailableMemory();
bool hasBf16Support();
bool hasAvx512Support();

/// Makes the calling thread's OpenMP workers sleep after 1 ms of idle time. By default they spin for 200 ms, which
/// starves the GUI and other processes on the same cores.
void setOpenMpBlockTime();

/// Makes malloc keep freed memory for reuse. Otherwise every training step would map and unmap its tensors.
void configureMallocThresholds();

}  // namespace itsrec
