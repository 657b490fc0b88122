#include "commands.h"
#include "report/sections.h"
#include "report/tables/inspection_tables.h"
#include "report/tables/run_tables.h"
#include "report/writers/export.h"
#include "report/writers/html_report.h"
#include "runner/executor.h"
#include "runner/model_loader.h"
#include "runner/study_bundle.h"
#include "store/bundle.h"
#include "store/disk_usage.h"

namespace itsrec::cli {
namespace {

void reportWrittenFile(const Arguments& arguments, Json details, Terminal& terminal) {
    details["file"] = arguments.outputPath.string();
    terminal.printResult(arguments.printJson ? formatJsonOutput(details)
                                             : fmt::format("Wrote {}: {}\n", arguments.outputPath.string(),
                                                           details.value("caption", "")));
}

void printOrExportTable(const Table& table, const Arguments& arguments, Terminal& terminal) {
    terminal.getContext().throwIfCancelled();
    if (arguments.outputPath.empty()) {
        if (arguments.printJson) throw InputError("--json cannot print a table. Use --out FILE.json.");
        terminal.printResult(formatAsText(table, terminal.getContext()));
        return;
    }
    exportTable(table, arguments.outputPath, terminal.getContext());
    reportWrittenFile(arguments, {{"rows", table.rowCount}, {"caption", table.caption}}, terminal);
}

/// If the run's weights are missing, they are first rebuilt by a queued run, which this process executes.
std::shared_ptr<const Recommender> loadOrRebuildRecommender(Workspace& workspace, const Arguments& arguments,
                                                            Terminal& terminal) {
    const auto loadModel = [&] {
        return loadRecommender(workspace, arguments.runId, arguments.coldItemsFile, terminal.getContext());
    };
    try {
        return loadModel();
    } catch (const MissingWeightsError& error) {
        terminal.printStatus(error.what());
    }
    const RunId rebuildId = workspace.queue.enqueueRebuild(arguments.runId);
    terminal.printStatus(fmt::format("Rebuilding the weights as run {}.", rebuildId));
    executeRunsUntilDone(workspace, {rebuildId}, terminal.getContext());
    throwIfRebuildRejected(workspace, rebuildId);
    return loadModel();
}

}  // namespace

void runExportCommand(const Arguments& arguments, Terminal& terminal) {
    const Workspace workspace(arguments.workspace);
    ComparisonOptions options{.metric = Metric::fromName(arguments.metric), .baseline = arguments.baseline};
    if (!arguments.protocol.empty()) options.protocol = parseProtocol(arguments.protocol);
    const Comparison comparison(workspace, findStudy(workspace, arguments.studyName), options);
    if (toLowercase(arguments.outputPath.extension().string()) == ".html") {
        writeHtmlReport(comparison, arguments.outputPath, terminal.getContext());
        reportWrittenFile(arguments, {{"caption", comparison.formatCaption()}}, terminal);
        return;
    }
    const Section section =
        std::ranges::find(getSectionDescriptors(), arguments.table, &SectionDescriptor::name)->makeSection(comparison);
    if (!section.table)
        throw InputError("--table {} is a plot, which only the HTML report contains. Use --out FILE.html.",
                         arguments.table);
    printOrExportTable(*section.table, arguments, terminal);
}

void runRecommendCommand(const Arguments& arguments, Terminal& terminal) {
    if (!arguments.allUsers && arguments.user.empty() && splitList(arguments.history).empty())
        throw InputError("One of --history A,B,C, --user ID and --all is required.");
    Workspace workspace(arguments.workspace);
    const auto model = loadOrRebuildRecommender(workspace, arguments, terminal);
    if (model->getRun().plan.settings.isLeaky())
        terminal.printStatus("This run is leaky (label leakage): its item embeddings include held-out reviews.");
    if (arguments.allUsers) {
        printOrExportTable(makeAllUsersTable(model, arguments.topK, terminal.getContext()), arguments, terminal);
        return;
    }
    std::vector<ItemIndex> history;
    for (const std::string& id : splitList(arguments.history)) history.push_back(model->getItemIndex(id));
    const UserIndex user = arguments.user.empty() ? Query::unknownUser : model->getUserIndex(arguments.user);
    const Query query{user,
                      history.empty() ? model->getDataset().getHistory(user) : std::span<const ItemIndex>(history)};
    if (!arguments.printJson || !arguments.outputPath.empty()) {
        printOrExportTable(makeRecommendationTable(*model, query, arguments.topK, {}), arguments, terminal);
        return;
    }
    Json list = Json::array();
    for (const auto& [item, score] : model->recommend(query, arguments.topK))
        list.push_back({{"item", model->getDataset().itemIds[item]},
                        {"score", score},
                        {"title", model->getDataset().titles[item]}});
    terminal.getContext().throwIfCancelled();
    terminal.printResult(formatJsonOutput(list));
}

void runBundleCommand(const Arguments& arguments, Terminal& terminal) {
    const Workspace workspace(arguments.workspace);
    const StudyRecord study = findStudy(workspace, arguments.studyName);
    exportStudyBundle(workspace, study, arguments.includeData, arguments.outputPath, terminal.getContext());
    reportWrittenFile(arguments,
                      {{"caption", fmt::format("{} of {}{}.", pluralize(std::ssize(study.getRunIds()), "run"),
                                               study.name, arguments.includeData ? ", with their data" : "")}},
                      terminal);
}

void runImportCommand(const Arguments& arguments, Terminal& terminal) {
    Workspace workspace(arguments.workspace);
    const BundleImportResult imported = importBundle(workspace, arguments.inputFile, terminal.getContext());
    terminal.printResult(arguments.printJson ? formatJsonOutput({{"studies", imported.studyNames},
                                                                 {"runs", imported.runCount},
                                                                 {"new_results", imported.newResultCount}})
                                             : imported.formatSummary() + '\n');
}

void runDiskCommand(const Arguments& arguments, Terminal& terminal) {
    Workspace workspace(arguments.workspace);
    for (const std::string& category : arguments.storageCategoriesToFree) freeStorage(workspace, category);
    Json bytesByCategory;
    for (const StorageCategory& category : getStorageCategories())
        bytesByCategory[category.name] = computeDiskUsage(workspace, category.name);
    terminal.printResult(arguments.printJson ? formatJsonOutput(bytesByCategory)
                                             : formatAsText(makeDiskUsageTable(workspace)));
}

}  // namespace itsrec::cli
