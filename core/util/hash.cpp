#include "util/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "util/files.h"

namespace itsrec {

std::string Digest::toHex() const { return fmt::format("{:016x}{:016x}", high, low); }

bool isHexDigest(std::string_view text, size_t length) {
    return text.size() == length && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string hashFile(const std::filesystem::path& file, const TaskContext& context) {
    return Hasher().addFile(file, context).getDigest().toHex();
}

uint64_t hash64(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Digest hash128(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return {hash.high64, hash.low64};
}

struct Hasher::State {
    XXH3_state_t stream;
};

Hasher::Hasher() : m_state(std::make_unique<State>()) { XXH3_128bits_reset(&m_state->stream); }

Hasher::~Hasher() = default;

Hasher& Hasher::add(std::string_view bytes) {
    add(std::ssize(bytes));
    XXH3_128bits_update(&m_state->stream, bytes.data(), bytes.size());
    return *this;
}

Hasher& Hasher::add(int64_t number) {
    XXH3_128bits_update(&m_state->stream, &number, sizeof number);
    return *this;
}

Hasher& Hasher::addFile(const std::filesystem::path& file, const TaskContext& context) {
    forEachBlock(file, context, [this](std::string_view block) { add(block); });
    return *this;
}

Digest Hasher::getDigest() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(&m_state->stream);
    return {hash.high64, hash.low64};
}

}  // namespace itsrec
