#include "service/api/people.h"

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

DelegationInfo People::delegate(Call& call, const DelegationOffer& offer) const {
    return call.perform(Operation::Delegate, [&](const Caller& caller) {
        return delegations_.renew(Delegator::of(caller), offer,
                                  [&](const std::string& chain) { checkChain(caller, chain); });
    });
}

DelegationInfo People::delegation(Call& call) const {
    return call.perform(Operation::GetDelegation,
                        [&](const Caller& caller) { return delegations_.describe(Delegator::of(caller)); });
}

DelegationInfo People::removeDelegation(Call& call) const {
    return call.perform(Operation::RemoveDelegation, [&](const Caller& caller) {
        const Delegator own = Delegator::of(caller);
        delegations_.erase([&](const Delegator& each) { return each == own; });
        return delegations_.describe(own);
    });
}

}  // namespace gridgate::api
