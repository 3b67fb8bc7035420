#include "backends/pbs/backend.h"

#include "backends/pbs/cluster_parser.h"
#include "backends/pbs/ids.h"
#include "backends/pbs/job_parser.h"
#include "backends/pbs/reservation_command.h"
#include "model/error.h"

namespace gridgate::pbs {
namespace {

CommandProfile pbsProfile() {
    return {
        .tryAgain = {{"'s per-user limit", Scope::Account, kNoRoom},
                     {"'s per-group limit", Scope::Account, kNoRoom},
                     {"'s per-project limit", Scope::Account, kNoRoom},
                     {"maximum number of jobs for user", Scope::Account, kNoRoom},
                     {"maximum number of jobs already in queue", Scope::Queue, kNoRoom},
                     {"maximum number of jobs", Scope::Scheduler, kNoRoom},
                     {"Queue is not enabled", Scope::Queue},
                     {"No Password Entry", Scope::Account},
                     {"cannot connect to server"},
                     {"Couldn't connect to cluster"}},
        .inDoubt = {"end of file", "protocol error", "premature end of message", "communication failure", "timed out"}};
}

}  // namespace

PbsBackend::PbsBackend(const Settings& settings, System& system)
    : CommandBackend(settings, system, pbsProfile()), settings_(settings), system_(system), translator_(settings) {}

// The product comes first, since Torque also lacks some of the commands.
Status PbsBackend::checkSetup() const {
    const Reply reply = run({{"qstat", "--version"}});
    const Product product = parseProduct(reply.out + "\n" + reply.err);
    if (product == Product::Torque) return {Verdict::Refused, std::string(kNotTorque)};
    Status programs = CommandBackend::checkSetup();
    if (!programs.done() || product == Product::Pbs) return programs;
    return {Verdict::Refused,
            "this qstat does not seem to be PBS's; set bin_dir. Asked for its version, " + wordsOf(reply, "qstat")};
}

std::string PbsBackend::jobKey(const std::string& nativeId) const {
    return lowerCase(nativeId.substr(0, nativeId.find('.', nativeId.find('.') + 1)));
}

bool PbsBackend::mayBeJobId(std::string_view text) const {
    return isJobId(text) && (parseNumber(withoutServer(text)) || indexIn(text));
}

std::string PbsBackend::taskId(const std::string& array, int64_t task) const {
    return fmt::format("{}[{}]{}", array.substr(0, array.find_first_of("[.")), task,
                       array.substr(withoutServer(array).size()));
}

// qhold and qrls refuse a subjob.
bool PbsBackend::canHold(const std::string& nativeId) const {
    return !indexIn(nativeId);
}

// Without -f, qsub leaves a process behind that submits later jobs for it.
Invocation PbsBackend::submitCommand(const Submission& submission) const {
    return withFile({"qsub", "-f"}, submission.launch.paths.script(), submission.script, "-");
}

std::optional<std::string> PbsBackend::submittedId(const Reply& reply) const {
    return parseSubmission(reply.out);
}

Status PbsBackend::sendControl(JobAction action, const std::string& account, const Strings& nativeIds) {
    static const std::map<JobAction, Strings> commands = {{JobAction::Cancel, {"qdel"}},
                                                          {JobAction::Hold, {"qhold", "-h", "u"}},
                                                          {JobAction::Release, {"qrls", "-h", "u"}},
                                                          {JobAction::Suspend, {"qsig", "-s", "suspend"}},
                                                          {JobAction::Resume, {"qsig", "-s", "resume"}}};
    if (!std::ranges::all_of(nativeIds, isJobId)) return {Verdict::Refused, "that is not the id of a PBS job"};
    if (action == JobAction::Requeue) return requeue(nativeIds);
    if (action == JobAction::Clear) return clear(nativeIds);
    if (action == JobAction::Release) {
        if (Status cleared = clearOwnHolds(nativeIds); !cleared.done()) return cleared;
    }
    Strings command = commands.at(action);
    command.insert(command.end(), nativeIds.begin(), nativeIds.end());
    const bool forOperators = capabilities().operatorActions.contains(action);
    const Reply reply = run({.arguments = command, .account = forOperators ? "" : account});
    if (reply.verdict != Verdict::Refused || nativeIds.size() > 1) return Status(reply);
    // A command that fails for one job has still moved the others, and each is then asked for again.
    const bool hasGone = reply.mentions("Unknown Job Id") || reply.mentions("Job has finished");
    const bool movedAlready =
        forOperators ? isInPhase(nativeIds.front(), action == JobAction::Suspend ? Phase::Suspended : Phase::Running)
                     : action == JobAction::Cancel && hasGone;
    return movedAlready ? Status{} : Status(reply);
}

std::map<std::string, int64_t> PbsBackend::cpusReservedIn(const Interval& window) {
    std::map<std::string, int64_t> cpus;
    for (const auto& [info, tag] : listReservations()) {
        if (isOver(info.state) || info.startTime >= window.end || info.endTime <= window.start) continue;
        for (const HostSlots& part : info.resources) cpus[part.hostName] += part.slots.value_or(0);
    }
    return cpus;
}

Result<std::string> PbsBackend::makeReservation(const ReservationOrder& order) {
    std::map<std::string, int64_t> taken;
    if (needsChosenHosts(order)) {
        if (!order.hosts) return Status{Verdict::TryAgain, "PBS has not listed its nodes yet"};
        try {
            taken = cpusReservedIn(order.window);
        } catch (const Error& error) {
            return Status{Verdict::TryAgain, error.what()};
        }
    }
    const std::optional<Strings> command = reservationCommand(order, settings_, taken);
    if (!command) return Status{Verdict::Refused, "the suitable hosts have too few CPUs that are not reserved then"};
    const Reply reply = run({.arguments = *command, .environment = {{"TZ", "UTC"}}});
    const std::optional<Decision> decision = parseDecision(reply.out);
    if (!decision) return idOrFailure(std::nullopt, reply, "pbs_rsub");
    if (decision->isConfirmed) return decision->id;

    // The server should have deleted it, but a request that stayed could still be confirmed.
    const Status removed = removeReservation(decision->id);
    if (decision->isDenied) return Status{Verdict::Refused, "PBS denied it, so the CPUs are not free at that time"};
    const std::string undecided = fmt::format("PBS's scheduler did not decide on {} within {} (pbs.reservation_wait)",
                                              decision->id, readable(timeToDecide(settings_)));
    if (removed.done()) return Status{Verdict::TryAgain, undecided + ", so the request was withdrawn"};
    return Status{Verdict::Unknown, fmt::format("{}, and it could not be withdrawn: {}", undecided, removed.reason)};
}

Status PbsBackend::verdictOnChange(const Reply& reply) const {
    if (!reply.done() || !contains(reply.out, " DENIED")) return Status(reply);
    return {Verdict::Refused, "PBS denied it, so the CPUs are not free at that time"};
}

Status PbsBackend::removeReservation(const std::string& nativeId) {
    const Reply reply = run({{"pbs_rdel", nativeId}});
    return reply.mentions("Unknown Reservation Id") ? Status{} : Status(reply);
}

}  // namespace gridgate::pbs
