#include <SQLiteCpp/SQLiteCpp.h>

#include <numeric>

#include "features/encoder.h"
#include "features/model_hub.h"
#include "features/tokenizer.h"
#include "support/temp_workspace.h"
#include "util/download.h"

namespace itsrec::test {

class EncodersTest : public QObject {
    Q_OBJECT

    const std::string m_smallModel = miniLmModelId;

    static double computeCosine(std::span<const float> a, std::span<const float> b) {
        const auto dot = [](auto x, auto y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); };
        return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
    }

    static Matrix encodeWithSettings(const TempWorkspace& workspace, const Strings& texts,
                                     const Strings& assignments = {}, const TaskContext& context = {}) {
        return encodeTexts(
            *openEncoder(parseRunConfig(makeSettings({"text.precision=fp32", "text.encoder=" + miniLmModelId})
                                            .mergedWith(makeSettings(assignments)))
                             .features.encoder,
                         workspace.getPath("vectors"), context),
            texts, context);
    }

    static SQLite::Database openCacheDatabase(const TempWorkspace& workspace) {
        for (const auto& entry : fs::directory_iterator(workspace.getPath("vectors"))) {
            if (entry.path().extension() == ".sqlite") return {entry.path().string(), SQLite::OPEN_READWRITE};
        }
        throw RuntimeError("There is no cache.");
    }

    static int countCachedEmbeddings(const TempWorkspace& workspace) {
        return openCacheDatabase(workspace).execAndGet("SELECT count(*) FROM vectors").getInt();
    }

private slots:
    void initTestCase() {
        try {
            for (const std::string& model : {m_smallModel, std::string("google-bert/bert-base-uncased")})
                locateModel(model, {});
        } catch (const NetworkError& error) {
            QSKIP(error.what());
        }
    }

    /// ITSREC_ENCODER_REFERENCE can name a larger file from make_reference.py.
    void tokensAndVectorsMatchTransformers() {
        const std::string referencePath = getEnvironmentVariable("ITSREC_ENCODER_REFERENCE");
        std::map<std::string, std::vector<Json>> casesByModel;
        for (const Json& entry : readJsonFile(
                 referencePath.empty() ? ITSREC_SOURCE_DIR "/tests/core/features/reference.json" : referencePath))
            casesByModel[entry["model"]].push_back(entry);
        QCOMPARE(casesByModel.size(), 2U);

        const TempWorkspace workspace;
        for (const auto& [model, cases] : casesByModel) {
            const Tokenizer tokenizer(locateModel(model, {}));
            Strings texts;
            for (const Json& entry : cases) {
                texts.push_back(entry["text"]);
                QVERIFY2(tokenizer.encode(texts.back(), 100) == entry["ids"].get<TokenIds>(), texts.back().c_str());
            }
            const Matrix embeddings =
                encodeWithSettings(workspace, texts, {"text.encoder=" + model, "text.max_tokens=100"});
            float maxDifference = 0;
            for (int64_t text = 0; text < embeddings.rowCount; ++text) {
                const auto expected = cases[text]["vector"].get<std::vector<float>>();
                for (size_t index = 0; index < expected.size(); ++index)
                    maxDifference = std::max(maxDifference, std::abs(embeddings.getRow(text)[index] - expected[index]));
            }
            qInfo("%s: %zu texts, largest difference %g", model.c_str(), texts.size(), maxDifference);
            QVERIFY(maxDifference < 1e-4);
        }
    }

    void lowerPrecisionsStayCloseToFp32() {
        const TempWorkspace workspace;
        const Strings texts{"A sturdy lamp for the desk.", "Broke after a week."};
        const Matrix fp32Embeddings = encodeWithSettings(workspace, texts);
        for (const auto& [precision, minCosine] :
             {std::pair("text.precision=bf16", 0.999), {"text.precision=int8", 0.98}}) {
            const Matrix lowPrecisionEmbeddings = encodeWithSettings(workspace, texts, {precision});
            QVERIFY(fp32Embeddings != lowPrecisionEmbeddings);
            for (const int text : {0, 1})
                QVERIFY2(computeCosine(fp32Embeddings.getRow(text), lowPrecisionEmbeddings.getRow(text)) > minCosine,
                         precision);
        }
    }

    void aTextIsEncodedOnceAndDamageIsRepaired() {
        const TempWorkspace workspace;
        const Strings texts{"Nice lamp", "NICE  lamp", "Poor lamp"};
        const Matrix firstEmbeddings = encodeWithSettings(workspace, texts);
        QCOMPARE(countCachedEmbeddings(workspace), 2);

        Strings stages;
        QVERIFY(encodeWithSettings(workspace, texts, {}, {.onProgress = [&](const Progress& progress) {
                                       stages.push_back(progress.stage);
                                   }}) == firstEmbeddings);
        QVERIFY(contains(stages, "Tokenising texts") && !contains(stages, "Encoding texts"));

        openCacheDatabase(workspace).exec("UPDATE vectors SET vector = zeroblob(length(vector))");
        QVERIFY(encodeWithSettings(workspace, texts) == firstEmbeddings);
    }

    void aStoppedJobKeepsItsWorkAndEndsWithTheSameVectors() {
        Strings texts;
        for (int index = 0; index < 1500; ++index)
            texts.push_back(fmt::format("Review {} of a lamp that was{} fine", index, index % 3 == 0 ? " not" : ""));
        const TempWorkspace workspace;
        const std::stop_source stopSource;
        std::string message;
        const TaskContext context{stopSource.get_token(),
                                  [&](const Progress& progress) {
                                      if (progress.stage == "Encoding texts" && progress.fraction > 0)
                                          stopSource.request_stop();
                                  },
                                  [&](const std::string& text) { message = text; }};
        QVERIFY_THROWS_EXCEPTION(CancelledError, encodeWithSettings(workspace, texts, {"threads=2"}, context));
        QVERIFY2(message.find("will take about") != std::string::npos && message.find("of disk") != std::string::npos,
                 message.c_str());
        QVERIFY(countCachedEmbeddings(workspace) > 0 && countCachedEmbeddings(workspace) < 1500);
        QVERIFY(encodeWithSettings(workspace, texts, {"threads=2"}) ==
                encodeWithSettings(TempWorkspace(), texts, {"threads=2"}));
    }

    void lexicalVectorsFollowSharedWords() {
        const Matrix embeddings =
            encodeWithSettings(TempWorkspace(), {"red steel lamp", "Steel lamp, blue", "soft wool rug", "wool rug red"},
                               {"text.encoder=lexical"});
        QVERIFY(computeCosine(embeddings.getRow(0), embeddings.getRow(1)) > 0.5);
        QVERIFY(std::abs(computeCosine(embeddings.getRow(1), embeddings.getRow(2))) < 1e-4);
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(EncodersTest)
#include "encoders_test.moc"
