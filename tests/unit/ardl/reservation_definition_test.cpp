#include "support/check.h"
#include "support/documents.h"

namespace gridgate::test {

constexpr std::string_view kTwoSlots = "<ReservedSlotsCount>2</ReservedSlotsCount>";

TEST(aReservationIsReadInAnyNamespace) {
    std::string document = reservationDocument(kTwoSlots);
    document.replace(document.find(ardl::kArdl), ardl::kArdl.size(), "urn:another");
    const ReservationRequest request = ardl::read(xml::parse(document));
    CHECK(request == reservationOf(kTwoSlots));
    CHECK(request.window == TimeWindow{at("2031-03-04T10:00:00Z"), std::nullopt, Seconds(5400)});
}

TEST(numbersAndNamesMayBePlainOrAsInJsdl) {
    CHECK(reservationOf("<ReservedSlotsCount><LowerBoundedRange>2</LowerBoundedRange></ReservedSlotsCount>"
                        "<OperatingSystem><OperatingSystemType><OperatingSystemName>LINUX</OperatingSystemName>"
                        "</OperatingSystemType></OperatingSystem>") ==
          reservationOf(fmt::format("<OperatingSystem>linux</OperatingSystem>{}", kTwoSlots)));
}

TEST(aWindowMustMakeSense) {
    const auto window = [](std::string_view end, std::string_view more = "") {
        reservationOf(kTwoSlots,
                      fmt::format("<StartTime>2031-03-04T10:00:00Z</StartTime><EndTime>{}</EndTime>{}", end, more));
    };
    CHECK_FAILS(window("2031-03-04T11:00:00"), Invalid, "has no time zone");
    CHECK_FAILS(window("2031-03-04T10:00:00Z"), Invalid, "after StartTime");
    CHECK_FAILS(window("2031-03-04T11:00:00Z", "<Duration>PT2H</Duration>"), Invalid, "longer than");
    CHECK_FAILS(window(""), Invalid, "needs an EndTime or a Duration");
    CHECK_FAILS(reservationOf(kTwoSlots, ""), Invalid, "needs a TimeWindow");
}

TEST(aReservationNeedsASizeAndSafeNames) {
    CHECK_FAILS(reservationOf(""), Invalid, "ReservedSlotsCount or CandidateHosts");
    CHECK_FAILS(reservationOf("<UserName>-s</UserName>"), Invalid, "not a valid name");
    CHECK_FAILS(reservationOf("<CandidateHosts><HostName>a b</HostName></CandidateHosts>"), Invalid, "not a host name");
    CHECK_FAILS(reservationOf("<FileSystem name='HOME'/>"), Unsupported, "FileSystem");
    CHECK_FAILS(reservationOf("<NativeResource>x</NativeResource>"), Unsupported, "NativeResource");
}

TEST(aReservationMustEndAtATimeThatCanBeStored) {
    constexpr std::string_view kLastMoment = "<EndTime>9999-12-31T23:59:59Z</EndTime>";
    CHECK_FAILS(reservationOf(kTwoSlots, kLastMoment), Invalid, "ends too late");
    CHECK_FAILS(reservationOf(kTwoSlots, "<StartTime>9998-12-31T00:00:00Z</StartTime><Duration>P400D</Duration>"),
                Invalid, "ends too late");
    CHECK(reservationOf(kTwoSlots, fmt::format("{}<Duration>PT1H</Duration>", kLastMoment)).window.end.has_value());
}

}  // namespace gridgate::test
