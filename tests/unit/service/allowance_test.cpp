#include "service/http/allowance.h"

#include <future>

#include "support/check.h"

namespace gridgate::test {

TEST(anAllowanceGivesNoMoreThanItHasUntilAShareGoes) {
    http::Allowance allowance(10);
    http::Allowance::Share first = allowance.take(6);
    CHECK(first && !allowance.take(5) && allowance.take(4));
    auto waiter = std::async(std::launch::async, [&] { return allowance.take(5, Seconds(60)) != nullptr; });
    first.reset();
    CHECK(waiter.get());
}

TEST(moreThanTheWholeAllowanceIsGrantedOnlyAlone) {
    http::Allowance allowance(10);
    http::Allowance::Share small = allowance.take(1);
    CHECK(!allowance.take(11));
    small.reset();
    const http::Allowance::Share large = allowance.take(11);
    CHECK(large && !allowance.take(1));
}

TEST(nobodyWaitsForAnAllowanceOnceTheServiceIsStopping) {
    http::Allowance allowance(10);
    const http::Allowance::Share all = allowance.overdraw(20);
    auto waiter = std::async(std::launch::async, [&] { return allowance.take(1, Seconds(3600)) != nullptr; });
    allowance.endWaits();
    CHECK(!waiter.get());
}

}  // namespace gridgate::test
