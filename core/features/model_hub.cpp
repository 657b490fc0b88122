#include "features/model_hub.h"

#include <regex>

#include "util/download.h"
#include "util/platform.h"
#include "util/strings.h"

namespace itsrec {
namespace {

constexpr std::string_view offlineAdvice =
    "To work offline, use text.encoder=lexical (TF-IDF) or set text.encoder to a local model directory.";

std::string flattenModelId(const std::string& modelId) { return std::regex_replace(modelId, std::regex("/"), "--"); }

fs::path getModelCacheDirectory(const std::string& modelId) {
    return getUserCacheDirectory() / "itsrec" / "models" / flattenModelId(modelId);
}

bool hasModelFiles(const fs::path& directory) {
    return fs::exists(directory / "config.json") && fs::exists(directory / "model.safetensors") &&
           (fs::exists(directory / "vocab.txt") || fs::exists(directory / "tokenizer.json"));
}

std::optional<fs::path> findHubCacheSnapshot(const std::string& modelId) {
    const fs::path home = getEnvironmentVariable("HF_HOME");
    fs::path cache = getEnvironmentVariable("HF_HUB_CACHE");
    if (cache.empty()) cache = (home.empty() ? getUserCacheDirectory() / "huggingface" : home) / "hub";
    const fs::path model = cache / ("models--" + flattenModelId(modelId));
    if (!fs::exists(model / "refs" / "main")) return std::nullopt;
    const fs::path snapshot = model / "snapshots" / trimWhitespace(readFile(model / "refs" / "main"));
    // `transformers` downloads a sentence encoder without its pooling configuration, so such a snapshot is incomplete.
    const bool lacksPooling =
        modelId.starts_with("sentence-transformers/") && !fs::exists(snapshot / "1_Pooling" / "config.json");
    return hasModelFiles(snapshot) && !lacksPooling ? std::optional(snapshot) : std::nullopt;
}

/// Downloads `file` to the cache directory of `modelId`. Returns false if the model repository has no such file.
bool downloadModelFile(const std::string& modelId, const std::string& file, const TaskContext& context) {
    const std::string endpoint = getEnvironmentVariable("HF_ENDPOINT");
    Download download{.url = fmt::format("{}/{}/resolve/main/{}",
                                         endpoint.empty() ? "https://huggingface.co" : endpoint, modelId, file),
                      .token = getEnvironmentVariable("HF_TOKEN")};
    download.stallTimeoutSeconds =
        parseNumber<int>(getEnvironmentVariable("HF_HUB_DOWNLOAD_TIMEOUT")).value_or(download.stallTimeoutSeconds);
    auto headers = fetchHeaders(download, context);
    if (!headers) return false;

    // The Hub's ETag is a checksum: the SHA-256 of a Git LFS file, or the Git blob id of any other file.
    const std::string etag = headers->contains("x-linked-etag") ? (*headers)["x-linked-etag"] : (*headers)["etag"];
    std::smatch checksum;
    if (!std::regex_search(etag, checksum, std::regex("[0-9a-f]{64}|[0-9a-f]{40}")))
        throw NetworkError("The response from {} has no checksum in its ETag header.", download.url);
    fetchFile(download, getModelCacheDirectory(modelId) / file, checksum.str(), context);
    return true;
}

void downloadModel(const std::string& modelId, const TaskContext& context) {
    const auto downloadRequiredFile = [&](const char* file) {
        if (!downloadModelFile(modelId, file, context))
            throw InputError(
                "The Hugging Face Hub has no {} for {}. text.encoder must name a BERT model with safetensors weights.",
                file, modelId);
    };
    downloadRequiredFile("config.json");
    downloadRequiredFile("vocab.txt");
    downloadModelFile(modelId, "tokenizer_config.json", context);
    if (downloadModelFile(modelId, "modules.json", context)) {
        downloadModelFile(modelId, "sentence_bert_config.json", context);
        downloadRequiredFile("1_Pooling/config.json");
    }
    // The weights are downloaded last, so that their presence marks a complete download.
    downloadRequiredFile("model.safetensors");
}

}  // namespace

std::optional<fs::path> findLocalModel(const std::string& name) {
    if (fs::is_directory(name)) return name;
    if (hasModelFiles(getModelCacheDirectory(name))) return getModelCacheDirectory(name);
    return findHubCacheSnapshot(name);
}

fs::path locateModel(const std::string& name, const TaskContext& context) {
    if (const auto directory = findLocalModel(name)) {
        if (hasModelFiles(*directory)) return *directory;
        throw InputError(
            "The model directory {} must contain config.json, model.safetensors, and vocab.txt or tokenizer.json.",
            name);
    }
    if (name.size() > 200 || !std::regex_match(name, std::regex(R"((\w[\w.-]*/)?\w[\w.-]*)"))) {
        throw InputError("text.encoder cannot be {}: expected a model directory, a Hugging Face model id or lexical.",
                         quoteTruncated(name));
    }
    if (contains(Strings{"1", "true", "yes", "on"}, toLowercase(getEnvironmentVariable("HF_HUB_OFFLINE")))) {
        throw NetworkError("{} has not been downloaded, and HF_HUB_OFFLINE is set. {}", name, offlineAdvice);
    }
    try {
        const ProgressReporter progress(context, "Downloading " + name);
        downloadModel(name, context);
    } catch (const NetworkError& error) {
        throw NetworkError("{} {}", error.what(), offlineAdvice);
    }
    return getModelCacheDirectory(name);
}

}  // namespace itsrec
