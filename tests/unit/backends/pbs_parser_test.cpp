#include "backends/pbs/cluster_parser.h"
#include "backends/pbs/job_parser.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

static SchedulerJob pbsJob(std::string_view state, const Strings& attributes = {}) {
    const std::string text = fmt::format("Job Id: 7.s.example\n    Job_Owner = ann@s\n    job_state = {}\n    {}\n",
                                         state, join(attributes, "\n    "));
    return pbs::jobFrom(pbs::parseJobListing(text).records.at(0), {});
}

static HostInfo pbsHost(std::string_view lines) {
    return pbs::hostsFrom(pbs::parseVnodeListing(fmt::format("n1\n     {}\n", lines)).records, {}).at(0);
}

TEST(aPbsJobHasEndedOnlyInTheFinalStates) {
    const std::map<std::string, Phase> phases = {
        {"Q", Phase::Queued},    {"W", Phase::Queued},  {"T", Phase::Queued},  {"H", Phase::Held},
        {"R", Phase::Running},   {"E", Phase::Running}, {"B", Phase::Running}, {"S", Phase::Suspended},
        {"U", Phase::Suspended}, {"M", Phase::Unknown}, {"F", Phase::Ended},   {"X", Phase::Ended},
        {"C", Phase::Unknown},   {"", Phase::Unknown}};
    for (const auto& [state, phase] : phases) CHECK(pbsJob(state).phase == phase);
    CHECK(!pbsJob("E", {"Exit_status = 0"}).info.outcome);
}

TEST(aPbsExitStatusIsACodeASignalOrAVerdict) {
    const auto ended = [](int status, int substate = 93) {
        return pbsJob("F", {fmt::format("Exit_status = {}", status), fmt::format("substate = {}", substate)}).info;
    };
    CHECK(ended(0, 92).outcome == Outcome::Succeeded && ended(3).exitCode == 3 && ended(3).reason.empty());
    CHECK(ended(271).signal == 15 && !ended(271).exitCode && ended(271).outcome == Outcome::Failed);
    CHECK(ended(271, 91).outcome == Outcome::Cancelled && ended(-29, 91).outcome == Outcome::TimedOut);
    CHECK(ended(-27).outcome == Outcome::OutOfMemory && ended(-20).outcome == Outcome::NodeFailed);
    CHECK_CONTAINS(ended(-99).reason, "-99");
    CHECK(!pbsJob("F").info.outcome);
}

TEST(aWaitingPbsJobSaysWhy) {
    CHECK_EQUAL(pbsJob("Q", {"comment = Not Running: Queue not started."}).info.reason,
                "Not Running: Queue not started.");
    const JobInfo requeued = pbsJob("Q", {"comment = Job run at noon", "stime = Tue Apr  9 15:01:47 2013"}).info;
    CHECK(requeued.reason.empty() && !requeued.startTime);
    CHECK_CONTAINS(pbsJob("H", {"Hold_Types = s", "depend = afterok:1.s"}).info.reason, "afterok:1.s");
    CHECK_CONTAINS(pbsJob("H", {"Hold_Types = s", "comment = job held, too many failed attempts"}).info.reason,
                   "too many");
    CHECK(!pbsJob("Q", {"estimated.start_time = UNKNOWN"}).info.estStartTime);
}

TEST(aPbsTagIsTheFolderOfTheOwnersOutput) {
    CHECK_EQUAL(pbsJob("Q", {"Output_Path = s:/jobs/ann/0a\n\t1b_2/control/log"}).tag, "0a1b_2");
    CHECK_EQUAL(pbsJob("Q", {"Output_Path = s:/jobs/bob/0a1b/control/log"}).tag, "");
    CHECK_EQUAL(pbsJob("Q", {"queue = R5"}).info.reservationId, "R5.s.example");
}

TEST(pbsSizesCountBytesOrWords) {
    const auto memory = [](const char* size) {
        return pbsHost(fmt::format("resources_available.mem = {}", size)).totalMemory;
    };
    CHECK(memory("12") == Bytes{12} && memory("2kb") == Bytes{2048} && memory("1GB") == Bytes{kGiB});
    CHECK(memory("1kw") == Bytes{8192} && !memory("-1kb") && !memory("9999999pb") && !memory("@other"));
}

TEST(theWorstOfAPbsNodesStatesCounts) {
    const auto stateOf = [](const char* list) { return pbsHost(fmt::format("state = {}", list)).state; };
    for (const char* list : {"free", "job-busy", "job-exclusive,resv-exclusive", "busy", "provisioning", "sleep"})
        CHECK_EQUAL(stateOf(list), HostState::up);
    for (const char* list : {"offline,down", "Stale", "state-unknown, down", "unresolvable"})
        CHECK_EQUAL(stateOf(list), HostState::down);
    for (const char* list : {"job-busy,offline", "maintenance"}) CHECK_EQUAL(stateOf(list), HostState::offline);
}

TEST(onlyTheWordConfirmedGrantsAPbsReservation) {
    CHECK(pbs::parseDecision("Welcome\nR1.s CONFIRMED\n").value().isConfirmed);
    for (const char* answer : {"R1.s UNCONFIRMED", "R1.s DENIED", "R1.s delete, wait period expired"})
        CHECK(!pbs::parseDecision(answer).value().isConfirmed);
    CHECK(!pbs::parseDecision("CONFIRMED") && !pbs::parseSubmission("2026\n1.5\nsee 1.s\n"));
}

TEST(aPbsReservationsVnodesAreCountedByHost) {
    const auto read = [](std::string_view state) {
        const std::string text = fmt::format(
            "Resv ID: R1.s\nReserve_Name = gg_0a\nreserve_state = {}\nAuthorized_Users = +ann@s,-bob,ann\n"
            "resv_nodes = (a[0]:ncpus=2+a[1]:ncpus=1:mem=1kb)+(blade:ncpus=1)+(a[0]:ncpus=1)\n",
            state);
        return pbs::reservationFrom(pbs::parseReservationListing(text).records.at(0), {{"blade", "b"}});
    };
    const SchedulerReservation listed = read("RESV_DEGRADED").value();
    CHECK(listed.tag == "0a" && listed.info.users == Strings{"ann"} && !read("RESV_UNCONFIRMED"));
    CHECK(listed.info.resources == std::vector<HostSlots>{{"a", 4}, {"b", 1}});
}

TEST(aPbsRecordThatCannotBeReadSpoilsNoOther) {
    const auto parsed = pbs::parseJobListing(
        "Job Id: 1.s\n    queue = a\n\nJob Id: ?\n    job_state = F\n\n"
        "Job Id: 2[].s\n    job_state = B\n");
    CHECK(parsed.records.size() == 2 && parsed.unreadable.size() == 1 && !parsed.records[0].has("job_state"));
}

TEST(rawTextInAPbsValueChangesNeitherItsJobsStateNorTheNextJob) {
    const Strings pieces = {"\n",   "\t", "    ", "job_state = F", "Job Id: ", "x", " = ",
                            "\xff", ",",  "\r",   "Resv ID: R1.s"};
    CHECK(forAllTexts(pieces, [](const std::string& text) {
        const std::string output = fmt::format(
            "Job Id: 1.s\n    job_state = R\n    Variable_List = A={}\n\nJob Id: 2.s\n    job_state = Q\n", text);
        pbs::hostsFrom(pbs::parseVnodeListing(output).records, {});
        pbs::parseReservationListing(output);
        const auto jobs = pbs::parseJobListing(output).records;
        return jobs.size() == 2 && jobs[0].text("job_state") == "R" && jobs[1].text("job_state") == "Q";
    }));
}

TEST(aPbsHostsFeaturesAreItsTrueBooleansAndItsStrings) {
    Strings lines;
    for (const char* resource : {"bigmem = True", "broken = False", "cpu = zen,7h12", "arch = linux", "host = n1",
                                 "scratch = 10gb", "ngpus = 2", "speed = 2.5", "note = a b", "shared = @n2"})
        lines.push_back(fmt::format("resources_available.{}", resource));
    CHECK_EQUAL(pbsHost(join(lines, "\n     ")).features, {"bigmem", "cpu=7h12", "cpu=zen"});
}

TEST(aPbsHostsGpusAreItsNgpus) {
    CHECK_EQUAL(pbsHost("resources_available.ngpus = 4\n     resources_assigned.ngpus = 1").gpus, {{"", 4, 1}});
    CHECK_EQUAL(pbsHost("resources_available.ngpus = 4").gpus, {{"", 4}});
    CHECK_EQUAL(pbsHost("resources_available.ngpus = 4\n     resources_available.gpu_type = a100").gpus, {{"a100", 4}});
    CHECK(pbsHost("resources_available.ngpus = 0").gpus.empty());
}

static std::vector<AccessList> pbsAccess(const std::string& kind, const std::string& list, const char* on = "True") {
    return pbs::queueFrom({"q", {{"acl_" + kind + "_enable", on}, {"acl_" + kind + "s", list}}}, "").accessLists;
}

TEST(aPbsAccessListNeverShutsOutAnAccountThatPbsMightAdmit) {
    using Lists = std::vector<AccessList>;
    CHECK(pbsAccess("user", "ann,+bob@*.example,-eve") == Lists{{{"ann", "bob"}, {}, {"eve"}}});
    CHECK(pbsAccess("user", "+,-bob@far,-eve") == Lists{{.deniedUsers = {"eve"}}});
    CHECK(pbsAccess("user", "ann@near,-ann") == Lists{{.allowedUsers = {"ann"}}});
    CHECK(pbsAccess("group", "-guests,staff") == Lists{{.allowedGroups = {"staff"}}});
    CHECK(pbsAccess("user", "ann", "False").empty() && pbsAccess("user", "*@near,ann").empty());
    CHECK(pbsAccess("group", "+,-guests,staff").empty() && pbsAccess("group", "").empty());
}

}  // namespace gridgate::test
