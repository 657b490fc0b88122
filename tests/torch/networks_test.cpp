#include "eval/ranking.h"
#include "models/model_factory.h"
#include "models/network.h"
#include "support/fixtures.h"

namespace itsrec::test {

class NetworksTest : public QObject {
    Q_OBJECT

    TempWorkspace m_tempWorkspace;
    const Dataset m_dataset = m_tempWorkspace.loadFromText(toCsv(makeRandomInteractions(1))).dataset;
    const Split m_split{m_dataset, {SplitMethod::LeaveOneOut}};
    const Matrix m_features = toMatrix(at::randn({m_dataset.getItemCount() + 1, 10}));

private Q_SLOTS:
    static void hiddenStatesAreCausal_data() {
        QTest::addColumn<std::string>("assignment");
        for (const std::string assignment : {"model.kind=itsrec", "model.kind=gru4rec"})
            QTest::newRow(assignment.c_str()) << assignment;
    }

    void hiddenStatesAreCausal() {
        QFETCH(const std::string, assignment);
        const ModelOptions options = parseRunConfig(makeSettings({assignment})).model;
        const auto network = makeNetwork({m_split, options, m_features});
        const auto computeHiddenStates = [&](const std::vector<ItemIndex>& history) {
            PackedBatch batch;
            batch.addHistory(0, history);
            ForwardContext forwardContext;
            return network->forward(batch, network->embedItems(batch.items, forwardContext).input, forwardContext);
        };
        const Tensor states = computeHiddenStates({1, 2, 3, 4, 5});
        for (const std::vector<ItemIndex>& history : {std::vector{1, 2, 3}, {1, 2, 3, 9, 5}, {1, 2, 3, 8, 7, 6}}) {
            QVERIFY(at::allclose(computeHiddenStates(history).narrow(0, 0, 3), states.narrow(0, 0, 3), 1e-5, 1e-5));
        }
        QVERIFY(!at::allclose(computeHiddenStates({9, 2, 3, 4, 5})[4], states[4], 1e-5, 1e-5));
    }

    static void batchedScoresMatchSingleQueryScores_data() {
        QTest::addColumn<std::string>("modelName");
        for (const ModelDescriptor& descriptor : getModelDescriptors()) {
            if (descriptor.family != ModelFamily::Ensemble) QTest::newRow(descriptor.name.c_str()) << descriptor.name;
        }
    }

    void batchedScoresMatchSingleQueryScores() {
        QFETCH(const std::string, modelName);
        const std::vector<Query> queries = makeQueries(m_split, m_split.test);

        const ModelOptions options =
            parseRunConfig(makeSettings({"model.kind=" + modelName, "model.max_length=7"})).model;
        const ModelInput input{m_split, options, m_features};
        const auto scorer = options.getDescriptor().family == ModelFamily::Neural ? makeScorer(makeNetwork(input), {})
                                                                                  : fitHeuristicModel(input, {});
        Matrix batchedScores{std::ssize(queries), m_dataset.getItemCount()};
        Matrix singleScores = batchedScores;
        scorer->score(queries, batchedScores.values);
        for (int64_t index = 0; index < singleScores.rowCount; ++index)
            scorer->score({&queries[index], 1}, singleScores.getRow(index));
        QVERIFY(at::allclose(asTensor(batchedScores), asTensor(singleScores), 1e-4, 1e-5));
        QVERIFY(asTensor(batchedScores).std().item<double>() > 1e-3);
    }

    static void coldItemEmbeddingComesFromTextAlone_data() {
        QTest::addColumn<bool>("textInCandidates");
        QTest::newRow("with text") << true;
        QTest::newRow("without text") << false;
    }

    void coldItemEmbeddingComesFromTextAlone() {
        QFETCH(const bool, textInCandidates);
        const Dataset dataset = m_tempWorkspace.loadFromText("a 1 2 3 8\nb 2 1 3 9\n").dataset;
        const Split split(dataset, {SplitMethod::LeaveOneOut});
        const Matrix features = toMatrix(at::randn({dataset.getItemCount() + 1, 10}));

        const ModelOptions options = parseRunConfig(Settings().set("text.in_candidates", textInCandidates)).model;
        ForwardContext forwardContext;
        const Tensor embedding = makeNetwork({split, options, features})
                                     ->embedItems(std::array{dataset.getItemCount() - 1}, forwardContext)
                                     .candidate;
        QCOMPARE(embedding.any().item<bool>(), textInCandidates);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(NetworksTest)
#include "networks_test.moc"
