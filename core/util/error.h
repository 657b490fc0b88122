#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>

namespace itsrec {

/// An error in the user's files or settings. The message names the cause and, where there is one, the remedy.
class InputError : public std::runtime_error {
public:
    template <typename... Args>
    explicit InputError(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A failure that is not caused by the input, such as a disk or network error or a diverging loss.
class RuntimeError : public std::runtime_error {
public:
    template <typename... Args>
    explicit RuntimeError(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Unwinds the stack of a task that has been cancelled. It is never reported as a failure.
class CancelledError : public std::exception {
public:
    const char* what() const noexcept override { return "Stopped."; }
};

/// Returns the message of `error` for the user. Library errors about memory and the workspace database get a remedy.
std::string formatException(const std::exception& error);

}  // namespace itsrec
