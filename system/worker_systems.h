// The real system as the service uses it. Its files in state_dir it reaches itself, and all that is in jobs_dir through
// worker processes, so that a share which hangs costs only a deadline.
#pragma once

#include <map>
#include <memory>

#include "config/settings.h"
#include "system/mutex.h"
#include "system/posix_system.h"
#include "system/worker_access.h"

namespace gridgate {

// For personal mode. The workers have the service's own rights, and commands and jobs are its own children.
class PersonalSystem : public PosixSystem {
public:
    explicit PersonalSystem(const Path& jobsDir);
    ~PersonalSystem() override;

    UserAccess& as(const std::string& account) override;
    UserAccess& asOperator() override { return asObserver(); }
    UserAccess& asObserver() final;

private:
    class OwnAccess;

    const std::unique_ptr<OwnAccess> own_;
};

// Needs root, and a process with one thread. Gives the socket to the runner, which ends when that is closed.
Descriptor startRunner(const Settings& settings);

// For site mode, in a process that has dropped to the service's account. gridgate-runner starts the workers of other
// accounts.
class SiteSystem : public PersonalSystem {
public:
    SiteSystem(Descriptor runner, const Settings& settings);
    ~SiteSystem() override;

    UserAccess& as(const std::string& account) override;
    UserAccess& asOperator() override;
    void makeJobsDir(const Path& jobsDir) override;
    void makeAccountFolder(const Path& jobsDir, const std::string& account) override;
    void markShare(const Path& jobsDir) override;
    std::string readSiteFile(const Path& path) override;
    bool isWhole() const override { return !runner_.socket().becomesReadable(Milliseconds(0)); }

private:
    class AccountAccess;

    Channel connect();
    void askRoot(RunnerRequest name, const std::string& account);

    const Path jobsDir_;
    Mutex mutex_;
    Channel runner_;
    WorkerPool root_;
    std::unique_ptr<AccountAccess> operator_;
    std::map<std::string, std::unique_ptr<AccountAccess>> users_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
