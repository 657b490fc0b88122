#include "data/amazon.h"

#include "util/download.h"

namespace itsrec {
namespace {

std::string expandCategoryUrl(std::string url, const std::string& category) {
    constexpr std::string_view placeholder = "{category}";
    if (const size_t position = url.find(placeholder); position != std::string::npos)
        url.replace(position, placeholder.size(), category);
    return url;
}

}  // namespace

AmazonCatalog AmazonCatalog::load(const fs::path& workspace) {
    constexpr std::string_view builtInJson =
#include "amazon_catalogue.inc"
        ;
    const fs::path overridePath = workspace / "amazon_catalogue.json";
    const Json json = fs::exists(overridePath) ? readJsonFile(overridePath) : Json::parse(builtInJson);
    try {
        AmazonCatalog catalog{.terms = json.at("terms")};
        const std::string host = json.at("host");
        for (const Json& release : json.at("releases")) {
            catalog.releases.push_back(
                {.name = release.at("name"),
                 .label = release.at("label"),
                 .citation = release.at("credit"),
                 .reviewsUrl = host + release.at("reviews").get<std::string>(),
                 .metadataUrl = host + release.at("metadata").get<std::string>(),
                 .categories = json.at("categories").at(release.at("categories").get<std::string>())});
            if (catalog.releases.back().categories.empty())
                throw InputError("{} has a release without categories.", overridePath.string());
        }
        if (catalog.releases.empty()) throw InputError("{} has no releases.", overridePath.string());
        return catalog;
    } catch (const Json::exception& error) {
        throw InputError("{} is not a valid Amazon catalogue: {}", overridePath.string(), error.what());
    }
}

const AmazonRelease& AmazonCatalog::getRelease(std::string_view name) const {
    Strings names;
    for (const AmazonRelease& candidate : releases) {
        if (candidate.name == name) return candidate;
        names.push_back(candidate.name);
    }
    throw InputError("Unknown release {}. Did you mean {}? Available releases: {}.", quoteTruncated(name),
                     findClosestMatch(name, names), fmt::join(names, ", "));
}

DataSource getAmazonCategoryFiles(const AmazonRelease& release, const std::string& category,
                                  const fs::path& directory) {
    const auto getPath = [&](const std::string& url) {
        return fs::absolute(directory / ("amazon-" + release.name) /
                            fs::path(expandCategoryUrl(url, category)).filename());
    };
    return {.interactions = getPath(release.reviewsUrl), .items = getPath(release.metadataUrl)};
}

DataSource downloadAmazonCategory(const AmazonRelease& release, const std::string& category, const fs::path& directory,
                                  const TaskContext& context) {
    if (!contains(release.categories, category)) {
        throw InputError("Release {} has no category {}. Did you mean {}?", release.name, quoteTruncated(category),
                         findClosestMatch(category, release.categories));
    }
    DataSource files = getAmazonCategoryFiles(release, category, directory);
    fetchFile({.url = expandCategoryUrl(release.reviewsUrl, category)}, files.interactions, "", context);
    fetchFile({.url = expandCategoryUrl(release.metadataUrl, category)}, files.items, "", context);
    return files;
}

bool isPaperDataset(const DataSource& source) {
    const std::string fileName = source.interactions.filename().string();
    return fileName == "Movies_and_TV.json.gz" || fileName == "Movies_and_TV.json";
}

}  // namespace itsrec
