#pragma once

#include "experiment/run.h"

namespace itsrec {

using StudyId = int64_t;

/// A started study: its definition, and for each variant one run per seed.
struct StudyRecord {
    struct Variant {
        std::string name;
        std::vector<RunId> runIds;

        bool operator==(const Variant&) const = default;
    };

    std::string name;
    Json file;  ///< Study::toJson().
    std::vector<Variant> variants;
    std::string datasetFingerprint;  ///< That of the first variant.
    StudyId id = 0;                  ///< 0 for a study that is not stored.

    /// Returns the distinct run ids of all variants, in order of first occurrence.
    std::vector<RunId> getRunIds() const;
    DataSource getSource() const { return DataSource::fromJson(file.at("data")); }
    Json serializeVariants() const;
    static std::vector<Variant> parseVariants(const Json& json);
    bool operator==(const StudyRecord&) const = default;
};

}  // namespace itsrec
