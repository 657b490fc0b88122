// Compares ops::Gemm with LibTorch and with MKL's cblas_sgemm on one thread, for the matrix shapes of training and
// ranking, and prints a Markdown table. The exit status is 1 if any result differs from a float64 reference.
//
// Usage: cmake --build build --target gemm_bench && build/bin/gemm_bench

#include "ops/gemm.h"

#include <c10/core/InferenceMode.h>
#include <dlfcn.h>

#include <array>
#include <functional>

#include "ops/device.h"
#include "ops/ops.h"
#include "util/platform.h"
#include "util/strings.h"
#include "util/task_context.h"

namespace itsrec {
namespace {

constexpr int64_t hiddenSize = 64;
constexpr int64_t shardTokenCount = 900;
constexpr int64_t negativeCount = 512;
constexpr int64_t shardItemCount = 1300;  ///< The distinct items of a shard: its negatives, inputs and targets.
constexpr int64_t catalogItemCount = 12'000;

constexpr int repeatCount = 12;
constexpr double minSampleSeconds = 0.01;
constexpr double maxRelativeError = 1e-5;

enum class BiasMode : uint8_t { None, BroadcastRow, Accumulate };

/// The product C = bias + A @ B, with A: [m, k] and B: [k, n]. A transposed operand is stored column-major.
struct GemmShape {
    int64_t m = 0;
    int64_t n = 0;
    int64_t k = 0;
    bool transposeA = false;
    bool transposeB = false;
    BiasMode biasMode = BiasMode::None;
};

/// Three implementations of one product: ours, LibTorch's and MKL's. Each stores the result in its argument.
struct BenchmarkCase {
    std::string name;
    GemmShape shape;
    Tensor initialOutput;
    Tensor expectedOutput;  ///< Computed in float64.
    std::array<std::function<void(Tensor&)>, 3> implementations;
};

/// Returns a function of the MKL that LibTorch has loaded. The environment does not include MKL's headers.
template <typename Function>
Function* findMklFunction(const char* name) {
    void* address = dlsym(RTLD_DEFAULT, name);
    if (address == nullptr) throw RuntimeError("Symbol {} was not found: LibTorch must be linked with MKL.", name);
    return reinterpret_cast<Function*>(address);
}

std::string getMklVersion() {
    std::array<char, 256> version{};
    findMklFunction<void(char*, int)>("MKL_Get_Version_String")(version.data(), version.size() - 1);
    return std::string(trimWhitespace(version.data()));
}

/// Computes c = a @ b + beta * c with cblas_sgemm.
void callSgemm(const GemmShape& shape, const Tensor& a, const Tensor& b, float beta, const Tensor& c) {
    using Sgemm = void(int layout, int transA, int transB, int m, int n, int k, float alpha, const float* a, int lda,
                       const float* b, int ldb, float beta, float* c, int ldc);
    constexpr int cblasRowMajor = 101;
    constexpr int cblasNoTrans = 111;
    constexpr int cblasTrans = 112;
    static Sgemm* const sgemm = findMklFunction<Sgemm>("cblas_sgemm");
    const auto m = static_cast<int>(shape.m);
    const auto n = static_cast<int>(shape.n);
    const auto k = static_cast<int>(shape.k);
    sgemm(cblasRowMajor, shape.transposeA ? cblasTrans : cblasNoTrans, shape.transposeB ? cblasTrans : cblasNoTrans, m,
          n, k, 1, a.const_data_ptr<float>(), shape.transposeA ? m : k, b.const_data_ptr<float>(),
          shape.transposeB ? k : n, beta, c.data_ptr<float>(), n);
}

ops::MatrixView makeMatrixView(const Tensor& matrix) {
    return {matrix.const_data_ptr<float>(), matrix.stride(0), matrix.stride(1)};
}

Tensor makeRandomMatrix(int64_t rowCount, int64_t columnCount, bool isColumnMajor) {
    return isColumnMajor ? at::randn({columnCount, rowCount}).t() : at::randn({rowCount, columnCount});
}

/// ops::Gemm requires a row-major B, so its time includes the transpose of a column-major B, as in the kernels.
BenchmarkCase makeGemmCase(std::string name, const GemmShape& shape) {
    const Tensor a = makeRandomMatrix(shape.m, shape.k, shape.transposeA);
    const Tensor b = makeRandomMatrix(shape.k, shape.n, shape.transposeB);
    const Tensor rowMajorB = shape.transposeB ? at::empty({shape.k, shape.n}) : b;
    const Tensor bias = at::randn({shape.n});
    const Tensor initialOutput = at::randn({shape.m, shape.n});
    Tensor expectedOutput = a.to(at::kDouble).mm(b.to(at::kDouble));
    if (shape.biasMode == BiasMode::BroadcastRow) expectedOutput += bias;
    if (shape.biasMode == BiasMode::Accumulate) expectedOutput += initialOutput;

    const auto runOurs = [=](Tensor& c) {
        if (shape.transposeB)
            ops::transpose(makeMatrixView(b).transpose(), shape.n, shape.k, rowMajorB.data_ptr<float>(), shape.n);
        ops::Gemm gemm{.m = shape.m,
                       .n = shape.n,
                       .k = shape.k,
                       .a = makeMatrixView(a),
                       .b = makeMatrixView(rowMajorB),
                       .c = c.data_ptr<float>(),
                       .ldc = shape.n};
        if (shape.biasMode == BiasMode::BroadcastRow) gemm.bias = {bias.const_data_ptr<float>(), 0};
        if (shape.biasMode == BiasMode::Accumulate) gemm.bias = {gemm.c, gemm.ldc};
        gemm.compute();
    };
    const auto runLibTorch = [=](Tensor& c) {
        if (shape.biasMode == BiasMode::None) {
            at::mm_out(c, a, b);
        } else {
            at::addmm_out(c, shape.biasMode == BiasMode::Accumulate ? c : bias, a, b);
        }
    };
    const auto runMkl = [=](Tensor& c) {
        if (shape.biasMode == BiasMode::BroadcastRow) {
            const float* biasData = bias.const_data_ptr<float>();
            float* outputData = c.data_ptr<float>();
            for (int64_t row = 0; row < shape.m; ++row) std::copy_n(biasData, shape.n, outputData + (row * shape.n));
        }
        callSgemm(shape, a, b, shape.biasMode == BiasMode::None ? 0 : 1, c);
    };
    return {.name = std::move(name),
            .shape = shape,
            .initialOutput = initialOutput,
            .expectedOutput = expectedOutput,
            .implementations = {runOurs, runLibTorch, runMkl}};
}

/// The forward pass of the text projection. ops::gatherMatmul fuses the gather; the libraries need index_select first.
BenchmarkCase makeGatherMatmulCase(int64_t featureDim) {
    const GemmShape shape{.m = shardItemCount, .n = hiddenSize, .k = featureDim};
    const Tensor table = at::randn({catalogItemCount, featureDim});
    const Tensor indices = at::randperm(catalogItemCount).narrow(0, 0, shardItemCount);
    const Tensor weight = at::randn({featureDim, hiddenSize});
    const auto runOurs = [=](Tensor& c) { c = ops::gatherMatmul(table, indices, weight); };
    const auto runLibTorch = [=](Tensor& c) { at::mm_out(c, table.index_select(0, indices), weight); };
    const auto runMkl = [=](Tensor& c) { callSgemm(shape, table.index_select(0, indices), weight, 0, c); };
    return {.name = "Text projection, forward with gather",
            .shape = shape,
            .initialOutput = at::zeros({shape.m, shape.n}),
            .expectedOutput = table.index_select(0, indices).to(at::kDouble).mm(weight.to(at::kDouble)),
            .implementations = {runOurs, runLibTorch, runMkl}};
}

/// The scores of a block of queries for all items. ops::Gemm multiplies by panels of 96 item embeddings that were
/// transposed in advance, as the network scorer does; each library computes the product in one call.
BenchmarkCase makeRankingCase(int64_t queryCount, int64_t itemCount) {
    constexpr int64_t itemsPerPanel = 96;
    const GemmShape shape{.m = queryCount, .n = itemCount, .k = hiddenSize, .transposeB = true};
    const Tensor states = at::randn({queryCount, hiddenSize});
    const Tensor transposedItems = makeRandomMatrix(hiddenSize, itemCount, true);
    std::vector<Tensor> panels;
    for (const Tensor& panel : transposedItems.split(itemsPerPanel, 1)) panels.push_back(panel.contiguous());
    const auto runOurs = [=](Tensor& c) {
        ops::Gemm gemm{
            .m = queryCount, .k = hiddenSize, .a = makeMatrixView(states), .c = c.data_ptr<float>(), .ldc = itemCount};
        for (const Tensor& panel : panels) {
            gemm.n = panel.size(1);
            gemm.b = makeMatrixView(panel);
            gemm.compute();
            gemm.c += gemm.n;
        }
    };
    const auto runLibTorch = [=](Tensor& c) { at::mm_out(c, states, transposedItems); };
    const auto runMkl = [=](Tensor& c) { callSgemm(shape, states, transposedItems, 0, c); };
    return {.name = "Ranking",
            .shape = shape,
            .initialOutput = at::zeros({shape.m, shape.n}),
            .expectedOutput = states.to(at::kDouble).mm(transposedItems.to(at::kDouble)),
            .implementations = {runOurs, runLibTorch, runMkl}};
}

std::vector<BenchmarkCase> makeBenchmarkCases() {
    std::vector<BenchmarkCase> cases;
    const auto addCase = [&](std::string name, const GemmShape& shape) {
        cases.push_back(makeGemmCase(std::move(name), shape));
    };
    for (const int64_t outFeatures : {hiddenSize, 3 * hiddenSize}) {
        const std::string layer = outFeatures == hiddenSize ? "Linear" : "QKV projection";
        addCase(layer + ", forward",
                {.m = shardTokenCount, .n = outFeatures, .k = hiddenSize, .biasMode = BiasMode::BroadcastRow});
        addCase(layer + ", input gradient",
                {.m = shardTokenCount, .n = hiddenSize, .k = outFeatures, .transposeB = true});
        addCase(layer + ", weight gradient",
                {.m = hiddenSize, .n = outFeatures, .k = shardTokenCount, .transposeA = true});
    }
    addCase("Attention scores, one head", {.m = 16, .n = 16, .k = hiddenSize / 2, .transposeB = true});

    // The sampled softmax kernel processes blocks of 64 states. A library implementation would process the whole shard.
    for (const int64_t stateCount : {int64_t{64}, shardTokenCount}) {
        const std::string prefix =
            stateCount == shardTokenCount ? "Sampled softmax, shard, " : "Sampled softmax, block, ";
        addCase(prefix + "logits", {.m = negativeCount,
                                    .n = stateCount,
                                    .k = hiddenSize,
                                    .transposeB = true,
                                    .biasMode = BiasMode::Accumulate});
        addCase(prefix + "state gradient", {.m = stateCount,
                                            .n = hiddenSize,
                                            .k = negativeCount,
                                            .transposeA = true,
                                            .biasMode = BiasMode::Accumulate});
        addCase(prefix + "item gradient",
                {.m = negativeCount, .n = hiddenSize, .k = stateCount, .biasMode = BiasMode::Accumulate});
    }

    // These are the feature dimensions of three text fields with TF-IDF + SVD and with BERT-base.
    for (const int64_t featureDim : {3 * 256, 3 * 768}) {
        cases.push_back(makeGatherMatmulCase(featureDim));
        addCase("Text projection, weight gradient without gather",
                {.m = featureDim, .n = hiddenSize, .k = shardItemCount, .transposeA = true});
    }

    // Ranking uses blocks of 48 to 240 queries, depending on the catalogue size.
    cases.push_back(makeRankingCase(240, 2000));
    cases.push_back(makeRankingCase(48, catalogItemCount));
    return cases;
}

/// Returns the largest relative error, in the Frobenius norm, of the implementations of `benchmarkCase`.
/// Throws RuntimeError if one exceeds maxRelativeError.
double verifyResults(const BenchmarkCase& benchmarkCase) {
    constexpr std::array implementationNames{"ops::Gemm", "LibTorch", "MKL"};
    const Tensor& expected = benchmarkCase.expectedOutput;
    double maxError = 0;
    for (size_t index = 0; index < implementationNames.size(); ++index) {
        Tensor output = benchmarkCase.initialOutput.clone();
        benchmarkCase.implementations[index](output);
        const auto error = ((output - expected).norm() / expected.norm()).item<double>();
        if (std::isnan(error) || error > maxRelativeError) {
            throw RuntimeError("{}: expected {} to have a relative error of at most {}, got {}.", benchmarkCase.name,
                               implementationNames[index], maxRelativeError, error);
        }
        maxError = std::max(maxError, error);
    }
    return maxError;
}

/// Returns the best GFLOP/s of each implementation. Their samples are interleaved, so that changes in clock frequency
/// or machine load affect all of them equally.
std::array<double, 3> measureGflops(const BenchmarkCase& benchmarkCase) {
    const GemmShape& shape = benchmarkCase.shape;
    const int64_t flopsPerCall = 2 * shape.m * shape.n * shape.k;
    const int64_t callsPerClockRead = std::max<int64_t>(1, 4'000'000 / flopsPerCall);
    Tensor output = benchmarkCase.initialOutput.clone();
    std::array<double, 3> maxGflops{};
    for (int repeat = 0; repeat < repeatCount; ++repeat) {
        for (size_t index = 0; index < maxGflops.size(); ++index) {
            const Stopwatch stopwatch;
            int64_t callCount = 0;
            while (stopwatch.getElapsedSeconds() < minSampleSeconds || callCount == 0) {
                for (int64_t call = 0; call < callsPerClockRead; ++call) benchmarkCase.implementations[index](output);
                callCount += callsPerClockRead;
            }
            const double gflops = static_cast<double>(callCount * flopsPerCall) / stopwatch.getElapsedSeconds() / 1e9;
            maxGflops[index] = std::max(maxGflops[index], gflops);
        }
    }
    return maxGflops;
}

void runBenchmark() {
    const c10::InferenceMode inferenceMode;
    setThreadCount(1);
    at::manual_seed(1);
    fmt::print("GFLOP/s on one thread, best of {} samples. AVX-512: {}. {}\n\n", repeatCount,
               hasAvx512Support() ? "yes" : "no", getMklVersion());
    fmt::print("| Product | m | n | k | Ours | LibTorch | MKL | Ours / LibTorch | Ours / MKL |\n");
    fmt::print("|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    double maxError = 0;
    for (const BenchmarkCase& benchmarkCase : makeBenchmarkCases()) {
        maxError = std::max(maxError, verifyResults(benchmarkCase));
        const auto [ours, libTorch, mkl] = measureGflops(benchmarkCase);
        const GemmShape& shape = benchmarkCase.shape;
        fmt::print("| {} | {} | {} | {} | {:.1f} | {:.1f} | {:.1f} | {:.2f} | {:.2f} |\n", benchmarkCase.name, shape.m,
                   shape.n, shape.k, ours, libTorch, mkl, ours / libTorch, ours / mkl);
    }
    fmt::print("\nMaximum relative error against float64: {:.1e}\n", maxError);
}

}  // namespace
}  // namespace itsrec

int main() {
    try {
        itsrec::runBenchmark();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
