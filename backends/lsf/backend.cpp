#include "backends/lsf/backend.h"

#include "backends/lsf/host_parser.h"
#include "backends/lsf/job_parser.h"
#include "backends/lsf/queue_parser.h"
#include "backends/lsf/reservation_command.h"
#include "backends/lsf/reservation_parser.h"
#include "model/error.h"
#include "system/log.h"

namespace gridgate::lsf {
namespace {

Habits lsfHabits() {
    return {.environment = {{"LSB_NTRIES", "1"}},  // or a command waits for ever for LSF to come back
            .tryAgain = {"LSF is down", "cannot connect to LSF", "LIM is down", "cannot locate master LIM", "try later",
                         "threshold reached"},
            .inDoubt = {"not responding", "timed out", "time out", "sending/receiving a message"}};
}

// LSF says on standard error that there is nothing to list.
std::string bothStreams(const Reply& reply) {
    return reply.out + "\n" + reply.err;
}

}  // namespace

LsfBackend::LsfBackend(const Settings& settings, System& system)
    : CommandBackend(settings, system, lsfHabits()), settings_(settings), system_(system), translator_(settings) {}

// bsub reads #BSUB lines only from its standard input. At some sites it refuses with status 0.
Invocation LsfBackend::submitCommand(const Submission& submission) const {
    return {.arguments = {"bsub"}, .input = submission.script, .failsWith = {"Job not submitted"}};
}

std::optional<std::string> LsfBackend::submittedId(const Reply& reply) const {
    return parseSubmission(bothStreams(reply));
}

Status LsfBackend::sendControl(JobAction action, const std::string& account, const Strings& nativeIds) {
    static const std::map<JobAction, std::string> programs = {{JobAction::Cancel, "bkill"},
                                                              {JobAction::Hold, "bstop"},
                                                              {JobAction::Release, "bresume"},
                                                              {JobAction::Suspend, "bstop"},
                                                              {JobAction::Resume, "bresume"}};
    Strings command = {programs.at(action)};
    for (const std::string& id : nativeIds) {
        if (!isJobId(id)) return {Verdict::Refused, fmt::format("\"{}\" is not the id of an LSF job", excerpt(id))};
        command.push_back(id);
    }
    const Reply reply = run({.arguments = command, .account = account});
    const bool isGone = nativeIds.size() == 1 && reply.mentions("has already finished");
    return action == JobAction::Cancel && isGone ? Status{} : Status(reply);
}

Backend::Jobs LsfBackend::listTagged(const std::string& account) {
    bool lacksRsvid = false;
    const auto listWith = [&](bool rsvid) {
        return list({{"bjobs", "-a", "-X", "-u", account, "-o", jobFields(rsvid), "-json"}}, [&](const Reply& reply) {
            Parsed<SchedulerJob> parsed = parseJobs(bothStreams(reply), calendar());
            lacksRsvid =
                rsvid && reply.verdict == Verdict::Refused && parsed.records.empty() && reply.mentions("rsvid");
            return parsed;
        });
    };
    try {
        return listWith(bjobsHasRsvid_);
    } catch (const Error& error) {
        if (!lacksRsvid) throw;
        log::warning("jobs from outside gridgate will have no ReservationID: {}", error.what());
    }
    bjobsHasRsvid_ = false;
    return listWith(false);
}

// Without -w or -l names are cut short, and without -X a group may stand for its hosts.
std::vector<HostInfo> LsfBackend::listHosts() {
    const auto table = [](const Reply& reply) { return Parsed<Fields>{hostTable(reply.out)}; };
    std::vector<HostInfo> hosts =
        list({{"bhosts", "-w", "-X"}}, [](const Reply& reply) { return parseHosts(reply.out); });
    addSizes(list({{"lshosts", "-w"}}, table), settings_.lsf, hosts);
    addLoads(list({{"lsload", "-l"}}, table), hosts);
    addSchedulingLoads(list({{"bhosts", "-l"}}, [](const Reply& reply) { return parseSchedulingLoads(reply.out); }),
                       hosts);
    addQueues(listQueues(), hosts);
    return hosts;
}

std::vector<QueueInfo> LsfBackend::listQueues() {
    return list({{"bqueues", "-l"}}, [](const Reply& reply) { return parseQueues(reply.out); });
}

Backend::Reservations LsfBackend::listReservations() {
    return list({{"brsvs", "-w"}},
                [&](const Reply& reply) { return parseReservations(bothStreams(reply), calendar()); });
}

Result<std::string> LsfBackend::makeReservation(const ReservationOrder& order) {
    const Reply reply = run({reservationCommand(order, settings_.lsf, zone())});
    return idOrFailure(parseNewReservation(bothStreams(reply)), reply, "brsvadd");
}

Status LsfBackend::removeReservation(const std::string& nativeId) {
    return run({{"brsvdel", nativeId}});
}

}  // namespace gridgate::lsf
