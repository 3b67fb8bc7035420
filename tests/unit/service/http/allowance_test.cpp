#include "service/http/allowance.h"

#include "support/check.h"

namespace gridgate::test {

using Grant = http::Allowance::Grant;

TEST(anAllowanceGivesNoMoreThanItHasUntilAGrantGoes) {
    http::Allowance allowance(10);
    Grant first = allowance.take(6);
    CHECK(first && !allowance.take(5) && allowance.take(4));
    int calls = 0;
    const Grant queued = allowance.queueFor(5, [&] { ++calls; });
    CHECK(!queued && calls == 0);
    first = {};
    CHECK(queued && calls == 1);
}

TEST(moreThanTheWholeAllowanceIsGrantedOnlyAlone) {
    http::Allowance allowance(10);
    Grant small = allowance.take(1);
    CHECK(!allowance.take(11));
    small = {};
    const Grant large = allowance.take(11);
    CHECK(large && !allowance.take(1));
}

TEST(theLineIsServedInOrderButASmallAmountMayPassIt) {
    http::Allowance allowance(100);
    const Grant held = allowance.overdraw(50);
    Grant large = allowance.queueFor(80, [] {});
    const Grant middling = allowance.queueFor(20, [] {});
    CHECK(!large && !middling && allowance.take(5));
    large = {};  // it has given up waiting
    CHECK(static_cast<bool>(middling));
}

}  // namespace gridgate::test
