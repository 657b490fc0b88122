#pragma once

#include <QProcess>

#include "support/temp_workspace.h"

namespace itsrec::test {

/// The `itsrec` executable as a child process, with --workspace set to a TempWorkspace.
class CliProcess : public QProcess {
public:
    /// Starts the process. `ulimitOption` is an option of the shell's ulimit, such as "-f 100".
    CliProcess(const TempWorkspace& tempWorkspace, const Strings& arguments, const std::string& ulimitOption = {});

    /// Waits for the process to exit. Throws RuntimeError after timeoutMs.
    CliResult waitForResult();
};

/// The timeout of every wait in a test. It only ends a hang, so it far exceeds what a slow or busy machine needs.
constexpr int timeoutMs = 600'000;

/// Processes events until `predicate` returns true. Throws RuntimeError, naming `description`, after timeoutMs.
void waitUntil(const std::string& description, const std::function<bool()>& predicate);

/// Returns the status, metrics, loss curve and test ranks of every run, keyed by run hash. Durations are omitted.
Json collectRunMetrics(const Workspace& workspace);

}  // namespace itsrec::test
