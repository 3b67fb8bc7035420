#include "backends/catalogue.h"
#include "backends/translation.h"
#include "support/check.h"
#include "support/documents.h"

namespace gridgate::test {

static std::string llmkresFor(std::string_view resources, std::string_view window = kNinetyMinutes,
                              std::optional<int64_t> cpusPerHost = 32) {
    Settings settings;
    settings.backend = "loadleveler";
    settings.timezone = "Europe/Warsaw";
    HostInfo host;
    host.state = HostState::up;
    host.cpuCount = cpusPerHost;
    const KnownHosts hosts = std::make_shared<std::vector<HostInfo>>(1, host);
    return previewReservation(reservationOf(resources, window), {"ann"}, hosts, at("2031-01-01T00:00:00Z"),
                              *makeTranslator(settings));
}

static std::string llmkresAt(std::string_view start, std::string_view end) {
    return llmkresFor("<ReservedSlotsCount>1</ReservedSlotsCount>",
                      fmt::format("<StartTime>{}</StartTime><EndTime>{}</EndTime>", start, end));
}

TEST(slotsBecomeWholeNodes) {
    CHECK_EQUAL(llmkresFor("<ReservedSlotsCount>33</ReservedSlotsCount>"),
                "llmkres -t 03/04/2031 11:00 -d 90 -n 2 -U ann\n");
    CHECK_CONTAINS(llmkresFor("<ReservedSlotsCount>64</ReservedSlotsCount><AdditionalReservedSlotsCount>1</"
                              "AdditionalReservedSlotsCount>"),
                   "-n 3");
    CHECK_FAILS(llmkresFor("<ReservedSlotsCount>1</ReservedSlotsCount>", kNinetyMinutes, {}), Unsupported,
                "cpus_per_node");
}

TEST(hostsUsersGroupsAndSharingHaveFlags) {
    CHECK_EQUAL(
        llmkresFor(
            "<CandidateHosts><HostName>a</HostName><HostName>b</HostName></CandidateHosts>"
            "<ExclusiveExecution>false</ExclusiveExecution><UserName>bob</UserName><GroupName>physics</GroupName>"),
        "llmkres -t 03/04/2031 11:00 -d 90 -h a b -s -U ann bob -G physics\n");
}

TEST(needsGoInAHarmlessJobFile) {
    const std::pair<const char*, const char*> needs[] = {
        {"<IndividualPhysicalMemory>1e9</IndividualPhysicalMemory>", "requirements = (Memory >= 954)"},
        {"<IndividualSwapMemory>1048576</IndividualSwapMemory>", "resources = ConsumableVirtualMemory(1 mb)"},
        {"<CPUArchitecture>powerpc</CPUArchitecture>", "(Arch == \"R6000\")"},
        {"<OperatingSystem>AIX</OperatingSystem>", "(OpSys == \"AIX53\")"},
        {"<CandidateHosts><HostName>a</HostName><HostName>b</HostName></CandidateHosts>",
         R"((Machine == { "a" "b" }))"}};
    for (const auto& [element, expected] : needs) {
        const std::string text = llmkresFor(fmt::format("<ReservedSlotsCount>64</ReservedSlotsCount>{}", element));
        CHECK(text.starts_with("llmkres -t 03/04/2031 11:00 -d 90 -f needs.cmd -U ann\n") &&
              text.ends_with("# @ queue\nexit 0\n"));
        for (const char* part : {expected, "# @ node = 2\n", "# @ hold = user\n"}) CHECK_CONTAINS(text, part);
    }
}

TEST(minutesCoverTheWholeWindow) {
    CHECK_CONTAINS(llmkresAt("2031-03-04T10:00:59Z", "2031-03-04T10:10:01Z"), "11:00 -d 11 ");
}

TEST(aChangeOfSummerTimeShiftsNothing) {
    CHECK_CONTAINS(llmkresAt("2031-03-30T00:30:00Z", "2031-03-30T02:30:00Z"), "llmkres -t 03/30/2031 01:30 -d 120 ");
    CHECK_CONTAINS(llmkresAt("2031-03-30T01:30:00Z", "2031-03-30T02:30:00Z"), "llmkres -t 03/30/2031 03:30 -d 60 ");
    CHECK_CONTAINS(llmkresAt("2031-10-26T01:30:00Z", "2031-10-26T02:30:00Z"),
                   "TZ=UTC llmkres -t 10/26/2031 01:30 -d 60 ");
}

}  // namespace gridgate::test
