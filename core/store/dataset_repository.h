#pragma once

#include "config/settings.h"
#include "data/import_report.h"
#include "data/source.h"

namespace itsrec {

class Database;

/// One import of source files, and the prepared dataset that it produced.
struct DatasetRecord {
    std::string key;  ///< A hash of the files' paths and contents, the data settings and loaderVersion.
    DataSource source;
    Settings settings;  ///< Settings::getDataSettings().
    ImportReport report;
    std::map<std::string, std::string> fileHashes;  ///< By role name. Empty if imported before workspace format 3.
    double lastUsedAt = 0;                          ///< Unix time in seconds.
};

/// The `datasets` table of a workspace.
class DatasetRepository {
public:
    explicit DatasetRepository(Database& database) : m_database(database) {}

    /// Inserts `record`, or replaces the one with its key, and marks it as the most recently used.
    void saveDataset(const DatasetRecord& record);

    std::optional<DatasetRecord> findDatasetByKey(const std::string& key) const;
    /// Returns the most recently used record with this `fingerprint`.
    std::optional<DatasetRecord> findDatasetByFingerprint(const std::string& fingerprint) const;
    /// Returns the most recently used record of these paths and settings, whatever the files contained.
    std::optional<DatasetRecord> findLatestDataset(const DataSource& source, const Settings& dataSettings) const;
    /// Returns the latest record of each of the 20 most recently used sources, newest first.
    std::vector<DatasetRecord> listRecentDatasets() const;
    /// Returns the fingerprints of the recent datasets, and of the dataset of every run that is not deleted.
    Strings listReferencedFingerprints() const;
    /// Returns the source of every dataset and run.
    std::vector<DataSource> listSources() const;

private:
    Database& m_database;
};

}  // namespace itsrec
