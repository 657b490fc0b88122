#pragma once

#include "util/files.h"
#include "util/matrix.h"

namespace itsrec {

/// Writes `matrix` atomically in NumPy's .npy format, as row-major float32 of shape [rowCount, columnCount].
void writeNpy(const Matrix& matrix, const fs::path& file);

}  // namespace itsrec
