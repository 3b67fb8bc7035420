#include "service/folders/unstarted.h"

namespace gridgate {

bool barFromStarting(JobFolders& folders, const Job& job) {
    bool isBarred = false;
    try {
        folders.writeFor(job, [&] { isBarred = folders.of(job).takeClaim(); });
        if (isBarred && !folders.of(job).read().claimedByService)
            fail(ErrorKind::Unavailable, "the share came and went while its claim was taken");
        return isBarred;
    } catch (const Error& error) {
        // If its owner has spoilt the folder, no wrapper can take the claim either.
        if (error.kind() == ErrorKind::Unavailable || folders.blame(job, error).verdict != Verdict::Refused) throw;
        return true;
    }
}

JobEvent endUnstarted(JobFolders& folders, const Job& job, event::Ended end) {
    if (job.copies == 0 || barFromStarting(folders, job)) return end;
    const std::optional<std::string> claimant = folders.of(job).read().claimant;
    if (!claimant) fail(ErrorKind::Unavailable, "it has started, but its folder does not show that yet");
    return event::Submitted{*claimant == kUnnamedClaimant && !job.nativeId.empty() ? job.nativeId : *claimant};
}

Seconds delayAfterFailedLaunch(int64_t failures) {
    return std::min(Seconds(int64_t{1} << std::min<int64_t>(failures, 10)), Seconds(600));
}

}  // namespace gridgate
