#include "store/study_repository.h"

#include "store/database.h"

namespace itsrec {
namespace {

StudyRecord readStudyRow(const SQLite::Statement& row) {
    return {.name = row.getColumn("name"),
            .file = parseJsonColumn(row, "file"),
            .variants = StudyRecord::parseVariants(parseJsonColumn(row, "variants")),
            .datasetFingerprint = row.getColumn("dataset"),
            .id = row.getColumn("id")};
}

/// Returns whether two studies have the same runs and present them in the same way. The run ids stand for the data, the
/// settings and the seeds, so a moved file or another thread count is no difference.
bool isSameStudy(const StudyRecord& first, const StudyRecord& second) {
    const auto isEqualField = [&](const char* key) {
        return first.file.value(key, Json()) == second.file.value(key, Json());
    };
    return first.variants == second.variants &&
           std::ranges::all_of(std::array{"description", "baseline", "metrics", "variants_in_columns", "margin"},
                               isEqualField);
}

void renameStudy(StudyRecord& study, const std::string& name) {
    study.name = name;
    study.file["name"] = name;
}

}  // namespace

std::optional<std::string> StudyRepository::saveStudy(StudyRecord& study) {
    auto transaction = m_database.beginTransaction();
    std::optional<std::string> archivedName;
    if (const auto previous = findStudy(study.name, study.datasetFingerprint);
        previous && !isSameStudy(*previous, study))
        archivedName = archiveStudy(*previous);
    study.id = upsertStudy(study);
    transaction.commit();
    return archivedName;
}

std::string StudyRepository::archiveStudy(StudyRecord study) {
    const std::string baseName = study.name;
    for (int version = 1;; ++version) {
        renameStudy(study, fmt::format("{} (version {})", baseName, version));
        const auto existing = findStudy(study.name, study.datasetFingerprint);
        if (!existing || isSameStudy(*existing, study)) break;
    }
    m_database.execute("UPDATE OR REPLACE studies SET name = ?, file = ? WHERE id = ?", study.name,
                       dumpJson(study.file), study.id);
    return study.name;
}

std::string StudyRepository::importStudy(StudyRecord study) {
    auto transaction = m_database.beginTransaction();
    const std::string baseName = study.name;
    for (int suffix = 2; const auto existing = findStudy(study.name, study.datasetFingerprint); ++suffix) {
        if (isSameStudy(*existing, study)) return study.name;
        renameStudy(study, fmt::format("{} ({})", baseName, suffix));
    }
    upsertStudy(study);
    transaction.commit();
    return study.name;
}

StudyId StudyRepository::upsertStudy(const StudyRecord& study) {
    m_database.execute("UPDATE clock SET revision = revision + 1");
    return m_database.queryInt(
        "INSERT INTO studies (name, dataset, file, variants, started) "
        "VALUES (?1, ?2, ?3, ?4, unixepoch('subsec')) ON CONFLICT DO UPDATE "
        "SET file = ?3, started = unixepoch('subsec') RETURNING id",
        study.name, study.datasetFingerprint, dumpJson(study.file), dumpJson(study.serializeVariants()));
}

std::optional<StudyRecord> StudyRepository::findStudy(const std::string& name,
                                                      const std::string& datasetFingerprint) const {
    auto row =
        m_database.prepareQuery("SELECT * FROM studies WHERE name = ? AND dataset = ?", name, datasetFingerprint);
    return row.executeStep() ? std::optional(readStudyRow(row)) : std::nullopt;
}

std::vector<StudyRecord> StudyRepository::listStudies() const {
    std::vector<StudyRecord> studies;
    for (auto row = m_database.prepareQuery("SELECT * FROM studies ORDER BY started DESC, id DESC"); row.executeStep();)
        studies.push_back(readStudyRow(row));
    return studies;
}

}  // namespace itsrec
