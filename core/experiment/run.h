#pragma once

#include "config/run_config.h"
#include "data/source.h"
#include "data/split.h"
#include "eval/metrics.h"
#include "experiment/epoch_metrics.h"

namespace itsrec {

using RunId = int64_t;

enum class RunStatus : uint8_t { Queued, Running, Finished, Cancelled, Failed, Interrupted };

/// Returns the lowercase name of `status`, as it is stored and printed.
std::string getStatusName(RunStatus status);
/// Throws InputError if `name` is not the name of a status.
RunStatus parseRunStatus(std::string_view name);

/// Everything that determines the results of a run.
struct RunPlan {
    std::string runHash;     ///< Unique within a workspace; see run_hash.h.
    std::string configHash;  ///< The hash without the seed and the dataset, which the runs of a variant have in common.
    std::string name;
    std::string datasetFingerprint;
    DataSource source;      ///< The files that the dataset was imported from. They may no longer exist.
    Settings settings;      ///< Every applicable key is set.
    std::string encoderId;  ///< The fingerprint of the text encoder; empty for a model without text.

    /// Returns the typed form of `settings`. Throws InputError if an applicable key is missing: a stored run never
    /// takes a current default.
    RunConfig parseConfig() const;
    /// Returns why the test cases or candidates differ from those of `other`, or an empty string if they are equal.
    std::string getIncomparabilityReason(const RunPlan& other) const;
};

/// The results of a finished run, apart from its per-case ranks.
struct RunResult {
    int bestEpoch = 0;
    Json validation = Json::object();  ///< Ranks::toSummaryJson() of the validation cases.
    Json test = Json::object();        ///< Ranks::toSummaryJson() of the test cases.
    double coverage = 0;               ///< The fraction of items that are in the top ten of any test case.
    double encodingSeconds = 0;
    std::string textInput;  ///< A hash of the encoded text; see ItemFeatures::inputHash.
    Strings notes;          ///< Caveats to show with the metrics.
    std::string device;
    Json coldStartMetrics = Json::object();  ///< computeColdStartMetrics() by split part; empty without held-out items.
    Strings memberHashes;  ///< The run hashes of the members that an ensemble was fitted with, in order.

    Json toJson() const;
    static RunResult fromJson(const Json& json);
};

/// One row of the run history, which is also the queue.
struct Run {
    RunId id = 0;
    RunStatus status = RunStatus::Queued;
    RunPlan plan;
    RunResult result;
    std::string error;
    std::string version;    ///< Of the program that executed the run.
    int64_t createdAt = 0;  ///< Unix time in seconds.
    double durationSeconds = 0;
    std::string tags;  ///< Comma-separated.
    std::string note;
    int styleIndex = 0;  ///< The line style of the run's variant; see line_style.h.
    bool isDeleted = false;
    int64_t queuePosition = 0;
    std::string progress;     ///< The current stage of a running run.
    RunId originalRunId = 0;  ///< The run whose missing weights this run rebuilds, or 0.

    /// Returns `name`, with a marker if the run uses reviews of held-out interactions.
    std::string formatDisplayName(const std::string& name) const;
    bool isActive() const { return status == RunStatus::Queued || status == RunStatus::Running; }
    Protocol getPrimaryProtocol() const { return parseProtocol(plan.settings.getString("eval.protocol")); }
    /// Returns the mean of `metric` over the cases of `part`, or std::nullopt if the run has not finished.
    std::optional<double> getMetric(SplitPart part, Protocol protocol, const Metric& metric) const;

    /// Returns the object that `itsrec train --json` prints.
    Json toJson(const std::vector<EpochMetrics>& epochs) const;
};

/// The per-case ranks of a finished run.
struct RunRanks {
    Ranks validation;
    Ranks test;

    const Ranks& getPart(SplitPart part) const { return part == SplitPart::Test ? test : validation; }
    bool operator==(const RunRanks&) const = default;
};

/// A run with its epochs and ranks, as a bundle holds it.
struct RunRecord {
    Run run;
    std::vector<EpochMetrics> epochs;
    RunRanks ranks;
};

struct LogLine {
    int64_t time = 0;  ///< Unix time in seconds.
    std::string text;
};

}  // namespace itsrec
