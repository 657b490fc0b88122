#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>

namespace itsrec {

/// A JSON value whose objects preserve the insertion order of their keys.
using Json = nlohmann::ordered_json;

/// Parses `file`. Throws InputError, naming the file, line and column, if it is not valid JSON.
Json readJsonFile(const std::filesystem::path& file);
/// Serialises `json`, on one line if `indent` is -1. Invalid UTF-8, which a file name can contain, becomes U+FFFD.
std::string dumpJson(const Json& json, int indent = -1);

}  // namespace itsrec
