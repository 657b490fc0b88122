#pragma once

#include <bit>
#include <cstdint>

#include "util/platform.h"

// SIMD primitives without a dependency on LibTorch. They are always inlined, so that each clone of an
// ITSREC_VECTORISED function compiles them for its own instruction set.

namespace itsrec::ops {

/// A vector of `laneCount` floats. at() loads and stores it without an alignment requirement.
template <int laneCount>
struct SimdVector {
    using Type [[gnu::vector_size(4 * laneCount), gnu::aligned(4), gnu::may_alias]] = float;

    [[gnu::always_inline]] static const Type& at(const float* address) {
        return *reinterpret_cast<const Type*>(address);
    }
    [[gnu::always_inline]] static Type& at(float* address) { return *reinterpret_cast<Type*>(address); }
};

/// Returns the dot product of `a` and `b`. The horizontal sum is explicit because, for short vectors, the compiler's
/// own reduction takes longer than the multiplications.
[[gnu::always_inline]] inline float dot(const float* a, const float* b, int64_t size) {
    SimdVector<8>::Type sums{};
    int64_t i = 0;
    for (; i + 8 <= size; i += 8) sums += SimdVector<8>::at(a + i) * SimdVector<8>::at(b + i);
    const auto halfSums =
        __builtin_shufflevector(sums, sums, 0, 1, 2, 3) + __builtin_shufflevector(sums, sums, 4, 5, 6, 7);
    float sum = (halfSums[0] + halfSums[2]) + (halfSums[1] + halfSums[3]);
    for (; i < size; ++i) sum += a[i] * b[i];
    return sum;
}

/// Computes y += alpha * x over `size` elements.
[[gnu::always_inline]] inline void axpy(float* y, const float* x, float alpha, int64_t size) {
#pragma omp simd
    for (int64_t i = 0; i < size; ++i) y[i] += alpha * x[i];
}

/// Prefetches the cache lines of `size` floats.
[[gnu::always_inline]] inline void prefetch(const float* values, int64_t size) {
    constexpr int64_t floatsPerCacheLine = 16;
    for (int64_t i = 0; i < size; i += floatsPerCacheLine) __builtin_prefetch(values + i);
}

/// Returns e^x for x <= 0, with a relative error below 3e-7, in a form that vectorises. Returns 0 for x < -60, because
/// smaller results lead to denormal products, which are slow.
[[gnu::always_inline]] inline float fastExp(float x) {
    constexpr float roundingBias = 0x1.8p23F;  // Adding it rounds to an integer in the low mantissa bits.
    const float shifted = (x * 1.44269504F) + roundingBias;
    const float remainder = x - ((shifted - roundingBias) * 0.693147181F);
    const float highOrderTerms = (((0.00829769F * remainder) + 0.0418975F) * remainder) + 0.166676F;
    const float polynomial = (((((highOrderTerms * remainder) + 0.499991F) * remainder) + 0.9999997F) * remainder) + 1;
    const uint32_t bits = std::bit_cast<uint32_t>(polynomial) + (std::bit_cast<uint32_t>(shifted) << 23);
    return x < -60 ? 0 : std::bit_cast<float>(bits);
}

}  // namespace itsrec::ops
