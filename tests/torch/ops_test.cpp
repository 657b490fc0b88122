#include "ops/ops.h"

#include <torch/csrc/autograd/autograd.h>

#include "ops/gemm.h"
#include "ops/int8_linear.h"
#include "support/suite.h"
#include "util/random.h"

namespace itsrec::test {

class OpsTest : public QObject {
    Q_OBJECT

    using KernelCall = std::function<void()>;

    /// Returns whether `actual` and `expected` are close, and so are their vector-Jacobian products with respect to
    /// `inputs`, for one random output gradient.
    static bool areOutputsAndGradientsClose(const Tensor& actual, const Tensor& expected,
                                            const std::vector<Tensor>& inputs) {
        const Tensor gradOutput = at::randn_like(expected);
        const auto actualGradients = torch::autograd::grad({actual}, inputs, {gradOutput});
        const auto expectedGradients = torch::autograd::grad({expected}, inputs, {gradOutput});
        const auto isClose = [](const Tensor& a, const Tensor& b) { return at::allclose(a, b, 1e-4, 1e-4); };
        return isClose(actual, expected) && std::ranges::equal(actualGradients, expectedGradients, isClose);
    }

    static Tensor makeRandomVariable(at::IntArrayRef shape) { return at::randn(shape).requires_grad_(); }

    static Tensor makeDropoutMask(uint64_t seed) {
        return ops::dropout(at::ones({400, 64}), {}, 0.3, hashCombine(seed));
    }

    static Tensor makeInputWithNan() {
        Tensor input = at::ones({2, 8});
        input[1][3].fill_(std::numeric_limits<float>::quiet_NaN());
        return input;
    }

    /// The sizes cover scalar tails, whole SIMD vectors, and more than one GEMM panel.
    static void addHiddenSizeRows() {
        QTest::addColumn<int>("hiddenSize");
        for (const int hiddenSize : {5, 50, 64, 200}) QTest::addRow("%d", hiddenSize) << hiddenSize;
    }

    /// Adds a row in which `call` must throw std::invalid_argument with `expectedMessage`, which is also the data tag.
    static void addErrorRow(const char* expectedMessage, const KernelCall& call) {
        QTest::newRow(expectedMessage) << call;
    }

    /// The meta device has no storage, and serves as a second device on a machine without a GPU.
    static Tensor makeMetaTensor(at::IntArrayRef shape) { return at::empty(shape, at::kMeta); }

    static void addLayerErrorRows() {
        const Tensor input = at::ones({4, 8});
        const Tensor weight = at::ones({8, 3});
        const Tensor bias = at::ones({3});
        addErrorRow("linear: expected input to have dtype Float, got Double.",
                    [=] { ops::linear(input.to(at::kDouble), weight, bias, false); });
        addErrorRow("linear: expected input to have shape [*, *], got [8].",
                    [=] { ops::linear(input[0], weight, bias, false); });
        addErrorRow("linear: expected weight to have shape [8, *], got [7, 3].",
                    [=] { ops::linear(input, at::ones({7, 3}), bias, false); });
        addErrorRow("linear: expected weight to be contiguous, got strides [1, 8].",
                    [=] { ops::linear(input, at::ones({3, 8}).t(), bias, false); });
        addErrorRow("linear: expected weight to be on device cpu, got meta.",
                    [=] { ops::linear(input, makeMetaTensor({8, 3}), bias, false); });
        addErrorRow("linear: expected bias to have shape [3], got [2].",
                    [=] { ops::linear(input, weight, at::ones({2}), false); });
        addErrorRow("linear: expected bias to be defined, got an undefined tensor.",
                    [=] { ops::linear(input, weight, {}, false); });

        const Tensor normParameter = at::ones({8});
        addErrorRow("layerNorm: expected input to have shape [*, *], got [1, 4, 8].",
                    [=] { ops::layerNorm(input.unsqueeze(0), normParameter, normParameter); });
        addErrorRow("layerNorm: expected weight to have shape [8], got [3].",
                    [=] { ops::layerNorm(input, bias, normParameter); });
        addErrorRow("layerNorm: expected bias to be contiguous, got strides [0].",
                    [=] { ops::layerNorm(input, normParameter, at::ones({1}).expand({8})); });

        addErrorRow("gelu: expected input to have dtype Float, got BFloat16.",
                    [=] { ops::gelu(input.to(at::kBFloat16)); });
        addErrorRow("gelu: expected input to have requires_grad=false, got true.",
                    [] { ops::gelu(makeRandomVariable({4})); });

        addErrorRow("dropout: expected input to have dtype Float, got Half.",
                    [=] { ops::dropout(input.to(at::kHalf), {}, 0.5, 1); });
        addErrorRow("dropout: expected residual to have shape [4, 8], got [8].",
                    [=] { ops::dropout(input, input[0], 0.5, 1); });
        addErrorRow("dropout: expected rate to be in [0, 1), got 1.", [=] { ops::dropout(input, {}, 1, 1); });
        addErrorRow("dropout: expected rate to be in [0, 1), got -0.5.", [=] { ops::dropout(input, {}, -0.5, 1); });
        addErrorRow("dropout: expected input.numel() to be in [0, 4294967295], got 4294967296.",
                    [] { ops::dropout(at::ones({1}).expand({int64_t{1} << 32}), {}, 0.5, 1); });

        addErrorRow("Int8Linear: expected weight to be on device cpu, got meta.",
                    [=] { ops::Int8Linear(makeMetaTensor({3, 8}), bias); });
        addErrorRow("Int8Linear: expected bias to have shape [8], got [3].", [=] { ops::Int8Linear(weight, bias); });
        addErrorRow("Int8Linear: expected input to have shape [*, 3], got [4, 8].",
                    [=] { ops::Int8Linear(weight, normParameter)(input); });
        addErrorRow("Int8Linear: expected input to be on device cpu, got meta.",
                    [=] { ops::Int8Linear(weight, normParameter)(makeMetaTensor({4, 3})); });
    }

    static void addIndexingErrorRows() {
        const Tensor table = at::ones({4, 8});
        const Tensor indices = at::arange(4);
        addErrorRow("gather: expected indices to have dtype Long, got Int.",
                    [=] { ops::gather(table, indices.to(at::kInt)); });
        addErrorRow("gather: expected indices to have values in [0, 4), got 4.",
                    [=] { ops::gather(table, indices + 1); });
        addErrorRow("gather: expected indices to be contiguous, got strides [2].",
                    [=] { ops::gather(table, indices.slice(0, 0, 4, 2)); });

        addErrorRow("scatterAdd: expected table to be contiguous, got strides [1, 4].",
                    [=] { ops::scatterAdd(at::ones({8, 4}).t(), indices, table); });
        addErrorRow("scatterAdd: expected indices to have values in [0, 4), got -1.",
                    [=] { ops::scatterAdd(table, indices - 1, table); });
        addErrorRow("scatterAdd: expected values to have shape [4, 8], got [3, 8].",
                    [=] { ops::scatterAdd(table, indices, at::ones({3, 8})); });

        const Tensor weight = at::ones({8, 3});
        addErrorRow("gatherMatmul: expected table to have requires_grad=false, got true.",
                    [=] { ops::gatherMatmul(makeRandomVariable({4, 8}), indices, weight); });
        addErrorRow("gatherMatmul: expected indices to have values in [0, 4), got 4.",
                    [=] { ops::gatherMatmul(table, indices + 1, weight); });
        addErrorRow("gatherMatmul: expected indices to be on device cpu, got meta.",
                    [=] { ops::gatherMatmul(table, makeMetaTensor({4}), weight); });
        addErrorRow("gatherMatmul: expected weight to have shape [8, *], got [4, 8].",
                    [=] { ops::gatherMatmul(table, indices, table); });

        addErrorRow("computePairScores: expected items to have shape [*, 8], got [8, 3].",
                    [=] { ops::computePairScores(table, weight, indices.view({1, 4})); });
        addErrorRow("computePairScores: expected indices to have shape [*, 4], got [2, 2].",
                    [=] { ops::computePairScores(table, table, indices.view({2, 2})); });
        addErrorRow("computePairScores: expected indices to have values in [0, 3), got 3.",
                    [=] { ops::computePairScores(table, at::ones({3, 8}), indices.view({1, 4})); });
    }

    static void addSequenceErrorRows() {
        const Tensor input = at::ones({4, 12});
        addErrorRow("attention: expected qkv to have dtype Float, got Double.",
                    [=] { ops::attention(input.to(at::kDouble), {.offsets = {0, 4}}); });
        addErrorRow("attention: expected headCount to be at least 1, got 0.",
                    [=] { ops::attention(input, {.offsets = {0, 4}, .headCount = 0}); });
        addErrorRow("attention: expected qkv.size(1) to be a positive multiple of 3 * headCount = 9, got 12.",
                    [=] { ops::attention(input, {.offsets = {0, 4}, .headCount = 3}); });
        addErrorRow("attention: expected offsets.size() to be at least 1, got 0.", [=] { ops::attention(input, {}); });
        addErrorRow("attention: expected offsets.front() to be 0, got 1.",
                    [=] { ops::attention(input, {.offsets = {1, 4}}); });
        addErrorRow("attention: expected offsets to be non-decreasing, got 2 after 3.",
                    [=] { ops::attention(input, {.offsets = {0, 3, 2, 4}}); });
        addErrorRow("attention: expected offsets.back() to be in [0, 4], got 5.",
                    [=] { ops::attention(input, {.offsets = {0, 5}}); });

        addErrorRow("exponentialMovingAverage: expected input to have shape [*, *], got [12].",
                    [=] { ops::exponentialMovingAverage(input[0], {0, 12}, 0.5); });
        addErrorRow("exponentialMovingAverage: expected offsets.back() to be 4, got 3.",
                    [=] { ops::exponentialMovingAverage(input, {0, 3}, 0.5); });
        addErrorRow("exponentialMovingAverage: expected decay to be in [0, 1], got 1.5.",
                    [=] { ops::exponentialMovingAverage(input, {0, 4}, 1.5); });
    }

    static void addSampledSoftmaxErrorRows() {
        static constexpr std::array<int32_t, 1> outOfRangeNegatives{3};
        const auto addRow = [](const char* expectedMessage,
                               const std::function<void(ops::SampledSoftmaxArgs&)>& modifyArgs) {
            ops::SampledSoftmaxArgs args{.negativeCount = 3, .targets = {3, 3}, .excludedNegatives = {{}, {}}};
            modifyArgs(args);
            addErrorRow(expectedMessage, [=] { ops::sampledSoftmaxLoss(at::ones({2, 8}), at::ones({4, 8}), args); });
        };
        addErrorRow("sampledSoftmaxLoss: expected items to have shape [*, 8], got [4, 7].",
                    [] { ops::sampledSoftmaxLoss(at::ones({2, 8}), at::ones({4, 7}), {}); });
        addRow("sampledSoftmaxLoss: expected negativeCount to be in [1, 4], got 5.",
               [](auto& args) { args.negativeCount = 5; });
        addRow("sampledSoftmaxLoss: expected targets.size() to be 2, got 1.",
               [](auto& args) { args.targets.pop_back(); });
        addRow("sampledSoftmaxLoss: expected targets to have values in [0, 4), got 4.",
               [](auto& args) { args.targets[1] = 4; });
        addRow("sampledSoftmaxLoss: expected excludedNegatives.size() to be 2, got 0.",
               [](auto& args) { args.excludedNegatives.clear(); });
        addRow("sampledSoftmaxLoss: expected excludedNegatives to have values in [0, 3), got 3.",
               [](auto& args) { args.excludedNegatives[1] = outOfRangeNegatives; });
        addRow("sampledSoftmaxLoss: expected logQCorrection.size() to be 3, got 1.",
               [](auto& args) { args.logQCorrection.push_back(0); });
    }

    static void addGemmErrorRows() {
        addErrorRow("gemm: expected k to be at least 0, got -1.", [] { ops::Gemm{.k = -1}.compute(); });
        addErrorRow("gemm: expected ldc to be at least 8, got 4.", [] { ops::Gemm{.n = 8, .ldc = 4}.compute(); });
        addErrorRow("gemm: expected b.columnStride to be 1, got 2.",
                    [] { ops::Gemm{.b = {.columnStride = 2}}.compute(); });
        addErrorRow("gemm: expected bias.columnStride to be 1, got 0.",
                    [] { ops::Gemm{.bias = {.columnStride = 0}}.compute(); });
        addErrorRow("gemm: expected laneCount to be 8 or 16, got 4.", [] { ops::Gemm{}.computeWithLanes(4); });
        addErrorRow("transpose: expected source.columnStride to be 1, got 2.",
                    [] { ops::transpose({.columnStride = 2}, 0, 0, nullptr, 0); });
        addErrorRow("transpose: expected destinationStride to be at least 8, got 4.",
                    [] { ops::transpose({}, 8, 0, nullptr, 4); });
    }

private Q_SLOTS:
    void init() { at::manual_seed(1); }

    void invalidArgumentThrows_data() {
        QTest::addColumn<KernelCall>("call");
        addLayerErrorRows();
        addIndexingErrorRows();
        addSequenceErrorRows();
        addSampledSoftmaxErrorRows();
        addGemmErrorRows();
    }

    void invalidArgumentThrows() {
        QFETCH(const KernelCall, call);
        QCOMPARE(captureErrorMessage<std::invalid_argument>(call), std::string(QTest::currentDataTag()));
    }

    void attentionMatchesReference_data() {
        QTest::addColumn<ops::AttentionShape>("shape");
        QTest::addColumn<int64_t>("headDim");
        Random random(1);
        for (int trial = 0; trial < 20; ++trial) {
            ops::AttentionShape shape{.offsets = {0}, .headCount = 1 + random.nextInt(3), .isCausal = trial % 2 == 0};
            for (int sequence = 0; sequence < 5; ++sequence)
                shape.offsets.push_back(shape.offsets.back() + 1 + random.nextInt(trial < 10 ? 9 : 120));
            const int64_t headDim = 1 + random.nextInt(20);
            QTest::addRow("%s %d", shape.isCausal ? "causal" : "bidirectional", trial) << shape << headDim;
        }
    }

    void attentionMatchesReference() {
        QFETCH(const ops::AttentionShape, shape);
        QFETCH(const int64_t, headDim);
        const Tensor qkv = makeRandomVariable({shape.offsets.back(), 3 * shape.headCount * headDim});
        QVERIFY(areOutputsAndGradientsClose(ops::attention(qkv, shape), ops::reference::attention(qkv, shape), {qkv}));
    }

    void attentionPaddingHasZeroOutputAndGradient() {
        const ops::AttentionShape shape{.offsets = {0, 3, 7}, .headCount = 2};
        const Tensor qkv = makeRandomVariable({40, 24});
        const Tensor expected = at::cat({ops::reference::attention(qkv, shape), at::zeros({33, 8})});
        QVERIFY(areOutputsAndGradientsClose(ops::attention(qkv, shape), expected, {qkv}));
    }

    void sampledSoftmaxLossMatchesReference_data() {
        QTest::addColumn<int>("predictionCount");
        QTest::addColumn<int>("negativeCount");
        QTest::addColumn<bool>("hasLogQCorrection");
        QTest::newRow("one prediction") << 1 << 200 << false;
        QTest::newRow("partial block") << 7 << 20 << true;
        QTest::newRow("several blocks") << 600 << 200 << true;
    }

    void sampledSoftmaxLossMatchesReference() {
        QFETCH(const int, predictionCount);
        QFETCH(const int, negativeCount);
        QFETCH(const bool, hasLogQCorrection);
        Random random(1);
        const std::vector<int32_t> interactedItems{0, 3};
        ops::SampledSoftmaxArgs args{.negativeCount = negativeCount};
        for (int negative = 0; hasLogQCorrection && negative < negativeCount; ++negative)
            args.logQCorrection.push_back(static_cast<float>(random.nextDouble()));
        for (int prediction = 0; prediction < predictionCount; ++prediction) {
            args.targets.push_back(random.nextInt(230));
            args.excludedNegatives.push_back(std::span(interactedItems).first(random.nextInt(3)));
        }
        const Tensor states = makeRandomVariable({predictionCount, 12});
        const Tensor items = makeRandomVariable({230, 12});
        QVERIFY(areOutputsAndGradientsClose(ops::sampledSoftmaxLoss(states, items, args),
                                            ops::reference::sampledSoftmaxLoss(states, items, args), {states, items}));
    }

    void gemmMatchesAddmm_data() {
        QTest::addColumn<int>("m");
        QTest::addColumn<int>("n");
        QTest::addColumn<int>("k");
        QTest::addColumn<int>("laneCount");
        const auto addRow = [](int m, int n, int k, int laneCount) {
            QTest::addRow("m=%d n=%d k=%d, %d lanes", m, n, k, laneCount) << m << n << k << laneCount;
        };
        Random random(1);
        for (int trial = 0; trial < 60; ++trial) {
            const auto m = static_cast<int>(1 + random.nextInt(20));
            const auto n = static_cast<int>(1 + random.nextInt(250));
            const auto k = static_cast<int>(1 + random.nextInt(250));
            addRow(m, n, k, trial % 2 == 0 ? 8 : 16);
        }
        addRow(7, 20, 0, 8);
    }

    void gemmMatchesAddmm() {
        QFETCH(const int, m);
        QFETCH(const int, n);
        QFETCH(const int, k);
        QFETCH(const int, laneCount);
        const Tensor transposedA = at::randn({k, m});
        const Tensor b = at::randn({k, n});
        const Tensor bias = at::randn({n});
        const Tensor c = at::zeros({m, n});
        const ops::Gemm gemm{.m = m,
                             .n = n,
                             .k = k,
                             .a = {transposedA.data_ptr<float>(), 1, m},
                             .b = {b.data_ptr<float>(), n},
                             .c = c.data_ptr<float>(),
                             .ldc = n,
                             .bias = {bias.data_ptr<float>(), 0}};
        gemm.computeWithLanes(laneCount);
        QVERIFY(at::allclose(c, at::addmm(bias, transposedA.t(), b), 1e-4, 1e-4));
    }

    void linearMatchesReference_data() {
        QTest::addColumn<int>("hiddenSize");
        QTest::addColumn<bool>("applyRelu");
        for (const int hiddenSize : {5, 50, 64, 200}) {
            QTest::addRow("%d", hiddenSize) << hiddenSize << false;
            QTest::addRow("%d with ReLU", hiddenSize) << hiddenSize << true;
        }
    }

    void linearMatchesReference() {
        QFETCH(const int, hiddenSize);
        QFETCH(const bool, applyRelu);
        const Tensor input = makeRandomVariable({107, hiddenSize});
        const Tensor weight = makeRandomVariable({hiddenSize, 19});
        const Tensor bias = makeRandomVariable({19});
        QVERIFY(areOutputsAndGradientsClose(ops::linear(input, weight, bias, applyRelu),
                                            ops::reference::linear(input, weight, bias, applyRelu),
                                            {input, weight, bias}));
    }

    void linearAcceptsNonContiguousInput() {
        const Tensor input = makeRandomVariable({8, 20});
        const Tensor weight = makeRandomVariable({8, 3});
        const Tensor bias = makeRandomVariable({3});
        QVERIFY(areOutputsAndGradientsClose(ops::linear(input.t(), weight, bias, false),
                                            ops::reference::linear(input.t(), weight, bias, false),
                                            {input, weight, bias}));
    }

    void gatherMatmulMatchesReference_data() { addHiddenSizeRows(); }

    void gatherMatmulMatchesReference() {
        QFETCH(const int, hiddenSize);
        const Tensor table = at::randn({107, hiddenSize});
        const Tensor indices = at::randint(107, {130}, at::kLong);
        const Tensor weight = makeRandomVariable({hiddenSize, 19});
        QVERIFY(areOutputsAndGradientsClose(ops::gatherMatmul(table, indices, weight),
                                            ops::reference::gatherMatmul(table, indices, weight), {weight}));
    }

    void pairScoresMatchReference_data() { addHiddenSizeRows(); }

    void pairScoresMatchReference() {
        QFETCH(const int, hiddenSize);
        const Tensor states = makeRandomVariable({107, hiddenSize});
        const Tensor items = makeRandomVariable({30, hiddenSize});
        const Tensor indices = at::randint(30, {2, 107}, at::kLong);
        QVERIFY(areOutputsAndGradientsClose(ops::computePairScores(states, items, indices),
                                            ops::reference::computePairScores(states, items, indices),
                                            {states, items}));
    }

    void layerNormMatchesReference_data() { addHiddenSizeRows(); }

    void layerNormMatchesReference() {
        QFETCH(const int, hiddenSize);
        const Tensor input = makeRandomVariable({107, hiddenSize});
        const Tensor weight = makeRandomVariable({hiddenSize});
        const Tensor bias = makeRandomVariable({hiddenSize});
        QVERIFY(areOutputsAndGradientsClose(ops::layerNorm(input, weight, bias),
                                            ops::reference::layerNorm(input, weight, bias), {input, weight, bias}));
    }

    void exponentialMovingAverageMatchesReference_data() { addHiddenSizeRows(); }

    void exponentialMovingAverageMatchesReference() {
        QFETCH(const int, hiddenSize);
        const Tensor input = makeRandomVariable({107, hiddenSize});
        const std::vector<int64_t> offsets{0, 1, 40, 107};
        QVERIFY(areOutputsAndGradientsClose(ops::exponentialMovingAverage(input, offsets, 0.6F),
                                            ops::reference::exponentialMovingAverage(input, offsets, 0.6F), {input}));
    }

    void geluMatchesLibTorch() {
        const Tensor input = at::linspace(-30, 30, 6001);
        QVERIFY(at::allclose(ops::gelu(input.clone()), at::gelu(input), 1e-6, 1e-6));
    }

    void int8LinearIsCloseToFp32() {
        const Tensor input = at::randn({40, 96}) + 3;
        const Tensor weight = at::randn({48, 96});
        const Tensor bias = at::randn({48});
        const Tensor expected = at::linear(input, weight, bias);
        QVERIFY(((ops::Int8Linear(weight, bias)(input) - expected).norm() / expected.norm()).item<double>() < 0.02);
    }

    void sampledSoftmaxLossPropagatesNan() {
        const ops::SampledSoftmaxArgs args{.negativeCount = 3, .targets = {3, 3}, .excludedNegatives = {{}, {}}};
        QVERIFY(ops::sampledSoftmaxLoss(makeInputWithNan(), at::ones({4, 8}), args).isnan().item<bool>());
    }

    void linearWithReluPropagatesNan() {
        QVERIFY(ops::linear(makeInputWithNan(), at::ones({8, 8}), at::ones({8}), true).isnan().any().item<bool>());
    }

    void gatherMatchesIndexSelect() {
        const Tensor table = makeRandomVariable({9, 13});
        const Tensor indices = at::randint(9, {40}, at::kLong);
        QVERIFY(areOutputsAndGradientsClose(ops::gather(table, indices), table.index_select(0, indices), {table}));
    }

    void dropoutMaskHasRequestedRateAndUnitMean() {
        const Tensor mask = makeDropoutMask(1);
        QVERIFY(std::abs(mask.eq(0).to(at::kFloat).mean().item<double>() - 0.3) < 0.01);
        QVERIFY(std::abs(mask.mean().item<double>() - 1) < 0.02);
    }

    void dropoutMaskIsUncorrelatedAcrossSeedsAndElements() {
        const Tensor mask = makeDropoutMask(1);
        QVERIFY(std::abs((mask * makeDropoutMask(2)).mean().item<double>() - 1) < 0.03);
        QVERIFY(std::abs((mask * mask.roll(1)).mean().item<double>() - 1) < 0.03);
    }

    void dropoutUsesSameMaskInForwardAndBackward() {
        const Tensor input = makeRandomVariable({400, 64});
        const Tensor residual = makeRandomVariable({400, 64});
        QVERIFY(areOutputsAndGradientsClose(ops::dropout(input, residual, 0.3, hashCombine(1)),
                                            residual + (input * makeDropoutMask(1)), {input, residual}));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(OpsTest)
#include "ops_test.moc"
