#pragma once

#include <cstdint>

namespace itsrec {

/// The `device` setting.
enum class Device : uint8_t { Auto, Cpu, Cuda };
/// The `text.precision` setting: the arithmetic of a pretrained encoder's dense layers.
enum class Precision : uint8_t { Auto, Fp32, Bf16, Int8 };

}  // namespace itsrec
