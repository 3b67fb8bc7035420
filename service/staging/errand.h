// One job's transfers, in or out, from where they last stopped. It has gridgate-transfer do each, and stores the
// progress. For one thread.
#pragma once

#include <stop_token>

#include "service/core/context.h"
#include "system/channel.h"
#include "transfer/order.h"

namespace gridgate {

// What an errand has stopped for, and how that has gone so far.
struct Setback {
    std::string label{};                 // of one file
    int64_t failures = 0;                // how often it has failed in a way that may pass
    Seconds rest{};                      // the least, as when its server has asked for one
    std::optional<Backoff> siteFault{};  // which uses up no attempts
};

class Errand {
public:
    Errand(const Context& context, const transfer::Policy& policy, JobPtr job, Setback earlier, std::stop_token stop);

    // Gives the setback that it stopped for, if any. It also stops when the job is cancelled, or on request.
    // Throws Error if the store fails.
    std::optional<Setback> run();

private:
    struct Interruption {};

    // The site's share, accounts or settings are at fault, and not the file or its server.
    struct SiteFault {
        std::string reason;
        bool fillsShare = false;  // each attempt does, so they must be few
    };

    void stageIn();
    void stageOut();
    void tidy();
    bool mayRemove(const StagedFile& staged) const;

    transfer::Order orderFor(transfer::Task task, int64_t index) const;
    std::string attempt(const transfer::Order& order, const std::string& action);  // gives a failure that is final
    void checkSite(const transfer::Order& order, const Error& error);
    void makeRoom(transfer::Order order, const Error& error);
    void awaitOutput(const transfer::Order& order);
    std::string deferFor(const SiteFault& fault);
    bool startMover(const transfer::Order& order);
    void perform(const transfer::Order& order);
    void checkWanted() const;
    void record(JobEvent event);

    const Context& context_;
    const transfer::Policy& policy_;
    const JobPtr begun_;
    Setback earlier_;
    const std::stop_token stop_;
    JobPtr job_;
    bool hasGivenUp_ = false;  // on a fault of the site
    std::vector<StagedFile> files_;
    std::optional<Channel> mover_;
};

}  // namespace gridgate
