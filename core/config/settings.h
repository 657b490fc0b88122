#pragma once

#include "config/model_descriptor.h"
#include "config/schema.h"

namespace itsrec {

/// The setting values that a user set explicitly, called overrides. Any other key has the default of the preset and the
/// model. Every function that reads or sets the value of a `key` throws InputError if the key is unknown.
class Settings {
public:
    Settings() = default;
    /// Parses the JSON object `values`, whose keys may be dotted or nested. Throws InputError if a value is invalid.
    static Settings fromJson(const Json& values);

    /// Stores `value` in its canonical form. Throws InputError if it is invalid for `key`.
    Settings& set(std::string_view key, const Json& value);
    /// Like set(), for an `assignment` of the form "KEY=VALUE".
    Settings& applyAssignment(std::string_view assignment);
    /// Removes the override of `key`, if there is one.
    void reset(std::string_view key) { m_overrides.erase(std::string(key)); }
    /// Returns the union of both sets of overrides, in which those of `other` take precedence.
    Settings mergedWith(const Settings& other) const;

    bool isSet(std::string_view key) const { return m_overrides.contains(key); }
    /// Returns false if `key` has no effect with this model and the other settings.
    bool isApplicable(std::string_view key) const;

    /// Returns the first value of `key` that exists: the override; under `preset=paper`, the model's and then the
    /// schema's paper value; the `bce` default; the model's default; the schema's default.
    const Json& getValue(std::string_view key) const;
    bool getBool(std::string_view key) const { return getValue(key).get<bool>(); }
    int getInt(std::string_view key) const { return getValue(key).get<int>(); }
    double getDouble(std::string_view key) const { return getValue(key).get<double>(); }
    std::string getString(std::string_view key) const { return getValue(key).get<std::string>(); }
    Strings getStringList(std::string_view key) const { return getValue(key).get<Strings>(); }

    const ModelDescriptor& getModel() const { return getModelDescriptor(getString("model.kind")); }
    /// Returns `text.fields`, or an empty list for a model that does not use text.
    Strings getTextFields() const;
    /// Returns whether the item embeddings include reviews of held-out interactions.
    bool isLeaky() const { return isApplicable("reviews.leak") && getBool("reviews.leak"); }
    /// Returns whether repeat interactions are kept, in which case a user's seen items remain candidates.
    bool keepsRepeats() const { return getString("data.repeats") == "keep"; }
    /// Returns whether the seed determines which reviews an item gets.
    bool hasSeedDependentReviews() const {
        return isApplicable("reviews.strategy") &&
               (getString("reviews.strategy") == "random" || getBool("reviews.placebo"));
    }
    /// Returns `threads`, or the number of available cores if that is 0.
    int getThreadCount() const;

    /// Returns settings in which every applicable key is an override, so that a change of defaults cannot affect them.
    Settings resolveDefaults() const;
    /// Returns the `data.*` settings whose values differ from the defaults of `preset=recommended`.
    Settings getDataSettings() const;

    const Json& getOverrides() const { return m_overrides; }
    bool operator==(const Settings& other) const;

private:
    Json m_overrides = Json::object();
};

}  // namespace itsrec
