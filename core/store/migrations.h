#pragma once

#include "experiment/run.h"

namespace SQLite {
class Database;
}

namespace itsrec {

/// The `PRAGMA user_version` of a current workspace. An empty file has version 0.
constexpr int workspaceFormatVersion = 3;

/// Applies the migrations from `version` to workspaceFormatVersion. A released migration is never changed.
void migrateWorkspace(SQLite::Database& connection, int version);

/// Upgrades a run of a workspace of format 2, or a bundle of format 1. Settings that did not exist when the run was
/// trained get the values that reproduce its behavior, and a finished ensemble gets the run hashes of its members.
void upgradeFormat2Run(Run& run);

}  // namespace itsrec
