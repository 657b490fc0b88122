#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace itsrec {

/// A dense row-major float32 matrix, for passing embeddings to code that does not include LibTorch.
struct Matrix {
    int64_t rowCount = 0;
    int64_t columnCount = 0;
    std::vector<float> values = std::vector<float>(rowCount * columnCount);

    std::span<float> getRow(int64_t index) { return std::span(values).subspan(index * columnCount, columnCount); }
    std::span<const float> getRow(int64_t index) const {
        return std::span(values).subspan(index * columnCount, columnCount);
    }
    bool operator==(const Matrix&) const = default;
};

/// The (index, value) pairs of the nonzero elements of a vector.
using SparseVector = std::vector<std::pair<int32_t, float>>;

/// Sorts `entries` by index, and sums the values of duplicate indices.
inline void coalesce(SparseVector& entries) {
    std::ranges::sort(entries);
    size_t size = 0;
    for (const auto& entry : entries) {
        if (size > 0 && entries[size - 1].first == entry.first) {
            entries[size - 1].second += entry.second;
        } else {
            entries[size] = entry;
            ++size;
        }
    }
    entries.resize(size);
}

}  // namespace itsrec
