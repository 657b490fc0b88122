#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include "support/cli_process.h"

namespace itsrec::test {

/// Runs `sql` on the database of `tempWorkspace`, bypassing the repositories.
inline void executeSql(const TempWorkspace& tempWorkspace, const std::string& sql) {
    SQLite::Database(tempWorkspace.getPath("workspace/workspace.sqlite"), SQLite::OPEN_READWRITE, timeoutMs).exec(sql);
}

/// Returns what `itsrec recommend --json` prints for `user`. Throws RuntimeError if the command fails.
inline Json recommendThroughCli(const TempWorkspace& tempWorkspace, RunId run, const std::string& user = "u1") {
    const CliResult result = runCli(tempWorkspace, {"recommend", std::to_string(run), "--user", user, "--json"});
    if (result.exitCode != 0) throw RuntimeError("{}", result.standardError);
    return Json::parse(result.standardOutput);
}

}  // namespace itsrec::test
