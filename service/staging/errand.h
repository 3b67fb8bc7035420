// One job's transfers, in or out, from where they last stopped. It has gridgate-transfer do each, and stores the
// progress. For one thread.
#pragma once

#include <stop_token>

#include "service/core/context.h"
#include "system/channel.h"
#include "transfer/order.h"

namespace gridgate {

// How often one file has failed in a way that may pass.
struct Setback {
    std::string label{};
    int64_t failures = 0;
};

class Errand {
public:
    Errand(const Context& context, const transfer::Policy& policy, JobPtr job, Setback earlier, std::stop_token stop);

    // Gives the setback that it stopped for, if any. It also stops when the job is cancelled, or on request.
    // Throws Error if the store fails.
    std::optional<Setback> run();

private:
    struct Interruption {};

    void stageIn();
    void stageOut();
    void tidy();
    bool mayRemove(const StagedFile& staged) const;

    transfer::Order orderFor(transfer::Task task, int64_t index) const;
    std::string attempt(const transfer::Order& order, const std::string& action);  // gives a failure that is final
    void perform(const transfer::Order& order);
    void checkWanted() const;
    void record(JobEvent event);

    const Context& context_;
    const transfer::Policy& policy_;
    const JobPtr begun_;
    const Setback earlier_;
    const std::stop_token stop_;
    JobPtr job_;
    std::vector<StagedFile> files_;
    std::optional<Channel> mover_;
};

}  // namespace gridgate
