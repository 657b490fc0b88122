#pragma once

#include "util/files.h"

namespace itsrec {

/// Returns the directory of the pretrained model `name`, which is a directory or a Hugging Face model id. A model that
/// is in neither this program's cache nor the Hugging Face cache is downloaded.
/// Throws InputError for an invalid name or missing model files, and NetworkError if the download fails.
fs::path locateModel(const std::string& name, const TaskContext& context);

/// Returns the directory of the model `name` without network access, or std::nullopt if it has not been downloaded.
std::optional<fs::path> findLocalModel(const std::string& name);

}  // namespace itsrec
