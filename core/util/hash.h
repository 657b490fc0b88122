#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "util/task_context.h"

namespace itsrec {

/// Returns a view of the bytes of a contiguous `range` of trivially copyable values.
std::string_view asBytes(const auto& range) {
    const std::span values(range);
    static_assert(std::is_trivially_copyable_v<typename decltype(values)::value_type>);
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

struct Digest {
    uint64_t high = 0;
    uint64_t low = 0;

    std::string toHex() const;
    auto operator<=>(const Digest&) const = default;
};

/// Returns whether `text` consists of exactly `length` lowercase hexadecimal digits, as Digest::toHex() returns.
bool isHexDigest(std::string_view text, size_t length = 32);

/// Returns the hexadecimal digest of the contents of `file`.
std::string hashFile(const std::filesystem::path& file, const TaskContext& context);

uint64_t hash64(std::string_view bytes);
Digest hash128(std::string_view bytes);

/// An incremental 128-bit XXH3 hash. The length of each string is hashed too, so ("ab", "c") differs from ("a", "bc").
class Hasher {
public:
    Hasher();
    ~Hasher();

    Hasher& add(std::string_view bytes);
    Hasher& add(int64_t number);
    Hasher& addFile(const std::filesystem::path& file, const TaskContext& context);
    Digest getDigest() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

}  // namespace itsrec
