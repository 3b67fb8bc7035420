// Searching among jobs, the site's history, and browsers' tickets.
#include "support/health_rig.h"

namespace gridgate::test {

static SearchResult search(const Rig& rig, const SearchQuery& query, const Caller& viewer = Caller::theService()) {
    return rig.service->finder.find(query, viewer);
}

static Strings idsIn(const SearchResult& result) {
    Strings ids;
    for (const JobInfo& job : result.listing.records) ids.push_back(job.activityId);
    return ids;
}

static std::string acceptMembers(const Rig& rig, int members) {
    const std::string loop = fmt::format("<s:LoopInteger start='1' end='{}'/>", members);
    const xml::Element sweep =
        xml::parse(sweepDocument(application("<p:Argument>N</p:Argument>"), "//p:Argument", loop));
    return rig.service->intake.accept({"ann", ownAccount().name}, sweep, "")->id;
}

TEST(aSearchFiltersSortsAndPagesOnlyWhatItsViewerMaySee) {
    HealthRig rig;
    const std::string running = rig.add(Phase::Running);
    const std::string queued = rig.add(Phase::Queued, "", "bob");
    const std::string ended = rig.accept();
    const std::string later = rig.accept("ann", "<x:AfterAny>" + running + "</x:AfterAny>");
    rig.service->control.cancel({ended}, "");
    rig.pass();

    CHECK_EQUAL(idsIn(search(rig, {})), {later, ended, queued, running});
    CHECK_EQUAL(idsIn(search(rig, {.isAscending = true, .offset = 1, .limit = 2})), {queued, ended});
    CHECK_EQUAL(idsIn(search(rig, {.sort = "state", .isAscending = true})), {later, ended, queued, running});
    CHECK_EQUAL(idsIn(search(rig, {.text = "Waiting"})), {later, queued});
    CHECK_EQUAL(idsIn(search(rig, {.text = "Waiting in the queue"})), {queued});
    CHECK_EQUAL(idsIn(search(rig, {.text = "waiting for dependency"})), {later});
    CHECK_EQUAL(search(rig, {.text = "\"running\""}).total, 0);
    CHECK_EQUAL(idsIn(search(rig, {.text = "cancelled"})), {ended});
    CHECK_EQUAL(idsIn(search(rig, {.text = "N1 running"})), {running});
    CHECK_EQUAL(idsIn(search(rig, {.dependsOn = running, .isAscending = true})), {later});
    for (const char* text : {"sequence", "%", "\"\\", "\xff"}) CHECK_EQUAL(search(rig, {.text = text}).total, 0);

    const SearchResult bobs = search(rig, {}, {.identity = "bob"});
    CHECK(idsIn(bobs) == Strings{queued} && bobs.total == 1 && bobs.counts.running == 0 && bobs.counts.waiting == 1);
    CHECK_EQUAL(search(rig, {.text = running}, {.identity = "bob"}).total, 0);
    CHECK_FAILS(search(rig, {.sort = "size"}), Invalid, "use one of: Submitted");
    CHECK_FAILS(search(rig, {.limit = 1001}), Invalid, "from 0 to 1000");
}

TEST(aSearchByDiagnosisFindsAsManyAsTheHealthSummaryEvenOnDisk) {
    HealthRig rig;
    rig.settings.limits.backlogInMemory = 8;
    rig.settings.limits.maxSubmitted = 3;
    rig.restart();
    const std::string sweep = acceptMembers(rig, 190);
    rig.dispatch();
    rig.pass();
    CHECK(rig.service->jobs.unfinished().size() < 190);

    const HealthSummary health = rig.service->reporter.summary(Caller::theService());
    CHECK_EQUAL(health.unfinished, 190);
    for (const JobGroup& group : health.groups) {
        const SearchResult found = search(rig, {.diagnoses = {group.diagnosis}, .limit = 1000});
        CHECK(found.isTotalExact && found.total == group.count && std::ssize(found.listing.records) == group.count);
    }
    const SearchResult waiting = search(rig, {.text = "waiting", .offset = 180});
    CHECK(waiting.total == 190 && waiting.counts.waiting == 190 && waiting.listing.records.size() == 10);
    CHECK_EQUAL(search(rig, {.filter = {.sweeps = {sweep}}}).total, 190);
}

TEST(theHistoryAveragesLevelsAddsEndingsAndOutlastsARestart) {
    HealthRig rig;
    for (const int64_t used : {1, 3}) {
        rig.backend.hostList[0].usedCpuCount = used;
        rig.pass(Seconds(60));
        rig.service->control.cancel({rig.accept()}, "");
        rig.service->history.task().runNow();
    }
    rig.restart();
    CHECK_EQUAL(rig.service->history.over("hour").points.size(), 2);
    const HistoryPoint point = rig.service->history.over("week").points.at(0);
    CHECK(point.usedCpus == 2 && point.cpus == 8 && point.cancelled == 2 && point.failed == 0);
    CHECK_EQUAL(rig.store->usageTotals({}, Caller::theService()).at(0).jobs, 2);
    CHECK(rig.store->usageTotals({}, {.identity = "bob"}).empty());
    CHECK_FAILS(rig.service->history.over("year"), Invalid, "use hour, day or week");

    rig.pass(std::chrono::days(9));
    rig.service->history.task().runNow();
    CHECK_EQUAL(rig.store->loadHistory().size(), 1);
}

TEST(theHistoryStoresTheLastReadingOfEachMinute) {
    HealthRig rig;
    const auto read = [&](int64_t used, Seconds later) {
        rig.backend.hostList[0].usedCpuCount = used;
        rig.pass(later);
        rig.service->history.task().runNow();
    };
    const auto stored = [&] {
        std::vector<double> used;
        for (const HistoryPoint& each : rig.store->loadHistory()) used.push_back(each.usedCpus.value());
        return used;
    };
    read(1, Seconds(60) - rig.system.time().time_since_epoch() % Seconds(60));
    read(2, Seconds(40));
    read(3, Seconds(30));
    read(4, Seconds(30));
    CHECK(stored() == std::vector<double>({2, 3}));
    rig.service->history.flush();
    CHECK(stored() == std::vector<double>({2, 4}));
}

TEST(aLinkServesOnceASessionExpiresAndTheStoreHasNeither) {
    Rig rig;
    const Proof proof{"\x30\x82", {{"ann", "secret\xff"}}};
    const std::string link = rig.service->tickets.issue(TicketKind::Link, "ann", proof).text;
    const std::string session = rig.service->tickets.issue(TicketKind::Session, "ann", proof).text;
    const std::string stored =
        join(Saboteur(rig.system.folder / "state.db").database->run("SELECT id || sealed FROM tickets"), "");
    CHECK(!contains(stored, link) && !contains(stored, session) && !contains(stored, "secret"));

    rig.restart();
    Tickets& tickets = rig.service->tickets;
    CHECK_FAILS(tickets.redeem(TicketKind::Session, link), NotAuthorized, "has ended");
    CHECK_EQUAL(tickets.redeem(TicketKind::Link, link).certificates, proof.certificates);
    CHECK_FAILS(tickets.redeem(TicketKind::Link, link), NotAuthorized, "has been used");
    CHECK(tickets.redeem(TicketKind::Session, session).secrets.at(0).text == "secret\xff");
    rig.system.advance(std::chrono::hours(12));
    CHECK_FAILS(tickets.redeem(TicketKind::Session, session), NotAuthorized, "has ended");
}

}  // namespace gridgate::test
