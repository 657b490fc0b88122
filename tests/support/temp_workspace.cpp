#include "support/temp_workspace.h"

#include "runner/executor.h"
#include "util/random.h"

namespace itsrec::test {

Settings makeSettings(const Strings& assignments) {
    Settings settings;
    for (const std::string& assignment : assignments) settings.applyAssignment(assignment);
    return settings;
}

fs::path TempWorkspace::createFile(const std::string& name, std::string_view bytes) const {
    fs::create_directories(getPath(name).parent_path());
    writeFile(getPath(name), bytes);
    return getPath(name);
}

LoadedData TempWorkspace::loadFromSource(const DataSource& source, const Strings& assignments) const {
    static int loadCount = 0;
    ++loadCount;
    return loadData(source, makeSettings({"data.min_user=1"}).mergedWith(makeSettings(assignments)),
                    getPath(fmt::format("loaded{}", loadCount)), {});
}

LoadedData TempWorkspace::loadFromText(std::string_view interactions, const Strings& assignments) const {
    return loadFromSource({createFile("orders.txt", interactions)}, assignments);
}

Workspace& TempWorkspace::getWorkspace() {
    if (!m_workspace) m_workspace = std::make_unique<Workspace>(getPath("workspace"));
    return *m_workspace;
}

StudyRecord TempWorkspace::runStudy(const Study& study, int* startedRunCount) {
    StudyRecord record = queueStudy(getWorkspace(), study, 1, {});
    if (startedRunCount != nullptr)
        *startedRunCount =
            static_cast<int>(getWorkspace().queue.filterRunsByStatus(RunStatus::Queued, record.getRunIds()).size());
    executeRunsUntilDone(getWorkspace(), record.getRunIds(), {});
    return record;
}

Run TempWorkspace::trainModel(const DataSource& source, const Strings& assignments) {
    const Settings settings =
        makeSettings({"text.encoder=lexical", "train.epochs=3"}).mergedWith(makeSettings(assignments));
    return getWorkspace().runs.getRun(
        runStudy({.data = source, .settings = settings, .seeds = {settings.getInt("seed")}}).getRunIds().front());
}

Cells makeRandomInteractions(uint64_t seed, int userCount, int itemCount) {
    const Strings words{"good", "bad", "sturdy", "light", "cheap", "bright", "quiet", "small", "warm", "handy"};
    Random random(seed);
    Cells rows{{"user", "item", "time", "review", "votes"}};
    for (int user = 0; user < userCount; ++user) {
        for (int64_t remaining = 6 + random.nextInt(6); remaining > 0; --remaining) {
            rows.push_back(
                {fmt::format("u{}", user), fmt::format("i{}", random.nextInt(itemCount)),
                 std::to_string(1'600'000'000 + (86'400 * random.nextInt(40))),
                 fmt::format("{}, {} and {}", random.choice(words), random.choice(words), random.choice(words)),
                 std::to_string(random.nextInt(9))});
        }
    }
    return rows;
}

std::string formatUserHistory(const Dataset& dataset, const std::string& user) {
    Strings ids;
    const auto found = std::ranges::find(dataset.userIds, user);
    if (found == dataset.userIds.end()) return "(no such user)";
    for (const ItemIndex item : dataset.getHistory(static_cast<UserIndex>(found - dataset.userIds.begin())))
        ids.push_back(dataset.itemIds[item]);
    return fmt::format("{}", fmt::join(ids, " "));
}

}  // namespace itsrec::test
