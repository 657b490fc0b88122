#include "runner/run_model.h"

#include "experiment/run_hash.h"
#include "ops/device.h"

namespace itsrec {

RunModel::RunModel(const WorkspacePaths& paths, const Run& run, const Split& split, Members members,
                   const TaskContext& context)
    : m_plan(run.plan),
      m_config(run.plan.parseConfig()),
      m_checkpointPaths{.weights = paths.getCheckpointFile(run.id),
                        .resume = paths.getResumeFile(run.plan),
                        .runHash = getBaseRunHash(run.plan.runHash)},
      m_split(split),
      m_members(std::move(members)) {
    if (run.status == RunStatus::Finished &&
        m_config.model.device == Device::Cuda) {  // Its weights load on any machine.
        m_config.model.device = Device::Auto;
        m_config.features.encoder.device = Device::Auto;
    }
    if (m_members.empty())
        m_features =
            computeItemFeatures(split, m_config.features, m_plan.encoderId, paths.getEmbeddingDirectory(), context);
}

void RunModel::fitWeights(const EpochCallback& onEpoch, const TaskContext& context) {
    m_fitResult = fitModel(makeModelInput(), m_config.train, m_config.eval, m_checkpointPaths, onEpoch, context);
}

void RunModel::loadWeights(const TaskContext& context) {
    setThreadCount(m_config.eval.threadCount);
    m_fitResult = {.scorer = restoreModel(makeModelInput(), m_checkpointPaths, context)};
}

const ItemFeatures& RunModel::getFeatures() const {
    for (const auto& member : m_members) {
        if (!member->m_features.inputHash.empty()) return member->m_features;
    }
    return m_features;
}

Strings RunModel::listMemberHashes() const {
    Strings hashes;
    for (const auto& member : m_members) hashes.push_back(member->m_plan.runHash);
    return hashes;
}

ModelInput RunModel::makeModelInput() const {
    ModelInput input{.split = m_split,
                     .options = m_config.model,
                     .features = m_features.embeddings,
                     .coldItems = m_features.coldItems};
    for (const auto& member : m_members) input.members.push_back({member->m_plan.name, &member->getScorer()});
    return input;
}

}  // namespace itsrec
