#include "ops/gemm.h"

#include <algorithm>

#include "ops/argument_checker.h"
#include "ops/simd.h"

namespace itsrec::ops {
namespace {

/// Computes the tile of `c` at (row, column). Its accumulators stay in registers for the whole k loop; 6 rows of 2
/// vectors use 12 of the 16 AVX2 registers.
template <int tileHeight, int vectorCount, int laneCount>
[[gnu::always_inline]] inline void computeGemmTile(const Gemm& gemm, int64_t row, int64_t column) {
    using Simd = SimdVector<laneCount>;
    // NOLINTNEXTLINE(*-avoid-c-arrays): std::array drops the vector attributes.
    typename Simd::Type accumulators[tileHeight * vectorCount] = {};
    const auto getOffset = [](int index, int64_t rowStride) {
        return (index / vectorCount * rowStride) + (index % vectorCount * laneCount);
    };
    if (gemm.bias.data != nullptr) {
        const float* bias = gemm.bias.data + (row * gemm.bias.rowStride) + column;
#pragma GCC unroll 12
        for (int index = 0; index < tileHeight * vectorCount; ++index)
            accumulators[index] = Simd::at(bias + getOffset(index, gemm.bias.rowStride));
    }
    const float* a = gemm.a.data + (row * gemm.a.rowStride);
    const float* b = gemm.b.data + column;
    for (int64_t step = gemm.k; step > 0; --step) {
#pragma GCC unroll 12
        for (int index = 0; index < tileHeight * vectorCount; ++index)
            accumulators[index] += a[index / vectorCount * gemm.a.rowStride] * Simd::at(b + getOffset(index, 0));
        a += gemm.a.columnStride;
        b += gemm.b.rowStride;
    }
    float* c = gemm.c + (row * gemm.ldc) + column;
#pragma GCC unroll 12
    for (int index = 0; index < tileHeight * vectorCount; ++index)
        Simd::at(c + getOffset(index, gemm.ldc)) = accumulators[index];
}

template <int tileHeight, int laneCount>
[[gnu::always_inline]] inline void computeGemmRows(const Gemm& gemm, int64_t row) {
    int64_t column = 0;
    if constexpr (tileHeight == 1) {  // One row needs more than two accumulators to hide the FMA latency.
        for (; column + 64 <= gemm.n; column += 64) computeGemmTile<1, 8, 8>(gemm, row, column);
        for (; column + 32 <= gemm.n; column += 32) computeGemmTile<1, 4, 8>(gemm, row, column);
    }
    for (; column + (2L * laneCount) <= gemm.n; column += 2L * laneCount)
        computeGemmTile<tileHeight, 2, laneCount>(gemm, row, column);
    for (; column + 8 <= gemm.n; column += 8) computeGemmTile<tileHeight, 1, 8>(gemm, row, column);
    for (; column < gemm.n; ++column) computeGemmTile<tileHeight, 1, 1>(gemm, row, column);
}

template <int laneCount>
[[gnu::always_inline]] inline void computeGemmPanel(const Gemm gemm) {
    int64_t row = 0;
    for (; row + Gemm::tileRows <= gemm.m; row += Gemm::tileRows) computeGemmRows<Gemm::tileRows, laneCount>(gemm, row);
    for (; row + 4 <= gemm.m; row += 4) computeGemmRows<4, laneCount>(gemm, row);
    for (; row + 2 <= gemm.m; row += 2) computeGemmRows<2, laneCount>(gemm, row);
    for (; row < gemm.m; ++row) computeGemmRows<1, laneCount>(gemm, row);
}

/// Transposes an 8x8 block: swaps its off-diagonal 4x4 blocks, then transposes each with two interleaving passes.
[[gnu::always_inline]] inline void transposeBlock8x8(const float* source, int64_t sourceStride, float* destination,
                                                     int64_t destinationStride) {
    using Simd8 = SimdVector<8>;
    Simd8::Type rows[8];         // NOLINT(*-avoid-c-arrays)
    Simd8::Type interleaved[8];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
        const Simd8::Type upper = Simd8::at(source + (i * sourceStride));
        const Simd8::Type lower = Simd8::at(source + ((i + 4) * sourceStride));
        rows[i] = __builtin_shufflevector(upper, lower, 0, 1, 2, 3, 8, 9, 10, 11);
        rows[i + 4] = __builtin_shufflevector(upper, lower, 4, 5, 6, 7, 12, 13, 14, 15);
    }
#pragma GCC unroll 2
    for (int pass = 0; pass < 2; ++pass) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
            const int first = (i / 2 * 4) + (i % 2);
            interleaved[2 * i] = __builtin_shufflevector(rows[first], rows[first + 2], 0, 8, 1, 9, 4, 12, 5, 13);
            interleaved[(2 * i) + 1] =
                __builtin_shufflevector(rows[first], rows[first + 2], 2, 10, 3, 11, 6, 14, 7, 15);
        }
#pragma GCC unroll 8
        for (int i = 0; i < 8; ++i) rows[i] = interleaved[i];
    }
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) Simd8::at(destination + (i * destinationStride)) = rows[i];
}

ITSREC_VECTORISED void transposeKernel(MatrixView source, int64_t rowCount, int64_t columnCount, float* destination,
                                       int64_t destinationStride) {
    for (int64_t row = 0; row < rowCount; row += 8) {
        int64_t column = 0;
        for (; row + 8 <= rowCount && column + 8 <= columnCount; column += 8)
            transposeBlock8x8(source.getSubmatrix(row, column).data, source.rowStride,
                              destination + (column * destinationStride) + row, destinationStride);
        for (int64_t tailRow = row; tailRow < std::min(rowCount, row + 8); ++tailRow) {
            const float* sourceRow = source.getSubmatrix(tailRow, 0).data;
#pragma GCC unroll 8
            for (int64_t tailColumn = column; tailColumn < columnCount; ++tailColumn)
                destination[(tailColumn * destinationStride) + tailRow] = sourceRow[tailColumn];
        }
    }
}

ITSREC_VECTORISED void computeGemmPanel8Lanes(const Gemm& gemm) { computeGemmPanel<8>(gemm); }
ITSREC_VECTORISED void computeGemmPanel16Lanes(const Gemm& gemm) { computeGemmPanel<16>(gemm); }

}  // namespace

void Gemm::compute() const {
    static const int laneCount = hasAvx512Support() ? 16 : 8;
    computeWithLanes(laneCount);
}

void Gemm::computeWithLanes(int laneCount) const {
    const ArgumentChecker checker("gemm");
    checker.checkRange("m", m, 0);
    checker.checkRange("n", n, 0);
    checker.checkRange("k", k, 0);
    checker.checkRange("ldc", ldc, n);
    checker.checkEqual("b.columnStride", b.columnStride, 1);
    checker.checkEqual("bias.columnStride", bias.columnStride, 1);
    if (laneCount != 8 && laneCount != 16) checker.throwError("laneCount", "be 8 or 16", std::to_string(laneCount));

    // A [panelDepth, panelColumns] panel of `b` stays in the cache while all rows of `a` are multiplied by it.
    constexpr int64_t panelDepth = 96;
    constexpr int64_t panelColumns = 192;
    const auto runPanelKernel = laneCount == 16 ? computeGemmPanel16Lanes : computeGemmPanel8Lanes;
    for (int64_t column = 0; column < n; column += panelColumns) {
        // With k = 0, one empty panel writes the bias to `c`.
        for (int64_t depthOffset = 0; depthOffset < std::max<int64_t>(k, 1); depthOffset += panelDepth) {
            const MatrixView accumulated = depthOffset > 0 ? MatrixView{c, ldc} : bias;
            runPanelKernel({.m = m,
                            .n = std::min(panelColumns, n - column),
                            .k = std::min(panelDepth, k - depthOffset),
                            .a = a.getSubmatrix(0, depthOffset),
                            .b = b.getSubmatrix(depthOffset, column),
                            .c = c + column,
                            .ldc = ldc,
                            .bias = accumulated.data != nullptr ? accumulated.getSubmatrix(0, column) : accumulated});
        }
    }
}

void transpose(MatrixView source, int64_t rowCount, int64_t columnCount, float* destination,
               int64_t destinationStride) {
    const ArgumentChecker checker("transpose");
    checker.checkEqual("source.columnStride", source.columnStride, 1);
    checker.checkRange("destinationStride", destinationStride, rowCount);
    transposeKernel(source, rowCount, columnCount, destination, destinationStride);
}

}  // namespace itsrec::ops
