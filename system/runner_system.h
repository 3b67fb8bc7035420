// The real system in site mode. The service's own files it reaches itself, and all that is another account's through
// gridgate-runner.
#pragma once

#include <mutex>

#include "config/settings.h"
#include "system/channel.h"
#include "system/posix_system.h"

namespace gridgate {

// Needs root, and a process with one thread. Gives the socket to the runner, which ends when that is closed.
Descriptor startRunner(const Settings& settings);

class RunnerSystem : public PosixSystem {
public:
    // For a process that has dropped to the service's account.
    RunnerSystem(Descriptor runner, std::string operatorUser);
    ~RunnerSystem() override;

    Actor& as(const std::string& account) override;
    Actor& asOperator() override;
    std::string readSiteFile(const Path& path) override;
    bool isWhole() const override { return !runner_.socket().becomesReadable(Milliseconds(0)); }

private:
    class Delegate;

    Channel connect();

    std::mutex mutex_;
    Channel runner_;
    std::unique_ptr<Delegate> operator_;
    std::map<std::string, std::unique_ptr<Delegate>> users_;
};

}  // namespace gridgate
