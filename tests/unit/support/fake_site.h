// A site of several accounts with a Slurm that lives in memory, and faults that begin at a chosen call.
// The files are real ones in a scratch folder. For one thread.
#pragma once

#include <map>

#include "backends/job_folder.h"
#include "support/test_system.h"

namespace gridgate::test {

GRIDGATE_NAMED_ENUM(Fault, AccountUnknown, AccountOverDiskQuota, AccountCannotFork, AccountOverJobQuota, FolderHangs,
                    ShareReadOnly, ShareStale, ShareUnmounted, ShareGone, NodesLackShare, PartitionDrained,
                    ControllerDown, SubmitTimesOutEarly, SubmitTimesOutLate, SubmitLandsLate, OutOfMemory, ListingOmits,
                    ListingRepeats)

class FakeSite : public TestSystem {
public:
    // What the faults of an account, a partition and a folder strike.
    static constexpr const char* kStruckAccount = "ann";
    static constexpr const char* kStruckPartition = "short";
    std::string struckJob;

    FakeSite();
    ~FakeSite() override;

    UserAccess& as(const std::string& account) override;
    UserAccess& asOperator() override { return as("operator"); }
    UserAccess& asObserver() override { return as("service"); }

    // The fault begins when that many more calls have been made, and lasts for `calls`, or until it is mended.
    void plan(Fault fault, int64_t after, int64_t calls);
    void mend();
    bool isFaulty() const { return fault_ && calls_ >= begins_ && calls_ < ends_; }

    // Each job in Slurm goes a step further: it starts, ends, or is forgotten.
    void tick();

    const Path jobsDir = folder / "jobs";
    std::map<std::string, int64_t> exitCodes;  // what each activity's program exits with
    std::map<std::string, int64_t> runs;       // how often it has been started

private:
    class Agent;

    struct SlurmJob {
        std::string id;
        std::string activity;
        std::string comment;
        std::string account;
        std::string partition;
        std::string state = "PENDING";
        int64_t exitCode = 0;
        int64_t ticksSinceEnd = 0;
    };

    bool has(Fault fault) const { return isFaulty() && fault_ == fault; }
    void beginCall(const std::string& account);
    void beginFileCall(const std::string& account, const Path& path, bool writes);
    void showMount();

    CommandOutput command(const std::string& account, const Command& command);
    CommandOutput sbatch(const std::string& account, const std::string& script);
    CommandOutput squeue(const std::string& account, const Strings& arguments) const;
    void start(SlurmJob& job);
    Path controlOf(const SlurmJob& job) const;

    std::map<std::string, std::unique_ptr<Agent>> agents_;
    std::optional<Fault> fault_;
    int64_t calls_ = 0;
    int64_t begins_ = 0;
    int64_t ends_ = 0;
    bool isAway_ = false;  // the share is where only the nodes see it

    std::vector<SlurmJob> jobs_;
    std::vector<SlurmJob> onTheirWay_;
    int64_t lastId_ = 0;
};

}  // namespace gridgate::test
