#pragma once

#include "config/settings.h"
#include "data/source.h"
#include "eval/metrics.h"

namespace itsrec {

/// One named configuration of a study. It is run once for each seed.
struct Variant {
    std::string name;
    Settings settings;
};

/// The contents of a study file: the data, variants and seeds to run, and the options of the report.
struct Study {
    std::string name;
    std::string description;
    DataSource data;    ///< Empty if the command line or the window is to supply the data.
    Settings settings;  ///< The settings of every variant, unless the variant or the grid overrides them.
    std::vector<Variant> variants;
    Json grid = Json::object();  ///< The file's `vary`: a list of values by key. Each variant runs at every grid point.
    std::vector<int> seeds{1, 2, 3, 4, 5};

    std::string baseline;  ///< The name of the baseline variant; empty for the first variant.
    std::vector<Metric> metrics{hitRate10, primaryMetric};
    bool variantsInColumns = false;   ///< Transposes the result table, like the paper's Table 2.
    double equivalenceMargin = 0.02;  ///< The largest equivalent difference, as a fraction of the baseline's metric.

    /// Reads the study `file`, resolving relative paths against its directory. Throws InputError if it is invalid.
    static Study fromFile(const fs::path& file);
    /// Like fromFile(), but paths remain as they are and the name has no default.
    static Study fromJson(const Json& json);
    Json toJson() const;

    /// Merges `settingOverrides` into `settings`; a `seed` among them replaces `seeds`. Throws InputError if a variant
    /// or the grid sets one of their keys.
    void applyOverrides(const Settings& settingOverrides);
    /// Sets `seeds` to the integers from 1 to `count`.
    void setSeedCount(int count);
    /// Returns an equivalent study in which the overrides common to all variants are in `settings`. `variants` must not
    /// be empty.
    Study hoistCommonSettings() const;
    /// Returns each variant at each grid point, merged with `settings` and named like "ITS-Rec, Width 64". Throws
    /// InputError if the grid has more than 10,000 runs.
    std::vector<Variant> expandVariants() const;
};

// The results of describeFields() and describeModel() become variant names, which study files, `--baseline` and the
// columns of exports refer to. Their text must therefore remain as released.

/// Returns the name of a list of text `fields`, such as "title + reviews", or "ID only" if it is empty.
std::string describeFields(const Strings& fields);
/// Returns the name of an unnamed variant with these `settings`, such as "ITS-Rec: title + reviews (helpful 20)".
std::string describeModel(const Settings& settings);

/// Returns display text for the split of `settings` and for `protocol`, such as "time split, full ranking".
std::string describeProtocol(const Settings& settings, Protocol protocol);

}  // namespace itsrec
