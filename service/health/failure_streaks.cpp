#include "service/health/failure_streaks.h"

namespace gridgate::health {
namespace {

constexpr Seconds kAtOnce(30);
constexpr int64_t kUnrelatedAccounts = 3;

}  // namespace

void FailureStreaks::noteEnding(const Job& job, Time now) {
    const HealthSettings& health = settings_.health;
    if (job.hosts.size() != 1 || !job.demand || !job.ended || *job.ended <= now - health.hostRest) return;
    const std::string host = shortHostName(job.hosts.front());
    const bool isQuick = *job.ended - job.started.value_or(*job.ended) <= kAtOnce;
    if (job.outcome == Outcome::Succeeded) {
        streaks_.erase(host);
        std::map<std::string, Time>& hosts = successes_[{job.account, job.demand->program}];
        hosts[host] = *job.ended;
    } else if (isQuick && (job.outcome == Outcome::Failed || job.outcome == Outcome::Lost)) {
        std::deque<Failure>& streak = streaks_[host];
        streak.push_back({*job.ended, job.account, job.demand->program, !job.exitCode && !job.signal});
        if (std::ssize(streak) > 10 * health.hostFailures) streak.pop_front();
    }
}

std::map<std::string, std::string> FailureStreaks::failingHosts(Time now) {
    const HealthSettings& health = settings_.health;
    const Time oldest = now - health.hostRest;
    for (auto& [program, hosts] : successes_)
        std::erase_if(hosts, [&](const auto& each) { return each.second <= oldest; });
    std::erase_if(successes_, [](const auto& each) { return each.second.empty(); });

    std::map<std::pair<std::string, uint32_t>, std::set<std::string>> failingOn;
    for (auto& [host, streak] : streaks_) {
        while (!streak.empty() && streak.front().time <= oldest) streak.pop_front();
        for (const Failure& failure : streak) failingOn[{failure.account, failure.program}].insert(host);
    }

    std::map<std::string, std::string> failing;
    for (const auto& [host, streak] : streaks_) {
        std::set<std::string> accounts;
        int64_t telling = 0;
        for (const Failure& failure : streak) {
            accounts.insert(failure.account);
            const auto elsewhere = successes_.find({failure.account, failure.program});
            const bool worksElsewhere =
                elsewhere != successes_.end() && elsewhere->second.size() > elsewhere->second.count(host);
            const bool failsElsewhere = failingOn[{failure.account, failure.program}].size() > 1;
            if (failure.isOfLaunch || (worksElsewhere && !failsElsewhere)) ++telling;
        }
        // At a site, no one user's jobs may close a host.
        if (std::ssize(streak) < health.hostFailures || (settings_.isSite() && accounts.size() < 2)) continue;
        const std::string run = fmt::format("{} jobs in a row have failed there at once", streak.size());
        if (telling >= health.hostFailures) failing[host] = run + ", and not for faults of their own";
        if (std::ssize(accounts) >= kUnrelatedAccounts && std::ssize(streak) >= 2 * health.hostFailures)
            failing[host] = fmt::format("{}, for {} accounts", run, accounts.size());
    }
    return failing;
}

}  // namespace gridgate::health
