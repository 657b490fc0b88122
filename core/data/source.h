#pragma once

#include "util/files.h"
#include "util/json.h"

namespace itsrec {

enum class FileRole : uint8_t { Interactions, Items, Reviews };

/// The source files of a dataset. The interaction path "sample" denotes the built-in synthetic dataset.
struct DataSource {
    fs::path interactions;
    fs::path items;    ///< May be empty.
    fs::path reviews;  ///< May be empty.

    static DataSource makeSample() { return {.interactions = "sample"}; }
    bool isSample() const { return interactions == "sample"; }

    const fs::path& getFile(FileRole role) const;
    fs::path& getFile(FileRole role);
    /// Returns the display name: the interaction file's name without its extensions.
    std::string getName() const;
    /// Returns a copy with absolute paths. Relative paths are resolved against `directory`.
    DataSource resolvePaths(const fs::path& directory) const;

    Json toJson() const;
    /// Parses a path string, or an object that maps role names to paths. Throws InputError if `json` is invalid.
    static DataSource fromJson(const Json& json);
    bool operator==(const DataSource&) const = default;
};

inline constexpr std::array fileRoles{FileRole::Interactions, FileRole::Items, FileRole::Reviews};
/// Returns "interactions", "items" or "reviews".
std::string getRoleName(FileRole role);

}  // namespace itsrec
