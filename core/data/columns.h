#pragma once

#include "config/settings.h"
#include "data/readers/table_reader.h"
#include "data/source.h"

namespace itsrec {

/// The semantic type of a source column.
enum class Column : uint8_t { UserId, ItemId, Timestamp, ReviewText, Votes, Title, Description };
constexpr size_t columnTypeCount = 7;

/// Returns the columns to read from the file with `role`. They depend on which other files `source` has.
std::vector<Column> getRoleColumns(const DataSource& source, FileRole role);
bool isRequiredColumn(FileRole role, Column column);
/// Returns the key of the setting that maps `column` in the file with `role`, such as "data.items.columns.item".
std::string getColumnKey(FileRole role, Column column);
/// Returns the key of the per-file setting `name`: FileRole::Items and "sheet" yield "data.items.sheet".
std::string getFileSettingKey(FileRole role, std::string_view name);

/// Returns the options with which openTable() reads the file that has `role` in `source`.
ReadOptions makeReadOptions(const DataSource& source, FileRole role, const Settings& settings);

/// Returns the indices in `header` of `column`: those named in `settings`, or else the one that matches a known alias.
/// The result is empty for an absent optional column. Throws InputError, which lists the header and the setting key, if
/// several columns match or a required column is missing.
std::vector<int> findColumns(const Strings& header, const DataSource& source, FileRole role, Column column,
                             const Settings& settings);

/// Returns the index in `header` of the column `name`, ignoring letter case and punctuation unless there is an exact
/// match. Throws InputError, which names `file` and `settingKey`, if there is no unique match.
int findNamedColumn(const Strings& header, const fs::path& file, std::string_view name, std::string_view settingKey);

/// Returns whether `name` has a prefix or suffix that is typical of a date or timestamp column.
bool isTimeColumnName(std::string_view name);

}  // namespace itsrec
