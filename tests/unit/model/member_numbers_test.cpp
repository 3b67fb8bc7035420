#include "model/member_numbers.h"

#include <random>

#include "model/path_patterns.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

TEST(indicesAreReadInAnyOrderAndWrittenInOne) {
    CHECK_EQUAL(MemberNumbers::parse("15, 0-9:4").value().all(), {0, 4, 8, 15});
    CHECK_EQUAL(MemberNumbers::parse("1-5,3").value().text(), "1-5");
    CHECK(MemberNumbers::parse("1-3") == MemberNumbers::upTo(3));
    for (const char* bad : {"", "a", "5-1", "1-", "-1", "1-5:0", "1:2", "1-2-3", "1,,2", "2147483648", "1-2000000,1"})
        CHECK(!MemberNumbers::parse(bad));
}

TEST(anySetOfNumbersSurvivesItsText) {
    CHECK(forAllSeeds([](int64_t seed) {
        std::mt19937 chance(seed);
        std::set<int64_t> numbers;
        for (size_t count = chance() % 30 + 1; count > 0; --count) numbers.insert(static_cast<int64_t>(chance() % 40));
        const MemberNumbers read = MemberNumbers::parse(MemberNumbers::of(numbers).text()).value();
        for (int64_t number = 0; number <= 40; ++number) {
            if (read.has(number) != numbers.contains(number)) return false;
        }
        return read.all() == std::vector(numbers.begin(), numbers.end()) && read.size() == std::ssize(numbers);
    }));
}

TEST(anOutputPatternHasOnlyKnownCodes) {
    const std::vector<PatternPiece> pieces = parseOutputPattern("a%%%03a%x").value();
    CHECK(pieces.size() == 4 && pieces[1].text == "%" && pieces[2].code == 'a' && pieces[2].width == 3);
    for (const char* bad : {"%", "%q", "a%3", "%3%"}) CHECK(!parseOutputPattern(bad));
}

}  // namespace gridgate::test
