#pragma once

#include "experiment/run.h"

namespace itsrec {

class Database;

/// The text fields of a run that users can edit.
enum class RunLabel : uint8_t { Name, Tags, Note };

/// The runs of a workspace, with their epochs, ranks and logs. RunQueue schedules them.
class RunRepository {
public:
    explicit RunRepository(Database& database) : m_database(database) {}

    /// Returns the run with this `id`, even if it is deleted. Throws InputError if there is none.
    Run getRun(RunId id) const;
    /// Returns the runs that are not deleted, in order of id.
    std::vector<Run> listRuns() const;
    /// Returns the runs that changed after `revision`, and advances `revision` to the current one.
    std::vector<Run> listChangedRuns(int64_t& revision) const;
    /// Returns a counter that every change to a run or study increments.
    int64_t getRevision() const;
    std::optional<RunId> findRunByHash(const std::string& runHash) const;
    /// Returns the latest finished run on a dataset whose `model.kind` is `modelName`.
    std::optional<Run> findLatestFinishedRun(const std::string& datasetFingerprint, const std::string& modelName) const;
    /// Returns the latest run that rebuilds the weights of `originalRunId` and is not deleted.
    std::optional<Run> findRebuild(RunId originalRunId) const;

    std::vector<EpochMetrics> getEpochs(RunId run) const;
    /// Returns one rank for each case of `part`. Throws InputError if the run has not finished.
    std::vector<Rank> getRanks(RunId run, SplitPart part, Protocol protocol) const;
    /// Returns the ranks of both parts under both protocols, or std::nullopt if the run has not finished.
    std::optional<RunRanks> findAllRanks(RunId run) const;
    std::vector<LogLine> getLog(RunId run) const;

    /// Returns the id of the run with each plan's hash, inserting missing runs as cancelled. Call it in a transaction.
    std::vector<RunId> findOrInsertRuns(std::span<const RunPlan> plans);
    /// Stores a run from a bundle, unless it is finished or running here. Returns its id, and whether it added a
    /// result.
    std::pair<RunId, bool> importRun(const RunRecord& record);

    void addEpoch(RunId run, const EpochMetrics& epoch);
    void appendLog(RunId run, const std::string& text);
    /// Stores the result and marks the run as finished, in one transaction.
    void saveResult(RunId run, const RunResult& result, const RunRanks& ranks);
    /// Like saveResult(), for a rebuild that reproduced its original run: the rebuild is hidden, and an ensemble's
    /// original takes the rebuild's members.
    void saveAcceptedRebuild(const Run& rebuild, const RunResult& result, const RunRanks& ranks);
    /// Ends a run with `status`, unless it has already finished.
    void setFinalStatus(RunId run, RunStatus status, const std::string& error);
    void setLabel(const std::vector<RunId>& runs, RunLabel label, const std::string& text);

    /// Hides or restores runs. Deleting cancels an active run, and keeps its results until purgeRuns().
    void setDeleted(const std::vector<RunId>& runs, bool isDeleted);
    /// Returns the deleted runs, except the members of ensembles that are not deleted.
    std::vector<RunId> listPurgeableRuns() const;
    /// Erases the results of deleted `runs`. Their rows remain, because studies refer to them.
    void purgeRuns(const std::vector<RunId>& runs);

private:
    std::vector<Run> selectRuns(const std::string& condition, const auto&... values) const;
    /// Returns the style index of each plan's configHash. A new variant gets a style unlike those of the other plans.
    std::map<std::string, int64_t> assignStyleIndices(std::span<const RunPlan> plans) const;
    void insertResult(RunId run, const RunResult& result, const RunRanks& ranks);

    Database& m_database;
};

}  // namespace itsrec
