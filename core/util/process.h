#pragma once

#include <optional>

#include "util/strings.h"

namespace itsrec {

/// A child process, started without a shell. Its standard input is a pipe that closes when this object is destroyed or
/// the parent process exits.
class ChildProcess {
public:
    struct ExitStatus {
        int exitCode = 0;
        int signal = 0;  ///< The signal that terminated the process, or 0.

        bool isSuccess() const { return exitCode == 0 && signal == 0; }
    };

    /// Starts the program `arguments[0]`, which is searched for on PATH. Throws RuntimeError if it cannot be started.
    explicit ChildProcess(const Strings& arguments) : ChildProcess(arguments, -1, {}) {}
    /// Sends SIGTERM, and waits for the process to exit.
    ~ChildProcess();
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    int getPid() const { return m_pid; }
    /// Sends SIGTERM, unless the process is known to have exited.
    void terminate() const;
    /// Returns std::nullopt while the process is running.
    std::optional<ExitStatus> pollExitStatus() { return waitForExit(false); }

    /// Runs a program until it exits, and returns its standard output and standard error combined. Environment
    /// variables whose names start with a non-empty `unsetVariablePrefix` are not passed to it. Throws RuntimeError,
    /// with the output in its message, unless the exit status is 0.
    static std::string runAndCaptureOutput(const Strings& arguments, std::string_view unsetVariablePrefix = {});

private:
    /// Takes ownership of `outputDescriptor`, which receives both output streams. With -1 they are inherited.
    ChildProcess(const Strings& arguments, int outputDescriptor, std::string_view unsetVariablePrefix);
    std::optional<ExitStatus> waitForExit(bool shouldBlock);

    int m_pid = 0;
    int m_stdinDescriptor = -1;
    std::optional<ExitStatus> m_exitStatus;
};

int getProcessId();
/// Makes a process that was started as a ChildProcess exit as soon as its parent does, even if that is killed.
void exitWhenParentDies();
/// Writes `message` to standard error unless that would block, and exits with `exitCode` without unwinding the stack.
/// Every TemporaryPath is deleted first. It can be called from any thread.
[[noreturn]] void exitImmediately(int exitCode, std::string_view message);

}  // namespace itsrec
