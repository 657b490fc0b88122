#include "experiment/study_record.h"

#include <set>

namespace itsrec {

std::vector<RunId> StudyRecord::getRunIds() const {
    std::vector<RunId> runIds;
    std::set<RunId> seen;
    for (const Variant& variant : variants)
        std::ranges::copy_if(variant.runIds, std::back_inserter(runIds),
                             [&](RunId run) { return seen.insert(run).second; });
    return runIds;
}

Json StudyRecord::serializeVariants() const {
    Json json = Json::array();
    for (const Variant& variant : variants) json.push_back({{"name", variant.name}, {"runs", variant.runIds}});
    return json;
}

std::vector<StudyRecord::Variant> StudyRecord::parseVariants(const Json& json) {
    std::vector<Variant> parsedVariants;
    for (const Json& variant : json) parsedVariants.push_back({variant.at("name"), variant.at("runs")});
    return parsedVariants;
}

}  // namespace itsrec
