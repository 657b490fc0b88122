#include "ops/safetensors.h"

#include "util/hash.h"
#include "util/json.h"
#include "util/safetensors_reader.h"

namespace itsrec {

NamedTensors readSafetensors(const fs::path& file, const TaskContext& context, std::string* metadata) {
    static const std::map<std::string, at::ScalarType> scalarTypes{
        {"F32", at::kFloat}, {"F16", at::kHalf}, {"BF16", at::kBFloat16}};
    SafetensorsReader reader(file);
    if (reader.hasChecksum() || metadata != nullptr) reader.verifyChecksum(context);
    if (metadata != nullptr) *metadata = reader.getMetadata();
    NamedTensors tensors;
    for (const auto& [name, entry] : reader.getTensors()) {
        context.throwIfCancelled();
        const Tensor tensor = at::empty(entry.shape, scalarTypes.at(entry.dtype));
        reader.readTensor(entry, static_cast<char*>(tensor.data_ptr()));
        tensors[name] = tensor.to(at::kFloat);
    }
    return tensors;
}

void writeSafetensors(const fs::path& file, const NamedTensors& tensors, const std::string& metadata) {
    NamedTensors cpuTensors;
    std::vector<std::string> names;
    Json header;
    size_t offset = 0;
    for (const auto& [name, tensor] : tensors) {
        const Tensor copy = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
        cpuTensors[name] = copy;
        header[name] = {
            {"dtype", "F32"}, {"shape", copy.sizes().vec()}, {"data_offsets", {offset, offset + copy.nbytes()}}};
        offset += copy.nbytes();
        names.push_back(name);
    }
    const auto getBytes = [&](const std::string& name) {
        const Tensor& tensor = cpuTensors.at(name);
        return std::string_view(static_cast<const char*>(tensor.data_ptr()), tensor.nbytes());
    };
    header["__metadata__"] = {{SafetensorsReader::checksumKey, computeCheckpointChecksum(metadata, names, getBytes)},
                              {SafetensorsReader::metadataKey, metadata}};
    const std::string headerText = header.dump();
    replaceFile(file, [&](const fs::path& path) {
        OutputFile output(path);
        output.write(asBytes(std::array<uint64_t, 1>{headerText.size()}));
        output.write(headerText);
        for (const std::string& name : names) output.write(getBytes(name));
        output.close();
    });
}

}  // namespace itsrec
