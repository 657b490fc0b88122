#include "util/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <thread>

#include "util/error.h"
#include "util/temporary_path_registry.h"

namespace itsrec {
namespace {

/// Returns the descriptors of the read end and the write end, in that order.
std::array<int, 2> makePipe() {
    std::array<int, 2> descriptors{};
    if (pipe2(descriptors.data(), O_CLOEXEC) != 0)
        throw RuntimeError("Cannot start a process: {}.", std::generic_category().message(errno));
    return descriptors;
}

/// Reads `descriptor` until the end of the file or an error, and closes it.
std::string readToEnd(int descriptor) {
    std::string content;
    std::array<char, 4096> block{};
    while (true) {
        const ssize_t byteCount = read(descriptor, block.data(), block.size());
        if (byteCount < 0 && errno == EINTR) continue;
        if (byteCount <= 0) break;
        content.append(block.data(), byteCount);
    }
    close(descriptor);
    return content;
}

/// Returns a null-terminated copy of `environ`, without the variables that start with a non-empty `excludedPrefix`.
std::vector<char*> filterEnvironment(std::string_view excludedPrefix) {
    std::vector<char*> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) {
        if (excludedPrefix.empty() || !std::string_view(*variable).starts_with(excludedPrefix))
            variables.push_back(*variable);
    }
    variables.push_back(nullptr);
    return variables;
}

}  // namespace

ChildProcess::ChildProcess(const Strings& arguments, int outputDescriptor, std::string_view unsetVariablePrefix) {
    const std::vector<char*> environment = filterEnvironment(unsetVariablePrefix);
    std::vector<char*> argv;
    for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
    argv.push_back(nullptr);
    const auto [childStdin, parentWriteEnd] = makePipe();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, childStdin, STDIN_FILENO);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        if (outputDescriptor >= 0) posix_spawn_file_actions_adddup2(&actions, outputDescriptor, stream);
    }
    const int error = posix_spawnp(&m_pid, argv.front(), &actions, nullptr, argv.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    close(childStdin);
    if (outputDescriptor >= 0) close(outputDescriptor);
    if (error != 0) {
        close(parentWriteEnd);
        throw RuntimeError("Cannot start {}: {}.", arguments.front(), std::generic_category().message(error));
    }
    m_stdinDescriptor = parentWriteEnd;
}

ChildProcess::~ChildProcess() {
    terminate();
    waitForExit(true);
    close(m_stdinDescriptor);
}

void ChildProcess::terminate() const {
    if (!m_exitStatus) kill(m_pid, SIGTERM);
}

std::optional<ChildProcess::ExitStatus> ChildProcess::waitForExit(bool shouldBlock) {
    for (int waitStatus = 0; !m_exitStatus;) {
        const int waitedPid = waitpid(m_pid, &waitStatus, shouldBlock ? 0 : WNOHANG);
        if (waitedPid == 0) break;
        if (waitedPid < 0 && errno == EINTR) continue;
        m_exitStatus = ExitStatus{.exitCode = WIFEXITED(waitStatus) ? WEXITSTATUS(waitStatus) : 0,
                                  .signal = WIFSIGNALED(waitStatus) ? WTERMSIG(waitStatus) : 0};
    }
    return m_exitStatus;
}

std::string ChildProcess::runAndCaptureOutput(const Strings& arguments, std::string_view unsetVariablePrefix) {
    const auto [readEnd, writeEnd] = makePipe();
    ChildProcess child(arguments, writeEnd, unsetVariablePrefix);
    std::string output = readToEnd(readEnd);
    if (!child.waitForExit(true).value_or(ExitStatus()).isSuccess())
        throw RuntimeError("{} failed: {}", arguments.front(), trimWhitespace(output));
    return output;
}

int getProcessId() { return getpid(); }

void exitWhenParentDies() {
    std::thread([] {
        readToEnd(STDIN_FILENO);
        std::_Exit(1);
    }).detach();
}

void exitImmediately(int exitCode, std::string_view message) {
    TemporaryPathRegistry::getInstance().deleteAllBeforeExit();
    pollfd standardError{.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&standardError, 1, /*timeout=*/0) > 0 && standardError.revents == POLLOUT)
        std::ignore = write(STDERR_FILENO, message.data(), message.size());
    std::_Exit(exitCode);
}

}  // namespace itsrec
