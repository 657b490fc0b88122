#include <numeric>

#include "models/model_factory.h"
#include "support/fixtures.h"
#include "train/fit.h"
#include "train/loss_function.h"
#include "train/weight_ema.h"

namespace itsrec::test {

/// Compares the formulas of the models and the trainer with worked examples and independent computations.
class FormulasTest : public QObject {
    Q_OBJECT

    TempWorkspace m_tempWorkspace;
    /// Under leave-one-out the last two items are held out, so the warm items 1 to 8 have 8, 4, 2, 2, 1, 1, 1 and 1
    /// training users, 20 in all.
    const Dataset m_dataset = m_tempWorkspace
                                  .loadFromText(
                                      "a 1 2 3 9 10\nb 1 2 3 9 10\nc 1 2 4 9 10\nd 1 2 4 9 10\ne 1 5 9 10\nf 1 6 9 "
                                      "10\ng 1 7 9 10\nh 1 8 9 10\n")
                                  .dataset;
    const Split m_split{m_dataset, {SplitMethod::LeaveOneOut}};
    const Matrix m_noFeatures;

    /// Returns the probability that one draw selects `item` of m_dataset, if a quarter of the draws are by popularity.
    double computeSamplingProbability(ItemIndex item) const {
        const std::array userCounts{8, 4, 2, 2, 1, 1, 1, 1};
        return (0.25 * userCounts.at(std::stoi(m_dataset.itemIds[item]) - 1) / 20) + (0.75 / 8);
    }

    static RunConfig makeSampledSoftmaxConfig(const Strings& assignments = {}) {
        return parseRunConfig(
            makeSettings({"model.kind=sasrec", "device=cpu", "train.negatives=5", "train.popular_negatives=0.25"})
                .mergedWith(makeSettings(assignments)));
    }

    static ForwardContext makeTrainingContext(double dropoutRate) {
        return {dropoutRate, 1, [](const Tensor& table, const Tensor& rows) { return table.index_select(0, rows); }};
    }

    /// Returns the scores of all items under the Markov chain's formula, in double precision and from dense loops.
    static std::vector<double> computeExpectedTransitionScores(const Split& split,
                                                               const std::vector<ItemIndex>& history, double scale) {
        const int recentCount = std::min(10, static_cast<int>(history.size()));
        double weightSum = 0;
        for (int age = 0; age < recentCount; ++age) weightSum += std::pow(0.6, age);
        std::vector<double> scores;
        for (const int32_t count : split.popularity) scores.push_back(count > 0 ? -0.04 * std::log(count) : -1);
        for (int age = 0; age < recentCount; ++age) {
            std::vector<double> counts(scores.size());
            for (UserIndex user = 0; user < split.dataset.getUserCount(); ++user) {
                const std::span<const ItemIndex> items = split.getTrainingItems(user);
                for (size_t source = 0; source < items.size(); ++source) {
                    if (items[source] != history[history.size() - 1 - age]) continue;
                    for (size_t next = source + 1; next < std::min(items.size(), source + 11); ++next)
                        counts[items[next]] += std::pow(next - source, -0.5);
                }
            }
            for (size_t item = 0; item < scores.size(); ++item)
                scores[item] += std::pow(0.6, age) / weightSum * std::log(1 + (scale * counts[item]));
        }
        return scores;
    }

private Q_SLOTS:
    static void weightEmaMatchesWorkedExample_data() {
        QTest::addColumn<double>("decay");
        QTest::addColumn<int>("epoch");
        QTest::addColumn<float>("expected");
        // The previous average is 10 and the weight is 110, so the result is 110 - 100 d for the effective decay d.
        QTest::newRow("epoch 1 copies the weights") << 0.8 << 1 << 110.F;
        QTest::newRow("warm-up of 1/5 in epoch 2") << 0.8 << 2 << 90.F;
        QTest::newRow("warm-up of 4/8 in epoch 5") << 0.8 << 5 << 60.F;
        QTest::newRow("warm-up of 12/16 in epoch 13") << 0.8 << 13 << 35.F;
        QTest::newRow("after the warm-up") << 0.8 << 100 << 30.F;
        QTest::newRow("decay below the warm-up") << 0.1 << 2 << 100.F;
        QTest::newRow("decay 0 disables the EMA") << 0.0 << 100 << 110.F;
    }

    void weightEmaMatchesWorkedExample() {
        QFETCH(const double, decay);
        QFETCH(const int, epoch);
        QFETCH(const float, expected);
        const NamedTensors previousAverage{{"weight", at::full({1}, 10.0)}};
        NamedTensors average = previousAverage;
        updateWeightEma(average, {{"weight", at::full({1}, 110.0)}}, epoch, decay);
        QCOMPARE(average.at("weight").item<float>(), expected);
        // The best epoch's weights alias an earlier average, so the update must not be in place.
        QCOMPARE(previousAverage.at("weight").item<float>(), 10.F);
    }

    void fitSavesWeightEmaOfBestEpoch() {
        const Dataset dataset = m_tempWorkspace.loadFromText(toCsv(makeRandomInteractions(1))).dataset;
        const Split split(dataset, {SplitMethod::LeaveOneOut});
        const RunConfig config = makeSampledSoftmaxConfig(
            {"train.epochs=4", "train.averaging=0.4", "train.checkpoint_seconds=0", "threads=1"});
        const CheckpointPaths paths{.weights = m_tempWorkspace.getPath("weights"),
                                    .resume = m_tempWorkspace.getPath("resume")};
        std::vector<NamedTensors> checkpoints;
        const auto readCheckpoint = [&](const EpochMetrics&) {
            checkpoints.push_back(readSafetensors(paths.resume, {}));
        };
        const FitResult result =
            fitModel({split, config.model, m_noFeatures}, config.train, config.eval, paths, readCheckpoint, {});

        const std::array decays{0.0, 1.0 / 5, 2.0 / 6, 0.4};
        QCOMPARE(checkpoints.size(), decays.size());
        Tensor expected = at::zeros_like(checkpoints[0].at("items"));
        for (size_t index = 0; index < decays.size(); ++index) {
            expected = (decays.at(index) * expected) + ((1 - decays.at(index)) * checkpoints[index].at("items"));
            QVERIFY(at::allclose(checkpoints[index].at("average.items"), expected, 1e-5, 1e-7));
        }
        QVERIFY(!at::allclose(checkpoints.back().at("items"), expected, 1e-5, 1e-7));
        QVERIFY(at::equal(readSafetensors(paths.weights, {}).at("items"),
                          checkpoints.at(result.bestEpoch - 1).at("average.items")));
    }

    /// exp(-correction) = 1 - exp(-q draws), so solving for `draws` must yield the same integer for every negative.
    void logQCorrectionMatchesFormula() {
        const RunConfig config = makeSampledSoftmaxConfig();
        const auto network = makeNetwork({m_split, config.model, m_noFeatures});
        const LossFunction lossFunction(*network, config.train, {});
        for (uint64_t seed = 0; seed < 20; ++seed) {
            Random random(seed);
            BatchItemIndex itemIndex(m_dataset.getItemCount());
            const std::vector<float> corrections = lossFunction.sampleNegatives(itemIndex, random);
            QCOMPARE(itemIndex.getItems().size(), 5U);
            QCOMPARE(corrections.size(), 5U);
            const auto solveForDrawCount = [&](size_t index) {
                return -std::log(1 - std::exp(-double{corrections[index]})) /
                       computeSamplingProbability(itemIndex.getItems()[index]);
            };
            const double drawCount = std::round(solveForDrawCount(0));
            QVERIFY(drawCount >= 5);
            for (size_t index = 0; index < corrections.size(); ++index)
                QVERIFY(std::abs(solveForDrawCount(index) - drawCount) < 1e-3);
        }
    }

    /// The Horvitz-Thompson property: if exp(-correction) is an item's inclusion probability, then the mean over many
    /// samples of exp(correction), or 0 where the item is not drawn, is 1.
    void logQCorrectionIsInverseInclusionProbability() {
        constexpr int sampleCount = 4000;
        std::string sequences;  // The item counts are skewed, from 200 users down to 1.
        for (int user = 0; user < 200; ++user)
            sequences += fmt::format("u{} 0 {} {} {} 900 901\n", user, 1 + (user % 4), 10 + (user % 20), 100 + user);
        const Dataset dataset = m_tempWorkspace.loadFromText(sequences).dataset;
        const Split split(dataset, {SplitMethod::LeaveOneOut});
        const RunConfig config = makeSampledSoftmaxConfig({"train.negatives=100"});
        const auto network = makeNetwork({split, config.model, m_noFeatures});
        const LossFunction lossFunction(*network, config.train, {});
        std::vector<double> meanWeights(dataset.getItemCount());
        Random random(1);
        for (int sample = 0; sample < sampleCount; ++sample) {
            BatchItemIndex itemIndex(dataset.getItemCount());
            const std::vector<float> corrections = lossFunction.sampleNegatives(itemIndex, random);
            for (size_t index = 0; index < corrections.size(); ++index)
                meanWeights[itemIndex.getItems()[index]] += std::exp(corrections[index]) / sampleCount;
        }
        QCOMPARE(split.warmItems.size(), 225U);
        for (const ItemIndex item : split.warmItems)  // The standard error is at most 0.022.
            QVERIFY2(std::abs(meanWeights[item] - 1) < 0.1,
                     fmt::format("item {}: {}", dataset.itemIds[item], meanWeights[item]).c_str());
    }

    static void sampledSoftmaxLossAddsLogQCorrectionToNegatives_data() {
        QTest::addColumn<int>("negativeCount");
        QTest::addColumn<int>("expectedCorrectionCount");
        QTest::newRow("sampled negatives") << 5 << 5;
        QTest::newRow("all warm items, without a correction") << 8 << 0;
    }

    void sampledSoftmaxLossAddsLogQCorrectionToNegatives() {
        QFETCH(const int, negativeCount);
        QFETCH(const int, expectedCorrectionCount);
        const RunConfig config = makeSampledSoftmaxConfig({fmt::format("train.negatives={}", negativeCount)});
        const std::shared_ptr<const Network> network = makeNetwork({m_split, config.model, m_noFeatures});
        const LossFunction lossFunction(*network, config.train, {});
        BatchItemIndex negatives(m_dataset.getItemCount());
        Random samplingRandom(1);
        std::vector<float> corrections = lossFunction.sampleNegatives(negatives, samplingRandom);
        QCOMPARE(std::ssize(corrections), expectedCorrectionCount);
        corrections.resize(negativeCount);

        const std::span<const ItemIndex> items = m_split.getTrainingItems(0);
        double expected = 0;
        for (size_t position = 1; position < items.size(); ++position) {
            std::vector<float> logits(m_dataset.getItemCount());
            makeScorer(network, {})->score(std::array{Query{.history = items.first(position)}}, logits);
            double partition = std::exp(logits[items[position]]);
            for (int index = 0; index < negativeCount; ++index) {
                const ItemIndex negative = negatives.getItems()[index];
                if (!contains(items, negative)) partition += std::exp(logits[negative] + corrections[index]);
            }
            expected += std::log(partition) - logits[items[position]];
        }

        Random lossRandom(1);  // The same seed as above, so computeLoss() draws the same negatives.
        PackedBatch batch;
        network->addExample({.user = 0, .begin = 0, .end = 3}, lossRandom, batch);
        ForwardContext forwardContext;
        BatchItemIndex itemIndex(m_dataset.getItemCount());
        const auto actual = lossFunction.computeLoss(batch, itemIndex, lossRandom, forwardContext).item<double>();
        QVERIFY2(std::abs(actual - expected) < 1e-4, fmt::format("{}, expected {}", actual, expected).c_str());
    }

    static void idDropoutAppliesOnlyToIdEmbeddingsInTraining_data() {
        QTest::addColumn<bool>("isTraining");
        QTest::addColumn<bool>("hasText");
        QTest::addColumn<double>("expectedRate");
        QTest::newRow("training") << true << true << 0.25;
        QTest::newRow("inference") << false << true << 0.0;
        QTest::newRow("training without text") << true << false << 0.0;
    }

    /// Each element must be text + id / (1 - rate) or, with probability `rate`, text alone.
    void idDropoutAppliesOnlyToIdEmbeddingsInTraining() {
        QFETCH(const bool, isTraining);
        QFETCH(const bool, hasText);
        QFETCH(const double, expectedRate);
        const Matrix features = hasText ? toMatrix(at::randn({m_dataset.getItemCount() + 1, 10})) : Matrix();
        const ModelOptions options{.idDropoutRate = 0.25};
        Parameters parameters(1, at::kCPU);
        const ItemEmbedding embedding(parameters, {m_split, options, features}, 1024);
        NamedTensors weights = parameters.cloneStateDict();
        weights.at("items").fill_(3);
        parameters.loadStateDict(weights);

        ForwardContext forwardContext = isTraining ? makeTrainingContext(/*dropoutRate=*/0.9) : ForwardContext();
        const ItemEmbeddingPair actual = embedding(m_split.warmItems, forwardContext);
        Tensor idTerm = actual.input.detach();
        if (hasText)
            idTerm = idTerm - asTensor(features).index({toIndexTensor(m_split.warmItems)}).mm(weights.at("text"));
        const Tensor isDropped = idTerm.abs() < 1e-5;
        const Tensor isKept = (idTerm - (3 / (1 - expectedRate))).abs() < 1e-5;
        QVERIFY(isDropped.logical_or(isKept).all().item<bool>());
        // The tolerance is four standard errors of the rate 0.25 over 8 * 1024 elements.
        QVERIFY(std::abs(isDropped.to(at::kDouble).mean().item<double>() - expectedRate) <= 0.08 * expectedRate);
        QVERIFY(at::equal(actual.candidate, actual.input));
    }

    static void trainingWindowsMatchWorkedExample_data() {
        QTest::addColumn<Strings>("assignments");
        QTest::addColumn<std::string>("expected");
        QTest::newRow("autoregressive, all") << Strings{"model.kind=sasrec", "train.windows=all"}
                                             << std::string("a[4,8) a[1,5) a[0,2) b[3,7) b[0,4) c[0,2) ");
        QTest::newRow("autoregressive, last")
            << Strings{"model.kind=sasrec", "train.windows=last"} << std::string("a[4,8) b[3,7) c[0,2) ");
        QTest::newRow("masked, all") << Strings{"model.kind=bert4rec", "train.windows=all"}
                                     << std::string("a[5,8) a[2,5) a[0,2) b[4,7) b[1,4) c[0,2) ");
        QTest::newRow("masked, last") << Strings{"model.kind=bert4rec", "train.windows=last"}
                                      << std::string("a[5,8) b[4,7) c[0,2) ");
    }

    /// The users a, b, c and d have 8, 7, 2 and 1 training interactions, and the maximum sequence length is 3.
    void trainingWindowsMatchWorkedExample() {
        QFETCH(const Strings, assignments);
        QFETCH(const std::string, expected);
        const Dataset dataset =
            m_tempWorkspace.loadFromText("a 0 1 2 3 4 5 6 7 8 9\nb 0 1 2 3 4 5 6 7 8\nc 0 1 2 3\nd 0 1 2\n").dataset;
        const Split split(dataset, {SplitMethod::LeaveOneOut});
        const ModelOptions options = parseRunConfig(makeSettings(assignments).set("model.max_length", 3)).model;
        std::string actual;
        for (const Example& example : makeNetwork({split, options, m_noFeatures})->makeExamples())
            actual += fmt::format("{}[{},{}) ", dataset.userIds[example.user], example.begin, example.end);
        QCOMPARE(actual, expected);
    }

    void slidingWindowsPredictEveryTransitionOnce() {
        const Dataset dataset = m_tempWorkspace.loadFromText("a 0 1 2 3 4 5 6 7 8 9\n").dataset;
        const Split split(dataset, {SplitMethod::LeaveOneOut});
        const ModelOptions options = parseRunConfig(makeSettings({"model.kind=sasrec", "model.max_length=3"})).model;
        const auto network = makeNetwork({split, options, m_noFeatures});
        PackedBatch batch;
        Random random(1);
        for (const Example& example : network->makeExamples()) network->addExample(example, random, batch);
        std::string transitions;
        for (size_t index = 0; index < batch.targets.size(); ++index)
            transitions += fmt::format("{}>{} ", dataset.itemIds[batch.items[batch.stateIndices[index]]],
                                       dataset.itemIds[batch.targets[index]]);
        QCOMPARE(transitions, "4>5 5>6 6>7 1>2 2>3 3>4 0>1 ");
    }

    static void markovChainScoresMatchFormula_data() {
        QTest::addColumn<int>("extraItemCount");
        QTest::addColumn<double>("scale");
        QTest::newRow("30 warm items") << 0 << 1.0;
        QTest::newRow("22,500 warm items") << 22'470 << 2.0;
    }

    void markovChainScoresMatchFormula() {
        QFETCH(const int, extraItemCount);
        QFETCH(const double, scale);
        // The training sequences are longer than the window of 10, and the items 98 and 99 are cold.
        std::string sequences;
        std::vector<int> itemIds(30);
        std::iota(itemIds.begin(), itemIds.end(), 0);
        Random random(1);
        for (int user = 0; user < 20; ++user) {
            random.shuffle(itemIds);
            sequences += fmt::format("u{} {} 98 99\n", user, fmt::join(std::span(itemIds).first(14), " "));
        }
        for (int item = 0; item < extraItemCount; item += 2)
            sequences += fmt::format("v{} {} {} 98 99\n", item, 100 + item, 101 + item);
        const Dataset dataset = m_tempWorkspace.loadFromText(sequences).dataset;
        const Split split(dataset, {SplitMethod::LeaveOneOut});
        QCOMPARE(std::ssize(split.warmItems), 30 + extraItemCount);
        const ModelOptions options{.kind = ModelKind::MarkovChain};
        const auto scorer = fitHeuristicModel({split, options, m_noFeatures}, {});

        for (const int historyLength : {1, 3, 14}) {
            const std::span<const ItemIndex> items = split.getTrainingItems(0).first(historyLength);
            const std::vector<double> expected =
                computeExpectedTransitionScores(split, {items.begin(), items.end()}, scale);
            std::vector<float> actual(expected.size());
            scorer->score(std::array{Query{.history = items}}, actual);
            QVERIFY(at::allclose(at::tensor(actual).to(at::kDouble), at::tensor(expected, at::kDouble), 0, 1e-5));
        }
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(FormulasTest)
#include "formulas_test.moc"
