#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "config/run_config.h"
#include "util/json.h"

namespace itsrec {

/// The one-based rank of a target among its candidates. Ties are broken pessimistically: the target ranks last.
using Rank = uint32_t;

inline constexpr std::array allProtocols{Protocol::Full, Protocol::Sampled};

/// Returns "full" or "sampled", the name used in settings and JSON.
std::string getProtocolName(Protocol protocol);
/// Throws InputError unless `name` is "full" or "sampled".
Protocol parseProtocol(std::string_view name);
/// Returns the display text: "full ranking" or "sampled ranking (100 negatives)".
std::string getProtocolLabel(Protocol protocol);

/// A top-K ranking metric with one relevant item per case:
/// HR@K = [rank <= K];  NDCG@K = [rank <= K] / log2(rank + 1).
struct Metric {
    bool isNdcg = true;
    Rank k = 10;

    double computeValue(Rank rank) const;
    /// Returns computeValue() of each of `ranks`.
    std::vector<double> computePerCase(std::span<const Rank> ranks) const;
    /// Returns the mean of computeValue() over `ranks`, or 0 if `ranks` is empty.
    double computeMean(std::span<const Rank> ranks) const;
    std::string getKey() const;    ///< Returns the JSON key, such as "ndcg@10".
    std::string getLabel() const;  ///< Returns the display text, such as "NDCG@10".
    /// Parses `key` case-insensitively. Throws InputError unless it names one of allMetrics.
    static Metric fromName(std::string_view key);
    bool operator==(const Metric&) const = default;
};

constexpr Metric primaryMetric{true, 10};
constexpr Metric hitRate10{false, 10};
constexpr std::array<Metric, 8> allMetrics{
    {{false, 1}, {false, 5}, {false, 10}, {false, 20}, {true, 1}, {true, 5}, {true, 10}, {true, 20}}};

/// The target's rank in each evaluation case, under full and sampled ranking.
struct Ranks {
    std::vector<Rank> full;
    std::vector<Rank> sampled;

    const std::vector<Rank>& getRanks(Protocol protocol) const { return protocol == Protocol::Full ? full : sampled; }
    /// Returns {"users": case count, "full": {"hr@1": mean, ...}, "sampled": {...}}.
    Json toSummaryJson() const;
    bool operator==(const Ranks&) const = default;
};

}  // namespace itsrec
