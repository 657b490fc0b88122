#include "config/model_descriptor.h"

#include "util/error.h"

namespace itsrec {

// `paperDefaults` are from section 5.4 of the paper. `defaults` were tuned on the validation split of Amazon Beauty.
const std::vector<ModelDescriptor>& getModelDescriptors() {
    static const Json noTextFields = Json::array();
    static const Strings itsRecSettingKeys{"text.fields",      "model.layers",  "model.heads",
                                           "model.max_length", "model.recency", "train.windows"};
    static const std::vector<ModelDescriptor> descriptors{
        {.kind = ModelKind::ItsRec,
         .name = "itsrec",
         .label = "ITS-Rec",
         .equivalentWithoutText = ModelKind::SasRec,
         .settingKeys = itsRecSettingKeys},
        {.kind = ModelKind::SasRec,
         .name = "sasrec",
         .label = "SASRec",
         .settingKeys = {"model.layers", "model.heads", "model.max_length", "model.recency", "train.windows"}},
        {.kind = ModelKind::Popularity,
         .name = "pop",
         .label = "Most popular",
         .gridName = "POP",
         .family = ModelFamily::Heuristic},
        {.kind = ModelKind::BprMf,
         .name = "bpr",
         .label = "BPR-MF",
         .trainsPerInteraction = true,
         .defaults = {{"train.loss", "bpr"},
                      {"train.batch", 2048},
                      {"model.dropout", 0.0},
                      {"train.learning_rate", 0.005},
                      {"train.patience", 15}},
         .paperDefaults = {{"model.width", 50}, {"train.loss", "bpr"}, {"model.dropout", 0.5}}},
        {.kind = ModelKind::Gru4Rec,
         .name = "gru4rec",
         .label = "GRU4Rec",
         .settingKeys = {"text.fields", "model.layers", "model.max_length", "train.windows"},
         .defaults = {{"text.fields", noTextFields}, {"model.layers", 1}},
         .paperDefaults = {{"model.width", 50},
                           {"train.loss", "bpr"},
                           {"train.learning_rate", 0.01},
                           {"train.weight_decay", 0.01},
                           {"model.dropout", 0.0}}},
        {.kind = ModelKind::Caser,
         .name = "caser",
         .label = "Caser",
         .trainsPerInteraction = true,
         .defaults =
             {{"train.batch", 1024}, {"train.learning_rate", 0.002}, {"train.patience", 4}, {"train.shrinkage", 0.0}},
         .paperDefaults = {{"model.width", 50}, {"train.weight_decay", 0.01}}},
        {.kind = ModelKind::Bert4Rec,
         .name = "bert4rec",
         .label = "BERT4Rec",
         .settingKeys = {"text.fields", "model.layers", "model.heads", "model.max_length", "model.mask_share",
                         "train.windows"},
         .defaults = {{"text.fields", noTextFields}, {"model.dropout", 0.2}},
         .paperDefaults = {{"train.loss", "softmax"}}},
        {.kind = ModelKind::MarkovChain,
         .name = "transitions",
         .label = "Markov chain",
         .gridName = "Transitions",
         .family = ModelFamily::Heuristic},
        {.kind = ModelKind::ContentKnn,
         .name = "nearest_text",
         .label = "Content k-NN",
         .gridName = "Nearest text",
         .family = ModelFamily::Heuristic,
         .requiresText = true,
         .settingKeys = {"text.fields"}},
        {.kind = ModelKind::Ensemble,
         .name = "blend",
         .label = "Ensemble",
         .gridName = "Blend",
         .family = ModelFamily::Ensemble,
         .members = {ModelKind::SasRec, ModelKind::ItsRec, ModelKind::MarkovChain},
         .settingKeys = itsRecSettingKeys},
    };
    return descriptors;
}

const ModelDescriptor& getModelDescriptor(ModelKind kind) {
    return *std::ranges::find(getModelDescriptors(), kind, &ModelDescriptor::kind);
}

const ModelDescriptor& getModelDescriptor(std::string_view name) {
    const auto found = std::ranges::find(getModelDescriptors(), name, &ModelDescriptor::name);
    if (found == getModelDescriptors().end()) throw InputError("Unknown model.kind {}.", quoteTruncated(name));
    return *found;
}

}  // namespace itsrec
