#pragma once

#include <cstdint>

namespace itsrec::ops {

/// A strided view of a matrix: element (row, column) is data[row * rowStride + column * columnStride].
struct MatrixView {
    const float* data = nullptr;
    int64_t rowStride = 0;
    int64_t columnStride = 1;

    MatrixView transpose() const { return {data, columnStride, rowStride}; }
    /// Returns the view whose first element is (row, column).
    MatrixView getSubmatrix(int64_t row, int64_t column) const {
        return {data + (row * rowStride) + (column * columnStride), rowStride, columnStride};
    }
};

/// The single-precision matrix product C = bias + A @ B, for the small matrices of a sequential recommender.
/// It reads the operands in place. A BLAS first packs them into panels, which takes a sixth of the time at these sizes,
/// and most of the time for the attention of one sequence. tests/bench/gemm.cpp compares it with LibTorch and MKL.
struct Gemm {
    static constexpr int64_t tileRows = 6;  ///< Throughput is highest when `m` is a multiple of this.

    int64_t m = 0;
    int64_t n = 0;
    int64_t k = 0;
    MatrixView a;        ///< [m, k], with any strides.
    MatrixView b;        ///< [k, n], with a column stride of 1.
    float* c = nullptr;  ///< [m, n], row-major.
    int64_t ldc = 0;     ///< The row stride of `c`.
    /// [m, n], with a column stride of 1. Null data means zero, a row stride of 0 broadcasts one row, and a view of `c`
    /// accumulates.
    MatrixView bias;

    /// Returns the product that computes only the rows [firstRow, firstRow + rowCount) of `c`.
    Gemm sliceRows(int64_t firstRow, int64_t rowCount) const {
        Gemm slice = *this;
        slice.m = rowCount;
        slice.a = a.getSubmatrix(firstRow, 0);
        slice.c = c + (firstRow * ldc);
        if (bias.data != nullptr) slice.bias = bias.getSubmatrix(firstRow, 0);
        return slice;
    }
    /// Computes `c` with the widest SIMD vectors of this CPU. Throws std::invalid_argument for a negative size, an
    /// unsupported column stride or ldc < n.
    void compute() const;
    /// Computes `c` like compute(), with vectors of `laneCount` floats, which must be 8 or 16.
    void computeWithLanes(int laneCount) const;
};

/// Writes the transpose of `source`, [rowCount, columnCount], to `destination`, whose row stride is
/// `destinationStride`. Throws std::invalid_argument if source.columnStride != 1 or destinationStride < rowCount.
void transpose(MatrixView source, int64_t rowCount, int64_t columnCount, float* destination, int64_t destinationStride);

}  // namespace itsrec::ops
