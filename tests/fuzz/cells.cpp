#include <sstream>

#include "data/import/row_condition.h"
#include "data/numbers.h"
#include "data/plain_text.h"
#include "data/time_column.h"
#include "util/error.h"

// Each line of the input is a cell: a time, a number, votes, item text and a condition of data.exclude.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    using namespace itsrec;
    TimeColumn times("file", "key", "auto");
    std::istringstream lines(std::string(data, size));
    try {
        for (std::string cell; std::getline(lines, cell);) {
            times.addTime(cell, 1);
            parseLocalizedNumber(cell);
            parseVotes(cell);
            stripMarkup(cell);
            if (cell.starts_with("rating")) const RowCondition condition(cell, {"rating"}, "file");
        }
        times.resolveTimes();
    } catch (const InputError&) {
        return 0;
    }
    return 0;
}
