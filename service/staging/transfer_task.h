// One job's transfers, in or out, from where they last stopped. It has gridgate-transfer move each file as the job's
// account, and stores the progress after each. For one thread.
//
// A file fails for good if its server refuses, or has failed for staging.patience. A fault of the site (its share,
// accounts or settings) counts only towards give_up_after, as does the wait for a new credential. The task never sleeps
// before a retry. It returns, so that another job can have its place.
#pragma once

#include <stop_token>

#include "model/backoff.h"
#include "service/delegation/delegations.h"
#include "service/jobs/job_documents.h"
#include "service/staging/output_list.h"
#include "system/channel.h"
#include "transfer/order.h"

namespace gridgate {

// What one task hands on to the job's next.
struct RetryState {
    std::string label{};                 // of the file that has failed
    int64_t failures = 0;                // how often that file has failed in a way that may pass
    Seconds leastDelay{};                // as when its server has asked for one
    std::optional<Backoff> siteFault{};  // while the site is at fault
    Moment firstFailure{};

    // While it waits for a credential: Delegations::renewalsBy() when it was refused.
    std::optional<uint64_t> refusedAtRenewal{};

    // While a list of outputs is being sent: how many of them have been tried, and the first failure among those.
    int64_t listedTried = 0;
    std::optional<std::string> listedFailure{};

    // The back-off before the next task.
    Seconds delay() const;
};

// What all transfers share.
struct TransferRules {
    const Delegations& delegations;
    bool outputsMayLag;  // jobs write on other hosts, so a file may take a while to show here
};

class TransferTask {
public:
    TransferTask(const Settings& settings, const TimeSource& clock, JobTable& jobs, JobDocuments& documents,
                 JobFolders& folders, const TransferRules& rules, JobPtr job, RetryState earlier, std::stop_token stop);

    // Gives a RetryState if it has stopped in order to try again later. It also stops when the job is cancelled, or on
    // request. Throws Error if the store fails.
    std::optional<RetryState> run();

private:
    struct SiteFault {
        std::string reason;
        bool fillsShare = false;  // each attempt does, so there must be few
    };

    void stageIn();
    void stageOut();
    void tidy();
    bool mayRemove(const StagedFile& staged) const;
    transfer::Order orderFor(transfer::Task task, int64_t index) const;
    std::vector<transfer::Place> uploadsOf(const StagedFile& staged) const;

    // These give Done, Refused for a failure that is final, or TryAgain if the task must stop. `written` is when the
    // job ended that has made the file, if one has.
    Status bringIn(int64_t index);
    Status takeFromEarlierJob(int64_t index);
    Status sendOut(int64_t index);
    Status sendListed(int64_t index, const std::vector<ListedOutput>& outputs);
    Status attempt(transfer::Order order, const std::string& action, std::optional<Time> written = {});
    Status countFailure(const transfer::Order& order, const std::string& failure, const Error& error);
    Status awaitCredential(const std::string& failure, uint64_t renewals);
    Status deferFor(const SiteFault& fault);
    Status retryLater(RetryState retry, const std::string& note, bool isSiteFault = false);

    // Each gives the fault of the site, if it meets one. perform() throws Error for any other failure, and
    // returns early once the task is no longer wanted.
    std::optional<SiteFault> perform(const transfer::Order& order);
    std::optional<SiteFault> awaitAnswer();
    std::optional<SiteFault> siteFaultBehind(const transfer::Order& order, const Error& error);
    std::optional<SiteFault> makeRoom(transfer::Order order, const Error& error);

    bool startHelper(const transfer::Order& order);
    bool mayYetShow(const ConfinedPath& file, Time written) const;
    bool isWanted() const;
    void record(JobEvent event);

    const Settings& settings_;
    const TimeSource& clock_;
    JobTable& jobs_;
    JobDocuments& documents_;
    JobFolders& folders_;
    const TransferRules& rules_;
    const transfer::Policy policy_;
    const JobPtr begun_;
    const std::stop_token stop_;

    JobPtr job_;
    RetryState earlier_;
    std::optional<RetryState> retry_;
    bool hasGivenUp_ = false;  // on a fault of the site
    std::vector<StagedFile> files_;
    std::optional<Channel> helper_;  // gridgate-transfer
};

// Where a member finds a file that was uploaded to its sweep.
ConfinedPath sweepsUpload(const Job& member, const StagedFile& staged);

}  // namespace gridgate
