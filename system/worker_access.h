// A UserAccess whose every call is a request to a worker process, with a deadline. Threads may share it.
#pragma once

#include "system/runner_protocol.h"
#include "system/worker_pool.h"

namespace gridgate {

class WorkerAccess : public UserAccess {
public:
    // Paths are expected below `jobsDir`, where the first two levels are accounts and jobs.
    WorkerAccess(const std::string& account, const Path& jobsDir, const Descriptor& stopping);

    CommandOutput run(const Command& command) override;
    void makeFolder(const Path& path) override;
    void write(const Path& path, std::string_view text) override;
    std::optional<std::string> read(const Path& path) override;
    std::optional<std::string> readLink(const Path& path) override;
    Strings list(const Path& folder) override;
    bool makeLink(const Path& path, const std::string& target) override;
    void touch(const Path& path) override;
    void tryWriting(const Path& folder) override;
    DiskSpace spaceIn(const Path& folder) override;
    FileFacts factsInside(const ConfinedPath& path) override;
    std::string readInside(const ConfinedPath& path, const FileFacts& file, int64_t offset, int64_t size) override;
    std::vector<FileEntry> listInside(const ConfinedPath& path) override;
    void removeInside(const ConfinedPath& path) override;
    int64_t writeDraft(const ConfinedPath& path, const std::string& label, int64_t offset,
                       std::string_view bytes) override;
    void closeDraft(const ConfinedPath& path, const std::string& label, DraftFate fate) override;
    Descriptor startTransfers() override;
    void remove(const Path& path) override;
    GatedScript startScript(const Path& script, const Environment& environment, const Path& log) override;
    void signalSession(pid_t leader, int signal, const std::string& variable) override;

    WorkerPool& workers() { return workers_; }

protected:
    // Throws Error if no worker can be started.
    virtual Channel spawnWorker() = 0;

private:
    Message askAbout(const Path& path, RunnerRequest name, Strings more = {},
                     Milliseconds patience = WorkerPool::kPatience);
    Message ask(RunnerRequest name, Strings words);

    const ptrdiff_t depthOfJobs_;
    WorkerPool workers_;
};

Message runnerRequest(RunnerRequest name, Strings words);

}  // namespace gridgate
