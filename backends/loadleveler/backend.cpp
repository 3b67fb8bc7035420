#include "backends/loadleveler/backend.h"

#include "backends/command/equipment.h"
#include "backends/loadleveler/cluster_parser.h"
#include "backends/loadleveler/reservation_command.h"
#include "model/error.h"
#include "system/log.h"

namespace gridgate::loadleveler {
namespace {

constexpr size_t kMostStepsInALongListing = 100;

CommandProfile loadLevelerProfile() {
    return {.environment = {{"LOADL_STATUS_LEVEL", "machine"}},  // version 5.1 prints only a summary without it
            .tryAgain = {{"cannot connect"}, {"unable to connect"}, {"could not connect"}, {"connection refused"}},
            .inDoubt = {"timed out"},
            .refusesRoot = true};
}

Strings withAll(Strings command, const Strings& more) {
    command.insert(command.end(), more.begin(), more.end());
    return command;
}

// The job's name comes last, since it may hold the separator.
Strings stepCodes(bool onlyConfirmed) {
    const Strings confirmed = {"%id", "%o", "%st", "%c", "%dq", "%dd", "%h", "%cc", "%jt"};
    return withAll(confirmed, onlyConfirmed ? Strings{"%jn"} : Strings{"%R", "%dc", "%sn", "%jn"});
}

// Sites differ in the stream on which they say that there is nothing to list.
std::string bothStreams(const Reply& reply) {
    return reply.out + "\n" + reply.err;
}

bool isNeedsStep(const Step& step) {
    return step.name.starts_with(kNeedsPrefix);
}

std::string detailsKey(const Step& step) {
    const JobInfo& info = step.job.info;
    return fmt::format("{} {}", info.jobId, info.startTime ? formatTime(*info.startTime) : "");
}

void mergeDetails(const Step& details, Step& step) {
    const JobInfo& more = details.job.info;
    JobInfo& info = step.job.info;
    step.name = details.name;
    step.job.tag = details.job.tag;
    step.job.isOutsider = details.job.isOutsider;
    step.job.wallTime = details.job.wallTime;
    info.description = more.description;
    if (info.reservationId.empty()) info.reservationId = more.reservationId;
    if (!info.startTime || !more.startTime) return;
    info.startTime = more.startTime;  // to the second
    if (!more.executionHosts.empty()) info.executionHosts = more.executionHosts;
    if (step.job.wallTime && step.job.phase != Phase::Ended) info.estEndTime = *info.startTime + *step.job.wallTime;
}

Backend::Jobs jobsOf(std::vector<Step> steps) {
    Backend::Jobs jobs;
    for (Step& step : steps) {
        if (!isNeedsStep(step)) jobs.push_back(std::move(step.job));
    }
    return jobs;
}

}  // namespace

LoadLevelerBackend::LoadLevelerBackend(const Settings& settings, System& system)
    : CommandBackend(settings, system, loadLevelerProfile()),
      settings_(settings),
      system_(system),
      translator_(settings) {}

bool LoadLevelerBackend::mayBeJobId(std::string_view text) const {
    return isStepId(text);
}

Invocation LoadLevelerBackend::submitCommand(const Submission& submission) const {
    Invocation invocation = withFile({"llsubmit"}, submission.launch.paths.script(), submission.script, "-");
    const std::string& reservation = submission.launch.request.reservation;
    if (!reservation.empty()) invocation.environment["LL_RES_ID"] = reservation;
    return invocation;
}

std::optional<std::string> LoadLevelerBackend::submittedId(const Reply& reply) const {
    const std::optional<std::string> id = parseSubmission(bothStreams(reply));
    return id && !llqPrintsDomains_ ? stepKey(*id) : id;  // as llq will spell it
}

// llsubmit names the job, whose only step is number 0.
std::optional<std::string> LoadLevelerBackend::idFromWord(const std::string& word) const {
    const std::string id = isStepId(word) ? word : word + ".0";
    if (!isStepId(id)) return std::nullopt;
    return llqPrintsDomains_ ? id : stepKey(id);
}

// No command tells who the administrators are, or who may reserve.
std::optional<Status> LoadLevelerBackend::checkRight(OperatorRight right) {
    using enum OperatorRight;
    return isAmong(right, std::array{Reserve, Suspend, CloseHosts}) ? std::nullopt : std::optional(Status{});
}

Status LoadLevelerBackend::sendControl(JobAction action, const std::string& account, const Strings& nativeIds) {
    static const std::map<JobAction, Strings> commands = {{JobAction::Cancel, {"llcancel"}},
                                                          {JobAction::Hold, {"llhold"}},
                                                          {JobAction::Release, {"llhold", "-r"}},
                                                          {JobAction::Suspend, {"llpreempt"}},
                                                          {JobAction::Resume, {"llpreempt", "-r"}}};
    if (action == JobAction::Requeue) return requeue(nativeIds);
    if (action == JobAction::Release) {
        if (Status check = checkNoSystemHold(nativeIds); !check.done()) return check;
    }
    const bool forOperators = capabilities().operatorActions.contains(action);
    return run({.arguments = withAll(commands.at(action), nativeIds), .account = forOperators ? "" : account});
}

Result<std::vector<Step>> LoadLevelerBackend::statesOf(const Strings& nativeIds) const {
    static const Strings codes = {"%id", "%st"};
    const Reply listing = run({withAll(withAll({"llq", "-r"}, codes), nativeIds)});
    Parsed<Step> listed = parseSteps(bothStreams(listing), codes, zone());
    if (listed.records.empty() && !listed.saysEmpty) return Status{Verdict::TryAgain, wordsOf(listing, "llq")};
    return std::move(listed.records);
}

// An administrator's llhold -r lifts a system hold first, and the job's account may be one.
Status LoadLevelerBackend::checkNoSystemHold(const Strings& nativeIds) const {
    const Result<std::vector<Step>> listed = statesOf(nativeIds);
    for (const Step& step : listed.value) {
        if (isAmong(step.job.info.nativeState, words("S HS")))
            return {Verdict::Refused, "it is in a system hold, which an administrator must release"};
    }
    return {listed.verdict, listed.reason};
}

// llpreempt is only for steps that are on a machine, and its exit code may not tell when one is not.
Status LoadLevelerBackend::requeue(const Strings& nativeIds) const {
    static const Strings needOnlyAHold = words("I D NQ H S HS V VP X XP");
    const Result<std::vector<Step>> listed = statesOf(nativeIds);
    if (!listed.done()) return {listed.verdict, listed.reason};
    Strings waiting;
    Strings started;
    for (const std::string& id : nativeIds) {
        const auto step = std::ranges::find_if(
            listed.value, [&](const Step& each) { return stepKey(each.job.info.jobId) == stepKey(id); });
        if (step == listed.value.end() || step->job.phase == Phase::Ended)
            return {Verdict::Refused, "the step has ended"};
        (isAmong(step->job.info.nativeState, needOnlyAHold) ? waiting : started).push_back(id);
    }
    const Status held = waiting.empty() ? Status{} : Status(run({withAll({"llhold"}, waiting)}));
    return !held.done() || started.empty() ? held : Status(run({withAll({"llpreempt", "-m", "uh"}, started)}));
}

// Without "startd", the machine's schedd would stop taking jobs too.
Status LoadLevelerBackend::tellStartd(const std::string& keyword, const HostHandle& host) const {
    if (!madeOf(host.name, "._-") || host.name.starts_with('-'))
        return {Verdict::Refused, fmt::format("\"{}\" is not the name of a machine", excerpt(host.name))};
    return run({{"llctl", "-h", host.name, keyword, "startd"}});
}

// A version that does not know one of the unconfirmed codes may refuse the whole command.
std::vector<Step> LoadLevelerBackend::listSteps() {
    bool refused = false;
    const auto listWith = [&](const Strings& codes) {
        return list({withAll({"llq", "-r"}, codes)}, [&](const Reply& reply) {
            refused = reply.verdict == Verdict::Refused;
            return parseSteps(bothStreams(reply), codes, zone());
        });
    };
    try {
        return listWith(stepCodes(onlyConfirmedCodes_));
    } catch (const Error&) {
        if (!refused || onlyConfirmedCodes_) throw;
    }
    std::vector<Step> steps = listWith(stepCodes(true));
    try {
        return listWith(stepCodes(false));  // the first refusal may have been a passing one
    } catch (const Error& error) {
        if (!refused) throw;
        log::warning("llq takes only its older format codes, so llq -l will be run once for each step: {}",
                     error.what());
        onlyConfirmedCodes_ = true;
        return steps;
    }
}

// The long listing is costly, so a step is in it once for each start: a parallel one for its hosts after the first,
// and one of ours for its wall clock limit. So is any step whose name the short listing does not give.
void LoadLevelerBackend::addDetails(std::vector<Step>& steps) {
    std::map<std::string, Step> known;
    Strings wanted;
    for (const Step& step : steps) {
        const bool needed = step.name.empty() || (step.job.info.startTime && (step.parallel || !step.job.tag.empty()));
        if (auto kept = details_.extract(detailsKey(step))) {
            known.insert(std::move(kept));
        } else if (needed && step.job.phase != Phase::Ended && wanted.size() < kMostStepsInALongListing) {
            wanted.push_back(step.job.info.jobId);
        }
    }
    details_ = std::move(known);
    std::map<std::string, Step> fresh;
    if (!wanted.empty()) {
        // The poll stands without it; some sites even fail it for a step that has just gone.
        for (Step& step : parseLongSteps(run({withAll({"llq", "-l"}, wanted)}).out, zone()).records) {
            fresh[stepKey(step.job.info.jobId)] = step;
        }
    }
    for (Step& step : steps) {
        const std::string key = detailsKey(step);
        if (const auto found = fresh.find(stepKey(step.job.info.jobId)); found != fresh.end())
            details_[key] = found->second;
        if (const auto found = details_.find(key); found != details_.end()) mergeDetails(found->second, step);
    }
}

void LoadLevelerBackend::cancelNeedsSteps(const std::vector<Step>& steps) {
    Strings ids;
    for (const Step& step : steps) {
        const bool ours = step.job.info.ownerName == system_.asOperator().account().name;
        if (isNeedsStep(step) && ours && step.job.phase != Phase::Ended) ids.push_back(step.job.info.jobId);
    }
    if (!ids.empty()) run({withAll({"llcancel"}, ids)});
}

Backend::Jobs LoadLevelerBackend::listJobs() {
    const Lock lock(pollMutex_);
    std::vector<Step> steps = listSteps();
    if (!steps.empty()) llqPrintsDomains_ = stepKey(steps.back().job.info.jobId) != steps.back().job.info.jobId;
    addDetails(steps);
    // Those that a crash or an outage left behind.
    if (reservingMutex_.tryLock()) {
        const Lock idle(reservingMutex_, std::adopt_lock);
        cancelNeedsSteps(steps);
    }
    return jobsOf(std::move(steps));
}

Backend::Jobs LoadLevelerBackend::listOwn(const std::string& account, const Strings& nativeIds) {
    return jobsOf(list(runAs(account, {withAll({"llq", "-l"}, nativeIds.empty() ? Strings{"-u", account} : nativeIds)}),
                       [&](const Reply& reply) { return parseLongSteps(bothStreams(reply), zone()); }));
}

std::vector<HostInfo> LoadLevelerBackend::listHosts() {
    std::vector<HostInfo> hosts = list({withAll({"llstatus", "-r"}, machineCodes())}, [&](const Reply& reply) {
        return parseMachines(reply.out, settings_.loadLeveler);
    });
    addConsumables(run({{"llstatus", "-R"}}).out, hosts);
    for (HostInfo& host : hosts) {
        const auto gpus =
            std::ranges::find(host.additionalResources, settings_.loadLeveler.gpuResource, &ResourceUse::name);
        if (gpus != host.additionalResources.end()) host.gpus = gpusCountedAs(gpus->total, gpus->used);
    }
    addMachineDetails(run({{"llstatus", "-l"}}).out, hosts);
    return hosts;
}

std::vector<QueueInfo> LoadLevelerBackend::listQueues() {
    return list({{"llclass", "-l"}},
                [&](const Reply& reply) { return parseClasses(reply.out, settings_.loadLeveler); });
}

Backend::Reservations LoadLevelerBackend::listReservations() {
    const auto listIn = [&](const Zone& clock) {
        return list({.arguments = {"llqres", "-l"}, .environment = {{"TZ", clock.name()}}},
                    [&](const Reply& reply) { return parseReservations(bothStreams(reply), clock); });
    };
    const auto isAmbiguous = [&](const SchedulerReservation& each) {
        return zone().isAmbiguous(each.info.startTime.value_or(Time())) ||
               zone().isAmbiguous(each.info.endTime.value_or(Time()));
    };
    Reservations listed = listIn(zone());
    return std::ranges::any_of(listed, isAmbiguous) ? listIn(Zone("UTC")) : listed;
}

Result<std::string> LoadLevelerBackend::makeReservation(const ReservationOrder& order) {
    const Lock lock(reservingMutex_);
    UserAccess& asOperator = system_.asOperator();
    const Path needsPath = settings_.jobsDir / asOperator.account().name / "needs.cmd";
    const ReservationCommand command = reservationCommand(order, settings_, zone(), needsPath);
    if (!command.needsFile.empty()) {
        system_.makeAccountFolder(settings_.jobsDir, asOperator.account().name);
        asOperator.makeFolder(needsPath.parent_path());
        asOperator.write(needsPath, command.needsFile);
    }

    Invocation llmkres{.arguments = command.arguments, .environment = {{"TZ", command.inUtc ? "UTC" : zone().name()}}};
    Reply reply = run(llmkres);
    // No manual could be found that says whether this flag takes a value.
    const auto shared = std::ranges::find(llmkres.arguments, "-s");
    if (shared != llmkres.arguments.end() && reply.verdict == Verdict::Refused &&
        (reply.mentions(" -s") || reply.mentions("usage"))) {
        llmkres.arguments.insert(shared + 1, "yes");
        reply = run(llmkres);
    }
    if (!command.needsFile.empty()) {
        cancelNeedsSteps(parseLongSteps(run({{"llq", "-l", "-u", asOperator.account().name}}).out, zone()).records);
    }
    // A refusal may name the reservation that is in the way.
    return idOrFailure(reply.done() ? parseNewReservation(bothStreams(reply)) : std::nullopt, reply, "llmkres");
}

Status LoadLevelerBackend::removeReservation(const std::string& nativeId) {
    return run({{"llrmres", "-R", nativeId}});
}

}  // namespace gridgate::loadleveler
