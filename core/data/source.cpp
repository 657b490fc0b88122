#include "data/source.h"

#include "util/strings.h"

namespace itsrec {
namespace {

constexpr std::array fileRoleMembers{&DataSource::interactions, &DataSource::items, &DataSource::reviews};

}  // namespace

std::string getRoleName(FileRole role) {
    return std::array{"interactions", "items", "reviews"}.at(static_cast<size_t>(role));
}

const fs::path& DataSource::getFile(FileRole role) const {
    return this->*fileRoleMembers.at(static_cast<size_t>(role));
}

fs::path& DataSource::getFile(FileRole role) { return this->*fileRoleMembers.at(static_cast<size_t>(role)); }

std::string DataSource::getName() const {
    if (isSample()) return "Sample dataset (synthetic)";
    const std::string fileName = interactions.filename().string();
    return fileName.substr(0, fileName.find('.', 1));
}

DataSource DataSource::resolvePaths(const fs::path& directory) const {
    if (isSample()) return *this;
    DataSource resolved;
    for (const FileRole role : fileRoles) {
        if (!getFile(role).empty()) resolved.getFile(role) = fs::absolute(directory / getFile(role)).lexically_normal();
    }
    return resolved;
}

Json DataSource::toJson() const {
    Json json = Json::object();
    for (const FileRole role : fileRoles) {
        if (!getFile(role).empty()) json[getRoleName(role)] = getFile(role).string();
    }
    return json;
}

DataSource DataSource::fromJson(const Json& json) {
    if (json.is_string()) return {.interactions = json.get<std::string>()};
    DataSource source;
    for (const auto& entry : json.items()) {
        const auto* role = std::ranges::find(fileRoles, entry.key(), getRoleName);
        if (role == fileRoles.end() || !entry.value().is_string()) {
            throw InputError(R"("data" must map "interactions", "items" or "reviews" to paths, but is {}.)",
                             quoteTruncated(dumpJson(json)));
        }
        source.getFile(*role) = entry.value().get<std::string>();
    }
    if (source.interactions.empty()) throw InputError(R"("data" is missing the required path "interactions".)");
    return source;
}

}  // namespace itsrec
