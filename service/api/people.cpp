#include "service/api/people.h"

#include "service/auth/membership.h"
#include "service/people/banning.h"
#include "service/people/lease_keeper.h"

namespace gridgate::api {

BanList People::bans(Call& call) const {
    return call.perform(Operation::ListBans, [&](const Caller&) { return BanList{banning_.all()}; });
}

Ban People::ban(Call& call, const BanOrder& order) const {
    return call.perform(Operation::Ban, [&](const Caller& caller) {
        call.noteObject("").id = excerpt(order.name, 1000);
        return banning_.ban(order, caller);
    });
}

BanList People::unban(Call& call, const std::string& name) const {
    return call.perform(Operation::Unban, [&](const Caller&) {
        call.noteObject("").id = excerpt(name, 1000);
        banning_.unban(name);
        return BanList{banning_.all()};
    });
}

LeaseList People::leases(Call& call) const {
    return call.perform(Operation::ListLeases, [&](const Caller&) { return leases_.list(); });
}

Lease People::freeLease(Call& call, const std::string& name) const {
    return call.perform(Operation::FreeLease, [&](const Caller&) {
        Lease freed = leases_.free(name);
        call.noteObject(freed.account);
        return freed;
    });
}

ProxyRequest People::requestProxy(Call& call) const {
    return call.perform(Operation::RequestProxy,
                        [&](const Caller& caller) { return delegations_.requestProxy(Delegator::of(caller)); });
}

void People::checkChain(const Caller& caller, const std::string& chain) const {
    std::optional<std::string> holder;
    try {
        if (const SiteAuthenticator* site = authenticator_.site()) holder = site->holderOf(chain);
    } catch (const Error& error) {
        failElement(ErrorKind::Invalid, "Proxy", "is not valid here: {}", error.what());
    }
    if (holder && caller.identity.starts_with('/') && comparableName(*holder) != comparableName(caller.identity))
        failElement(ErrorKind::Invalid, "Proxy", "is of {}, but you can delegate only your own", excerpt(*holder, 200));
}

// A job keeps its VO when the site defines or renames one. Its owner must still be able to renew its credentials.
std::vector<Delegator> People::formerDelegatorsOf(const Caller& caller) const {
    const std::shared_ptr<const Vos> vos = settings_.vos.held();
    std::map<std::string, Delegator> byVo;
    for (const auto& [job, count] : jobs_.unfinished()) {
        if (job->owner != caller.identity || job->account != caller.account || job->delegation) continue;
        const Delegator former = Delegator::of(*job);
        if (former.vo == caller.membership.vo || byVo.contains(former.vo)) continue;
        if (membershipOf(submitterOf(former.identity, {former.vo, former.fqan}), *vos).vo == caller.membership.vo)
            byVo.emplace(former.vo, former);
    }
    std::vector<Delegator> all;
    all.reserve(byVo.size());
    for (const auto& [vo, each] : byVo) all.push_back(each);
    return all;
}

DelegationInfo People::delegate(Call& call, const DelegationOffer& offer) const {
    return call.perform(Operation::Delegate, [&](const Caller& caller) {
        return delegations_.renew(
            Delegator::of(caller), offer, [&](const std::string& chain) { checkChain(caller, chain); },
            formerDelegatorsOf(caller));
    });
}

DelegationInfo People::delegation(Call& call) const {
    return call.perform(Operation::GetDelegation,
                        [&](const Caller& caller) { return delegations_.describe(Delegator::of(caller)); });
}

DelegationInfo People::removeDelegation(Call& call) const {
    return call.perform(Operation::RemoveDelegation, [&](const Caller& caller) {
        const Delegator own = Delegator::of(caller);
        Strings ids = {own.id()};
        for (const Delegator& each : formerDelegatorsOf(caller)) ids.push_back(each.id());
        delegations_.erase([&](const Delegator& each) { return isAmong(each.id(), ids); });
        return delegations_.describe(own);
    });
}

Delegator People::named(Call& call, const std::optional<std::string>& name) const {
    Delegator delegator = Delegator::of(call.caller(), name.value_or(""));
    if (!name) delegator.name = delegations_.newName(delegator);
    if (name && (name->empty() || !delegations_.exists(delegator)))
        fail(ErrorKind::NotFound, "you have no delegation \"{}\"; make a new one", excerpt(*name));
    call.noteObject(delegator.name);
    return delegator;
}

std::pair<std::string, ProxyRequest> People::requestNamedProxy(Call& call,
                                                               const std::optional<std::string>& name) const {
    return call.perform(Operation::RequestProxy, [&](const Caller&) {
        const Delegator delegator = named(call, name);
        return std::pair(delegator.name, delegations_.requestProxy(delegator));
    });
}

std::string People::delegateNamed(Call& call, const std::optional<std::string>& name,
                                  const DelegationOffer& offer) const {
    return call.perform(Operation::Delegate, [&](const Caller& caller) {
        const Delegator delegator = named(call, name);
        delegations_.renew(delegator, offer, [&](const std::string& chain) { checkChain(caller, chain); }, {});
        return delegator.name;
    });
}

std::string People::certificatesOfNamed(Call& call, const std::string& name) const {
    return call.perform(Operation::GetDelegation, [&](const Caller&) {
        std::string certificates = delegations_.certificatesOf(named(call, name));
        if (certificates.empty()) fail(ErrorKind::NotFound, "the delegation {} has no valid proxy", name);
        return certificates;
    });
}

void People::removeNamed(Call& call, const std::string& name) const {
    call.perform(Operation::RemoveDelegation,
                 [&](const Caller&) { delegations_.erase(std::vector{named(call, name)}); });
}

std::map<std::string, DelegationInfo> People::namedDelegations(Call& call) const {
    return call.perform(Operation::GetDelegation,
                        [&](const Caller& caller) { return delegations_.namedOf(Delegator::of(caller)); });
}

}  // namespace gridgate::api
