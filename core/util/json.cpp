#include "util/json.h"

#include "util/files.h"

namespace itsrec {

Json readJsonFile(const std::filesystem::path& file) {
    constexpr int maxNestingDepth = 64;
    try {
        return Json::parse(readFile(file), [&](int depth, Json::parse_event_t, const Json&) {
            if (depth > maxNestingDepth)
                throw InputError("{} nests deeper than {} levels.", file.string(), maxNestingDepth);
            return true;
        });
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw InputError("{} is not valid JSON: {}", file.string(), message.substr(message.find("] ") + 2));
    }
}

std::string dumpJson(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace itsrec
