#include "service/people/banning.h"

#include "service/auth/membership.h"
#include "service/jobs/job_walk.h"
#include "system/log.h"

namespace gridgate {

SiteAuthenticator& Banning::site() const {
    if (authenticator_.site() == nullptr)
        fail(ErrorKind::Unsupported, "only a site has bans; this service is personal");
    return *authenticator_.site();
}

Ban Banning::ban(const BanOrder& order, const Caller& admin) const {
    Bans& bans = site().bans();
    if (!isMapName(order.name) || order.name != oneLine(trim(order.name)) || order.name.size() > 1000) {
        failElement(ErrorKind::Invalid, "Name",
                    "is \"{}\"; give an identity, such as /O=Grid/CN=Name, token:ISSUER,SUBJECT or user:NAME, or a "
                    "VOMS attribute "
                    "or a group. It is not an account.",
                    excerpt(order.name));
    }
    const NameMap banned(std::vector<MapLine>{{comparableName(order.name), ""}});
    if (banned.find({admin.identity, admin.attributes}) != nullptr)
        failElement(ErrorKind::Invalid, "Name", "covers you, and you could not lift that ban");

    Ban ban{order.name, excerpt(order.reason, 400), admin.identity, clock_.time()};
    bans.add(ban);
    log::info("{} is banned by {}", ban.name, ban.by);
    feed_.endAll();
    if (order.keepsJobs.value_or(false)) return ban;

    const auto isBanned = [&](const Delegator& each) {
        return banned.find(submitterOf(each.identity, {each.vo, each.fqan})) != nullptr;
    };
    Strings ids;
    ban.cancelledJobs = 0;
    std::set<std::string> owners;
    for (const auto& [job, count] : jobs_.unfinished()) {
        if (isBanned(Delegator::of(*job))) owners.insert(job->owner);
    }
    for (const std::string& owner : owners) {
        JobWalk walk(jobs_, {.owner = owner, .outcomes = std::set<Outcome>()});
        while (const JobPtr job = walk.next()) {
            if (job->isEnded() || !isBanned(Delegator::of(*job))) continue;
            if (!job->isMember()) ids.push_back(job->id);
            if (!job->isSweep()) ++*ban.cancelledJobs;
        }
    }
    control_.cancel(ids, "its owner was banned");
    delegations_.erase(isBanned);
    return ban;
}

void Banning::unban(const std::string& name) const {
    const bool wasBanned = site().bans().remove(name);
    if (wasBanned) log::info("{} is no longer banned", excerpt(name, 1000));
    if (site().isBannedByFile({name, {name}}))
        fail(ErrorKind::NotFound, "{} is still banned by auth.bans; take the line out of that file, and reload",
             excerpt(name, 200));
    if (!wasBanned)
        fail(ErrorKind::NotFound, "there is no ban of {}; gridgate admin bans lists them", excerpt(name, 200));
}

}  // namespace gridgate
