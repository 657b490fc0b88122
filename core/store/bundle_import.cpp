#include "data/item_embedding_file.h"
#include "experiment/run_hash.h"
#include "store/bundle.h"
#include "store/bundle_reader.h"
#include "store/prepared_data.h"
#include "util/hash.h"

namespace itsrec {
namespace {

/// Renames each finished run to a duplicate if the workspace is executing it, or has finished it with different ranks.
/// The bundle's studies and ensembles then keep the runs that they were computed from. The new hash depends on the
/// ranks alone, so a second import of the bundle finds the same duplicate.
void renameConflictingRuns(const Workspace& workspace, UnpackedBundle& bundle) {
    std::map<std::string, std::string> newHashes;
    for (UnpackedBundle::StagedRun& staged : bundle.runs) {
        auto& [run, epochs, ranks] = staged.record;
        const std::optional<RunId> localId = workspace.runs.findRunByHash(run.plan.runHash);
        if (run.status != RunStatus::Finished || !localId) continue;
        const bool isRunning = workspace.runs.getRun(*localId).status == RunStatus::Running;
        if (!isRunning && workspace.runs.findAllRanks(*localId).value_or(ranks) == ranks) continue;
        const std::string oldHash = run.plan.runHash;
        run.plan =
            makeDuplicatePlan(run.plan, std::string(asBytes(ranks.validation.full)).append(asBytes(ranks.test.full)));
        run.plan.name += " (imported)";
        newHashes[oldHash] = run.plan.runHash;
    }
    for (UnpackedBundle::StagedRun& staged : bundle.runs) {
        for (std::string& memberHash : staged.record.run.result.memberHashes) {
            if (newHashes.contains(memberHash)) memberHash = newHashes.at(memberHash);
        }
    }
}

void installBundleData(Workspace& workspace, const UnpackedBundle& bundle, const fs::path& stagingDirectory,
                       const TaskContext& context) {
    for (const DatasetRecord& dataset : bundle.datasets) {
        const std::string& fingerprint = dataset.report.fingerprint;
        installDataset(workspace.paths, stagingDirectory / fingerprint, fingerprint, context);
        if (!workspace.datasets.findDatasetByFingerprint(fingerprint)) workspace.datasets.saveDataset(dataset);
    }
    for (const auto& [key, stagedFile] : bundle.itemEmbeddings) {
        const fs::path destination = getItemEmbeddingPath(workspace.paths.getEmbeddingDirectory(), key);
        fs::create_directories(destination.parent_path());
        if (!fs::exists(destination)) fs::rename(stagedFile, destination);
    }
}

}  // namespace

std::string BundleImportResult::formatSummary() const {
    return fmt::format("Imported {}: {}, with {}.", fmt::join(studyNames, ", "), pluralize(runCount, "run"),
                       pluralize(newResultCount, "new result"));
}

BundleImportResult importBundle(Workspace& workspace, const fs::path& file, const TaskContext& context) {
    const ProgressReporter progressReporter(context, "Reading the bundle");
    const TemporaryPath staging(workspace.paths.getRoot());
    UnpackedBundle bundle = readBundle(workspace, file, staging.getPath(), context);
    renameConflictingRuns(workspace, bundle);
    installBundleData(workspace, bundle, staging.getPath(), context);

    BundleImportResult result{.runCount = std::ssize(bundle.runs)};
    std::vector<RunId> localIds;
    for (const auto& [record, weights] : bundle.runs) {
        const auto [id, isNewResult] = workspace.runs.importRun(record);
        localIds.push_back(id);
        result.newResultCount += isNewResult ? 1 : 0;
        const fs::path checkpoint = workspace.paths.getCheckpointFile(id);
        // A rebuild is queued only for a checkpoint that failed to load.
        const bool needsWeights = isNewResult || !fs::exists(checkpoint) || workspace.runs.findRebuild(id);
        if (needsWeights && !weights.empty()) fs::rename(weights, checkpoint);
    }
    for (StudyRecord& study : bundle.studies) {
        for (StudyRecord::Variant& variant : study.variants) {
            for (RunId& id : variant.runIds) id = localIds[id];
        }
        result.studyNames.push_back(workspace.studies.importStudy(study));
    }
    return result;
}

}  // namespace itsrec
