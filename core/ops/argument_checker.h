#pragma once

#include <c10/util/ArrayRef.h>

#include <cstdint>
#include <limits>
#include <span>
#include <string>

namespace at {
class Tensor;
}  // namespace at

namespace itsrec::ops {

/// Validates the arguments of one kernel call. The kernels read through raw pointers, so an unchecked mismatch would
/// access memory out of bounds.
///
/// A failed check throws std::invalid_argument, with a message such as "linear: expected weight to have shape [64, *],
/// got [32, 8].". A successful check allocates nothing. Every tensor must be on the device of the first one checked.
class ArgumentChecker {
public:
    /// Matches any size in one dimension of an expected shape.
    static constexpr int64_t anySize = -1;

    explicit ArgumentChecker(const char* operation) : m_operation(operation) {}

    /// Requires a float32 tensor of any shape and strides.
    void checkFloatTensor(const char* name, const at::Tensor& tensor);
    /// Requires a float32 tensor of `shape`, with any strides.
    void checkFloatTensor(const char* name, const at::Tensor& tensor, c10::IntArrayRef shape);
    /// Requires a contiguous float32 tensor of `shape`.
    void checkContiguousFloatTensor(const char* name, const at::Tensor& tensor, c10::IntArrayRef shape);
    /// Requires a contiguous int64 tensor of `shape`, with values in [0, rowCount). The values are checked only on the
    /// CPU, because reading them would synchronise a GPU.
    void checkIndexTensor(const char* name, const at::Tensor& tensor, c10::IntArrayRef shape, int64_t rowCount);

    /// Requires `tensor` to be on the CPU.
    void checkCpuDevice(const char* name, const at::Tensor& tensor) const;
    /// Requires `tensor.requires_grad()` to be false, for an argument that the kernel does not differentiate.
    void checkNoGradient(const char* name, const at::Tensor& tensor) const;
    /// Requires CSR offsets that start at 0, never decrease, and end in [minLastOffset, maxLastOffset].
    void checkOffsets(std::span<const int64_t> offsets, int64_t minLastOffset, int64_t maxLastOffset) const;

    /// Requires every element of `indices` to be in [0, rowCount).
    template <typename Index>
    void checkIndices(const char* name, std::span<const Index> indices, int64_t rowCount) const {
        for (const Index index : indices) {
            if (index < 0 || index >= rowCount) throwIndexError(name, index, rowCount);
        }
    }
    /// Requires `value` to be in [minValue, maxValue].
    void checkRange(const char* name, int64_t value, int64_t minValue,
                    int64_t maxValue = std::numeric_limits<int64_t>::max()) const {
        if (value < minValue || value > maxValue) throwRangeError(name, value, minValue, maxValue);
    }
    /// Requires `value` to equal `expected`.
    void checkEqual(const char* name, int64_t value, int64_t expected) const {
        checkRange(name, value, expected, expected);
    }

    /// Throws "{operation}: expected {name} to {requirement}, got {actual}.".
    [[noreturn, gnu::cold]] void throwError(const char* name, const std::string& requirement,
                                            const std::string& actual) const;

private:
    void checkDevice(const char* name, const at::Tensor& tensor);
    void checkShape(const char* name, const at::Tensor& tensor, c10::IntArrayRef shape) const;
    void checkContiguous(const char* name, const at::Tensor& tensor) const;
    [[noreturn, gnu::cold]] void throwIndexError(const char* name, int64_t index, int64_t rowCount) const;
    [[noreturn, gnu::cold]] void throwRangeError(const char* name, int64_t value, int64_t minValue,
                                                 int64_t maxValue) const;

    const char* m_operation;
    const at::Tensor* m_firstTensor = nullptr;  ///< Determines the device; it must outlive the checker.
};

}  // namespace itsrec::ops
