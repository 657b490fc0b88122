#include "store/migrations.h"

#include <array>

#include "experiment/run_hash.h"
#include "store/database.h"

namespace itsrec {
namespace {

constexpr const char* migrationToVersion1 = R"(
CREATE TABLE datasets (             -- one row for each import; the directory is named by the fingerprint
    key TEXT PRIMARY KEY,           -- a hash of the files' bytes and the data settings
    fingerprint TEXT NOT NULL,
    source TEXT NOT NULL,           -- JSON, like the next two
    settings TEXT NOT NULL,
    report TEXT NOT NULL,
    used REAL NOT NULL
);
CREATE TABLE runs (                 -- also the queue
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    identity TEXT NOT NULL UNIQUE,
    status TEXT NOT NULL,
    queue_position INTEGER NOT NULL,
    name TEXT NOT NULL,
    dataset TEXT NOT NULL,
    source TEXT NOT NULL,           -- JSON, like settings and result
    settings TEXT NOT NULL,
    encoder TEXT NOT NULL,
    result TEXT NOT NULL DEFAULT '{}',
    error TEXT NOT NULL DEFAULT '',
    version TEXT NOT NULL DEFAULT '',
    created INTEGER NOT NULL DEFAULT (unixepoch()),
    started REAL,
    ended REAL
);
CREATE INDEX runs_by_status ON runs (status, queue_position);
CREATE TABLE epochs (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    loss REAL NOT NULL,
    hit_rate REAL NOT NULL,
    ndcg REAL NOT NULL,
    train_seconds REAL NOT NULL,
    validation_seconds REAL NOT NULL,
    examples INTEGER NOT NULL,
    PRIMARY KEY (run, number)
) WITHOUT ROWID;
CREATE TABLE ranks (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    part TEXT NOT NULL,
    protocol TEXT NOT NULL,
    ranks BLOB NOT NULL,            -- a 32-bit little-endian integer for each case
    PRIMARY KEY (run, part, protocol)
);
CREATE TABLE studies (
    name TEXT NOT NULL,
    dataset TEXT NOT NULL,
    file TEXT NOT NULL,             -- JSON, like variants
    variants TEXT NOT NULL,
    started REAL NOT NULL,
    PRIMARY KEY (name, dataset)
);
)";

constexpr const char* migrationToVersion2 = R"(
ALTER TABLE runs ADD variant TEXT NOT NULL DEFAULT '';        -- the configuration hash
ALTER TABLE runs ADD style INTEGER NOT NULL DEFAULT 0;        -- the variant's colour and dash
ALTER TABLE runs ADD tags TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD note TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD deleted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD process INTEGER NOT NULL DEFAULT 0;      -- this and the next two apply to a running run
ALTER TABLE runs ADD stop_wanted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD progress TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD revision INTEGER NOT NULL DEFAULT 1;     -- the clock when the run or its epochs last changed
UPDATE runs SET variant = json_remove(settings, '$.seed', '$.threads', '$.device') || encoder;
UPDATE runs SET settings = json_set(settings, '$."model.recency"', 0.0)     -- format 1 had no input EMA
WHERE settings ->> '$."model.kind"' IN ('itsrec', 'sasrec');
CREATE INDEX runs_by_variant ON runs (variant);
CREATE INDEX runs_by_style ON runs (style);
CREATE INDEX runs_by_revision ON runs (revision);
UPDATE runs SET style = ranked.style
FROM (SELECT variant, row_number() OVER (ORDER BY min(id)) - 1 AS style FROM runs GROUP BY variant) AS ranked
WHERE ranked.variant = runs.variant;

CREATE TABLE log (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    time INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX log_by_run ON log (run);

CREATE TABLE clock (revision INTEGER NOT NULL);
INSERT INTO clock VALUES (1);
CREATE TRIGGER run_changed AFTER UPDATE ON runs BEGIN
    UPDATE clock SET revision = revision + 1;
    UPDATE runs SET revision = (SELECT revision FROM clock) WHERE id = new.id;
END;
CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN UPDATE runs SET revision = 0 WHERE id = new.id; END;
CREATE TRIGGER epoch_added AFTER INSERT ON epochs BEGIN UPDATE runs SET revision = 0 WHERE id = new.run; END;
)";

constexpr const char* migrationToVersion3 = R"(
ALTER TABLE datasets ADD file_hashes TEXT NOT NULL DEFAULT '{}';  -- JSON: the hash of each source file, by role
ALTER TABLE runs ADD original_run INTEGER NOT NULL DEFAULT 0;     -- the run whose weights this run rebuilds

ALTER TABLE studies RENAME TO format2_studies;
CREATE TABLE studies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    dataset TEXT NOT NULL,
    file TEXT NOT NULL,                     -- JSON, like variants
    variants TEXT NOT NULL,
    started REAL NOT NULL,
    UNIQUE (name, dataset)
);
INSERT INTO studies (name, dataset, file, variants, started)
SELECT name, dataset, file, variants, started FROM format2_studies ORDER BY rowid;
DROP TABLE format2_studies;
)";

void upgradeFormat2Runs(SQLite::Database& connection) {
    SQLite::Statement row(connection, "SELECT * FROM runs ORDER BY id");
    SQLite::Statement update(connection, "UPDATE runs SET settings = ?, result = ? WHERE id = ?");
    while (row.executeStep()) {
        Run run{.status = parseRunStatus(row.getColumn("status").getText()),
                .plan = {.datasetFingerprint = row.getColumn("dataset"),
                         .settings = Settings::fromJson(parseJsonColumn(row, "settings")),
                         .encoderId = row.getColumn("encoder")}};
        upgradeFormat2Run(run);
        Json result = parseJsonColumn(row, "result");
        if (!run.result.memberHashes.empty()) result["members"] = run.result.memberHashes;
        update.bind(1, dumpJson(run.plan.settings.getOverrides()));
        update.bind(2, dumpJson(result));
        update.bind(3, row.getColumn("id").getInt64());
        update.exec();
        update.reset();
    }
}

}  // namespace

void migrateWorkspace(SQLite::Database& connection, int version) {
    if (version < 1) connection.exec(migrationToVersion1);
    if (version < 2) connection.exec(migrationToVersion2);
    if (version < 3) {
        connection.exec(migrationToVersion3);
        upgradeFormat2Runs(connection);
    }
    connection.exec(fmt::format("PRAGMA user_version = {}", workspaceFormatVersion));
}

void upgradeFormat2Run(Run& run) {
    constexpr int format2MethodVersion = 4;
    static const Json valuesBeforeIntroduction{{"split.hidden_items", 0.0},      {"text.neighbours", 0},
                                               {"model.recency", 0.0},           {"model.id_dropout", 0.0},
                                               {"train.popular_negatives", 0.0}, {"train.shrinkage", 0.0},
                                               {"train.checkpoint_seconds", 30}};
    Settings& settings = run.plan.settings;
    for (const auto& [key, value] : valuesBeforeIntroduction.items()) {
        if (settings.isApplicable(key) && !settings.isSet(key)) settings.set(key, value);
    }
    if (run.status != RunStatus::Finished) return;
    for (const RunPlan& member : getEnsembleMemberPlans(run.plan, format2MethodVersion))
        run.result.memberHashes.push_back(member.runHash);
}

}  // namespace itsrec
