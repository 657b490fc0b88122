#include "report/stored_ranks.h"

namespace itsrec {

std::vector<Rank> loadTestRanks(const Workspace& workspace, RunId run, Protocol protocol, int64_t expectedCount,
                                std::string_view countSource) {
    // These are not InputErrors, which the HTML report takes to mean that a section does not apply.
    std::vector<Rank> ranks = workspace.runs.getRanks(run, SplitPart::Test, protocol);
    if (std::ssize(ranks) != expectedCount) {
        throw RuntimeError("The stored results are corrupt: run {} has {} under {} ranking, but {} has {}.", run,
                           pluralize(std::ssize(ranks), "test rank"), getProtocolName(protocol), countSource,
                           pluralize(expectedCount, "test case"));
    }
    if (contains(ranks, Rank{0})) {
        throw RuntimeError(
            "The stored results are corrupt: run {} has a test rank of 0 under {} ranking, but ranks start at 1.", run,
            getProtocolName(protocol));
    }
    return ranks;
}

std::vector<Rank> loadTestRanks(const Workspace& workspace, RunId run, Protocol protocol, const Split& split) {
    return loadTestRanks(workspace, run, protocol, std::ssize(split.test), "its split");
}

}  // namespace itsrec
