#pragma once

#include <cstdint>
#include <iterator>
#include <utility>

namespace itsrec {

/// SplitMix64's finaliser: every input bit affects every output bit.
constexpr uint64_t splitMix64(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

/// Returns an order-dependent hash of the integers `parts`.
template <typename... Parts>
constexpr uint64_t hashCombine(Parts... parts) {
    uint64_t key = 0;
    ((key = splitMix64(key + 0x9e3779b97f4a7c15 + static_cast<uint64_t>(parts))), ...);
    return key;
}

/// A SplitMix64 generator. Unlike the standard library's distributions, its output is the same with every compiler.
/// Construction is cheap, so each use seeds its own stream with hashCombine() instead of sharing one.
class Random {
public:
    explicit Random(uint64_t key) : m_state(splitMix64(key)) {}

    uint64_t nextUint64() {
        m_state += 0x9e3779b97f4a7c15;
        return splitMix64(m_state);
    }
    /// Returns a uniform value in [0, 1).
    double nextDouble() { return static_cast<double>(nextUint64() >> 11) * 0x1p-53; }
    /// Returns a uniform integer in [0, upperBound).
    int64_t nextInt(int64_t upperBound) { return static_cast<int64_t>(nextDouble() * static_cast<double>(upperBound)); }

    const auto& choice(const auto& range) { return range[nextInt(std::ssize(range))]; }

    void shuffle(auto& range) {
        for (int64_t i = std::ssize(range) - 1; i > 0; --i) std::swap(range[i], range[nextInt(i + 1)]);
    }

private:
    uint64_t m_state;
};

}  // namespace itsrec
