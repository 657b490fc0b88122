#include "ops/argument_checker.h"
#include "ops/gemm.h"
#include "ops/kernel.h"
#include "ops/ops.h"

namespace itsrec::ops {
namespace {

/// A block of table[indices] that fits in the L1 cache.
struct GatherBlock {
    static constexpr int64_t maxRows = 48;
    static constexpr int64_t maxColumns = 96;

    int64_t firstRow;
    int64_t rowCount;
    int64_t firstColumn;
    int64_t columnCount;
};

/// Copies each block of table[indices] to a buffer and computes the Gemm that makeGemm(block, bufferView) returns.
/// `table` does not fit in any cache, so the next block is prefetched between the row tiles of the current product.
void multiplyGatheredBlocks(const Tensor& table, const Tensor& indices, const auto& makeGemm) {
    const float* values = getFloatData(table);
    const int64_t* indexData = indices.const_data_ptr<int64_t>();
    const int64_t inFeatures = table.size(1);
    const auto makeBlock = [&](int64_t row, int64_t column) {
        return GatherBlock{row, std::min(GatherBlock::maxRows, indices.numel() - row), column,
                           std::min(GatherBlock::maxColumns, inFeatures - column)};
    };
    const auto getRowData = [&](const GatherBlock& block, int64_t row) {
        return values + (indexData[block.firstRow + row] * inFeatures) + block.firstColumn;
    };
    std::vector<float> buffer(GatherBlock::maxRows * GatherBlock::maxColumns);
    for (GatherBlock block = makeBlock(0, 0), nextBlock{}; block.rowCount > 0; block = nextBlock) {
        const int64_t end = block.firstColumn + block.columnCount;
        nextBlock = end < inFeatures ? makeBlock(block.firstRow, end) : makeBlock(block.firstRow + block.rowCount, 0);
        for (int64_t row = 0; row < block.rowCount; ++row)
            std::copy_n(getRowData(block, row), block.columnCount, &buffer[row * GatherBlock::maxColumns]);

        const Gemm gemm = makeGemm(block, MatrixView{buffer.data(), GatherBlock::maxColumns});
        for (int64_t rowOffset = 0, prefetchedRows = 0; rowOffset < gemm.m; rowOffset += Gemm::tileRows) {
            for (; prefetchedRows < nextBlock.rowCount &&
                   prefetchedRows * gemm.m < (rowOffset + Gemm::tileRows) * nextBlock.rowCount;
                 ++prefetchedRows) {
                // Rows are not aligned to cache lines, so the extra float covers the last partial line.
                prefetch(getRowData(nextBlock, prefetchedRows), nextBlock.columnCount + 1);
            }
            gemm.sliceRows(rowOffset, std::min(Gemm::tileRows, gemm.m - rowOffset)).compute();
        }
    }
}

struct GatherMatmulFunction : torch::autograd::Function<GatherMatmulFunction> {
    static Tensor forward(AutogradContext* context, const Tensor& table, const Tensor& indices, const Tensor& weight) {
        const int64_t outFeatures = weight.size(1);
        Tensor output = at::empty({indices.numel(), outFeatures});
        multiplyGatheredBlocks(table, indices, [&](const GatherBlock& block, MatrixView values) {
            float* destination = getFloatData(output) + (block.firstRow * outFeatures);
            return Gemm{.m = block.rowCount,
                        .n = outFeatures,
                        .k = block.columnCount,
                        .a = values,
                        .b = {getFloatData(weight) + (block.firstColumn * outFeatures), outFeatures},
                        .c = destination,
                        .ldc = outFeatures,
                        .bias = block.firstColumn > 0 ? MatrixView{destination, outFeatures} : MatrixView()};
        });
        context->save_for_backward({table, indices});
        return output;
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradOutputs) {
        const variable_list saved = context->get_saved_variables();
        const Tensor gradOutput = gradOutputs[0].contiguous();
        const int64_t outFeatures = gradOutput.size(1);
        const Tensor gradWeight = at::zeros({saved[0].size(1), outFeatures});
        multiplyGatheredBlocks(saved[0], saved[1], [&](const GatherBlock& block, MatrixView values) {
            float* destination = getFloatData(gradWeight) + (block.firstColumn * outFeatures);
            return Gemm{.m = block.columnCount,
                        .n = outFeatures,
                        .k = block.rowCount,
                        .a = values.transpose(),
                        .b = {getFloatData(gradOutput) + (block.firstRow * outFeatures), outFeatures},
                        .c = destination,
                        .ldc = outFeatures,
                        .bias = {destination, outFeatures}};
        });
        return {Tensor(), Tensor(), gradWeight};
    }
};

}  // namespace

Tensor gatherMatmul(const Tensor& table, const Tensor& indices, const Tensor& weight) {
    ArgumentChecker checker("gatherMatmul");
    checker.checkContiguousFloatTensor("table", table, {ArgumentChecker::anySize, ArgumentChecker::anySize});
    checker.checkNoGradient("table", table);
    checker.checkIndexTensor("indices", indices, {ArgumentChecker::anySize}, table.size(0));
    checker.checkContiguousFloatTensor("weight", weight, {table.size(1), ArgumentChecker::anySize});
    return table.is_cpu() ? GatherMatmulFunction::apply(table, indices, weight)
                          : reference::gatherMatmul(table, indices, weight);
}

Tensor reference::gatherMatmul(const Tensor& table, const Tensor& indices, const Tensor& weight) {
    return table.index_select(0, indices).mm(weight);
}

}  // namespace itsrec::ops
