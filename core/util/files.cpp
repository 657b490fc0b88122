#include "util/files.h"

#include <cerrno>
#include <random>
#include <system_error>

#include "util/platform.h"
#include "util/temporary_path_registry.h"

namespace itsrec {

std::ifstream openInputFile(const fs::path& file) {
    if (fs::is_directory(file)) throw InputError("{} is a directory; expected a file.", file.string());
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw InputError("Cannot open {}: {}.", file.string(), std::generic_category().message(errno));
    return stream;
}

void forEachBlock(const fs::path& file, const TaskContext& context,
                  const std::function<void(std::string_view)>& visit) {
    std::ifstream stream = openInputFile(file);
    std::string block(1 << 20, '\0');
    while (stream.read(block.data(), std::ssize(block)).gcount() > 0) {
        context.throwIfCancelled();
        visit(std::string_view(block).substr(0, stream.gcount()));
    }
    if (stream.bad()) throw RuntimeError("Cannot read {}: {}.", file.string(), std::generic_category().message(errno));
}

std::string readFile(const fs::path& file) {
    std::string bytes;
    forEachBlock(file, {}, [&](std::string_view block) { bytes += block; });
    return bytes;
}

TemporaryPath::TemporaryPath(const fs::path& directory) {
    std::random_device device;
    m_path = directory / fmt::format("{}{:08x}{:08x}", prefix, device(), device());
    TemporaryPathRegistry::getInstance().addPath(m_path);
}

TemporaryPath::~TemporaryPath() {
    std::error_code ignoredError;
    fs::remove_all(m_path, ignoredError);
    TemporaryPathRegistry::getInstance().removePath(m_path);
}

OutputFile::OutputFile(fs::path file, std::ios::openmode mode)
    : m_path(std::move(file)), m_stream(m_path, std::ios::binary | mode) {
    throwIfFailed();
}

void OutputFile::write(std::string_view bytes) {
    m_stream.write(bytes.data(), std::ssize(bytes));
    throwIfFailed();
}

void OutputFile::close() {
    m_stream.close();
    throwIfFailed();
}

void OutputFile::throwIfFailed() const {
    if (m_stream) return;
    throw makeWriteError(m_path.parent_path(), errno);
}

fs::path getOutputDirectory(const fs::path& target) {
    fs::path directory = fs::absolute(target).parent_path();
    if (!fs::is_directory(directory)) throw InputError("The directory {} does not exist.", directory.string());
    return directory;
}

void replaceFile(const fs::path& target, const std::function<void(const fs::path&)>& writeContent) {
    const TemporaryPath temporary(getOutputDirectory(target));
    writeContent(temporary.getPath());
    flushToDisk(temporary.getPath());
    fs::rename(temporary.getPath(), target);
}

void writeFile(const fs::path& target, std::string_view bytes) {
    replaceFile(target, [&](const fs::path& path) {
        OutputFile file(path);
        file.write(bytes);
        file.close();
    });
}

}  // namespace itsrec
