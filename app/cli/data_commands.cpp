#include "commands.h"
#include "data/amazon.h"
#include "data/readers/text_input.h"
#include "features/encoder.h"
#include "report/tables/import_tables.h"
#include "report/tables/settings_table.h"
#include "report/writers/export.h"
#include "report/writers/npy.h"
#include "store/prepared_data.h"

namespace itsrec::cli {
namespace {

Strings readLines(const fs::path& file, const Settings& settings, const TaskContext& context) {
    TextInput input(openByteStream(file), file.filename().string(), settings.getString("data.encoding"),
                    "data.encoding");
    Strings lines;
    for (std::string_view line = input.consumeLine(); !line.empty(); line = input.consumeLine()) {
        context.throwIfCancelled();
        lines.emplace_back(trimWhitespace(line));
    }
    if (lines.empty()) throw InputError("{} is empty.", file.filename().string());
    return lines;
}

}  // namespace

Settings Arguments::parseSettings() const {
    Settings overrides;
    for (const std::string& assignment : assignments) overrides.applyAssignment(assignment);
    return overrides;
}

void runInspectCommand(const Arguments& arguments, Terminal& terminal) {
    const Settings settings = arguments.parseSettings();
    Workspace workspace(arguments.workspace);
    const DatasetRecord record = prepareData(workspace, arguments.data, settings, terminal.getContext());
    if (arguments.printJson) {
        Json report{{"name", record.source.getName()}};
        report.update(record.report.toJson());
        terminal.printResult(formatJsonOutput(report));
        return;
    }
    ImportTables tables(record);
    constexpr int64_t maxRejectedRows = 20;
    if (tables.rejected.rowCount > maxRejectedRows) {
        tables.rejected.rowCount = maxRejectedRows;
        tables.rejected.caption = fmt::format("The first {} rejected rows; --json lists more", maxRejectedRows);
    }
    for (const Table* table : {&tables.statistics, &tables.steps, &tables.splits, &tables.findings, &tables.rejected}) {
        if (table->rowCount > 0) terminal.printResult(formatAsText(*table) + '\n');
    }
    terminal.printResult("Fingerprint " + record.report.fingerprint + '\n');
}

void runEncodeCommand(const Arguments& arguments, Terminal& terminal) {
    const Settings settings = arguments.parseSettings();
    const Strings texts = readLines(arguments.inputFile, settings, terminal.getContext());
    const Workspace workspace(arguments.workspace);
    const auto encoder = openEncoder(parseRunConfig(settings).features.encoder, workspace.paths.getEmbeddingDirectory(),
                                     terminal.getContext());
    const Matrix embeddings = encodeTexts(*encoder, texts, terminal.getContext());
    replaceFile(arguments.outputPath, [&](const fs::path& temporaryFile) {
        writeNpy(embeddings, temporaryFile);
        terminal.getContext().throwIfCancelled();  // Keeps the existing file if a signal arrived during the write.
    });
    terminal.printResult(arguments.printJson
                             ? formatJsonOutput({{"file", arguments.outputPath.string()},
                                                 {"texts", embeddings.rowCount},
                                                 {"width", embeddings.columnCount},
                                                 {"encoder", encoder->getFingerprint()}})
                             : fmt::format("Wrote {}: {} of dimension {}.\n", arguments.outputPath.string(),
                                           pluralize(embeddings.rowCount, "embedding"), embeddings.columnCount));
}

void runDownloadCommand(const Arguments& arguments, Terminal& terminal) {
    const Workspace workspace(arguments.workspace);
    const AmazonCatalog catalog = AmazonCatalog::load(workspace.paths.getRoot());
    if (arguments.category.empty()) {
        Json list = Json::array();
        std::string text;
        for (const AmazonRelease& release :
             arguments.release.empty() ? catalog.releases : std::vector{catalog.getRelease(arguments.release)}) {
            list.push_back(
                {{"release", release.name}, {"credit", release.citation}, {"categories", release.categories}});
            text += fmt::format("{} ({}). {}\n  {}\n\n", release.name, release.label, release.citation,
                                fmt::join(release.categories, " "));
        }
        terminal.printResult(arguments.printJson ? formatJsonOutput(list) : text + catalog.terms + '\n');
        return;
    }
    const AmazonRelease& release = catalog.getRelease(arguments.release);
    terminal.printStatus(release.citation + ' ' + catalog.terms);
    const DataSource files = downloadAmazonCategory(
        release, arguments.category,
        arguments.outputPath.empty() ? workspace.paths.getDownloadDirectory() : arguments.outputPath,
        terminal.getContext());
    terminal.printResult(arguments.printJson
                             ? formatJsonOutput(files.toJson())
                             : fmt::format("{}\n{}\n", files.interactions.string(), files.items.string()));
}

void runSettingsCommand(const Arguments& arguments, Terminal& terminal) {
    if (!arguments.outputPath.empty()) {
        exportTable(makeSettingsTable(), arguments.outputPath, terminal.getContext());
        return;
    }
    const Settings settings = arguments.parseSettings();
    Json values = Json::object();
    std::string text;
    for (const SettingSpec& spec : getSettingsSchema()) {
        if (!settings.isApplicable(spec.key)) continue;
        values[spec.key] = settings.getValue(spec.key);
        text += fmt::format("{}={}\n    {} {}\n", spec.key, formatSettingValue(settings.getValue(spec.key)), spec.help,
                            formatAllowedValues(spec).empty() ? "" : '(' + formatAllowedValues(spec) + ')');
    }
    terminal.printResult(arguments.printJson ? formatJsonOutput(values) : text);
}

}  // namespace itsrec::cli
