#pragma once

#include <cstdint>

// Input that exceeds one of these limits is rejected. Each is far above real-world files; docs/data.md lists them.
namespace itsrec::limits {

constexpr int64_t maxLineBytes = int64_t{32} << 20;
/// Applies to files that are read into memory: JSON documents and compressed Parquet files.
constexpr int64_t maxInMemoryFileBytes = int64_t{512} << 20;
constexpr int maxNestingDepth = 64;
constexpr int maxColumns = 100'000;
/// A file may decompress to at most decompressionAllowanceBytes + maxCompressionRatio * its compressed size.
constexpr int64_t maxCompressionRatio = 250;
constexpr int64_t decompressionAllowanceBytes = int64_t{4} << 20;

}  // namespace itsrec::limits
