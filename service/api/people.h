// The operations on people: an admin's on bans and pool accounts, and a caller's on their own delegations. See api.h.
#pragma once

#include "config/settings.h"
#include "model/administration.h"
#include "service/api/call.h"

namespace gridgate {
class Banning;
class Delegations;
class JobTable;
struct Delegator;
class LeaseKeeper;
}  // namespace gridgate

namespace gridgate::api {

class People {
public:
    People(const Settings& settings, const JobTable& jobs, Authenticator& authenticator, const Banning& banning,
           LeaseKeeper& leases, Delegations& delegations)
        : settings_(settings),
          jobs_(jobs),
          authenticator_(authenticator),
          banning_(banning),
          leases_(leases),
          delegations_(delegations) {}

    // See Banning and LeaseKeeper. unban() gives the bans that are left.
    BanList bans(Call& call) const;
    Ban ban(Call& call, const BanOrder& order) const;
    BanList unban(Call& call, const std::string& name) const;
    LeaseList leases(Call& call) const;
    Lease freeLease(Call& call, const std::string& name) const;

    // These are about the caller's own delegation, for the VO that they are acting for. Nobody can name another's, and
    // no reply has a credential in it. Someone who calls with a certificate can delegate only a proxy of that
    // certificate.
    ProxyRequest requestProxy(Call& call) const;
    DelegationInfo delegate(Call& call, const DelegationOffer& offer) const;
    DelegationInfo delegation(Call& call) const;
    DelegationInfo removeDelegation(Call& call) const;

    // The same for the further delegations that ARC's clients make, which go by names. The first two make a new one
    // unless they are given a name, and give its name. All throw a NotFound Error for a name that is not the caller's.
    std::pair<std::string, ProxyRequest> requestNamedProxy(Call& call, const std::optional<std::string>& name) const;
    std::string delegateNamed(Call& call, const std::optional<std::string>& name, const DelegationOffer& offer) const;
    std::string certificatesOfNamed(Call& call, const std::string& name) const;  // in PEM, without the key
    void removeNamed(Call& call, const std::string& name) const;

    // Those that have a valid credential.
    std::map<std::string, DelegationInfo> namedDelegations(Call& call) const;

private:
    Delegator named(Call& call, const std::optional<std::string>& name) const;
    void checkChain(const Caller& caller, const std::string& chain) const;
    std::vector<Delegator> formerDelegatorsOf(const Caller& caller) const;

    const Settings& settings_;
    const JobTable& jobs_;
    Authenticator& authenticator_;
    const Banning& banning_;
    LeaseKeeper& leases_;
    Delegations& delegations_;
};

}  // namespace gridgate::api
