#pragma once

#include "store/workspace.h"

namespace itsrec {

/// Returns whether `file` is a valid study file. Study files are not recorded, so they are recognised by their
/// contents.
bool isStudyFile(const fs::path& file);

/// Throws InputError if writing `outputPath` would replace an input: a source file of any dataset or run, a study file,
/// a file of the workspace itself, or one of `otherInputs`. Links and different spellings of a path are recognized.
void validateOutputPath(const Workspace& workspace, const fs::path& outputPath,
                        const std::vector<fs::path>& otherInputs = {});

}  // namespace itsrec
