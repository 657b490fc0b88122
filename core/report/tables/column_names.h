#pragma once

namespace itsrec {

/// The stable names of the columns that several files refer to. They are export headers and window.ini values, so they
/// must never change.
namespace column_names {

inline constexpr const char* item = "Item";
inline constexpr const char* interactionCount = "Purchases";
inline constexpr const char* name = "Name";
inline constexpr const char* note = "Note";
inline constexpr const char* duration = "Seconds";
inline constexpr const char* seedCount = "n";
inline constexpr const char* adjustedPValue = "p (Holm)";
inline constexpr const char* validationNdcg = "Val. NDCG@10";
inline constexpr const char* testNdcg = "Test NDCG@10";
inline constexpr const char* testHitRate = "Test HR@10";

}  // namespace column_names

}  // namespace itsrec
