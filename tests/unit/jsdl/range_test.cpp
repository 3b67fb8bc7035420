#include "support/check.h"
#include "support/documents.h"

namespace gridgate::test {

static std::optional<int64_t> cpusFor(std::string_view range) {
    return jobNeeding(fmt::format("<TotalCPUCount>{}</TotalCPUCount>", range)).resources.cpus;
}

static std::optional<Seconds> cpuTimeFor(std::string_view range) {
    return jobNeeding(fmt::format("<TotalCPUTime>{}</TotalCPUTime>", range)).resources.cpuTime;
}

TEST(aNeedIsTheLeastValueAllowed) {
    CHECK_EQUAL(cpusFor(" 4 "), 4);
    CHECK_EQUAL(cpusFor("<Exact>4.000</Exact>"), 4);
    CHECK_EQUAL(cpusFor("<Exact>8</Exact><Exact>2e0</Exact>"), 2);
    CHECK_EQUAL(cpusFor("<Exact epsilon='0.01'>3.999</Exact>"), 4);
    CHECK_EQUAL(cpusFor("<LowerBoundedRange>2.5</LowerBoundedRange>"), 3);
    CHECK_EQUAL(cpusFor("<LowerBoundedRange exclusiveBound='true'>2</LowerBoundedRange>"), 3);
    CHECK_EQUAL(cpusFor("<UpperBoundedRange>8</UpperBoundedRange>"), 1);
    CHECK_EQUAL(cpusFor("<UpperBoundedRange>8</UpperBoundedRange><LowerBoundedRange>4</LowerBoundedRange>"), 4);
    CHECK_EQUAL(cpusFor("<Range><LowerBound>6</LowerBound><UpperBound>INF</UpperBound></Range>"), 6);
}

TEST(aLimitIsTheGreatestFiniteBound) {
    CHECK_EQUAL(cpuTimeFor("<Exact>30.5</Exact>"), Seconds(31));
    CHECK_EQUAL(cpuTimeFor("<LowerBoundedRange>60</LowerBoundedRange>"), Seconds(60));
    CHECK_EQUAL(cpuTimeFor("<LowerBoundedRange>60</LowerBoundedRange><UpperBoundedRange>90</UpperBoundedRange>"),
                Seconds(90));
    CHECK_EQUAL(cpuTimeFor("<UpperBoundedRange>INF</UpperBoundedRange>"), std::nullopt);
}

TEST(aRangeWithNoUsableValueIsRefused) {
    CHECK_FAILS(cpusFor("<Exact>2.5</Exact>"), Invalid, "line 1: TotalCPUCount is 2.5; it must be a whole number");
    CHECK_FAILS(cpusFor("<Exact>0</Exact>"), Invalid, "1 or more");
    CHECK_FAILS(cpusFor("<Exact>NaN</Exact>"), Invalid, "must be a number");
    CHECK_FAILS(cpusFor("<Exact>INF</Exact>"), Invalid, "at most");
    CHECK_FAILS(cpusFor("<Exact>-1</Exact>"), Invalid, "negative");
    CHECK_FAILS(cpusFor("<Exact/>"), Invalid, "must be a number");
    CHECK_FAILS(cpusFor("<LowerBoundedRange>8</LowerBoundedRange><UpperBoundedRange>4</UpperBoundedRange>"), Invalid,
                "no value");
    CHECK_FAILS(jobNeeding("<TotalPhysicalMemory>2GB</TotalPhysicalMemory>"), Invalid, "with no unit");
}

TEST(countsThatDisagreeAreRefused) {
    const auto counts = [](std::string_view others) {
        return jobNeeding(fmt::format("<TotalCPUCount>6</TotalCPUCount>{}", others));
    };
    CHECK_EQUAL(counts("<IndividualCPUCount>2</IndividualCPUCount>").resources.hostCount(), 3);
    CHECK_FAILS(counts("<IndividualCPUCount>4</IndividualCPUCount>"), Invalid, "multiple");
    CHECK_FAILS(counts("<TotalResourceCount>7</TotalResourceCount>"), Invalid, "too few");
    CHECK_FAILS(counts("<IndividualCPUCount>2</IndividualCPUCount><TotalResourceCount>2</TotalResourceCount>"), Invalid,
                "is 4");
}

}  // namespace gridgate::test
