#include "store/dataset_repository.h"

#include "store/database.h"

namespace itsrec {
namespace {

std::optional<DatasetRecord> readNextDataset(SQLite::Statement& row) {
    if (!row.executeStep()) return std::nullopt;
    return DatasetRecord{.key = row.getColumn("key"),
                         .source = DataSource::fromJson(parseJsonColumn(row, "source")),
                         .settings = Settings::fromJson(parseJsonColumn(row, "settings")),
                         .report = ImportReport::fromJson(parseJsonColumn(row, "report")),
                         .fileHashes = parseJsonColumn(row, "file_hashes"),
                         .lastUsedAt = row.getColumn("used")};
}

}  // namespace

void DatasetRepository::saveDataset(const DatasetRecord& record) {
    m_database.execute(
        "INSERT OR REPLACE INTO datasets (key, fingerprint, source, settings, report, file_hashes, used) "
        "VALUES (?, ?, ?, ?, ?, ?, unixepoch('subsec'))",
        record.key, record.report.fingerprint, dumpJson(record.source.toJson()),
        dumpJson(record.settings.getOverrides()), dumpJson(record.report.toJson()), dumpJson(record.fileHashes));
}

std::optional<DatasetRecord> DatasetRepository::findDatasetByKey(const std::string& key) const {
    auto row = m_database.prepareQuery("SELECT * FROM datasets WHERE key = ?", key);
    return readNextDataset(row);
}

std::optional<DatasetRecord> DatasetRepository::findDatasetByFingerprint(const std::string& fingerprint) const {
    auto row = m_database.prepareQuery("SELECT * FROM datasets WHERE fingerprint = ? ORDER BY used DESC", fingerprint);
    return readNextDataset(row);
}

std::optional<DatasetRecord> DatasetRepository::findLatestDataset(const DataSource& source,
                                                                  const Settings& dataSettings) const {
    auto row = m_database.prepareQuery("SELECT * FROM datasets WHERE source = ? AND settings = ? ORDER BY used DESC",
                                       dumpJson(source.toJson()), dumpJson(dataSettings.getOverrides()));
    return readNextDataset(row);
}

std::vector<DatasetRecord> DatasetRepository::listRecentDatasets() const {
    std::vector<DatasetRecord> records;
    auto row = m_database.prepareQuery(
        "SELECT *, max(used) AS latest FROM datasets GROUP BY source ORDER BY latest DESC LIMIT 20");
    while (auto record = readNextDataset(row)) records.push_back(std::move(*record));
    return records;
}

Strings DatasetRepository::listReferencedFingerprints() const {
    Strings fingerprints = m_database.queryStringColumn("SELECT DISTINCT dataset FROM runs WHERE NOT deleted");
    for (const DatasetRecord& record : listRecentDatasets()) fingerprints.push_back(record.report.fingerprint);
    return fingerprints;
}

std::vector<DataSource> DatasetRepository::listSources() const {
    std::vector<DataSource> sources;
    for (const std::string& json :
         m_database.queryStringColumn("SELECT source FROM datasets UNION SELECT source FROM runs"))
        sources.push_back(DataSource::fromJson(Json::parse(json)));
    return sources;
}

}  // namespace itsrec
