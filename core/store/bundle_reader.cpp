#include "store/bundle_reader.h"

#include <set>

#include "data/item_embedding_file.h"
#include "eval/ranking.h"
#include "experiment/run_hash.h"
#include "experiment/study.h"
#include "store/bundle.h"
#include "store/migrations.h"
#include "store/prepared_data.h"
#include "store/zip_file.h"
#include "util/hash.h"
#include "util/safetensors_reader.h"

namespace itsrec {
namespace {

std::string parseBundleHash(const Json& value) {
    if (!isHexDigest(value.get<std::string>())) throw InputError("{} is not a hash.", quoteTruncated(dumpJson(value)));
    return value;
}

/// Throws unless `stored` has every value of `computed`, up to the rounding of another machine's logarithm.
void validateRankSummary(const Json& stored, const Json& computed, const std::string& runHash) {
    const Json expectedValues = computed.flatten();
    for (const auto& [pointer, expected] : expectedValues.items()) {
        const double actual = stored.at(Json::json_pointer(pointer));
        if (std::abs(actual - expected.get<double>()) > 1e-9)
            throw InputError("Run {} reports {} = {}, but the value computed from its ranks is {}.", runHash, pointer,
                             actual, dumpJson(expected));
    }
}

/// `bytes` holds the full and then the sampled ranks, of the validation cases and then of the test cases.
RunRanks parseBundleRanks(std::string_view bytes, const Run& run) {
    const uint64_t validationCount = run.result.validation.at("users").get<uint32_t>();
    const uint64_t testCount = run.result.test.at("users").get<uint32_t>();
    const uint64_t expectedSize = 2 * sizeof(Rank) * (validationCount + testCount);
    if (validationCount == 0 || testCount == 0 || bytes.size() != expectedSize) {
        throw InputError("Member ranks/{} has {} bytes; expected {} for {} validation and {} test cases.",
                         run.plan.runHash, bytes.size(), expectedSize, validationCount, testCount);
    }
    const auto takeRanks = [&](uint64_t count, Rank maxRank) {
        std::vector<Rank> ranks(count);
        std::memcpy(ranks.data(), bytes.data(), count * sizeof(Rank));
        bytes.remove_prefix(count * sizeof(Rank));
        if (std::ranges::any_of(ranks, [&](Rank rank) { return rank == 0 || rank > maxRank; }))
            throw InputError("Member ranks/{} has a rank outside 1 to {}.", run.plan.runHash, maxRank);
        return ranks;
    };
    const auto takePart = [&](uint64_t count, const Json& summary) {
        Ranks ranks{.full = takeRanks(count, std::numeric_limits<ItemIndex>::max()),
                    .sampled = takeRanks(count, negativesPerCase + 1)};
        validateRankSummary(summary, ranks.toSummaryJson(), run.plan.runHash);
        return ranks;
    };
    return {.validation = takePart(validationCount, run.result.validation),
            .test = takePart(testCount, run.result.test)};
}

Run parseBundleRun(const Json& json, int formatVersion) {
    Run run{.id = json.at("id"),
            .status = parseRunStatus(json.at("status").get<std::string>()),
            .plan = {.runHash = json.at("identity"),
                     .configHash = json.at("variant"),
                     .name = json.at("name"),
                     .datasetFingerprint = parseBundleHash(json.at("dataset")),
                     .source = DataSource::fromJson(json.at("source")),
                     .settings = Settings::fromJson(json.at("settings")),
                     .encoderId = json.at("encoder")},
            .error = json.at("error"),
            .version = json.at("version"),
            .createdAt = json.at("created"),
            .durationSeconds = json.at("seconds"),
            .tags = json.at("tags"),
            .note = json.at("note")};
    if (!isValidRunHash(run.plan.runHash)) throw InputError("{} is not a run hash.", quoteTruncated(run.plan.runHash));
    if (run.status == RunStatus::Finished) run.result = RunResult::fromJson(json.at("result"));
    if (formatVersion < 2) upgradeFormat2Run(run);
    run.plan.parseConfig();  // Rejects missing settings.
    return run;
}

class BundleReader {
public:
    BundleReader(const Workspace& workspace, const ZipMembers& members, fs::path stagingDirectory,
                 const TaskContext& context)
        : m_workspace(workspace),
          m_members(members.begin(), members.end()),
          m_stagingDirectory(std::move(stagingDirectory)),
          m_context(context) {}

    UnpackedBundle readAll() {
        const Json index = readJsonFile(getMemberPath("bundle.json"));
        const Json& format = index.at("format");
        if (!format.is_number_unsigned() || format < 1 || format > bundleFormatVersion)
            throw InputError("It has format {}, and this program reads up to {}.", quoteTruncated(dumpJson(format)),
                             bundleFormatVersion);
        if (format >= 2) verifyChecksums(index.at("checksums"));
        for (const Json& dataset : index.at("datasets")) readDataset(dataset);
        for (const Json& run : index.at("runs")) readRun(run, format);
        for (const Json& study : index.at("studies")) readStudy(study);
        for (const Json& key : index.at("vectors")) validateItemEmbeddings(parseBundleHash(key));
        validateCaseCounts();
        return std::move(m_bundle);
    }

private:
    const fs::path& getMemberPath(const std::string& name) const {
        if (!m_members.contains(name)) throw InputError("It has no member {}.", quoteTruncated(name));
        return m_members.at(name);
    }

    void verifyChecksums(const Json& checksums) const {
        for (const auto& entry : checksums.items()) getMemberPath(entry.key());
        for (const auto& [name, path] : m_members) {
            if (name != "bundle.json" && checksums.value(name, "") != hashFile(path, m_context))
                throw InputError("Member {} is corrupt: its checksum does not match.", quoteTruncated(name));
        }
    }

    void readDataset(const Json& json) {
        const std::string fingerprint = parseBundleHash(json.at("report").at("fingerprint"));
        const fs::path directory = m_stagingDirectory / fingerprint;
        if (!fs::create_directory(directory)) throw InputError("It lists dataset {} twice.", fingerprint);
        for (const fs::path& file : {Dataset::getDataFilePath(directory), Dataset::getReviewFilePath(directory)})
            fs::rename(getMemberPath(fmt::format("datasets/{}/{}", fingerprint, file.filename().string())), file);

        const Dataset& dataset = m_datasets[fingerprint] = loadVerifiedDataset(directory, m_context);
        const ImportReport report = ImportReport::fromJson(json.at("report"));
        if (report.users != dataset.getUserCount() || report.items != dataset.getItemCount() ||
            report.interactions != std::ssize(dataset.items))
            throw InputError("The counts of dataset {} differ from those of its report.", fingerprint);
        m_bundle.datasets.push_back({.key = "bundle " + fingerprint,
                                     .source = DataSource::fromJson(json.at("source")),
                                     .settings = Settings::fromJson(json.at("settings")),
                                     .report = report,
                                     .fileHashes = json.value("file_hashes", Json::object())});
    }

    void readRun(const Json& json, int formatVersion) {
        m_context.throwIfCancelled();
        UnpackedBundle::StagedRun staged{
            .record = {.run = parseBundleRun(json, formatVersion), .epochs = json.at("epochs")}};
        const Run& run = staged.record.run;
        if (!m_runIndexById.emplace(run.id, m_bundle.runs.size()).second ||
            !m_runHashes.insert(run.plan.runHash).second)
            throw InputError("It lists run {} twice.", run.id);
        for (size_t index = 0; index < staged.record.epochs.size(); ++index) {
            if (std::cmp_not_equal(staged.record.epochs[index].number, index + 1))
                throw InputError("The epochs of run {} are not numbered from 1.", run.plan.runHash);
        }
        if (run.status == RunStatus::Finished) {
            staged.record.ranks = parseBundleRanks(readFile(getMemberPath("ranks/" + run.plan.runHash)), run);
            if (const auto weights = m_members.find("weights/" + run.plan.runHash); weights != m_members.end()) {
                SafetensorsReader reader(weights->second);
                reader.verifyChecksum(m_context);
                if (!reader.getMetadata().empty() && reader.getMetadata() != getBaseRunHash(run.plan.runHash))
                    throw InputError("Member {} holds the weights of another run.", weights->first);
                staged.weights = weights->second;
            }
        }
        m_bundle.runs.push_back(std::move(staged));
    }

    void readStudy(const Json& json) {
        StudyRecord study{.name = json.at("name"),
                          .file = json.at("file"),
                          .variants = StudyRecord::parseVariants(json.at("variants"))};
        Study::fromJson(study.file);  // Both throw if the definition is invalid.
        study.getSource();
        if (study.variants.empty()) throw InputError("Study {} has no variants.", quoteTruncated(study.name));
        for (StudyRecord::Variant& variant : study.variants) {
            if (variant.runIds.empty()) throw InputError("Variant {} has no runs.", quoteTruncated(variant.name));
            for (RunId& id : variant.runIds) {
                if (!m_runIndexById.contains(id))
                    throw InputError("Study {} refers to the missing run {}.", quoteTruncated(study.name), id);
                id = m_runIndexById.at(id);
            }
        }
        study.datasetFingerprint = m_bundle.runs[study.getRunIds().front()].record.run.plan.datasetFingerprint;
        m_bundle.studies.push_back(std::move(study));
    }

    void validateItemEmbeddings(const std::string& key) {
        const fs::path& file = getMemberPath("vectors/" + key);
        const size_t valueCount = readItemEmbeddings(file, /*itemCount=*/1).embeddings.values.size();
        const auto hasOneRowPerItem = [&](const Dataset& dataset) { return valueCount % dataset.itemIds.size() == 0; };
        if (std::ranges::none_of(std::views::values(m_datasets), hasOneRowPerItem))
            throw InputError("Member vectors/{} does not have one row for each item of a dataset.", key);
        m_bundle.itemEmbeddings[key] = file;
    }

    /// Returns the dataset of the bundle or of the workspace, or null if neither has it.
    const Dataset* findDataset(const std::string& fingerprint) {
        const fs::path directory = m_workspace.paths.getDatasetDirectory(fingerprint);
        if (!m_datasets.contains(fingerprint) && fs::exists(directory))
            m_datasets[fingerprint] = Dataset::load(directory);
        return m_datasets.contains(fingerprint) ? &m_datasets.at(fingerprint) : nullptr;
    }

    /// Runs of one split must have its case counts, or, if its dataset is unavailable, at least those of each other.
    void validateCaseCounts() {
        using CaseCounts = std::pair<size_t, size_t>;
        std::map<std::tuple<std::string, SplitMethod, double>, CaseCounts> countsBySplit;
        for (const UnpackedBundle::StagedRun& staged : m_bundle.runs) {
            const auto& [run, epochs, ranks] = staged.record;
            if (run.status != RunStatus::Finished) continue;
            const SplitOptions options = run.plan.parseConfig().split;
            const CaseCounts actual(ranks.validation.full.size(), ranks.test.full.size());
            const auto [entry, isNewSplit] = countsBySplit.try_emplace(
                {run.plan.datasetFingerprint, options.method, options.holdoutItemFraction}, actual);
            if (const Dataset* dataset = isNewSplit ? findDataset(run.plan.datasetFingerprint) : nullptr) {
                const Split split(*dataset, options);
                entry->second = {split.validation.size(), split.test.size()};
            }
            if (actual != entry->second) {
                throw InputError("Run {} has {} validation and {} test ranks; its split has {} and {} cases.",
                                 run.plan.runHash, actual.first, actual.second, entry->second.first,
                                 entry->second.second);
            }
        }
    }

    const Workspace& m_workspace;
    std::map<std::string, fs::path> m_members;
    fs::path m_stagingDirectory;
    const TaskContext& m_context;
    UnpackedBundle m_bundle;
    std::map<std::string, Dataset> m_datasets;  ///< By fingerprint.
    std::map<RunId, RunId> m_runIndexById;
    std::set<std::string> m_runHashes;
};

}  // namespace

UnpackedBundle readBundle(const Workspace& workspace, const fs::path& file, const fs::path& stagingDirectory,
                          const TaskContext& context) {
    BundleReader reader(workspace, unpackZip(file, stagingDirectory, context), stagingDirectory, context);
    const auto makeError = [&](const std::exception& cause) {
        return InputError("{} cannot be imported. {}", file.string(), cause.what());
    };
    try {
        return reader.readAll();
    } catch (const InputError& error) {
        throw makeError(error);
    } catch (const RuntimeError& error) {  // A corrupt dataset, checkpoint or embedding file.
        throw makeError(error);
    } catch (const Json::exception& error) {
        throw InputError("{} cannot be imported. Its bundle.json is invalid: {}", file.string(), error.what());
    }
}

}  // namespace itsrec
