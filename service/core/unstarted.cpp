#include "service/core/unstarted.h"

namespace gridgate {

bool barFromStarting(const Context& context, const Job& job) {
    bool isBarred = false;
    try {
        context.share.writeFor(job, [&] { isBarred = context.folderOf(job).takeClaim(); });
        if (isBarred && !context.folderOf(job).read().claimedByService)
            fail(ErrorKind::Unavailable, "the share came and went while its claim was taken");
        return isBarred;
    } catch (const Error& error) {
        // If its owner has spoilt the folder, no wrapper can take the claim either.
        if (error.kind() == ErrorKind::Unavailable || context.share.blame(job, error).verdict != Verdict::Refused)
            throw;
        return true;
    }
}

JobEvent endUnstarted(const Context& context, const Job& job, event::Ended end) {
    if (job.copies == 0 || barFromStarting(context, job)) return end;
    const std::optional<std::string> claimant = context.folderOf(job).read().claimant;
    if (!claimant) fail(ErrorKind::Unavailable, "it has started, but its folder does not show that yet");
    return event::Submitted{*claimant == kUnnamedClaimant && !job.nativeId.empty() ? job.nativeId : *claimant};
}

void giveUp(const Context& context, const std::vector<JobPtr>& jobs, const std::string& fault) {
    std::map<std::string, Strings> byAccount;
    for (const JobPtr& job : jobs) byAccount[job->account].push_back(job->id);
    const event::Ended end{Outcome::NotRun, givenUpFor(context.settings.giveUpAfter, fault)};
    for (auto& [account, ids] : byAccount) {
        context.folderWork.post(account, "give up", [&context, end, ids = std::move(ids)] {
            std::vector<JobChange> changes;
            for (const std::string& id : ids) {
                const JobPtr job = context.jobs.find(id);
                try {
                    if (job && job->awaitsSubmission()) changes.push_back({id, endUnstarted(context, *job, end), job});
                } catch (const Error& error) {
                    log::debug("activity {}: cannot give it up yet: {}", id, error.what());
                }
            }
            context.jobs.apply(changes);
            context.staging.nudge();
        });
    }
}

Seconds restAfterFailedLaunch(int64_t failures) {
    return std::min(Seconds(int64_t{1} << std::min<int64_t>(failures, 10)), Seconds(600));
}

}  // namespace gridgate
