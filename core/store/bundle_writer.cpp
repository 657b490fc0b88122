#include <set>

#include "data/item_embedding_file.h"
#include "store/bundle.h"
#include "store/zip_file.h"
#include "util/hash.h"

namespace itsrec {
namespace {

class BundleWriter {
public:
    BundleWriter(const Workspace& workspace, const fs::path& outputDirectory, const TaskContext& context)
        : m_workspace(workspace), m_context(context), m_staging(outputDirectory) {
        fs::create_directory(m_staging.getPath());
        for (const char* section : {"studies", "runs", "datasets", "vectors"}) m_index[section] = Json::array();
    }

    void addStudy(const StudyRecord& study) {
        m_index["studies"].push_back(
            {{"name", study.name}, {"file", study.file}, {"variants", study.serializeVariants()}});
    }

    void addRun(const Run& run, bool includeWeights) {
        m_index["runs"].push_back({{"id", run.id},
                                   {"identity", run.plan.runHash},
                                   {"variant", run.plan.configHash},
                                   {"name", run.plan.name},
                                   {"dataset", run.plan.datasetFingerprint},
                                   {"source", run.plan.source.toJson()},
                                   {"settings", run.plan.settings.getOverrides()},
                                   {"encoder", run.plan.encoderId},
                                   {"status", getStatusName(run.status)},
                                   {"error", run.error},
                                   {"version", run.version},
                                   {"tags", run.tags},
                                   {"note", run.note},
                                   {"created", run.createdAt},
                                   {"seconds", run.durationSeconds},
                                   {"result", run.status == RunStatus::Finished ? run.result.toJson() : Json::object()},
                                   {"epochs", m_workspace.runs.getEpochs(run.id)}});
        if (run.status != RunStatus::Finished) return;

        std::string ranks;
        for (const SplitPart part : {SplitPart::Validation, SplitPart::Test}) {
            for (const Protocol protocol : allProtocols)
                ranks += asBytes(m_workspace.runs.getRanks(run.id, part, protocol));
        }
        addBytes("ranks/" + run.plan.runHash, ranks);
        const fs::path weights = m_workspace.paths.getCheckpointFile(run.id);
        if (includeWeights && run.plan.settings.getModel().family != ModelFamily::Heuristic && fs::exists(weights))
            m_members.emplace_back("weights/" + run.plan.runHash, weights);
    }

    void addDataset(const std::string& fingerprint) {
        const auto record = m_workspace.datasets.findDatasetByFingerprint(fingerprint);
        if (!record) throw InputError("This workspace has the study's results, but not its data.");
        m_index["datasets"].push_back({{"source", record->source.toJson()},
                                       {"settings", record->settings.getOverrides()},
                                       {"report", record->report.toJson()},
                                       {"file_hashes", record->fileHashes}});
        const fs::path directory = m_workspace.paths.getDatasetDirectory(fingerprint);
        for (const fs::path& file : {Dataset::getDataFilePath(directory), Dataset::getReviewFilePath(directory)})
            m_members.emplace_back(fmt::format("datasets/{}/{}", fingerprint, file.filename().string()), file);
    }

    void addItemEmbeddings(const std::string& key) {
        m_index["vectors"].push_back(key);
        m_members.emplace_back("vectors/" + key, getItemEmbeddingPath(m_workspace.paths.getEmbeddingDirectory(), key));
    }

    void writeArchive(const fs::path& file) {
        Json checksums = Json::object();
        for (const auto& [name, path] : m_members) checksums[name] = hashFile(path, m_context);
        m_index["checksums"] = checksums;
        addBytes("bundle.json", dumpJson(m_index, 1));
        writeZip(m_members, file, m_context);
    }

private:
    void addBytes(const std::string& name, std::string_view bytes) {
        m_members.emplace_back(name, m_staging.getPath() / std::to_string(m_members.size()));
        OutputFile output(m_members.back().second);
        output.write(bytes);
        output.close();
    }

    const Workspace& m_workspace;
    const TaskContext& m_context;
    TemporaryPath m_staging;
    Json m_index{{"format", bundleFormatVersion}};
    ZipMembers m_members;
};

std::set<RunId> collectBundleRunIds(const Workspace& workspace, const BundleContent& content) {
    std::vector<RunId> ids = content.runIds;
    for (const StudyRecord& study : content.studies) std::ranges::copy(study.getRunIds(), std::back_inserter(ids));
    std::set<RunId> allIds(ids.begin(), ids.end());
    for (const RunId id : ids) {
        const Run run = workspace.runs.getRun(id);
        for (const std::string& memberHash : run.result.memberHashes) {
            if (const auto memberId = workspace.runs.findRunByHash(memberHash)) allIds.insert(*memberId);
        }
    }
    return allIds;
}

}  // namespace

void exportBundle(const Workspace& workspace, const BundleContent& content, const fs::path& file,
                  const TaskContext& context) {
    const ProgressReporter progressReporter(context, "Writing the bundle");
    // Members are staged beside the output, so that results can be moved off a workspace whose disk is full.
    BundleWriter writer(workspace, getOutputDirectory(file), context);
    for (const StudyRecord& study : content.studies) writer.addStudy(study);
    std::set<std::string> fingerprints;
    for (const RunId id : collectBundleRunIds(workspace, content)) {
        context.throwIfCancelled();
        const Run run = workspace.runs.getRun(id);
        writer.addRun(run, content.includeWeights);
        if (content.includeData) fingerprints.insert(run.plan.datasetFingerprint);
    }
    for (const std::string& fingerprint : fingerprints) writer.addDataset(fingerprint);
    for (const std::string& key : content.embeddingKeys) writer.addItemEmbeddings(key);
    writer.writeArchive(file);
}

}  // namespace itsrec
