#pragma once

#include <optional>

#include "util/json.h"
#include "util/strings.h"

namespace itsrec {

enum class ModelKind : uint8_t {
    ItsRec,
    SasRec,
    Popularity,
    BprMf,
    Gru4Rec,
    Caser,
    Bert4Rec,
    MarkovChain,
    ContentKnn,
    Ensemble
};

enum class ModelFamily : uint8_t {
    Heuristic,  ///< Computed from counts or similarities. It has no weights and does not depend on the seed.
    Neural,     ///< Trained by gradient descent.
    Ensemble,   ///< A weighted sum of the scores of other runs, which inherit its settings.
};

/// Everything that code outside `core/models` knows about a model.
struct ModelDescriptor {
    ModelKind kind{};
    std::string name;      ///< The value of `model.kind`.
    std::string label;     ///< Display text. To change it, keep the released text in `gridName`.
    std::string gridName;  ///< Empty if it equals `label`; see getGridName().
    ModelFamily family = ModelFamily::Neural;
    bool trainsPerInteraction = false;               ///< A training example is one interaction instead of one history.
    bool requiresText = false;                       ///< An empty `text.fields` is an error.
    std::optional<ModelKind> equivalentWithoutText;  ///< The model that this one equals when `text.fields` is empty.
    std::vector<ModelKind> members;                  ///< An ensemble's members, in the order of its weights.
    Strings settingKeys;                             ///< The model-specific setting keys that apply to it.
    Json defaults = Json::object();                  ///< Setting defaults under both presets.
    Json paperDefaults = Json::object();             ///< Overrides of `defaults` under `preset=paper`.

    /// Returns the model's name within generated variant names, such as "POP". It never changes, because study files
    /// and scripts refer to variants by name.
    const std::string& getGridName() const { return gridName.empty() ? label : gridName; }
};

/// Returns one descriptor for each ModelKind. The first is the default model.
const std::vector<ModelDescriptor>& getModelDescriptors();
const ModelDescriptor& getModelDescriptor(ModelKind kind);
/// Returns the descriptor for a value of `model.kind`. Throws InputError if `name` is unknown.
const ModelDescriptor& getModelDescriptor(std::string_view name);

}  // namespace itsrec
