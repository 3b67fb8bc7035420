#include "support/rig.h"

namespace gridgate::test {

TEST(aNamedDelegationGoesADayAfterItsLastJobAndTheUsualOneStays) {
    Rig rig;
    Delegations& delegations = rig.service->delegations;
    const Delegator usual = Delegator::of(rig.job(rig.accept()));
    const DelegationOffer offer{.token = "opaque", .tokenExpiry = rig.system.time() + std::chrono::days(30)};
    Delegator used = usual;
    Delegator unused = usual;
    used.name = delegations.newName(usual);
    unused.name = delegations.newName(usual);
    for (const Delegator& each : {usual, used, unused}) delegations.renew(each, offer, {}, {});
    const std::string id = rig.accept("ann", fmt::format("<x:Delegation>{}</x:Delegation>", used.name));
    const auto pass = [&](int hours) {
        rig.system.advance(std::chrono::hours(hours));
        delegations.task().runNow();
    };

    pass(23);
    CHECK(delegations.exists(unused));
    pass(2);
    CHECK(!delegations.exists(unused) && delegations.exists(used));

    rig.service->control.cancel({id}, "");
    pass(25);
    CHECK(!delegations.exists(used) && delegations.exists(usual));
}

}  // namespace gridgate::test
