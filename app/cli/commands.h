#pragma once

#include "data/source.h"
#include "store/workspace.h"
#include "terminal.h"

namespace itsrec::cli {

/// The parsed command line. Each command reads only the fields of its own options.
struct Arguments {
    fs::path workspace = Workspace::getDefaultDirectory();
    Strings assignments;  ///< The KEY=VALUE argument of each --set.
    bool printJson = false;

    DataSource data;
    fs::path inputFile;  ///< A study file, text file, bundle, worker's run list or Slurm submission directory.
    fs::path outputPath;
    std::string studyName;
    int seedCount = 0;    ///< 0 keeps the study file's seeds.
    int workerCount = 0;  ///< 0 selects as many as cores and memory allow.
    bool useSlurm = false;
    fs::path slurmDirectory = "itsrec-slurm";
    Strings sbatchOptions;
    int taskIndex = 0;

    std::string table = "results";
    std::string protocol;
    std::string metric = "ndcg@10";
    std::string baseline;
    bool includeData = false;

    RunId runId = 0;
    std::string history;
    std::string user;
    bool allUsers = false;
    int topK = 10;
    fs::path coldItemsFile;

    std::string release;
    std::string category;
    Strings storageCategoriesToFree;

    /// Returns the settings that `assignments` set. Throws InputError if one is invalid.
    Settings parseSettings() const;
};

// Each command prints its result to `terminal`, and reports an error by throwing it.

// data_commands.cpp
void runInspectCommand(const Arguments& arguments, Terminal& terminal);
void runEncodeCommand(const Arguments& arguments, Terminal& terminal);
void runDownloadCommand(const Arguments& arguments, Terminal& terminal);
void runSettingsCommand(const Arguments& arguments, Terminal& terminal);

// run_commands.cpp
void runTrainCommand(const Arguments& arguments, Terminal& terminal);
void runStudyCommand(const Arguments& arguments, Terminal& terminal);
void runListRunsCommand(const Arguments& arguments, Terminal& terminal);
void runWorkerCommand(const Arguments& arguments, Terminal& terminal);
void runSlurmTaskCommand(const Arguments& arguments, Terminal& terminal);

// result_commands.cpp
void runExportCommand(const Arguments& arguments, Terminal& terminal);
void runRecommendCommand(const Arguments& arguments, Terminal& terminal);
void runBundleCommand(const Arguments& arguments, Terminal& terminal);
void runImportCommand(const Arguments& arguments, Terminal& terminal);
void runDiskCommand(const Arguments& arguments, Terminal& terminal);

}  // namespace itsrec::cli
