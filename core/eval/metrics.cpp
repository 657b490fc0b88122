#include "eval/metrics.h"

#include <cmath>

#include "util/error.h"
#include "util/strings.h"

namespace itsrec {

std::string getProtocolName(Protocol protocol) { return protocol == Protocol::Full ? "full" : "sampled"; }

Protocol parseProtocol(std::string_view name) {
    for (const Protocol protocol : allProtocols) {
        if (getProtocolName(protocol) == name) return protocol;
    }
    throw InputError("Unknown protocol {}: expected full or sampled.", quoteTruncated(name));
}

std::string getProtocolLabel(Protocol protocol) {
    return protocol == Protocol::Full ? "full ranking" : "sampled ranking (100 negatives)";
}

double Metric::computeValue(Rank rank) const {
    if (rank > k) return 0;
    return isNdcg ? 1 / std::log2(rank + 1.0) : 1;
}

std::vector<double> Metric::computePerCase(std::span<const Rank> ranks) const {
    std::vector<double> valueByRank(k + 2);
    for (Rank rank = 1; rank <= k; ++rank) valueByRank[rank] = computeValue(rank);
    std::vector<double> values(ranks.size());
    std::ranges::transform(ranks, values.begin(), [&](Rank rank) { return valueByRank[std::min(rank, k + 1)]; });
    return values;
}

double Metric::computeMean(std::span<const Rank> ranks) const {
    double sum = 0;
    for (const Rank rank : ranks) sum += computeValue(rank);
    return safeDivide(sum, ranks.size());
}

std::string Metric::getKey() const { return toLowercase(getLabel()); }

std::string Metric::getLabel() const { return fmt::format("{}@{}", isNdcg ? "NDCG" : "HR", k); }

Metric Metric::fromName(std::string_view key) {
    const auto* found = std::ranges::find(allMetrics, toLowercase(key), &Metric::getKey);
    if (found == allMetrics.end())
        throw InputError("Unknown metric {}: expected hr@K or ndcg@K, with K of 1, 5, 10 or 20.", quoteTruncated(key));
    return *found;
}

Json Ranks::toSummaryJson() const {
    Json json{{"users", full.size()}};
    for (const Protocol protocol : allProtocols) {
        for (const Metric& metric : allMetrics)
            json[getProtocolName(protocol)][metric.getKey()] = metric.computeMean(getRanks(protocol));
    }
    return json;
}

}  // namespace itsrec
