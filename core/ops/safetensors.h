#pragma once

#include <map>

#include "ops/tensors.h"
#include "util/files.h"

namespace itsrec {

using NamedTensors = std::map<std::string, Tensor>;

/// Returns the floating-point tensors of `file` as fp32. Throws RuntimeError if the file is corrupt.
/// With `metadata`, the file must be one that writeSafetensors() wrote, and `*metadata` receives its text.
NamedTensors readSafetensors(const fs::path& file, const TaskContext& context, std::string* metadata = nullptr);
/// Atomically writes `tensors` as fp32, with `metadata` and a checksum of both.
void writeSafetensors(const fs::path& file, const NamedTensors& tensors, const std::string& metadata = {});

}  // namespace itsrec
