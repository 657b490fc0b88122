#include "util/temporary_path_registry.h"

namespace itsrec {

TemporaryPathRegistry& TemporaryPathRegistry::getInstance() {
    // It is never destroyed, because a TemporaryPath with static storage duration may outlive any other static object.
    static auto* const registry = new TemporaryPathRegistry;
    return *registry;
}

void TemporaryPathRegistry::addPath(const std::filesystem::path& path) {
    const std::scoped_lock lock(m_mutex);
    m_paths.insert(path);
}

void TemporaryPathRegistry::removePath(const std::filesystem::path& path) {
    const std::scoped_lock lock(m_mutex);
    m_paths.erase(path);
}

void TemporaryPathRegistry::deleteAllBeforeExit() {
    m_mutex.lock();
    for (const std::filesystem::path& path : m_paths) {
        // Renaming is atomic, so another thread cannot move a partly deleted directory to its final destination.
        const std::filesystem::path renamedPath = path.string() + "-deleted";
        std::error_code ignoredError;
        std::filesystem::rename(path, renamedPath, ignoredError);
        std::filesystem::remove_all(renamedPath, ignoredError);
    }
}

}  // namespace itsrec
