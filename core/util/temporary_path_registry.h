#pragma once

#include <filesystem>
#include <mutex>
#include <set>

namespace itsrec {

/// Tracks the path of every TemporaryPath of this process, for an exit that does not run their destructors.
class TemporaryPathRegistry {
public:
    static TemporaryPathRegistry& getInstance();

    void addPath(const std::filesystem::path& path);
    void removePath(const std::filesystem::path& path);
    /// Deletes every registered file and directory. The process must exit afterwards: the registry stays locked, so a
    /// thread that constructs or destroys a TemporaryPath blocks.
    void deleteAllBeforeExit();

private:
    std::mutex m_mutex;
    std::set<std::filesystem::path> m_paths;
};

}  // namespace itsrec
