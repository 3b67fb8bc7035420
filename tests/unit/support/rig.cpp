#include "support/rig.h"

#include "system/accounts.h"

namespace gridgate::test {

SchedulerJob& ScriptedBackend::enqueue(const std::string& tag) {
    SchedulerJob& job = jobs.emplace_back(SchedulerJob{.tag = tag, .phase = Phase::Queued});
    job.info.jobId = std::to_string(++lastId_);
    job.info.jobStatus = JobStatus::Pending;
    return job;
}

Status ScriptedBackend::answer(const std::function<void()>& effect) {
    const Answer next = !answers.empty() ? answers.front() : isDown ? Answer{Verdict::TryAgain, false} : Answer{};
    if (!answers.empty()) answers.pop_front();
    if (next.takesEffect) effect();
    if (next.crashes) throw Crash{};
    return {next.verdict, "the scheduler's words", next.scope, next.isLackOfRoom};
}

Result<std::string> ScriptedBackend::submit(const Submission& submission) {
    const Launch& launch = launches.emplace_back(submission.launch);
    const std::string id = std::to_string(lastId_ + 1);
    const Status status = answer([&] {
        for (int64_t task = 1; task <= std::max<int64_t>(std::ssize(launch.tasks), 1); ++task)
            enqueue(activityOfTask(launch.id, task));
    });
    return status.done() ? Result(id) : Result<std::string>(status);
}

std::vector<Status> ScriptedBackend::control(JobAction action, const std::vector<JobHandle>& handles) {
    for (const JobHandle& handle : handles) controls.push_back(join({nameOf(action), handle.nativeId}, " "));
    std::vector<Status> results(handles.size(), controlAnswer);
    return results;
}

Status ScriptedBackend::closeHost(const HostHandle& host, const std::string& note) {
    controls.push_back("Close " + host.name);
    return answer([&] {
        HostInfo& closed = *std::ranges::find(hostList, host.name, &HostInfo::hostName);
        closed.state = HostState::offline;
        closed.reason = note;
    });
}

Status ScriptedBackend::reopenHost(const HostHandle& host) {
    controls.push_back("Reopen " + host.name);
    return answer([&] { std::ranges::find(hostList, host.name, &HostInfo::hostName)->state = HostState::up; });
}

Result<ReservationInfo> ScriptedBackend::reserve(const ReservationOrder& order) {
    orders.push_back(order);
    ReservationInfo info;
    info.reservationName = ability().canRemake ? order.tag : fmt::format("r{}", orders.size());
    if (countsReservedSlots) info.resources = {{"n1", order.slots}};
    info.startTime = order.window.start;
    info.endTime = order.window.end;
    info.owner = order.account.name;
    const Status status = answer([&] { reservationList.push_back({info}); });
    return status.done() ? Result(info) : Result<ReservationInfo>(status);
}

Status ScriptedBackend::alter(const Alteration& alteration) {
    return answer([&] {
        for (SchedulerReservation& each : reservationList) {
            if (each.info.reservationName != alteration.present.reservationName) continue;
            each.info.startTime = alteration.order.window.start;
            each.info.endTime = alteration.order.window.end;
            if (!std::exchange(failsToResize, false)) each.info.resources = {{"n1", alteration.order.slots}};
        }
    });
}

Status ScriptedBackend::unreserve(const std::string& nativeId) {
    return answer([&] {
        std::erase_if(reservationList, [&](const auto& each) { return each.info.reservationName == nativeId; });
    });
}

void pollOnce(Service& service) {
    service.canceller.task().runNow();
    service.cluster.pollJobsNow();
    service.concluder.task().runNow();
    service.canceller.task().runNow();
}

Rig::Rig() {
    settings.jobsDir = system.folder / "jobs";
    restart();
}

void Rig::restart() {
    service.reset();
    system.advance(Milliseconds(1));
    store.reset();
    store = openStore(system.folder / "state.db", "scripted");
    service = std::make_unique<Service>(settings, system, backend, *store, authenticator);
}

std::string Rig::accept(const std::string& owner, const std::string& extensions) {
    return service->intake
        .accept({owner, system.account().name}, xml::parse(jobDocument(application() + extensions)), "")
        ->id;
}

std::string Rig::submitted() {
    std::string id = accept();
    dispatch();
    return id;
}

bool Rig::wrapperStarts(const std::string& id, const std::string& nativeId) {
    const Path control = JobPaths{job(id).folder}.control();
    if (!system.makeLink(control / "claim", nativeId)) return false;
    system.write(control / "started", formatTime(toTime(system.now())));
    return true;
}

void Rig::wrapperEnds(const std::string& id, int status, std::string_view signal) {
    system.write(JobPaths{job(id).folder}.control() / "ended", fmt::format("status={}\nsignal={}\n", status, signal));
}

ReservationInfo Rig::reserve(std::string_view resources, std::string_view window, const std::string& key) const {
    return service->reservations.create({"ann", ownAccount().name}, xml::parse(reservationDocument(resources, window)),
                                        key);
}

}  // namespace gridgate::test
