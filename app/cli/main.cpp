#include <CLI/CLI.hpp>

#include "commands.h"
#include "report/sections.h"
#include "store/output_path.h"

namespace itsrec::cli {
namespace {

class CommandLine {
public:
    CommandLine() {
        m_app.require_subcommand(1);
        m_app.set_version_flag("--version", ITSREC_VERSION);
        m_app.footer(
            "Examples:\n"
            "  itsrec train sample\n"
            "  itsrec inspect reviews.json.gz --items meta.json.gz\n"
            "  itsrec run experiments/table3-text-fields.json reviews.json.gz --items meta.json.gz\n"
            "Exit status: 0 success, 2 invalid input or settings, 1 any other failure or cancellation.");
        m_app.get_formatter()->enable_footer_formatting(false);
        addCommonOptions(m_app);

        addDataOptions(addSubcommand("inspect", "Show the statistics of a dataset, and its filtered and rejected rows",
                                     runInspectCommand))
            ->required();
        addDataOptions(addSubcommand("train", "Train and evaluate one model; an identical finished run is reused",
                                     runTrainCommand))
            ->required();

        addRunOptions(addSubcommand("run", "Execute the unfinished runs of a study, and print its results table",
                                    runStudyCommand));
        addSubcommand("runs", "List the runs of the workspace", runListRunsCommand);
        addExportOptions(
            addSubcommand("export", "Write a study's table as csv, xlsx, tex, md or json, or its full report as html",
                          runExportCommand));
        addRecommendOptions(addSubcommand(
            "recommend", "Print the top-K next items of a finished run for a history, a user or all users",
            runRecommendCommand));
        addWorkspaceCommands();

        CLI::App* encodeCommand =
            addSubcommand("encode", "Write one float32 text embedding for each line of a text file", runEncodeCommand);
        encodeCommand->add_option("TEXTS", m_arguments.inputFile, "A file with one text per line")->required();
        encodeCommand->add_option("--out", m_arguments.outputPath, "The output file, in NumPy .npy format")->required();

        CLI::App* downloadCommand = addSubcommand(
            "download",
            "Download an Amazon Reviews category, or list the categories; the paper uses 2018 Movies_and_TV",
            runDownloadCommand);
        downloadCommand->add_option("RELEASE", m_arguments.release,
                                    "The dataset release: 2018, 2018-5core, 2014 or 2023");
        downloadCommand->add_option("CATEGORY", m_arguments.category, "The product category, such as Gift_Cards");
        downloadCommand->add_option("--out", m_arguments.outputPath,
                                    "The output directory; by default `downloads` in the workspace");

        addSubcommand("settings", "List the applicable settings, with their values and descriptions",
                      runSettingsCommand)
            ->add_option("--out", m_arguments.outputPath, "Write the table of all settings to a file instead");
    }

    /// Parses the arguments, runs the command and returns the exit status. Errors of the command are thrown.
    int execute(int argc, char** argv, Terminal& terminal) {
        try {
            m_app.parse(argc, argv);
        } catch (const CLI::ParseError& error) {
            return m_app.exit(error) == 0 ? 0 : inputErrorExitCode;
        }
        m_arguments.parseSettings();  // An invalid setting is an error in every command.
        if (fs::is_regular_file(m_arguments.outputPath)) {
            validateOutputPath(Workspace(m_arguments.workspace), m_arguments.outputPath,
                               {m_arguments.inputFile, m_arguments.coldItemsFile});
        }
        m_command(m_arguments, terminal);
        return 0;
    }

private:
    using Command = void (*)(const Arguments&, Terminal&);

    void addCommonOptions(CLI::App& app) {
        app.add_option("--workspace", m_arguments.workspace, "The workspace directory, which stores datasets and runs")
            ->capture_default_str();
        app.add_option_function<Strings>(
               "--set",
               [this](const Strings& assignments) {
                   m_arguments.assignments.insert(m_arguments.assignments.end(), assignments.begin(),
                                                  assignments.end());
               },
               "Override a setting; repeatable, and lists are comma-separated. See `itsrec settings`")
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false);
        app.add_flag("--json", m_arguments.printJson, "Print the result as JSON");
    }

    CLI::App* addSubcommand(const char* name, const char* description, Command command) {
        CLI::App* app = m_app.add_subcommand(name, description)->callback([this, command] { m_command = command; });
        addCommonOptions(*app);
        return app;
    }

    CLI::Option* addDataOptions(CLI::App* app) {
        CLI::Option* data = app->add_option("DATA", m_arguments.data.interactions,
                                            "The interactions file, or `sample` for the built-in synthetic dataset");
        app->add_option("--items", m_arguments.data.items, "The item metadata file, with titles and descriptions")
            ->needs(data);
        app->add_option("--reviews", m_arguments.data.reviews,
                        "The review file, if the interactions file has no review text")
            ->needs(data);
        return data;
    }

    void addRunOptions(CLI::App* app) {
        app->add_option("STUDY", m_arguments.inputFile, "The study file, in JSON")->required();
        addDataOptions(app);
        app->add_option("--seeds", m_arguments.seedCount, "Use the seeds 1 to N instead of those in the study file")
            ->check(CLI::Range(1, 1000));
        app->add_option("--name", m_arguments.studyName, "Record the study under this name");
        app->add_option("--jobs", m_arguments.workerCount,
                        "The maximum number of parallel runs; by default as many as cores and memory allow")
            ->check(CLI::Range(1, 256));
        CLI::Option* slurm =
            app->add_flag("--slurm", m_arguments.useSlurm, "Submit the runs as a Slurm job array, and wait for them");
        app->add_option("--sbatch", m_arguments.sbatchOptions,
                        "An option for sbatch, such as --sbatch=--time=30; repeatable")
            ->needs(slurm)
            ->allow_extra_args(false);
        app->add_option("--slurm-folder", m_arguments.slurmDirectory,
                        "The Slurm directory, on a file system that all nodes mount at the same path")
            ->needs(slurm)
            ->capture_default_str();

        CLI::App* worker =
            addSubcommand("work", "Internal: execute the queued runs whose ids are in a JSON file", runWorkerCommand)
                ->group("");
        worker->add_option("LIST", m_arguments.inputFile)->required();
        CLI::App* task =
            addSubcommand("task", "Internal: execute one task of a Slurm job array", runSlurmTaskCommand)->group("");
        task->add_option("SUBMISSION", m_arguments.inputFile)->required();
        task->add_option("INDEX", m_arguments.taskIndex)->required();
    }

    void addRecommendOptions(CLI::App* app) {
        app->add_option("RUN_ID", m_arguments.runId, "The id of a finished run, as listed by `itsrec runs`")
            ->required();
        CLI::Option* history = app->add_option("--history", m_arguments.history, "Item ids, oldest first: A,B,C");
        CLI::Option* user = app->add_option("--user", m_arguments.user,
                                            "A user id; without --history, the user's full history is the input");
        app->add_flag("--all", m_arguments.allUsers, "Recommend for every user, from their full history")
            ->excludes(history)
            ->excludes(user);
        app->add_option("--top", m_arguments.topK, "Top-K: the number of items per recommendation list")
            ->check(CLI::Range(1, std::numeric_limits<int>::max()))
            ->capture_default_str();
        app->add_option("--new-items", m_arguments.coldItemsFile,
                        "An item metadata file; its cold-start items (without interactions) are also ranked");
        app->add_option("--out", m_arguments.outputPath, "The output file, such as top.csv");
    }

    void addWorkspaceCommands() {
        CLI::App* bundleCommand =
            addSubcommand("bundle", "Write a study to a zip file that another workspace can import", runBundleCommand);
        bundleCommand
            ->add_option("STUDY_NAME", m_arguments.studyName,
                         "The study name; it selects the latest study with that name")
            ->required();
        bundleCommand->add_option("--out", m_arguments.outputPath, "The output zip file")->required();
        bundleCommand->add_flag("--with-data", m_arguments.includeData,
                                "Include the prepared datasets, item embeddings and model weights");
        addSubcommand("import", "Import a bundle into the workspace", runImportCommand)
            ->add_option("BUNDLE", m_arguments.inputFile, "A zip file written by `itsrec bundle`")
            ->required();
        addSubcommand("disk", "Show the workspace's disk usage, and free disk space", runDiskCommand)
            ->add_option("--free", m_arguments.storageCategoriesToFree,
                         "Comma-separated categories to delete: vectors (cached embeddings), checkpoints, downloads, "
                         "leftovers (orphaned files)")
            ->delimiter(',');
    }

    void addExportOptions(CLI::App* app) {
        Strings tableNames;
        for (const SectionDescriptor& section : getSectionDescriptors()) tableNames.push_back(section.name);
        app->add_option("STUDY_NAME", m_arguments.studyName,
                        "The study name; it selects the latest study with that name")
            ->required();
        app->add_option("--out", m_arguments.outputPath,
                        "The output file, whose extension selects the format; by default the table is printed");
        app->add_option("--table", m_arguments.table, "The table to export")
            ->check(CLI::IsMember(tableNames))
            ->capture_default_str();
        app->add_option("--protocol", m_arguments.protocol,
                        "The evaluation protocol: full or sampled ranking; by default the study's primary protocol");
        app->add_option("--metric", m_arguments.metric, "The metric in which variants are compared with the baseline")
            ->capture_default_str();
        app->add_option("--baseline", m_arguments.baseline, "The name of the baseline variant");
    }

    CLI::App m_app{"Train and compare the ITS-Rec recommender and its baselines.", "itsrec"};
    Arguments m_arguments;
    Command m_command = nullptr;
};

}  // namespace
}  // namespace itsrec::cli

int main(int argc, char** argv) {
    using namespace itsrec;
    cli::Terminal terminal;  // Outlives the error message, which can block on a full pipe like any other output.
    try {
        return cli::CommandLine().execute(argc, argv, terminal);
    } catch (const std::exception& error) {
        terminal.setForcedExitEnabled(true);
        terminal.printStatus("itsrec: " + formatException(error));
        return dynamic_cast<const InputError*>(&error) != nullptr ? cli::inputErrorExitCode : cli::runtimeErrorExitCode;
    }
}
