// A script and all the processes that it starts, as one thing to watch, signal and measure. They share a POSIX
// session, which also catches those that make process groups of their own. For one thread at a time.
#pragma once

#include "model/size.h"
#include "system/spawn.h"
#include "system/system.h"

namespace gridgate {

// Names one process for ever, although pids are reused.
struct ProcessIdentity {
    int64_t pid = 0;
    int64_t startTicks = 0;
    std::string boot{};

    static void members(auto& self, auto&& visit) {
        visit("Pid", self.pid);
        visit("StartTicks", self.startTicks);
        visit("Boot", self.boot);
    }

    bool isFromThisBoot() const;
};

struct Usage {
    Milliseconds cpuTime{};
    Bytes memory{};
};

class ProcessFamily {
public:
    // The script does not begin until proceed(), and never if this object or this program goes first. That lets the
    // caller store identity() before anything has run. Throws Error.
    static ProcessFamily start(UserAccess& owner, const Path& script, const Environment& environment, const Path& log);

    // Finds a family that an earlier run of this program started, if its leader is still there.
    static std::optional<ProcessFamily> adopt(UserAccess& owner, const ProcessIdentity& leader);

    // Kills what is left of a family whose leader has gone. Its pid may since have led another, so one of the
    // processes must have `variable` (NAME=value) in its environment.
    static void killOrphans(UserAccess& owner, const ProcessIdentity& leader, const std::string& variable);

    // By leader's pid, for every family on this host.
    static std::map<int64_t, Usage> measureAll();

    const ProcessIdentity& identity() const { return leader_; }

    // Readable once the leader has ended.
    const Descriptor& ending() const { return ending_; }

    void proceed();
    void signal(int number) const;

    // Kills what is left. Gives the leader's wait status, unless it was adopted.
    std::optional<int> finish();

private:
    ProcessFamily(UserAccess& owner, ProcessIdentity leader, Descriptor ending)
        : owner_(&owner), leader_(std::move(leader)), ending_(std::move(ending)) {}

    UserAccess* owner_;
    ProcessIdentity leader_;
    Descriptor ending_;
    Descriptor gate_;
};

}  // namespace gridgate
