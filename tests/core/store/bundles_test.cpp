#include "core/store/store_helpers.h"
#include "runner/model_loader.h"
#include "runner/study_bundle.h"
#include "store/bundle.h"
#include "store/disk_usage.h"
#include "store/zip_file.h"
#include "support/fixtures.h"

namespace itsrec::test {

class BundlesTest : public QObject {
    Q_OBJECT

    /// The bytes of each member, by name.
    using Members = std::map<std::string, std::string>;
    using Mutation = std::function<void(Members& members, Json& index)>;

    TempWorkspace m_source;
    const Study m_study{.name = "shared",
                        .data = {m_source.createFile("orders.csv", toCsv(makeRandomInteractions(1)))},
                        .settings = makeSettings({"text.encoder=lexical", "train.epochs=2"}),
                        .seeds = {1, 2}};
    const fs::path m_bundlePath = m_source.getPath("bundle.zip");

    static std::string& findMember(Members& members, std::string_view namePart) {
        return std::ranges::find_if(members,
                                    [&](const auto& entry) { return entry.first.find(namePart) != std::string::npos; })
            ->second;
    }

    static void addToCaseCount(Json& index, const char* part, int change) {
        Json& count = index["runs"][0]["result"][part]["users"];
        count = count.get<int>() + change;
    }

    /// Each mutation, with a part of the message that must reject it.
    static std::map<std::string, std::pair<Mutation, std::string>> listMutations() {
        const auto flipBit = [](const std::string& namePart) {
            return [namePart](Members& members, Json&) {
                std::string& bytes = findMember(members, namePart);
                bytes[bytes.size() - 40] ^= 1;
            };
        };
        return {
            {"path traversal",
             {[](Members&, Json& index) { index["datasets"][0]["report"]["fingerprint"] = "../../escaped"; },
              "not a hash"}},
            {"path in a run hash",
             {[](Members&, Json& index) { index["runs"][0]["identity"] = "../../escaped"; }, "not a run hash"}},
            {"missing member",
             {[](Members& members, Json&) { members.erase(members.lower_bound("ranks/")); }, "has no member"}},
            {"truncated ranks",
             {[](Members& members, Json&) { findMember(members, "ranks/").resize(12); }, "has 12 bytes"}},
            {"invalid index", {[](Members&, Json& index) { index = Json::array(); }, "bundle.json is invalid"}},
            {"fewer test cases", {[](Members&, Json& index) { addToCaseCount(index, "test", -1); }, "expected"}},
            {"cases moved between parts",
             {[](Members&, Json& index) {
                  addToCaseCount(index, "test", -1);
                  addToCaseCount(index, "validation", 1);
              },
              "computed from its ranks"}},
            {"ranks of another split",
             {[](Members&, Json& index) { index["runs"][0]["settings"]["split.method"] = "leave_one_out"; },
              "its split has"}},
            {"edited metric",
             {[](Members&, Json& index) { index["runs"][0]["result"]["test"]["full"]["hr@10"] = 0.99; },
              "computed from its ranks"}},
            {"missing setting",
             {[](Members&, Json& index) { index["runs"][0]["settings"].erase("model.width"); },
              "lack the key model.width"}},
            {"repeated epoch",
             {[](Members&, Json& index) { index["runs"][1]["epochs"][1]["epoch"] = 1; }, "not numbered"}},
            {"empty variant",
             {[](Members&, Json& index) { index["studies"][0]["variants"][0]["runs"] = Json::array(); },
              "has no runs"}},
            {"edited user count",
             {[](Members&, Json& index) { index["datasets"][0]["report"]["users"] = 1; }, "counts of dataset"}},
            {"corrupt dataset", {flipBit("dataset.bin"), "dataset.bin"}},
            {"corrupt reviews",
             {[](Members& members, Json&) { std::ranges::replace(findMember(members, "reviews.txt"), 'a', 'e'); },
              "reviews.txt"}},
            {"corrupt weights", {flipBit("weights/"), "checksum does not match"}},
            {"corrupt embeddings", {flipBit("vectors/"), "cannot be imported"}},
            {"swapped weights",
             {[](Members& members, Json&) { std::swap(findMember(members, "weights/"), members.rbegin()->second); },
              "another run"}},
        };
    }

    /// Returns a copy of the bundle in `formatVersion`, after `mutate`. Format 1 has no checksums of its members.
    fs::path writeMutatedBundle(const TempWorkspace& destination, int formatVersion, const Mutation& mutate) const {
        Members members;
        for (const auto& [name, file] : unpackZip(m_bundlePath, destination.getPath("unpacked"), {}))
            members[name] = readFile(file);
        Json index = Json::parse(members.at("bundle.json"));
        index["format"] = formatVersion;
        mutate(members, index);
        members["bundle.json"] = dumpJson(index);
        ZipMembers files;
        for (const auto& [name, bytes] : members)
            files.emplace_back(name, destination.createFile(fmt::format("member{}", files.size()), bytes));
        writeZip(files, destination.getPath("mutated.zip"), {});
        return destination.getPath("mutated.zip");
    }

private slots:
    void initTestCase() {
        exportStudyBundle(m_source.getWorkspace(), m_source.runStudy(m_study), true, m_bundlePath, {});
        fs::remove(m_study.data.interactions);
    }

    void importReproducesTheTableAndRecommendations() {
        TempWorkspace destination;
        destination.trainModel(DataSource::makeSample(), {"model.kind=pop"});  // So that the run ids differ.
        QCOMPARE(runCli(destination, {"import", m_bundlePath}).standardOutput,
                 "Imported shared: 2 runs, with 2 new results.\n");
        QCOMPARE(runCli(destination, {"export", "shared"}).standardOutput,
                 runCli(m_source, {"export", "shared"}).standardOutput);
        QVERIFY(recommendThroughCli(destination, 2) == recommendThroughCli(m_source, 1));
    }

    void secondImportChangesNothing() {
        TempWorkspace destination;
        Workspace& workspace = destination.getWorkspace();
        importBundle(workspace, m_bundlePath, {});
        const int64_t revision = workspace.runs.getRevision();
        QCOMPARE(importBundle(workspace, m_bundlePath, {}).newResultCount, 0);
        QCOMPARE(workspace.runs.getRevision(), revision);
    }

    void importedDataTrainsNewRunsWithoutFilesOrEncoding() {
        TempWorkspace destination;
        importBundle(destination.getWorkspace(), m_bundlePath, {});
        Study extendedStudy = m_study;
        extendedStudy.seeds = {3};
        destination.runStudy(extendedStudy);
        QCOMPARE(destination.getWorkspace().runs.getRun(3).result.encodingSeconds,
                 m_source.getWorkspace().runs.getRun(1).result.encodingSeconds);
    }

    void importAddsMissingWeightsToAFinishedRun() {
        TempWorkspace destination;
        Workspace& workspace = destination.getWorkspace();
        importBundle(workspace, m_bundlePath, {});
        freeStorage(workspace, "checkpoints");
        importBundle(workspace, m_bundlePath, {});
        QCOMPARE(loadRecommender(workspace, 1, {}, {})->getRun().id, 1);
    }

    void importReplacesACheckpointThatFailedToLoad() {
        TempWorkspace destination;
        Workspace& workspace = destination.getWorkspace();
        importBundle(workspace, m_bundlePath, {});
        writeFile(workspace.paths.getCheckpointFile(1), "corrupt");
        workspace.queue.enqueueRebuild(1);
        importBundle(workspace, m_bundlePath, {});
        QCOMPARE(loadRecommender(workspace, 1, {}, {})->getRun().id, 1);
    }

    void importRestoresAPurgedRun() {
        TempWorkspace destination;
        Workspace& workspace = destination.getWorkspace();
        importBundle(workspace, m_bundlePath, {});
        workspace.runs.setDeleted({1}, true);
        freeStorage(workspace, "leftovers");
        QCOMPARE(importBundle(workspace, m_bundlePath, {}).newResultCount, 1);
        QVERIFY(collectRunMetrics(workspace) == collectRunMetrics(m_source.getWorkspace()));
    }

    void importKeepsTheResultOfARunThatIsExecutingLocally() {
        TempWorkspace destination;
        Workspace& workspace = destination.getWorkspace();
        const auto claim =
            workspace.queue.claimRun(workspace.queue.enqueueRuns({m_source.getWorkspace().runs.getRun(1).plan}));
        QVERIFY(claim.has_value());
        QCOMPARE(importBundle(workspace, m_bundlePath, {}).newResultCount, 2);
        const RunId imported = workspace.studies.listStudies().front().getRunIds().front();
        QVERIFY(workspace.runs.findAllRanks(imported) == m_source.getWorkspace().runs.findAllRanks(1));
    }

    void importKeepsALocalStudyOfTheSameName() {
        TempWorkspace destination;
        Study localStudy = m_study;
        localStudy.data = {destination.createFile("orders.csv", toCsv(makeRandomInteractions(1)))};
        localStudy.seeds = {7};
        destination.runStudy(localStudy);
        QCOMPARE(runCli(m_source, {"bundle", "shared", "--out", destination.getPath("results.zip")}).exitCode, 0);
        QCOMPARE(importBundle(destination.getWorkspace(), destination.getPath("results.zip"), {}).studyNames,
                 Strings{"shared (2)"});
        QCOMPARE(importBundle(destination.getWorkspace(), destination.getPath("results.zip"), {}).studyNames,
                 Strings{"shared (2)"});
        QCOMPARE(destination.getWorkspace().studies.listStudies().size(), 2U);
        QVERIFY(recommendThroughCli(destination, 2) == recommendThroughCli(m_source, 1));  // From rebuilt weights.
    }

    static void invalidBundleIsRejectedAndStoresNothing_data() {
        QTest::addColumn<QString>("mutationName");
        for (const auto& [name, mutation] : listMutations())
            QTest::newRow(name.c_str()) << QString::fromStdString(name);
    }

    void invalidBundleIsRejectedAndStoresNothing() {
        QFETCH(const QString, mutationName);
        const auto [mutate, expectedMessage] = listMutations().at(mutationName.toStdString());
        TempWorkspace destination;
        Workspace& workspace = destination.getWorkspace();
        const fs::path format1Bundle = writeMutatedBundle(destination, 1, mutate);
        QVERIFY_FAILS(InputError, expectedMessage, importBundle(workspace, format1Bundle, {}));
        QVERIFY_THROWS_EXCEPTION(InputError, importBundle(workspace, writeMutatedBundle(destination, 2, mutate), {}));
        QVERIFY(workspace.runs.listRuns().empty() && fs::is_empty(workspace.paths.getDatasetRoot()));
        QVERIFY(!fs::exists(destination.getPath("escaped")));
    }

    void memberChecksumDetectsCorruptionInUnparsedBytes() {
        TempWorkspace destination;
        const Mutation appendByte = [](Members& members, Json&) { findMember(members, "reviews.txt") += '#'; };
        QVERIFY_FAILS(InputError, "checksum does not match",
                      importBundle(destination.getWorkspace(), writeMutatedBundle(destination, 2, appendByte), {}));
        QCOMPARE(
            importBundle(destination.getWorkspace(), writeMutatedBundle(destination, 2, [](Members&, Json&) {}), {})
                .newResultCount,
            2);
    }

    void truncatedArchiveIsAnInputError() {
        const TempWorkspace destination;
        QCOMPARE(runCli(destination,
                        {"import", destination.createFile("truncated.zip", readFile(m_bundlePath).substr(0, 2000))})
                     .exitCode,
                 2);
    }

    void datasetWithAnIndexOutOfRangeIsInconsistent() {
        const Workspace& workspace = m_source.getWorkspace();
        Dataset dataset =
            Dataset::load(workspace.paths.getDatasetDirectory(workspace.runs.getRun(1).plan.datasetFingerprint));
        QVERIFY(dataset.isConsistent());
        dataset.items.back() = dataset.getItemCount();
        dataset.fingerprint = dataset.computeFingerprint();
        QVERIFY(!dataset.isConsistent());
    }

    void freeingCachesPreservesResults() {
        TempWorkspace destination;
        Workspace& workspace = destination.getWorkspace();
        importBundle(workspace, m_bundlePath, {});
        for (const char* category : {"vectors", "checkpoints"}) {
            QVERIFY(computeDiskUsage(workspace, category) > 0);
            freeStorage(workspace, category);
            QCOMPARE(computeDiskUsage(workspace, category), 0);
        }
        QVERIFY(recommendThroughCli(destination, 1) == recommendThroughCli(m_source, 1));
        QVERIFY(collectRunMetrics(workspace) == collectRunMetrics(m_source.getWorkspace()));
    }

    void purgedRunIsTrainedAgainByItsStudy() {
        TempWorkspace destination;
        Workspace& workspace = destination.getWorkspace();
        importBundle(workspace, m_bundlePath, {});
        workspace.runs.setDeleted({1}, true);
        freeStorage(workspace, "leftovers");
        QVERIFY(workspace.runs.getEpochs(1).empty() && !fs::exists(workspace.paths.getCheckpointFile(1)));
        destination.runStudy(m_study);
        QVERIFY(collectRunMetrics(workspace) == collectRunMetrics(m_source.getWorkspace()));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(BundlesTest)
#include "bundles_test.moc"
