#include "fuzz_helpers.h"

// Delimited text, sequences, JSON Lines, JSON documents and Python literals.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    itsrec::fuzz::readAllCells({data, size});
    return 0;
}
