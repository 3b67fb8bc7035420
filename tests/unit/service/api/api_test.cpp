// The API with no front end before it.
#include "support/check.h"
#include "support/rig.h"

namespace gridgate::test {

using api::Operation;
using Invoke = std::function<void(api::Call&)>;

// A way to invoke each operation, on the job `id` where it takes one.
static std::map<Operation, Invoke> everyOperation(const api::Api& api, const std::string& id) {
    const xml::Element job = xml::parse(jobDocument(application()));
    const xml::Element window = xml::parse(reservationDocument("", kNinetyMinutes));
    const auto move = [&](JobAction action) {
        return [&, action](api::Call& call) { api.activities.move(call, action, {id}); };
    };
    const auto list = [&](api::InfoKind kind) {
        return [&, kind](api::Call& call) { api.monitoring.list(call, {kind, api::InfoFormat::Json}); };
    };
    return {
        {Operation::CreateActivity,
         [&, job](api::Call& call) { api.activities.create(call, jsdl::Batch::of(job), ""); }},
        {Operation::Translate, [&, job](api::Call& call) { api.activities.translate(call, jsdl::Batch::of(job)); }},
        {Operation::GetActivityStatuses, [&](api::Call& call) { api.activities.statuses(call, {id}); }},
        {Operation::GetActivityDocuments,
         [&](api::Call& call) { api.activities.documents(call, {id}, [](auto&&...) {}); }},
        {Operation::WaitForActivities, [&](api::Call& call) { api.activities.wait(call, {id}, Seconds(60), [] {}); }},
        {Operation::TerminateActivities, [&](api::Call& call) { api.activities.cancel(call, {id}); }},
        {Operation::DeleteActivities, [&](api::Call& call) { api.activities.remove(call, {id}); }},
        {Operation::RerunActivity, [&](api::Call& call) { api.activities.rerun(call, id, false, ""); }},
        {Operation::HoldActivities, move(JobAction::Hold)},
        {Operation::ReleaseActivities, move(JobAction::Release)},
        {Operation::SuspendActivities, move(JobAction::Suspend)},
        {Operation::ResumeActivities, move(JobAction::Resume)},
        {Operation::YieldActivities, [&](api::Call& call) { api.activities.yield(call, {id}, {}); }},
        {Operation::ReadFile, [&](api::Call& call) { api.files.open(call, id, "a"); }},
        {Operation::ReadOutput, [&](api::Call& call) { api.files.output(call, id, Stream::Output); }},
        {Operation::ReadScript, [&](api::Call& call) { api.files.script(call, id); }},
        {Operation::UploadFile, [&](api::Call& call) { api.files.beginUpload(call, id, {"a"}); }},
        {Operation::DeleteFile, [&](api::Call& call) { api.files.remove(call, id, "a"); }},
        {Operation::CreateReservation, [&, window](api::Call& call) { api.reservations.create(call, window, ""); }},
        {Operation::EstimateStart,
         [&, job](api::Call& call) { api.activities.estimate(call, jsdl::Batch::of(job), ""); }},
        {Operation::GetAvailability, [&, window](api::Call& call) { api.reservations.availability(call, window, {}); }},
        {Operation::ChangeReservation, [&](api::Call& call) { api.reservations.change(call, "r1", {.slots = 2}); }},
        {Operation::CancelReservation, [&](api::Call& call) { api.reservations.cancel(call, "r1", true); }},
        {Operation::GetHostInfo, list(api::InfoKind::hosts)},
        {Operation::GetJobInfo, list(api::InfoKind::jobs)},
        {Operation::GetQueueInfo, list(api::InfoKind::queues)},
        {Operation::GetReservationInfo, list(api::InfoKind::reservations)},
        {Operation::FollowJobs, [&](api::Call& call) { api.following.follow(call, {}, {}); }},
        {Operation::DescribeCaller, [&](api::Call& call) { api.offers.describe(call); }},
        {Operation::GetUsage, [&](api::Call& call) { api.monitoring.usage(call, {}); }},
        {Operation::ExplainActivity, [&](api::Call& call) { api.monitoring.explain(call, id); }},
        {Operation::GetActivityEvents, [&](api::Call& call) { api.monitoring.events(call, id); }},
        {Operation::GetHealth, [&](api::Call& call) { api.monitoring.health(call); }},
        {Operation::GetMetrics, [&](api::Call& call) { api.administration.metrics(call); }},
        {Operation::GetGlue2, [&](api::Call& call) { api.administration.glue2(call, "/"); }},
        {Operation::GetFactoryAttributesDocument, [&](api::Call& call) { api.administration.attributes(call, true); }},
        {Operation::StopAcceptingNewActivities, [&](api::Call& call) { api.administration.setAccepting(call, false); }},
        {Operation::StartAcceptingNewActivities, [&](api::Call& call) { api.administration.setAccepting(call, true); }},
        {Operation::ListBans, [&](api::Call& call) { api.people.bans(call); }},
        {Operation::Ban, [&](api::Call& call) { api.people.ban(call, {"user:bob"}); }},
        {Operation::Unban, [&](api::Call& call) { api.people.unban(call, "user:bob"); }},
        {Operation::ListLeases, [&](api::Call& call) { api.people.leases(call); }},
        {Operation::FreeLease, [&](api::Call& call) { api.people.freeLease(call, "pool1"); }},
        {Operation::BackUp, [&](api::Call& call) { api.administration.backUp(call); }},
        {Operation::Reload, [&](api::Call& call) { api.administration.reload(call); }},
        {Operation::RequestProxy, [&](api::Call& call) { api.people.requestProxy(call); }},
        {Operation::Delegate, [&](api::Call& call) { api.people.delegate(call, {}); }},
        {Operation::GetDelegation, [&](api::Call& call) { api.people.delegation(call); }},
        {Operation::RemoveDelegation, [&](api::Call& call) { api.people.removeDelegation(call); }},
        {Operation::SignIn, [&](api::Call& call) { api.browsing.signIn(call, TicketKind::Link); }},
        {Operation::SignOut, [&](api::Call& call) { api.browsing.signOut(call, "s"); }},
        {Operation::SearchJobs, [&](api::Call& call) { api.browsing.search(call, {}); }},
        {Operation::GetHistory, [&](api::Call& call) { api.browsing.history(call, "day"); }},
        {Operation::OpenDashboard, api::Administration::openDashboard},
        {Operation::IssuePass, [&](api::Call& call) { api.administration.issuePass(call); }},
    };
}

static Json lastAuditLine(const Rig& rig) {
    const std::string text = readFile(rig.settings.log.audit);
    return Json::parse(split(trim(text), "\n").back());
}

TEST(everyOperationRefusesACallerWithoutRightsAndIsAudited) {
    Rig rig;
    rig.settings.log.audit = rig.system.folder / "audit.log";
    rig.restart();
    const std::string id = rig.accept("ann");
    rig.authenticator.caller = {"ann", rig.system.account().name};
    for (int right = 0; right <= static_cast<int>(Right::Suspend); ++right)
        rig.authenticator.caller.withheld[static_cast<Right>(right)] = "you may not";

    const Peer peer{"192.0.2.1"};
    const std::map<Operation, Invoke> operations = everyOperation(rig.service->api, id);
    CHECK_EQUAL(operations.size(), namesOf(Operation{}).size());
    for (const auto& each : operations) {
        std::optional<api::Call> call(std::in_place, rig.service->gate, peer, nameOf(each.first));
        CHECK_FAILS(each.second(*call), NotAuthorized, "not been authenticated");
        call->authenticate({});
        CHECK_FAILS(each.second(*call), Forbidden, "you may not");
        call.reset();

        const Json line = lastAuditLine(rig);
        CHECK(line["Action"] == nameOf(each.first) && line["Identity"] == "ann" && line["Result"] == "you may not");
    }
    CHECK(rig.job(id).subState == SubState::Accepted && rig.service->jobs.size() == 1 &&
          rig.service->drains.now().isAccepting);
}

TEST(anotherPersonsJobIsAnsweredAsAnUnknownOneAndIsNotWaitedFor) {
    Rig rig;
    const std::string id = rig.accept("ann");
    rig.authenticator.caller = {"bob", rig.system.account().name};
    const Peer peer;
    api::Call call(rig.service->gate, peer, "");
    call.authenticate({});

    const api::Api& api = rig.service->api;
    const api::ActivityWait wait = api.activities.wait(call, {id}, Seconds(60), [] {});
    CHECK(wait.isOver());
    for (const api::ActivityAnswers& answers :
         {wait.answers(), api.activities.cancel(call, {id}), api.activities.remove(call, {id}),
          api.activities.move(call, JobAction::Hold, {id})})
        CHECK(!answers.at(0).job && answers.at(0).error.value().kind() == ErrorKind::UnknownActivity);
    CHECK_FAILS(api.activities.wait(call, {id}, api::kLongestWait + Seconds(1), [] {}), Invalid, "at most");
    CHECK_FAILS(api.activities.yield(call, {id}, {api::kLongestGrace + Seconds(1)}), Invalid, "at most");
    CHECK_FAILS(api.files.script(call, id), UnknownActivity, id);
    CHECK_FAILS(api.files.archive(call, id, ""), UnknownActivity, id);
    CHECK_FAILS(api.files.remove(call, id, "a"), UnknownActivity, id);
    CHECK(rig.job(id).subState == SubState::Accepted);
}

TEST(aCallerIsOfferedOnlyTheQueuesWhoseAccessListsTheyPass) {
    Rig rig;
    const Account account = rig.system.account();
    const std::string group = account.groups.at(0);
    const std::pair<std::string, std::vector<AccessList>> queues[] = {
        {"open", {}},
        {"by-name", {{.allowedUsers = {"other", account.name}}}},
        {"by-group", {{.allowedUsers = {"other"}, .allowedGroups = {group}}}},
        {"not-named", {{.allowedUsers = {"other"}}}},
        {"denied", {{.allowedGroups = {group}, .deniedUsers = {account.name}}}},
        {"fails-second", {{.allowedUsers = {account.name}}, {.deniedGroups = {group}}}},
    };
    for (const auto& [name, lists] : queues) {
        QueueInfo& queue = rig.backend.queueList.emplace_back();
        queue.queueName = name;
        queue.accessLists = lists;
    }
    rig.pollCluster();
    rig.authenticator.caller = {"ann", account.name};
    const Peer peer;
    api::Call call(rig.service->gate, peer, "");
    call.authenticate({});
    CHECK_EQUAL(rig.service->api.offers.describe(call).queues, {"open", "by-name", "by-group"});
}

}  // namespace gridgate::test
