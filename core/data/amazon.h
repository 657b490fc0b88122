#pragma once

#include "data/source.h"
#include "util/strings.h"

namespace itsrec {

/// One release of the Amazon review data, as the catalogue describes it.
struct AmazonRelease {
    std::string name;
    std::string label;
    std::string citation;
    std::string reviewsUrl;  ///< Both URLs contain the placeholder {category}.
    std::string metadataUrl;
    Strings categories;
};

struct AmazonCatalog {
    std::string terms;
    std::vector<AmazonRelease> releases;  ///< The paper's dataset is the first category of the first release.

    /// Returns the catalogue in `workspace`/amazon_catalogue.json if that file exists, and otherwise the built-in one.
    /// The file lets users override download URLs that have changed. Throws InputError if it is invalid.
    static AmazonCatalog load(const fs::path& workspace);
    /// Returns the release called `name`. Throws InputError, which suggests the closest name, if there is none.
    const AmazonRelease& getRelease(std::string_view name) const;
};

/// Returns the paths below `directory` that downloadAmazonCategory() saves `category` to.
DataSource getAmazonCategoryFiles(const AmazonRelease& release, const std::string& category, const fs::path& directory);

/// Downloads the reviews and metadata of `category` below `directory` and returns their paths. Complete files are
/// reused and partial downloads are resumed. Throws InputError if `release` has no such category.
DataSource downloadAmazonCategory(const AmazonRelease& release, const std::string& category, const fs::path& directory,
                                  const TaskContext& context);

/// Returns whether the interaction file of `source` has the name of the dataset in the paper's Table 1.
bool isPaperDataset(const DataSource& source);

}  // namespace itsrec
