#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>

#include "util/task_context.h"

namespace itsrec {

namespace fs = std::filesystem;

/// Opens `file` in binary mode. Throws InputError, with the cause, if that fails.
std::ifstream openInputFile(const fs::path& file);
std::string readFile(const fs::path& file);
/// Passes the contents of `file` to `visit` in blocks of 1 MiB, and checks for cancellation before each block.
void forEachBlock(const fs::path& file, const TaskContext& context, const std::function<void(std::string_view)>& visit);

/// A random, unused path in `directory`. The destructor deletes the file or directory that was created there, if any.
class TemporaryPath {
public:
    static constexpr std::string_view prefix = ".unfinished-";

    explicit TemporaryPath(const fs::path& directory);
    ~TemporaryPath();
    TemporaryPath(const TemporaryPath&) = delete;
    TemporaryPath& operator=(const TemporaryPath&) = delete;

    const fs::path& getPath() const { return m_path; }

private:
    fs::path m_path;
};

/// A binary output file. Every method throws RuntimeError, with the cause, if the operation fails.
class OutputFile {
public:
    explicit OutputFile(fs::path file, std::ios::openmode mode = std::ios::trunc);

    void write(std::string_view bytes);
    void close();

private:
    void throwIfFailed() const;

    fs::path m_path;
    std::ofstream m_stream;
};

/// Returns the directory that will contain the file `target`. Throws InputError if it does not exist.
fs::path getOutputDirectory(const fs::path& target);

/// Calls `writeContent` with a temporary path in the directory of `target`, and atomically renames that file to
/// `target`. If an exception is thrown, an existing `target` is unchanged.
void replaceFile(const fs::path& target, const std::function<void(const fs::path&)>& writeContent);
/// Atomically replaces `target` with a file that contains `bytes`.
void writeFile(const fs::path& target, std::string_view bytes);

}  // namespace itsrec
