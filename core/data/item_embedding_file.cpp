#include "data/item_embedding_file.h"

#include "util/checksummed_file.h"

namespace itsrec {

fs::path getItemEmbeddingPath(const fs::path& embeddingDirectory, const std::string& key) {
    return embeddingDirectory / "items" / key;
}

FieldEmbeddings readItemEmbeddings(const fs::path& file, int64_t itemCount) {
    ChecksummedReader reader(file);
    std::vector<double> durations;
    std::vector<float> values;
    reader.read(durations);
    reader.read(values);
    const int64_t valueCount = std::ssize(values);
    if (durations.size() != 1 || valueCount == 0 || valueCount % itemCount != 0)
        throw RuntimeError("{} is corrupt: its {} values do not form {} rows.", file.string(), valueCount, itemCount);
    return {.embeddings = {itemCount, valueCount / itemCount, std::move(values)}, .encodingSeconds = durations.front()};
}

void writeItemEmbeddings(const fs::path& file, const FieldEmbeddings& field) {
    ChecksummedWriter writer;
    writer.add(std::array{field.encodingSeconds});
    writer.add(field.embeddings.values);
    writer.save(file);
}

}  // namespace itsrec
