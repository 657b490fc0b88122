#include "report/writers/npy.h"

#include "util/hash.h"

namespace itsrec {

void writeNpy(const Matrix& matrix, const fs::path& file) {
    using namespace std::string_view_literals;
    // The magic string, format version 1.0, and a header length of 0x76 bytes, so that the data starts at byte 128.
    constexpr std::string_view magic = "\x93NUMPY\x01\x00\x76\x00"sv;
    const std::string header = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}",
                                           matrix.rowCount, matrix.columnCount);
    replaceFile(file, [&](const fs::path& path) {
        OutputFile output(path);
        output.write(fmt::format("{}{:<117}\n", magic, header));
        output.write(asBytes(matrix.values));
        output.close();
    });
}

}  // namespace itsrec
