#include "train/adam.h"

#include "support/suite.h"

namespace itsrec::test {

class AdamTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void lazyAdamMatchesDenseAdam() {
        at::manual_seed(1);
        std::array<Parameters, 2> parameterSets{Parameters(1, at::kCPU), Parameters(1, at::kCPU)};
        for (Parameters& parameters : parameterSets) {
            parameters.addEmbedding("rows", 2000, 13, 1);
            parameters.addNormal("dense", {5}, 1);
        }
        Adam lazyAdam(parameterSets[0], 0.01, 2);
        Adam referenceAdam(parameterSets[1], 0.01, 2);
        // The row distribution is skewed: some rows have no gradient for hundreds of steps, and some never have one.
        for (int step = 0; step < 700; ++step) {
            const std::vector<Tensor> values{at::randn({8, 13}), at::randn({8, 13}), at::randn({5}), at::randn({5})};
            const Tensor rows = (at::rand({2, 8}).pow(4) * 2000).to(at::kLong);
            const auto makeGradients = [&](const Parameters& parameters) {
                std::vector<Gradient> gradients;
                for (int index = 0; index < 4; ++index)
                    gradients.push_back({parameters.getAll()[index / 2].value, values[index].clone(),
                                         index < 2 ? rows[index] : Tensor()});
                return gradients;
            };
            QVERIFY(at::allclose(lazyAdam.readRows(parameterSets[0].getAll()[0].value, rows[0]),
                                 parameterSets[1].getAll()[0].value.index({rows[0]}), 1e-4, 1e-4));
            // The scale keeps every gradient far above epsilon, near which deferred updates are approximate.
            const StepOptions options{.l2Penalty = step == 600 ? 0.1 : 0,
                                      .decoupledWeightDecay = step % 3 * 0.5,
                                      .gradientScale = 1000.0 * (1 + (step % 2))};
            const auto lazyGradients = makeGradients(parameterSets[0]);
            const auto referenceGradients = makeGradients(parameterSets[1]);
            lazyAdam.step(std::array{lazyGradients.data(), &lazyGradients[1], &lazyGradients[2], &lazyGradients[3]},
                          options);
            referenceAdam.referenceStep(std::array{referenceGradients.data(), &referenceGradients[1],
                                                   &referenceGradients[2], &referenceGradients[3]},
                                        options);
        }
        lazyAdam.flushDeferredUpdates();
        for (const int index : {0, 1})
            QVERIFY(at::allclose(parameterSets[0].getAll()[index].value, parameterSets[1].getAll()[index].value, 1e-4,
                                 1e-4));
        for (const auto& [name, moment] : lazyAdam.getStateDict())
            QVERIFY2(at::allclose(moment, referenceAdam.getStateDict().at(name), 1e-3, 1e-2), name.c_str());
    }

    void lazyAdamMatchesDenseAdamNearEpsilon() {
        std::array<double, 2> displacements{};
        for (const bool isLazy : {true, false}) {
            Parameters parameters(1, at::kCPU);
            const Tensor table = parameters.addEmbedding("rows", 2, 8, 1);
            const Tensor initialRow = table[0].clone();
            Adam adam(parameters, 0.01, 1);
            for (int step = 0; step < 200; ++step) {  // Row 0 has one gradient, in step 100.
                const Gradient gradient{table, at::full({1, 8}, 1e-6), toIndexTensor(std::array{step == 100 ? 0 : 1})};
                (adam.*(isLazy ? &Adam::step : &Adam::referenceStep))(std::array{&gradient}, {});
            }
            adam.flushDeferredUpdates();
            displacements.at(isLazy ? 0 : 1) = (initialRow - table[0]).mean().item<double>();
        }
        QVERIFY(displacements[1] > 0.01 && std::abs((displacements[0] / displacements[1]) - 1) < 0.02);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(AdamTest)
#include "adam_test.moc"
