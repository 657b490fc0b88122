#pragma once

#include "util/files.h"

namespace itsrec {

/// Pairs of a member name and the file that holds its contents.
using ZipMembers = std::vector<std::pair<std::string, fs::path>>;

/// Atomically writes `members` to the zip archive `file`.
void writeZip(const ZipMembers& members, const fs::path& file, const TaskContext& context);

/// Extracts the members of `file` into `directory` as numbered regular files, so that no member name is used as a path.
/// Throws InputError if the archive is invalid or expands implausibly.
ZipMembers unpackZip(const fs::path& file, const fs::path& directory, const TaskContext& context);

}  // namespace itsrec
