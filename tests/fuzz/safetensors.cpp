#include "fuzz_helpers.h"
#include "util/safetensors_reader.h"

// The input is a safetensors file. Any exception but a RuntimeError is a finding.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    using namespace itsrec;
    static const TemporaryPath file(fs::temp_directory_path());
    fuzz::writeInput(file.getPath(), {data, size});
    try {
        SafetensorsReader reader(file.getPath());
        for (const auto& [name, entry] : reader.getTensors()) {
            // Sized from the shape, as the tensor is, so that a disagreement with the byte range overflows it.
            size_t byteCount = entry.dtype == "F32" ? 4 : 2;
            for (const int64_t dimension : entry.shape) byteCount *= dimension;
            std::vector<char> buffer(byteCount);
            reader.readTensor(entry, buffer.data());
        }
        reader.verifyChecksum({});
    } catch (const RuntimeError&) {
        return 0;
    }
    return 0;
}
