#include "store/run_repository.h"

#include "experiment/line_style.h"
#include "store/database.h"
#include "util/hash.h"

namespace itsrec {
namespace {

std::string getSplitPartSqlValue(SplitPart part) { return part == SplitPart::Test ? "test" : "validation"; }

Run readRunRow(const SQLite::Statement& row) {
    const RunStatus status = parseRunStatus(row.getColumn("status").getText());
    return {.id = row.getColumn("id"),
            .status = status,
            .plan = {.runHash = row.getColumn("identity"),
                     .configHash = row.getColumn("variant"),
                     .name = row.getColumn("name"),
                     .datasetFingerprint = row.getColumn("dataset"),
                     .source = DataSource::fromJson(parseJsonColumn(row, "source")),
                     .settings = Settings::fromJson(parseJsonColumn(row, "settings")),
                     .encoderId = row.getColumn("encoder")},
            .result = status == RunStatus::Finished ? RunResult::fromJson(parseJsonColumn(row, "result")) : RunResult(),
            .error = row.getColumn("error"),
            .version = row.getColumn("version"),
            .createdAt = row.getColumn("created"),
            .durationSeconds = row.getColumn("seconds"),
            .tags = row.getColumn("tags"),
            .note = row.getColumn("note"),
            .styleIndex = row.getColumn("style"),
            .isDeleted = row.getColumn("deleted").getInt() != 0,
            .queuePosition = row.getColumn("queue_position"),
            .progress = row.getColumn("progress"),
            .originalRunId = row.getColumn("original_run")};
}

template <typename Value>
std::optional<Value> takeFirstRow(std::vector<Value> rows) {
    return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
}

}  // namespace

std::vector<Run> RunRepository::selectRuns(const std::string& condition, const auto&... values) const {
    std::vector<Run> runs;
    auto row = m_database.prepareQuery("SELECT *, ended - started AS seconds FROM runs WHERE " + condition, values...);
    while (row.executeStep()) runs.push_back(readRunRow(row));
    return runs;
}

Run RunRepository::getRun(RunId id) const {
    if (auto run = takeFirstRow(selectRuns("id = ?", id))) return std::move(*run);
    throw InputError("There is no run {}.", id);
}

std::vector<Run> RunRepository::listRuns() const { return selectRuns("NOT deleted ORDER BY id"); }

std::vector<Run> RunRepository::listChangedRuns(int64_t& revision) const {
    const int64_t previousRevision = std::exchange(revision, getRevision());
    return selectRuns("revision > ? AND revision <= ? ORDER BY revision", previousRevision, revision);
}

int64_t RunRepository::getRevision() const { return m_database.queryInt("SELECT revision FROM clock"); }

std::optional<RunId> RunRepository::findRunByHash(const std::string& runHash) const {
    return takeFirstRow(m_database.queryIntColumn("SELECT id FROM runs WHERE identity = ?", runHash));
}

std::optional<Run> RunRepository::findLatestFinishedRun(const std::string& datasetFingerprint,
                                                        const std::string& modelName) const {
    return takeFirstRow(selectRuns(
        R"(status = 'finished' AND dataset = ? AND settings ->> '$."model.kind"' = ? ORDER BY id DESC LIMIT 1)",
        datasetFingerprint, modelName));
}

std::optional<Run> RunRepository::findRebuild(RunId originalRunId) const {
    return takeFirstRow(selectRuns("original_run = ? AND NOT deleted ORDER BY id DESC LIMIT 1", originalRunId));
}

std::vector<EpochMetrics> RunRepository::getEpochs(RunId run) const {
    std::vector<EpochMetrics> epochs;
    for (auto row = m_database.prepareQuery("SELECT * FROM epochs WHERE run = ? ORDER BY number", run);
         row.executeStep();) {
        epochs.push_back({.number = row.getColumn("number"),
                          .loss = row.getColumn("loss"),
                          .hitRate = row.getColumn("hit_rate"),
                          .ndcg = row.getColumn("ndcg"),
                          .trainSeconds = row.getColumn("train_seconds"),
                          .validationSeconds = row.getColumn("validation_seconds"),
                          .exampleCount = row.getColumn("examples")});
    }
    return epochs;
}

std::vector<Rank> RunRepository::getRanks(RunId run, SplitPart part, Protocol protocol) const {
    auto row = m_database.prepareQuery("SELECT ranks FROM ranks WHERE run = ? AND part = ? AND protocol = ?", run,
                                       getSplitPartSqlValue(part), getProtocolName(protocol));
    if (!row.executeStep()) throw InputError("Run {} has not finished.", run);
    std::vector<Rank> ranks(row.getColumn(0).getBytes() / sizeof(Rank));
    std::memcpy(ranks.data(), row.getColumn(0).getBlob(), ranks.size() * sizeof(Rank));
    return ranks;
}

std::optional<RunRanks> RunRepository::findAllRanks(RunId run) const {
    if (m_database.queryInt("SELECT count(*) FROM ranks WHERE run = ?", run) == 0) return std::nullopt;
    const auto readPart = [&](SplitPart part) {
        return Ranks{.full = getRanks(run, part, Protocol::Full), .sampled = getRanks(run, part, Protocol::Sampled)};
    };
    return RunRanks{.validation = readPart(SplitPart::Validation), .test = readPart(SplitPart::Test)};
}

std::vector<LogLine> RunRepository::getLog(RunId run) const {
    std::vector<LogLine> lines;
    for (auto row = m_database.prepareQuery("SELECT time, text FROM log WHERE run = ? ORDER BY rowid", run);
         row.executeStep();)
        lines.push_back({row.getColumn(0), row.getColumn(1)});
    return lines;
}

std::map<std::string, int64_t> RunRepository::assignStyleIndices(std::span<const RunPlan> plans) const {
    std::map<std::string, int64_t> styleIndices;
    std::set<int64_t> usedIndices;
    for (const RunPlan& plan : plans) {
        for (const int64_t index :
             m_database.queryIntColumn("SELECT style FROM runs WHERE variant = ? LIMIT 1", plan.configHash)) {
            styleIndices[plan.configHash] = index;
            usedIndices.insert(index);
        }
    }
    int64_t nextIndex = m_database.queryInt("SELECT coalesce(max(style) + 1, 0) FROM runs");
    for (const RunPlan& plan : plans) {
        if (styleIndices.contains(plan.configHash)) continue;
        const int64_t index = findDistinctStyleIndex(usedIndices, nextIndex);
        styleIndices[plan.configHash] = index;
        usedIndices.insert(index);
        nextIndex = index + 1;
    }
    return styleIndices;
}

std::vector<RunId> RunRepository::findOrInsertRuns(std::span<const RunPlan> plans) {
    const auto styleIndices = assignStyleIndices(plans);
    const auto insertRun = [&](const RunPlan& plan) {
        return m_database.queryInt(
            "INSERT INTO runs (status, queue_position, identity, variant, name, dataset, source, settings, encoder, "
            "style) "
            "VALUES ('cancelled', 0, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            plan.runHash, plan.configHash, plan.name, plan.datasetFingerprint, dumpJson(plan.source.toJson()),
            dumpJson(plan.settings.getOverrides()), plan.encoderId, styleIndices.at(plan.configHash));
    };
    std::vector<RunId> ids;
    for (const RunPlan& plan : plans) {
        const std::optional<RunId> existingId = findRunByHash(plan.runHash);
        ids.push_back(existingId ? *existingId : insertRun(plan));
    }
    return ids;
}

std::pair<RunId, bool> RunRepository::importRun(const RunRecord& record) {
    const Run& imported = record.run;
    auto transaction = m_database.beginTransaction();
    const bool isNewRun = !findRunByHash(imported.plan.runHash);
    const RunId id = findOrInsertRuns({&imported.plan, 1}).front();
    const RunStatus status = getRun(id).status;
    const bool hasNewResult =
        imported.status == RunStatus::Finished && status != RunStatus::Finished && status != RunStatus::Running;

    if (isNewRun) {
        m_database.execute("UPDATE runs SET tags = ?, note = ?, created = ? WHERE id = ?", imported.tags, imported.note,
                           imported.createdAt, id);
    }
    if (hasNewResult) {
        m_database.execute("DELETE FROM epochs WHERE run = ?", id);
        for (const EpochMetrics& epoch : record.epochs) addEpoch(id, epoch);
        insertResult(id, imported.result, record.ranks);
        m_database.execute("UPDATE runs SET deleted = 0, settings = ?, version = ?, started = ended - ? WHERE id = ?",
                           dumpJson(imported.plan.settings.getOverrides()), imported.version, imported.durationSeconds,
                           id);
    } else if (imported.status == RunStatus::Failed && (isNewRun || status == RunStatus::Queued)) {
        setFinalStatus(id, RunStatus::Failed, imported.error);
    }
    transaction.commit();
    return {id, hasNewResult};
}

void RunRepository::addEpoch(RunId run, const EpochMetrics& epoch) {
    m_database.execute("INSERT INTO epochs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", run, epoch.number, epoch.loss,
                       epoch.hitRate, epoch.ndcg, epoch.trainSeconds, epoch.validationSeconds, epoch.exampleCount);
}

void RunRepository::appendLog(RunId run, const std::string& text) {
    m_database.execute("INSERT INTO log VALUES (?, unixepoch(), ?)", run, text);
}

void RunRepository::insertResult(RunId run, const RunResult& result, const RunRanks& ranks) {
    for (const SplitPart part : {SplitPart::Validation, SplitPart::Test}) {
        for (const Protocol protocol : allProtocols) {
            const std::string_view bytes = asBytes(ranks.getPart(part).getRanks(protocol));
            auto insert = m_database.prepareQuery("INSERT INTO ranks VALUES (?, ?, ?, ?)", run,
                                                  getSplitPartSqlValue(part), getProtocolName(protocol));
            insert.bind(4, bytes.data(), static_cast<int>(bytes.size()));
            insert.exec();
        }
    }
    m_database.execute("UPDATE runs SET result = ? WHERE id = ?", dumpJson(result.toJson()), run);
    setFinalStatus(run, RunStatus::Finished, "");
}

void RunRepository::saveResult(RunId run, const RunResult& result, const RunRanks& ranks) {
    auto transaction = m_database.beginTransaction();
    insertResult(run, result, ranks);
    transaction.commit();
}

void RunRepository::saveAcceptedRebuild(const Run& rebuild, const RunResult& result, const RunRanks& ranks) {
    auto transaction = m_database.beginTransaction();
    insertResult(rebuild.id, result, ranks);
    setDeleted({rebuild.id}, true);
    m_database.execute("UPDATE runs SET result = json_set(result, '$.members', json(?)) WHERE id = ?",
                       dumpJson(result.memberHashes), rebuild.originalRunId);
    appendLog(rebuild.originalRunId,
              fmt::format("Run {} rebuilt the weights, and reproduced every stored rank.", rebuild.id));
    transaction.commit();
}

void RunRepository::setFinalStatus(RunId run, RunStatus status, const std::string& error) {
    m_database.execute(
        "UPDATE runs SET status = ?, error = ?, progress = '', ended = unixepoch('subsec') "
        "WHERE id = ? AND status != 'finished'",
        getStatusName(status), error, run);
}

void RunRepository::setLabel(const std::vector<RunId>& runs, RunLabel label, const std::string& text) {
    constexpr std::array columns{"name", "tags", "note"};
    m_database.execute(fmt::format("UPDATE runs SET {} = ? WHERE id IN {}", columns.at(static_cast<size_t>(label)),
                                   formatSqlList(runs)),
                       text);
}

void RunRepository::setDeleted(const std::vector<RunId>& runs, bool isDeleted) {
    m_database.execute(
        "UPDATE runs SET deleted = ?1, stop_wanted = stop_wanted OR ?1, "
        "status = iif(?1 AND status IN ('queued', 'interrupted'), 'cancelled', status) WHERE id IN " +
            formatSqlList(runs),
        isDeleted ? 1 : 0);
}

std::vector<RunId> RunRepository::listPurgeableRuns() const {
    return m_database.queryIntColumn(
        "SELECT id FROM runs WHERE deleted AND identity NOT IN "
        "(SELECT member.value FROM runs, json_each(runs.result, '$.members') AS member WHERE NOT runs.deleted)");
}

void RunRepository::purgeRuns(const std::vector<RunId>& runs) {
    if (runs.empty()) return;
    const std::string deletedIds = "(SELECT id FROM runs WHERE deleted AND id IN " + formatSqlList(runs) + ')';
    auto transaction = m_database.beginTransaction();
    for (const char* table : {"epochs", "ranks", "log"})
        m_database.execute(fmt::format("DELETE FROM {} WHERE run IN {}", table, deletedIds));
    m_database.execute("UPDATE runs SET status = 'cancelled', result = '{}' WHERE id IN " + deletedIds);
    transaction.commit();
    m_database.execute("VACUUM");
}

}  // namespace itsrec
