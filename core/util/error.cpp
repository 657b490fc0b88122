#include "util/error.h"

#include "util/sqlite.h"

namespace itsrec {

std::string formatException(const std::exception& error) {
    std::string message = error.what();
    message.resize(std::min(message.size(), message.find("\nException raised from")));  // LibTorch's stack trace.
    const auto mentions = [&](std::string_view text) { return message.find(text) != std::string::npos; };

    constexpr std::string_view memoryRemedy =
        "Lower train.batch, model.width or model.max_length, or use fewer parallel runs.";
    if (mentions("CUDA out of memory") || mentions("CUDA error: out of memory"))
        return fmt::format("Out of GPU memory. {} Or use device=cpu.", memoryRemedy);
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr || mentions("can't allocate memory"))
        return fmt::format("Out of memory. {}", memoryRemedy);

    const auto* sqliteError = dynamic_cast<const SQLite::Exception*>(&error);
    if (sqliteError != nullptr && isCorruptionError(*sqliteError)) {
        return fmt::format("The database is corrupt ({}). Restore it from a backup, or use another workspace.",
                           message);
    }
    if (sqliteError != nullptr && isWriteError(*sqliteError)) {
        return fmt::format(
            "Cannot write to the database ({}). Check that its directory is writable and its disk has free space; "
            "`itsrec disk` lists what the workspace can free.",
            message);
    }
    return message;
}

}  // namespace itsrec
