#include "ops/argument_checker.h"

#include <ATen/core/Tensor.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

namespace itsrec::ops {
namespace {

std::string formatShape(c10::IntArrayRef shape) {
    std::vector<std::string> sizes;
    for (const int64_t size : shape) sizes.push_back(size == ArgumentChecker::anySize ? "*" : std::to_string(size));
    return fmt::format("[{}]", fmt::join(sizes, ", "));
}

}  // namespace

void ArgumentChecker::checkFloatTensor(const char* name, const at::Tensor& tensor) {
    checkDevice(name, tensor);
    if (tensor.scalar_type() != at::kFloat) throwError(name, "have dtype Float", c10::toString(tensor.scalar_type()));
}

void ArgumentChecker::checkFloatTensor(const char* name, const at::Tensor& tensor, c10::IntArrayRef shape) {
    checkFloatTensor(name, tensor);
    checkShape(name, tensor, shape);
}

void ArgumentChecker::checkContiguousFloatTensor(const char* name, const at::Tensor& tensor, c10::IntArrayRef shape) {
    checkFloatTensor(name, tensor, shape);
    checkContiguous(name, tensor);
}

void ArgumentChecker::checkIndexTensor(const char* name, const at::Tensor& tensor, c10::IntArrayRef shape,
                                       int64_t rowCount) {
    checkDevice(name, tensor);
    if (tensor.scalar_type() != at::kLong) throwError(name, "have dtype Long", c10::toString(tensor.scalar_type()));
    checkShape(name, tensor, shape);
    checkContiguous(name, tensor);
    if (tensor.is_cpu()) checkIndices(name, std::span(tensor.const_data_ptr<int64_t>(), tensor.numel()), rowCount);
}

void ArgumentChecker::checkCpuDevice(const char* name, const at::Tensor& tensor) const {
    if (!tensor.is_cpu()) throwError(name, "be on device cpu", tensor.device().str());
}

void ArgumentChecker::checkNoGradient(const char* name, const at::Tensor& tensor) const {
    if (tensor.requires_grad()) throwError(name, "have requires_grad=false", "true");
}

void ArgumentChecker::checkOffsets(std::span<const int64_t> offsets, int64_t minLastOffset,
                                   int64_t maxLastOffset) const {
    checkRange("offsets.size()", std::ssize(offsets), 1);
    checkEqual("offsets.front()", offsets.front(), 0);
    const auto decrease = std::ranges::is_sorted_until(offsets);
    if (decrease != offsets.end())
        throwError("offsets", "be non-decreasing", fmt::format("{} after {}", *decrease, *std::prev(decrease)));
    checkRange("offsets.back()", offsets.back(), minLastOffset, maxLastOffset);
}

void ArgumentChecker::throwError(const char* name, const std::string& requirement, const std::string& actual) const {
    throw std::invalid_argument(fmt::format("{}: expected {} to {}, got {}.", m_operation, name, requirement, actual));
}

void ArgumentChecker::checkDevice(const char* name, const at::Tensor& tensor) {
    if (!tensor.defined()) throwError(name, "be defined", "an undefined tensor");
    if (m_firstTensor == nullptr) m_firstTensor = &tensor;
    if (tensor.device() != m_firstTensor->device())
        throwError(name, "be on device " + m_firstTensor->device().str(), tensor.device().str());
}

void ArgumentChecker::checkShape(const char* name, const at::Tensor& tensor, c10::IntArrayRef shape) const {
    const auto isMatch = [](int64_t actual, int64_t expected) { return expected == anySize || actual == expected; };
    if (!std::ranges::equal(tensor.sizes(), shape, isMatch))
        throwError(name, "have shape " + formatShape(shape), formatShape(tensor.sizes()));
}

void ArgumentChecker::checkContiguous(const char* name, const at::Tensor& tensor) const {
    if (!tensor.is_contiguous()) throwError(name, "be contiguous", "strides " + formatShape(tensor.strides()));
}

void ArgumentChecker::throwIndexError(const char* name, int64_t index, int64_t rowCount) const {
    throwError(name, fmt::format("have values in [0, {})", rowCount), std::to_string(index));
}

void ArgumentChecker::throwRangeError(const char* name, int64_t value, int64_t minValue, int64_t maxValue) const {
    const std::string actual = std::to_string(value);
    if (minValue == maxValue) throwError(name, fmt::format("be {}", minValue), actual);
    if (maxValue == std::numeric_limits<int64_t>::max())
        throwError(name, fmt::format("be at least {}", minValue), actual);
    throwError(name, fmt::format("be in [{}, {}]", minValue, maxValue), actual);
}

}  // namespace itsrec::ops
