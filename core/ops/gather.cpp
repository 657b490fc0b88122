#include "ops/argument_checker.h"
#include "ops/kernel.h"
#include "ops/ops.h"

namespace itsrec::ops {
namespace {

ITSREC_VECTORISED void scatterAddKernel(float* table, std::span<const int64_t> indices, const float* values,
                                        int64_t embeddingDim) {
    for (const int64_t row : indices) {
        axpy(table + (row * embeddingDim), values, 1, embeddingDim);
        values += embeddingDim;
    }
}

struct GatherFunction : torch::autograd::Function<GatherFunction> {
    static Tensor forward(AutogradContext* context, const Tensor& table, const Tensor& indices) {
        context->save_for_backward({indices});
        context->saved_data["rowCount"] = table.size(0);
        return table.index_select(0, indices);
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradOutputs) {
        const Tensor gradTable =
            at::zeros({context->saved_data["rowCount"].toInt(), gradOutputs[0].size(1)}, gradOutputs[0].options());
        scatterAdd(gradTable, context->get_saved_variables()[0], gradOutputs[0]);
        return {gradTable, Tensor()};
    }
};

}  // namespace

Tensor gather(const Tensor& table, const Tensor& indices) {
    ArgumentChecker checker("gather");
    checker.checkFloatTensor("table", table, {ArgumentChecker::anySize, ArgumentChecker::anySize});
    checker.checkIndexTensor("indices", indices, {ArgumentChecker::anySize}, table.size(0));
    return GatherFunction::apply(table, indices);
}

void scatterAdd(const Tensor& table, const Tensor& indices, const Tensor& values) {
    ArgumentChecker checker("scatterAdd");
    checker.checkContiguousFloatTensor("table", table, {ArgumentChecker::anySize, ArgumentChecker::anySize});
    checker.checkIndexTensor("indices", indices, {ArgumentChecker::anySize}, table.size(0));
    checker.checkFloatTensor("values", values, {indices.size(0), table.size(1)});
    if (!table.is_cpu()) {
        // Unlike index_add_, index_put_ is deterministic on CUDA.
        table.index_put_({indices}, values, /*accumulate=*/true);
        return;
    }
    scatterAddKernel(table.data_ptr<float>(), {indices.data_ptr<int64_t>(), static_cast<size_t>(indices.numel())},
                     values.contiguous().data_ptr<float>(), table.size(1));
}

}  // namespace itsrec::ops
