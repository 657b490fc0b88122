#include <set>

#include "support/fixtures.h"

namespace itsrec::test {

class ExportColumnsTest : public QObject {
    Q_OBJECT

    TempWorkspace m_tempWorkspace;

    /// Runs the command line with `arguments` and `--out fileName`, and returns the content of that file.
    std::string exportToString(Strings arguments, const std::string& fileName) const {
        const fs::path file = m_tempWorkspace.getPath(fileName);
        arguments.insert(arguments.end(), {"--out", file.string()});
        const CliResult result = runCli(m_tempWorkspace, arguments);
        if (result.exitCode != 0) throw RuntimeError("{}", result.standardError);
        return readFile(file);
    }

    Strings exportColumnValues(const Strings& arguments, const std::string& columnName) const {
        const Json table = Json::parse(exportToString(arguments, "values.json"));
        Strings values;
        for (const Json& row : table.at("rows"))
            values.push_back(row.at(columnName).is_null() ? "" : row.at(columnName).get<std::string>());
        return values;
    }

    static void addColumnRow(const char* name, const Strings& arguments, const std::string& expectedCsvHeader) {
        QTest::newRow(name) << arguments << expectedCsvHeader;
    }

private slots:
    void initTestCase() {
        Study study{
            .name = "study",
            .settings =
                makeSettings({"text.encoder=lexical", "train.epochs=1", "model.width=8", "split.hidden_items=0.1"}),
            .variants = {{"ids", makeSettings({"text.fields="})}, {"text", makeSettings({"text.fields=reviews"})}},
            .seeds = {1, 2}};
        for (const uint64_t dataSeed : {1, 2}) {
            study.data = {m_tempWorkspace.createFile(fmt::format("interactions{}.csv", dataSeed),
                                                     toCsv(makeRandomInteractions(dataSeed, 100)))};
            m_tempWorkspace.runStudy(study);
        }
        study.name = "transposed";
        study.variantsInColumns = true;
        m_tempWorkspace.runStudy(study);
    }

    // Users' scripts read these names, so they must never change.
    void columnNamesAreStable_data() {
        QTest::addColumn<Strings>("arguments");
        QTest::addColumn<std::string>("expectedCsvHeader");
        const auto addTableRow = [](const char* table, const std::string& expectedCsvHeader) {
            addColumnRow(table, {"export", "study", "--table", table}, expectedCsvHeader);
        };
        addTableRow("results",
                    "Variant,n,HR@10,HR@10 SD,NDCG@10,NDCG@10 SD,Change in NDCG@10,Change in NDCG@10 low,"
                    "Change in NDCG@10 high,p (Holm),Coverage,Encoding (s),Remarks");
        addTableRow("slices", "Sliced by,Slice,Cases,Variant,NDCG@10,NDCG@10 SD,Change,Change low,Change high");
        addTableRow("contributions", "Field,Change in NDCG@10,Change in NDCG@10 low,Change in NDCG@10 high,p (Holm)");
        addTableRow("new-items",
                    "Variant,n,Warm NDCG@10,Warm NDCG@10 SD,Cold NDCG@10,Cold NDCG@10 SD,"
                    "HR@10 among hidden,HR@10 among hidden SD,Times chance");
        addTableRow("datasets", "Data,Test cases,Variant,NDCG@10,NDCG@10 SD,Change,Change low,Change high,p (Holm)");
        addTableRow("ranks", R"(User,Target,"ids, seed 1","ids, seed 2","text, seed 1","text, seed 2")");
        addTableRow("split", "User,Position,Item,Time (ns),Role");
        std::string negativeHeader = "User,Target";
        for (int number = 1; number <= 100; ++number) negativeHeader += fmt::format(",Negative {}", number);
        addTableRow("negatives", negativeHeader);
        addColumnRow("transposed results", {"export", "transposed"},
                     "Metric,ids,ids SD,text,text SD,text low,text high");
        addColumnRow("recommend one user", {"recommend", "1", "--user", "u1"}, "Rank,Title,Item,Score");
        addColumnRow("recommend all users", {"recommend", "1", "--all"}, "User,Rank,Item,Title,Score");
        addColumnRow("settings", {"settings"}, "Key,Default,Under paper,Values,Meaning");
    }

    void columnNamesAreStable() {
        QFETCH(const Strings, arguments);
        QFETCH(const std::string, expectedCsvHeader);
        const std::string csv = exportToString(arguments, "table.csv");
        QCOMPARE(csv.substr(0, csv.find('\n')), expectedCsvHeader + ",Caption");

        Strings jsonColumns = Json::parse(exportToString(arguments, "table.json")).at("columns");
        for (std::string& name : jsonColumns) {
            if (contains(name, ',')) name = fmt::format("\"{}\"", name);
        }
        QCOMPARE(fmt::format("{}", fmt::join(jsonColumns, ",")), expectedCsvHeader);
    }

    void transposedTableExportsColumnNamesAsValues() {
        QCOMPARE(
            exportColumnValues({"export", "transposed"}, "Metric"),
            (Strings{"n", "HR@10", "NDCG@10", "Change in NDCG@10", "p (Holm)", "Coverage", "Encoding (s)", "Remarks"}));
    }

    void remarkValuesAreStable() {
        const Strings remarks = exportColumnValues({"export", "study"}, "Remarks");
        QVERIFY(remarks == (Strings{"baseline; chosen", ""}) || remarks == (Strings{"baseline", "chosen"}));
    }

    void splitRoleValuesAreStable() {
        const Strings roles = exportColumnValues({"export", "study", "--table", "split"}, "Role");
        QCOMPARE(std::set(roles.begin(), roles.end()),
                 (std::set<std::string>{"training", "validation", "test", "not trained on"}));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(ExportColumnsTest)
#include "export_columns_test.moc"
