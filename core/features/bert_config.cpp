#include "features/bert_config.h"

#include "util/json.h"

namespace itsrec {
namespace {

InputError makeUnsupportedEncoderError(const fs::path& directory, std::string_view actual, std::string_view supported) {
    return InputError("The encoder in {} has {}; only {} is supported.", directory.string(), actual, supported);
}

void readPoolingConfig(const fs::path& directory, const Json& pooling, BertConfig& config) {
    Json modes = pooling.contains("pooling_mode") ? Json::array({pooling.at("pooling_mode")}) : Json::array();
    for (const auto& [key, value] : pooling.items()) {
        if (key.starts_with("pooling_mode_") && value == true) modes.push_back(key.substr(13, key.find("_token") - 13));
    }
    if (modes != Json{"mean"} && modes != Json{"cls"})
        throw makeUnsupportedEncoderError(directory, "the pooling mode " + modes.dump(), "mean or cls pooling");
    config.usesClsPooling = modes[0] == "cls";
}

void readSentenceModules(const fs::path& directory, BertConfig& config) {
    for (const Json& module : readJsonFile(directory / "modules.json")) {
        const std::string type = module.at("type");
        if (type.ends_with(".Pooling")) {
            readPoolingConfig(directory, readJsonFile(directory / module.at("path").get<std::string>() / "config.json"),
                              config);
        } else if (type.ends_with(".Normalize")) {
            config.normalizesOutput = true;
        } else if (!type.ends_with(".Transformer")) {
            throw makeUnsupportedEncoderError(directory, "the module " + type,
                                              "a Transformer, Pooling or Normalize module");
        }
    }
    if (const fs::path file = directory / "sentence_bert_config.json"; fs::exists(file)) {
        config.maxTokens = std::min(config.maxTokens, readJsonFile(file).value("max_seq_length", config.maxTokens));
    }
}

}  // namespace

BertConfig BertConfig::fromDirectory(const fs::path& directory) {
    try {
        const Json json = readJsonFile(directory / "config.json");
        for (const auto& [key, expected] :
             {std::pair("model_type", "bert"), {"hidden_act", "gelu"}, {"position_embedding_type", "absolute"}}) {
            if (const std::string actual = json.value(key, expected); actual != expected)
                throw makeUnsupportedEncoderError(directory, fmt::format("the {} {}", key, actual), expected);
        }
        BertConfig config{.hiddenSize = json.at("hidden_size"),
                          .intermediateSize = json.at("intermediate_size"),
                          .layerCount = json.at("num_hidden_layers"),
                          .headCount = json.at("num_attention_heads"),
                          .maxTokens = json.at("max_position_embeddings"),
                          .layerNormEpsilon = json.value("layer_norm_eps", 1e-12)};
        if (fs::exists(directory / "modules.json")) readSentenceModules(directory, config);
        return config;
    } catch (const Json::exception& error) {
        throw InputError("The configuration of the encoder in {} is invalid: {}", directory.string(), error.what());
    }
}

}  // namespace itsrec
