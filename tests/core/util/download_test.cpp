#include "util/download.h"

#include <QCryptographicHash>

#include "data/amazon.h"
#include "features/model_hub.h"
#include "support/cli_process.h"
#include "support/file_server.h"
#include "support/fixtures.h"

namespace itsrec::test {

class DownloadTest : public QObject {
    Q_OBJECT

    using Fault = FileServer::Fault;
    const std::string m_content = toCsv(makeRandomInteractions(1));

    static std::string computeSha256(const std::string& bytes) {
        return QCryptographicHash::hash(QByteArray::fromStdString(bytes), QCryptographicHash::Sha256)
            .toHex()
            .toStdString();
    }

private slots:
    void retriesResumeAtTheReceivedOffset() {
        const TempWorkspace tempWorkspace;
        const FileServer server({{"/file", {m_content}}}, {Fault::Busy, Fault::Truncate, Fault::Truncate});
        fetchFile({.url = server.getUrl() + "/moved/file"}, tempWorkspace.getPath("file"), computeSha256(m_content),
                  {});
        QCOMPARE(readFile(tempWorkspace.getPath("file")), m_content);
        const size_t half = m_content.size() / 2;
        QCOMPARE(server.getRequestedOffsets(),
                 (std::vector<size_t>{0, 0, half, half + ((m_content.size() - half) / 2)}));
    }

    void stalledTransferIsRetried() {
        const TempWorkspace tempWorkspace;
        const FileServer server({{"/file", {m_content}}}, {Fault::Stall});
        fetchFile({.url = server.getUrl() + "/file", .stallTimeoutSeconds = 1}, tempWorkspace.getPath("file"),
                  computeSha256(m_content), {});
        QCOMPARE(readFile(tempWorkspace.getPath("file")), m_content);
        QVERIFY(server.getRequestedOffsets().size() > 1);
    }

    void restartsIfTheServerIgnoresTheRange() {
        const TempWorkspace tempWorkspace;
        const FileServer server({{"/file", {m_content}}}, {Fault::Truncate, Fault::IgnoreRange});
        fetchFile({.url = server.getUrl() + "/file"}, tempWorkspace.getPath("file"), "", {});
        QCOMPARE(readFile(tempWorkspace.getPath("file")), m_content);
    }

    void cancelledDownloadResumes() {
        const TempWorkspace tempWorkspace;
        const FileServer server({{"/file", {m_content}}}, {Fault::Stall});
        const std::stop_source stopSource;
        const std::jthread cancelThread([&] {
            while (!fs::exists(tempWorkspace.getPath("file.part")) ||
                   fs::file_size(tempWorkspace.getPath("file.part")) == 0)
                std::this_thread::yield();
            stopSource.request_stop();
        });
        QVERIFY_THROWS_EXCEPTION(CancelledError,
                                 fetchFile({.url = server.getUrl() + "/file", .stallTimeoutSeconds = timeoutMs / 1000},
                                           tempWorkspace.getPath("file"), "", {stopSource.get_token()}));
        QVERIFY(!fs::exists(tempWorkspace.getPath("file")));
        fetchFile({.url = server.getUrl() + "/file"}, tempWorkspace.getPath("file"), "", {});
        QCOMPARE(readFile(tempWorkspace.getPath("file")), m_content);
        QVERIFY(server.getRequestedOffsets().at(1) > 0);
    }

    void checksumMismatchLeavesNoFile() {
        const TempWorkspace tempWorkspace;
        const FileServer server({{"/file", {m_content}}});
        QVERIFY_FAILS(
            NetworkError, "checksum",
            fetchFile({.url = server.getUrl() + "/file"}, tempWorkspace.getPath("file"), computeSha256("other"), {}));
        QVERIFY(!fs::exists(tempWorkspace.getPath("file")));
    }

    void httpErrorLeavesNoFile() {
        const TempWorkspace tempWorkspace;
        const FileServer server({});
        QVERIFY_FAILS(NetworkError, "404",
                      fetchFile({.url = server.getUrl() + "/none"}, tempWorkspace.getPath("file"), "", {}));
        QVERIFY(!fs::exists(tempWorkspace.getPath("file")));
    }

    void downloadCommandUsesTheWorkspaceCatalog() {
        const TempWorkspace tempWorkspace;
        const FileServer server(
            {{"/amazon_v2/categoryFiles/Movies_and_TV.json.gz",
              {compressBytes(toJsonLines(makeRandomInteractions(1)), "gzip")}},
             {"/amazon_v2/metaFiles2/meta_Movies_and_TV.json.gz",
              {compressBytes(toJsonLines({{"asin", "title"}, {"i1", "One"}, {"i2", "Two"}}), "gzip")}}},
            {Fault::Truncate});
        Json catalog = readJsonFile(ITSREC_SOURCE_DIR "/resources/amazon_catalogue.json");
        catalog["host"] = server.getUrl() + "/moved/";
        tempWorkspace.createFile("workspace/amazon_catalogue.json", catalog.dump());

        const CliResult result = runCli(tempWorkspace, {"download", "2018", "Movies_and_TV", "--json"});
        QCOMPARE(result.exitCode, 0);
        QVERIFY(result.standardError.find("Ni, Li and McAuley") != std::string::npos);
        const Json files = Json::parse(result.standardOutput);
        const std::string report =
            runCli(tempWorkspace, {"inspect", files["interactions"], "--items", files["items"]}).standardOutput;
        QVERIFY(report.find("The paper's Table 1") != std::string::npos && report.find("381,441") != std::string::npos);
        QVERIFY(runCli(tempWorkspace, {"download", "2018", "movies_and_tv"})
                    .standardError.find("Did you mean Movies_and_TV?") != std::string::npos);
    }

    void locateModelUsesTheHubCacheAndThenDownloads() {
        const TempWorkspace tempWorkspace;
        std::map<std::string, FileServer::File> files;
        for (const std::string name : {"config.json", "vocab.txt", "model.safetensors"}) {
            files["/org/net/resolve/main/" + name] = {name, computeSha256(name)};
            tempWorkspace.createFile("hub/models--org--cached/snapshots/abc/" + name, name);
        }
        tempWorkspace.createFile("hub/models--org--cached/refs/main", "abc");
        const FileServer server(files, {Fault::Truncate});
        qputenv("HF_ENDPOINT", server.getUrl().c_str());
        qputenv("XDG_CACHE_HOME", tempWorkspace.getPath("cache").c_str());
        qputenv("HF_HUB_CACHE", tempWorkspace.getPath("hub").c_str());

        qputenv("HF_HUB_OFFLINE", "1");
        QVERIFY_FAILS(NetworkError, "text.encoder=lexical", locateModel("org/net", {}));
        QCOMPARE(locateModel("org/cached", {}), tempWorkspace.getPath("hub/models--org--cached/snapshots/abc"));
        qunsetenv("HF_HUB_OFFLINE");
        QCOMPARE(readFile(locateModel("org/net", {}) / "model.safetensors"), "model.safetensors");
        QVERIFY_FAILS(InputError, "has no config.json", locateModel("org/unknown", {}));
        QVERIFY_FAILS(InputError, "expected a model directory", locateModel("../no/such/directory", {}));
    }
};

}  // namespace itsrec::test

ITSREC_SUITE(DownloadTest)
#include "download_test.moc"
