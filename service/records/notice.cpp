#include "service/records/notice.h"

namespace gridgate {
namespace {

// A sweep's sub-state follows its busiest member to and fro, so only its start and its end count.
bool isNews(const Job& before, const Job& after) {
    if (after.isMember()) return false;
    if (after.isSweep()) return activityStateOf(before) != activityStateOf(after);
    if (before.subState == after.subState) return false;
    if (after.subState == SubState::Queued) return before.subState == SubState::Held || before.isOnHosts();
    return after.isOnHosts() || after.isEnded() || after.subState == SubState::Held;
}

bool isAskedFor(const Job& before, const Job& after) {
    const auto asked = [&](Occasion occasion) { return (after.notifyOn & bitOf(occasion)) != 0; };
    if (after.notifyOn == 0) return true;
    if (after.isEnded())
        return asked(Occasion::End) || (asked(Occasion::Failure) && after.outcome != Outcome::Succeeded);
    if (after.isSweep() || (after.isOnHosts() && !before.isOnHosts())) return asked(Occasion::Start);
    return asked(Occasion::Requeue) && before.isOnHosts() && !after.isOnHosts();
}

}  // namespace

NewsItem newsOf(const Job& job) {
    NewsItem item{.activityId = job.id,
                  .jobId = job.nativeId,
                  .jobName = excerpt(job.name, 200),
                  .ownerName = job.account,
                  .subState = job.subState,
                  .labels = job.labels};
    if (!job.id.empty()) item.activityState = activityStateOf(job);
    if (!job.isEnded()) return item;
    item.outcome = job.outcome;
    item.exitCode = job.exitCode;
    item.diagnosis = job.diagnosis;
    return item;
}

std::vector<Notice> noticesOfChange(const Job& before, const Job& after) {
    if (after.notify.empty() || !isNews(before, after) || !isAskedFor(before, after)) return {};
    NewsItem item = newsOf(after);
    item.text = excerpt(after.reason, 600);
    const std::string& cause =
        item.outcome ? nameOf(*item.outcome) : nameOf(after.isSweep() ? SubState::Running : after.subState);
    std::vector<Notice> notices;
    notices.reserve(after.notify.size());
    for (const std::string& address : after.notify) notices.push_back({address, NoticeKind::StateChanged, cause, item});
    return notices;
}

}  // namespace gridgate
