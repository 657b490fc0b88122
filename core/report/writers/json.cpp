#include "util/json.h"

#include "report/writers/export.h"

namespace itsrec {
namespace {

Json makeJsonRowObject(const Strings& columnNames, const Row& row) {
    Json object = Json::object();
    for (size_t column = 0; column < row.size(); ++column) {
        const Cell& cell = row[column];
        Json& value = object[columnNames[column]];
        if (cell.number) {
            value = cell.decimals == 0 ? Json(static_cast<int64_t>(*cell.number)) : Json(*cell.number);
        } else if (!cell.text.empty()) {
            value = cell.text;
        }
    }
    return object;
}

}  // namespace

void writeJson(const Table& table, const fs::path& file, const TaskContext& context) {
    const Table exported = table.toMachineReadable();
    OutputFile output(file);
    output.write(fmt::format("{{\"caption\": {},\n \"notes\": {},\n \"columns\": {},\n \"rows\": [",
                             dumpJson(exported.caption), dumpJson(exported.notes), dumpJson(exported.headers)));
    const char* separator = "\n  ";
    exported.forEachRow(context, [&](const Row& row) {
        output.write(separator + dumpJson(makeJsonRowObject(exported.headers, row)));
        separator = ",\n  ";
    });
    output.write("]}\n");
    output.close();
}

}  // namespace itsrec
