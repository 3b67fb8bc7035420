#include "backends/loadleveler/cluster_parser.h"
#include "backends/loadleveler/job_parser.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

using namespace loadleveler;

static std::vector<Step> stepsIn(std::string_view text) {
    return parseSteps(text, {"%id", "%st", "%dq", "%cc", "%sn", "%jn"}, Zone("Europe/Warsaw")).records;
}

static HostInfo machineIn(std::string_view line) {
    return parseMachines(line, {}).records.at(0);
}

TEST(everyStepStateHasItsStatus) {
    const std::pair<JobStatus, const char*> table[] = {{JobStatus::Pending, "D I NQ NR P X XP RP ST S HS H"},
                                                       {JobStatus::Running, "CK CP EP MP R"},
                                                       {JobStatus::Suspended, "E V VP"},
                                                       {JobStatus::Done, "CA C RM TX SX"},
                                                       {JobStatus::Unknown, "ZZ ?"}};
    for (const auto& [status, codes] : table) {
        for (const std::string& code : words(codes)) {
            const JobInfo info = stepsIn(fmt::format("h.1.0!{}!!!0!n", code)).at(0).job.info;
            CHECK(info.jobStatus == status && info.nativeState == code);
        }
    }
}

TEST(aStepIsReadAmongBannersAndDiagnostics) {
    const std::vector<Step> steps = stepsIn(
        "Welcome! a!b!c!d!e!f\n06/19 09:51:45 llq: 2539-457 Cannot gethostbyname\n"
        "fe1.example.org.7.0!C!07/04/2031 12:00!768!gg_ab12!now! or never!\n");
    CHECK_EQUAL(steps.size(), 1);
    const JobInfo& info = steps[0].job.info;
    CHECK(steps[0].job.tag == "ab12" && info.jobName == "now! or never!" && info.exitCode == 3 && !info.outcome);
    CHECK_EQUAL(info.submissionTime, at("2031-07-04T10:00:00Z"));
    CHECK_EQUAL(stepKey(info.jobId), stepKey("fe1.7.0"));
}

TEST(aRecordThatIsCutShortSpoilsNoOther) {
    const Parsed<Step> parsed = parseSteps("h.1.0!R\nh.2.0!I!x\n", {"%id", "%st", "%jn"}, Zone("UTC"));
    CHECK(parsed.records.size() == 1 && parsed.unreadable == Strings{"h.1.0!R"});
    CHECK(!parseSteps("Segmentation fault", {"%id"}, Zone("UTC")).saysEmpty);
}

TEST(everyMachineStateHasItsMeaning) {
    const std::pair<HostState, const char*> table[] = {
        {HostState::up, "Busy Idle Run Running"},
        {HostState::down, "Down"},
        {HostState::offline, "Drain Drned Drained Drning Draining Flush None Suspnd Suspend"},
        {HostState::unknown, "? Asleep"}};
    for (const auto& [state, names] : table) {
        for (const std::string& name : words(names)) {
            const HostInfo host = machineIn(fmt::format("n1!!!{}!!!!!!", name));
            CHECK(host.state == state && (host.occupancy == Occupancy::full) == (name == "Busy"));
        }
    }
}

TEST(aMachinesFiguresHaveTheirUnits) {
    CHECK_EQUAL(toJson(machineIn("n1!R6000!AIX53!Run!4!2!6.00!1024!2!3")).dump(),
                R"({"HostName":"n1","CpuArch":"powerpc","OSName":"aix","State":"up","CpuCount":4,"UsedCpuCount":2,)"
                R"("CpuUtilization":1.0,"QueueLength1M":6.0,"FreeSwap":2048,"FreeFilesystem":3072,)"
                R"("TotalMemory":1073741824,"NativeState":"Run"})");
    CHECK_EQUAL(toJson(machineIn("n2!?!?!Down!?!?!?!?!?!?")).dump(),
                R"({"HostName":"n2","CpuArch":"powerpc","OSName":"linux","State":"down","NativeState":"Down"})");
}

TEST(consumablesAreReadAsCountsOrAsIds) {
    std::vector<HostInfo> hosts = {machineIn("n1.example.org!!!Run!8!1!!!!"), machineIn("n2!!!Run!8!1!!!!")};
    addConsumables(
        "Machine   Consumable Resource(Available, Total)\n"
        "n1   ConsumableCpus*(5,8) ConsumableMemory(0.000 mb,2.000 gb) matlab(1,3)\n"
        "n2#  ConsumableCpus< 0-1 7 >< 0-7 >\n",
        hosts);
    CHECK(hosts[0].usedCpuCount == 3 && hosts[0].reservedMemory == Bytes{2 * kGiB} &&
          hosts[0].occupancy == Occupancy::full);
    CHECK_EQUAL(hosts[0].additionalResources.back(), {"matlab", 3, 2});
    CHECK_EQUAL(hosts[1].usedCpuCount, 5);
}

TEST(theDefaultClassIsTheOneThatTheSiteNames) {
    LoadLevelerSettings settings;
    settings.defaultClass = "batch";
    const std::vector<QueueInfo> classes = parseClasses("Name: No_Class\nName: BATCH\n", settings).records;
    CHECK(classes.at(0).isDefault == false && classes.at(1).isDefault == true);
}

TEST(aReservationsListsMayBeOnOneLineOrMany) {
    const auto parsed = parseReservations(
        "ID: cm.3.r\nStart Time: Tue Mar  4 11:00:00 CET 2031\nStatus: ACTIVE_SHARED\n"
        "Users: ann, bob\nNodes: 2\n       n1\n       n2\nA site's notice\nID: cm.4.r\n",
        Zone("Europe/Warsaw"));
    const ReservationInfo& first = parsed.records.at(0).info;
    CHECK(parsed.records.size() == 2 && first.state == ReservationState::Active &&
          first.users == Strings{"ann", "bob"});
    CHECK_EQUAL(first.resources, {{"n1"}, {"n2"}});
    CHECK_EQUAL(first.startTime, at("2031-03-04T10:00:00Z"));
}

TEST(aBannerAboutReservationsIsNeitherAnIdNorAnEmptyList) {
    CHECK(!parseReservations("There are no new reservations over the holidays", Zone("UTC")).saysEmpty);
    const std::string banner = "Maintenance reservation cm.1.r starts on Wednesday\n";
    CHECK_EQUAL(parseNewReservation(banner + "The reservation cm.2.r has been successfully made."), "cm.2.r");
    CHECK_EQUAL(parseNewReservation(banner + "Made cm.2.r"), std::nullopt);
}

TEST(noOutputMakesAParserThrowOrInventAnId) {
    const Strings pieces = {
        "h.1.0", "n1", "!",     "!!!!", "\n", ":", "=", "Job Step Id: ", "ID: ", "Name", "Allocated Hosts :",
        "    +", "(",  ")",     "<",    ">",  ",", "-", "1e999",         "nan",  "9",    " ",
        "\xff",  "\"", "cm.1.r"};
    CHECK(forAllTexts(pieces, [](const std::string& text) {
        const Zone zone("UTC");
        std::vector<HostInfo> hosts = parseMachines(text + "\nn1!!!!!!!!!", {}).records;
        addConsumables(text, hosts);
        addMachineDetails(text, hosts);
        parseClasses(text, {});
        parseReservations(text, zone);
        const auto isInText = [&](const Step& step) { return contains(text, step.job.info.jobId); };
        return !parseSubmission(text) && std::ranges::all_of(stepsIn(text), isInText) &&
               std::ranges::all_of(parseLongSteps(text, zone).records, isInText);
    }));
}

TEST(aLoadLevelerCountThatCannotBeTrueIsUnknown) {
    std::vector<HostInfo> hosts = {machineIn("n1!!!Run!9223372036854775807!-1!!!!")};
    addConsumables("n1 ConsumableCpus(0,1e18) a< 7-1 >< 0-nan > b(3,2)", hosts);
    CHECK(!hosts[0].cpuCount && !hosts[0].usedCpuCount);
    CHECK_EQUAL(hosts[0].additionalResources, {{"ConsumableCpus", 1e18, 1e18}, {"a"}, {"b", 2, 0}});
    CHECK(!parseClasses("Name: a\nMaxjobs: 9223372036854775807\n", {}).records.at(0).maxJobs);
}

TEST(aLoadLevelerMachineHasItsFeaturesAndItsGpus) {
    std::vector<HostInfo> hosts(1);
    hosts[0].hostName = "a";
    addMachineDetails("Name = a\nFeature = smt c++ a/b smt\n", hosts);
    addConsumables("a ConsumableCpus(1,2) GPU(3,4)\n", hosts);
    CHECK_EQUAL(hosts[0].features, {"c++", "smt"});
    CHECK_EQUAL(hosts[0].gpus, {{"", 4, 1}});
}

TEST(aLoadLevelerClassesUsersCountOnlyWhereNothingElseCouldAdmitOthers) {
    using Lists = std::vector<AccessList>;
    const auto listsOf = [](const std::string& lines) {
        return parseClasses("Name: c\n" + lines, {}).records.at(0).accessLists;
    };
    CHECK(listsOf("Exclude_Users: eve\nInclude_Users:\n") == Lists{{.deniedUsers = {"eve"}}});
    CHECK(listsOf("Include_Users: ann\nUser default: maxjobs(1)\nUser bob: maxjobs(2)\n") ==
          Lists{{.allowedUsers = {"ann", "bob"}}});
    CHECK(listsOf("Include_Users: ann\nInclude_Groups: staff\n").empty());
    CHECK(listsOf("Include_Users: ann\nExclude_Users: eve\n").empty());
}

}  // namespace gridgate::test
