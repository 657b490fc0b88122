#pragma once

#include "experiment/study_record.h"

namespace itsrec {

class Database;

/// The `studies` table of a workspace. A name is unique among the studies of one dataset.
class StudyRepository {
public:
    explicit StudyRepository(Database& database) : m_database(database) {}

    /// Stores `study` as the latest one of its name, and sets its id.
    /// A different study of the same name and dataset is kept as "NAME (version N)", and that name is returned.
    std::optional<std::string> saveStudy(StudyRecord& study);
    /// Stores a study from a bundle, unless it is already stored. Returns its name, which is "NAME (N)" if a different
    /// study has the original one.
    std::string importStudy(StudyRecord study);

    /// Returns every study, the most recently started first.
    std::vector<StudyRecord> listStudies() const;

private:
    std::optional<StudyRecord> findStudy(const std::string& name, const std::string& datasetFingerprint) const;
    /// Renames `study` to the first "NAME (version N)" that is unused or holds an equal study, and returns that name.
    std::string archiveStudy(StudyRecord study);
    StudyId upsertStudy(const StudyRecord& study);

    Database& m_database;
};

}  // namespace itsrec
