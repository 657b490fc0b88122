#pragma once

#include "experiment/run.h"

namespace itsrec {

/// The names of the files and directories of a workspace. It does not access the file system.
class WorkspacePaths {
public:
    explicit WorkspacePaths(const fs::path& root) : m_root(fs::absolute(root)) {}

    const fs::path& getRoot() const { return m_root; }
    fs::path getDatabaseFile() const { return m_root / "workspace.sqlite"; }
    fs::path getDatasetRoot() const { return m_root / "datasets"; }
    fs::path getDatasetDirectory(const std::string& fingerprint) const { return getDatasetRoot() / fingerprint; }
    fs::path getEmbeddingDirectory() const { return m_root / "vectors"; }
    fs::path getDownloadDirectory() const { return m_root / "downloads"; }
    fs::path getLockDirectory() const { return m_root / "locks"; }
    fs::path getCheckpointDirectory() const { return m_root / "checkpoints"; }
    /// Returns the file of a finished run's weights.
    fs::path getCheckpointFile(RunId run) const {
        return getCheckpointDirectory() / fmt::format("{}.safetensors", run);
    }
    /// Returns the file of an unfinished run's training state. It is named by the run hash, which unlike the run id is
    /// the same in every workspace.
    fs::path getResumeFile(const RunPlan& plan) const { return m_resumeDirectory / (plan.runHash + ".resume"); }

    /// Redirects the resume files, for a temporary workspace that its runs must outlive.
    void setResumeDirectory(const fs::path& directory) { m_resumeDirectory = directory; }

private:
    fs::path m_root;
    fs::path m_resumeDirectory = getCheckpointDirectory();
};

}  // namespace itsrec
