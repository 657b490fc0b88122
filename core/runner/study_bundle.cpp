#include "runner/study_bundle.h"

#include "features/item_features.h"
#include "store/bundle.h"
#include "store/prepared_data.h"

namespace itsrec {

void exportStudyBundle(const Workspace& workspace, const StudyRecord& study, bool includeData, const fs::path& file,
                       const TaskContext& context) {
    BundleContent content{.studies = {study}, .includeWeights = includeData, .includeData = includeData};
    SplitCache splits(workspace);
    for (const RunId id : includeData ? study.getRunIds() : std::vector<RunId>()) {
        context.throwIfCancelled();
        const RunPlan plan = workspace.runs.getRun(id).plan;
        for (const std::string& key :
             cacheItemEmbeddings(splits.getSplit(plan), plan.parseConfig().features, plan.encoderId,
                                 workspace.paths.getEmbeddingDirectory(), context)) {
            if (!contains(content.embeddingKeys, key)) content.embeddingKeys.push_back(key);
        }
    }
    exportBundle(workspace, content, file, context);
}

}  // namespace itsrec
