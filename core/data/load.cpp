#include "data/load.h"

#include "data/import/raw_data.h"
#include "data/synthetic_dataset.h"

namespace itsrec {
namespace {

/// Returns the names that findColumns() resolves for `column`, or none if it is missing or ambiguous.
Strings getMappedColumnNames(const Strings& header, const DataSource& source, FileRole role, Column column,
                             const Settings& settings) {
    Strings names;
    try {
        for (const int index : findColumns(header, source, role, column, settings)) names.push_back(header[index]);
    } catch (const InputError&) {
        return {};
    }
    return names;
}

FileRole inferFileRole(const fs::path& file) {
    FilePreview preview = previewFile({.interactions = file}, FileRole::Interactions, {});
    const auto hasColumn = [&](Column column) {
        return !preview.mapping[getColumnKey(FileRole::Interactions, column)].empty();
    };
    if (hasColumn(Column::ReviewText)) return FileRole::Reviews;
    const Strings& userColumns = preview.mapping[getColumnKey(FileRole::Interactions, Column::UserId)];
    // An "author" column does not imply a user, because an item file of books has one too.
    if (!userColumns.empty() && toLowercase(userColumns.front()) != "author") return FileRole::Interactions;
    preview = previewFile({.items = file}, FileRole::Items, {});
    return hasColumn(Column::Title) || hasColumn(Column::Description) ? FileRole::Items : FileRole::Interactions;
}

}  // namespace

LoadedData loadData(const DataSource& source, const Settings& settings, const fs::path& directory,
                    const TaskContext& context) {
    fs::create_directories(directory);
    const TemporaryPath tempDirectory(directory);
    fs::create_directory(tempDirectory.getPath());
    if (source.isSample() && (!source.items.empty() || !source.reviews.empty()))
        throw InputError("The synthetic dataset \"sample\" cannot be combined with an item file or a review file.");
    const DataSource files = source.isSample() ? writeSyntheticDataset(tempDirectory.getPath()) : source;

    LoadedData loaded;
    const ImportContext import{.source = files,
                               .settings = settings,
                               .context = context,
                               .report = loaded.report,
                               .options = parseRunConfig(settings).data};
    {
        RawData raw(tempDirectory.getPath() / "spool");
        readInteractions(import, raw);
        if (!files.items.empty()) readItems(import, raw);
        if (!files.reviews.empty()) readReviews(import, raw);
        filterRows(import, raw);
        loaded.dataset = assembleDataset(import, raw, directory);
    }
    const ProgressReporter progress(context, "Saving the dataset");
    summarizeDataset(loaded.dataset, loaded.report);
    context.throwIfCancelled();
    loaded.dataset.save();
    return loaded;
}

int64_t appendColdItems(Dataset& dataset, const fs::path& itemFile, const Settings& settings,
                        const TaskContext& context) {
    const DataSource source{.items = itemFile};
    ImportReport report;
    const ImportContext import{.source = source, .settings = settings, .context = context, .report = report};
    ColumnMappedReader reader(import, FileRole::Items);
    StringInterner itemIds;
    for (const std::string& id : dataset.itemIds) itemIds.add(id);
    const ItemIndex originalItemCount = dataset.getItemCount();
    reader.forEachRow([&]() -> std::string {
        const std::string_view id = reader.getCell(Column::ItemId);
        std::string title = reader.getPlainTextCell(Column::Title);
        std::string description = reader.getPlainTextCell(Column::Description);
        if (id.empty() || reader.isMalformed() || (title.empty() && description.empty())) return {};
        const ItemIndex item = itemIds.add(id);
        if (item < originalItemCount) return {};
        if (item == dataset.getItemCount()) dataset.itemIds.emplace_back(id);
        for (Strings* texts : {&dataset.titles, &dataset.descriptions}) texts->resize(dataset.getItemCount());
        keepLongerText(dataset.titles[item], std::move(title));
        keepLongerText(dataset.descriptions[item], std::move(description));
        return {};
    });
    return dataset.getItemCount() - originalItemCount;
}

FilePreview previewFile(const DataSource& source, FileRole role, const Settings& settings) {
    constexpr size_t maxRows = 5;
    constexpr size_t maxColumns = 200;
    constexpr size_t maxCellBytes = 300;
    FilePreview preview;
    try {
        const auto table = openTable(makeReadOptions(source, role, settings));
        preview.sheets = table->sheets;
        preview.columns = table->columns;
        preview.columns.resize(std::min(preview.columns.size(), maxColumns));
        for (const Column column : getRoleColumns(source, role)) {
            preview.mapping[getColumnKey(role, column)] =
                getMappedColumnNames(table->columns, source, role, column, settings);
        }
        while (preview.rows.size() < maxRows && table->readNextRow()) {
            Strings& row = preview.rows.emplace_back();
            for (int column = 0; column < std::ssize(preview.columns); ++column)
                row.emplace_back(table->getCell(column).substr(0, maxCellBytes));
        }
    } catch (const SheetRequiredError& error) {
        preview.sheets = error.sheets;
    } catch (const InputError&) {
        return preview;
    }
    return preview;
}

DataSource inferFileRoles(const std::vector<fs::path>& files) {
    if (files.size() > fileRoles.size())
        throw InputError("A dataset has at most three files: interactions, items and reviews.");
    DataSource source;
    std::vector<fs::path> unassignedFiles;
    for (const fs::path& file : files) {
        fs::path& destination = source.getFile(inferFileRole(file));
        if (destination.empty()) {
            destination = file;
        } else {
            unassignedFiles.push_back(file);
        }
    }
    for (const FileRole role : fileRoles) {
        if (unassignedFiles.empty() || !source.getFile(role).empty()) continue;
        source.getFile(role) = unassignedFiles.back();
        unassignedFiles.pop_back();
    }
    // Without an interaction file, each review row is an interaction.
    if (source.interactions.empty()) std::swap(source.interactions, source.reviews);
    return source;
}

}  // namespace itsrec
