#pragma once

#include "config/settings.h"
#include "data/dataset.h"
#include "data/import_report.h"
#include "data/source.h"

namespace itsrec {

/// Increment this whenever a change makes the same files import differently. It invalidates prepared datasets.
constexpr int loaderVersion = 1;

/// An InputError that a row filter causes, as opposed to a file or its column mapping.
class FilterError : public InputError {
public:
    using InputError::InputError;
};

struct LoadedData {
    Dataset dataset;
    ImportReport report;
};

/// Reads, joins and filters the files of `source` according to the `data.*` keys of `settings`, and saves the dataset
/// in `directory`, which is created if necessary. Throws InputError if a file or a setting is invalid, or if the
/// filters remove every interaction.
LoadedData loadData(const DataSource& source, const Settings& settings, const fs::path& directory,
                    const TaskContext& context);

/// Appends to `dataset`, as cold-start items without interactions, the items of `itemFile` that have text and are not
/// in it yet. Returns the number of appended items.
int64_t appendColdItems(Dataset& dataset, const fs::path& itemFile, const Settings& settings,
                        const TaskContext& context);

/// The header and first rows of one file, from which a user maps its columns.
struct FilePreview {
    Strings sheets;
    Strings columns;
    std::vector<Strings> rows;
    /// The resolved column names for each column setting key; empty if the column is missing or ambiguous.
    std::map<std::string, Strings> mapping;
};

/// Returns a preview of the file that has `role` in `source`. An InputError is not propagated: the preview is then
/// partial or empty, and loadData() reports the error.
FilePreview previewFile(const DataSource& source, FileRole role, const Settings& settings);

/// Assigns each of `files` a role, based on its column names. If the only file is an item file, the `interactions` path
/// of the result is empty. Throws InputError for more than three files.
DataSource inferFileRoles(const std::vector<fs::path>& files);

}  // namespace itsrec
