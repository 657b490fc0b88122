#include "data/import_report.h"

#include <boost/pfr.hpp>

namespace itsrec {
namespace {

std::string toSnakeCase(std::string_view name) {
    std::string key;
    for (const char c : name) key += c >= 'A' && c <= 'Z' ? "_" + toLowercase({&c, 1}) : std::string(1, c);
    return key;
}

template <typename Value>
concept ListOfStructs = std::is_aggregate_v<typename Value::value_type>;

// A struct is serialised by reflection as an object with one key per member, so only the header lists the members.

template <typename Value>
Json serializeReportValue(const Value& value) {
    Json json = Json::array();
    if constexpr (std::is_aggregate_v<Value>) {
        json = Json::object();
        boost::pfr::for_each_field_with_name(value, [&](std::string_view name, const auto& member) {
            json[toSnakeCase(name)] = serializeReportValue(member);
        });
    } else if constexpr (ListOfStructs<Value>) {
        for (const auto& entry : value) json.push_back(serializeReportValue(entry));
    } else {
        json = value;
    }
    return json;
}

template <typename Value>
void deserializeReportValue(Value& value, const Json& json) {
    if constexpr (std::is_aggregate_v<Value>) {
        boost::pfr::for_each_field_with_name(value, [&](std::string_view name, auto& member) {
            if (json.contains(toSnakeCase(name))) deserializeReportValue(member, json.at(toSnakeCase(name)));
        });
    } else if constexpr (ListOfStructs<Value>) {
        for (const Json& entry : json) deserializeReportValue(value.emplace_back(), entry);
    } else {
        json.get_to(value);
    }
}

}  // namespace

Json ImportReport::toJson() const { return serializeReportValue(*this); }

ImportReport ImportReport::fromJson(const Json& json) {
    ImportReport report;
    deserializeReportValue(report, json);
    return report;
}

}  // namespace itsrec
