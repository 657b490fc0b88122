#include "support/fixtures.h"

namespace itsrec::test {

class CommandLineTest : public QObject {
    Q_OBJECT

    TempWorkspace m_tempWorkspace;
    const std::string m_interactionFile =
        m_tempWorkspace.createFile("orders.csv", toCsv(makeRandomInteractions(1, 100, 150))).string();

    Json runJsonCommand(Strings arguments) const {
        arguments.emplace_back("--json");
        const CliResult result = runCli(m_tempWorkspace, arguments);
        if (result.exitCode != 0) throw RuntimeError("{}", result.standardError);
        return Json::parse(result.standardOutput);
    }

    Json exportTableRows(const char* table) const {
        runJsonCommand({"export", "mine", "--table", table, "--out", m_tempWorkspace.getPath("table.json")});
        return readJsonFile(m_tempWorkspace.getPath("table.json"))["rows"];
    }

private slots:
    void inspectJsonHasDocumentedKeys() {
        const Json report = runJsonCommand({"inspect", m_interactionFile});
        for (const char* key : {"/users", "/items", "/interactions", "/rejected_rows", "/fingerprint", "/text/title",
                                "/text/description", "/text/reviews"}) {
            QVERIFY2(report.contains(Json::json_pointer(key)), key);
        }
    }

    void trainAndRunsJsonHaveDocumentedKeys() {
        const Json run =
            runJsonCommand({"train", "--set", "text.encoder=lexical", m_interactionFile, "--set", "train.epochs=2"});
        for (const char* key : {"/id", "/settings/seed", "/best_epoch", "/epochs/1/loss", "/epochs/1/train_seconds",
                                "/test/users", "/test/full/hr@1", "/validation/sampled/ndcg@20"}) {
            QVERIFY2(run.contains(Json::json_pointer(key)), key);
        }
        QVERIFY(run["status"] == "finished");
        QVERIFY(runJsonCommand({"runs"}) == Json::array({run}));
    }

    void invalidInputExitsWithStatusTwo_data() {
        QTest::addColumn<Strings>("arguments");
        QTest::newRow("missing file") << Strings{"inspect", "absent.csv"};
        QTest::newRow("unknown setting") << Strings{"train", m_interactionFile, "--set", "nonsense=1"};
        QTest::newRow("missing text field") << Strings{"train", m_interactionFile, "--set", "text.fields=title"};
        QTest::newRow("missing argument") << Strings{"train"};
        QTest::newRow("unknown command") << Strings{"frobnicate"};
        QTest::newRow("unknown study") << Strings{"export", "absent"};
    }

    void invalidInputExitsWithStatusTwo() {
        QFETCH(const Strings, arguments);
        const CliResult result = runCli(m_tempWorkspace, arguments);
        QCOMPARE(result.exitCode, 2);
        QVERIFY(result.standardOutput.empty());
        QVERIFY(!result.standardError.empty());
    }

    void encodeWritesOneEmbeddingPerLine() {
        const Json result =
            runJsonCommand({"encode", m_tempWorkspace.createFile("texts.txt", "red lamp\n\nblue lamp\n"), "--out",
                            m_tempWorkspace.getPath("v.npy"), "--set", "text.encoder=lexical"});
        const std::string bytes = readFile(m_tempWorkspace.getPath("v.npy"));
        QVERIFY(bytes.starts_with("\x93NUMPY") && bytes.find("'shape': (3, 2)") != std::string::npos);
        QCOMPARE(bytes.size(), 128 + (6 * sizeof(float)));
        QVERIFY(result["texts"] == 3);
    }

    void exportedCaseTablesReproduceMetrics() {
        const fs::path study = m_tempWorkspace.createFile(
            "mine.json",
            R"({"settings": {"split.method": "leave_one_out"}, "vary": {"model.kind": ["pop", "transitions"]}})");
        QCOMPARE(runJsonCommand({"run", study, m_interactionFile}).size(), 2U);

        std::map<std::string, int> popularity;
        for (const Json& row : exportTableRows("split")) popularity[row["Item"]] += row["Role"] == "training" ? 1 : 0;
        double sampledHits = 0;
        const Json negatives = exportTableRows("negatives");
        for (const Json& row : negatives) {
            int rank = 1;
            for (int number = 1; number <= 100; ++number)
                rank += popularity[row[fmt::format("Negative {}", number)]] >= popularity[row["Target"]] ? 1 : 0;
            sampledHits += rank <= 20 ? 1 : 0;
        }
        QCOMPARE(safeDivide(sampledHits, negatives.size()),
                 runJsonCommand({"runs"})[1]["test"]["sampled"]["hr@20"].get<double>());

        std::vector<Rank> ranks;
        for (const Json& row : exportTableRows("ranks")) ranks.push_back(row["Transitions"]);
        QCOMPARE(primaryMetric.computeMean(ranks), exportTableRows("results")[1]["NDCG@10"].get<double>());
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(CommandLineTest)
#include "command_line_test.moc"
