// The half of PbsBackend that only reads.
#include "backends/pbs/backend.h"
#include "backends/pbs/cluster_parser.h"
#include "backends/pbs/ids.h"
#include "backends/pbs/job_parser.h"
#include "model/batches.h"
#include "model/error.h"

namespace gridgate::pbs {
namespace {

constexpr size_t kMostNamedInACommand = 500;
constexpr size_t kMostListedTwice = 20;

// Not -F json, which one job's variables can make invalid. With -w a value is one line, and its newlines are escaped.
Strings qstat(std::string_view flags = "") {
    return words(fmt::format("qstat -f -w {}", flags));
}

// In UTC no time occurs twice.
Invocation inUtc(const Strings& command) {
    return {.arguments = command, .environment = {{"TZ", "UTC"}}};
}

// The command's own lines on standard error, apart from those that only say that something is not there.
bool complains(const Reply& reply, const std::string& program) {
    constexpr std::string_view kAbsences[] = {"Unknown Job Id", "Job has finished", "maintain job history",
                                              "Unknown Reservation Id", "Server has no node list"};
    return std::ranges::any_of(split(reply.err, "\n"), [&](std::string_view line) {
        const auto isSaid = [&](std::string_view phrase) { return contains(line, phrase); };
        return line.starts_with(program + ":") && std::ranges::none_of(kAbsences, isSaid);
    });
}

// Having nothing to list may be a failure, and pbs_rstat exits with 0 when it has failed.
bool isAnswer(const Reply& reply, const std::string& program) {
    const bool exitedByItself = reply.reason == wordsOf(reply, program);
    return !complains(reply, program) && (reply.done() || (exitedByItself && contains(reply.err, program + ":")));
}

}  // namespace

// An empty list is no output at all.
std::vector<Attributes> PbsBackend::listAll(const Strings& command, Parser parse, const std::string& account) {
    return list(runAs(account, inUtc(command)), [&](const Reply& reply) {
        Parsed<Attributes> parsed = parse(reply.out);
        parsed.saysEmpty = trim(reply.out).empty() && isAnswer(reply, command.front());
        return parsed;
    });
}

// An id may come from a job's claim, which its owner can forge, and the command would call on any server in it.
std::vector<Attributes> PbsBackend::listNamed(Strings command, const Strings& ids, Parser parse,
                                              const std::string& account) const {
    for (const std::string& id : ids) command.push_back(withoutServer(id));
    const Reply reply = run(runAs(account, inUtc(command)));
    std::vector<Attributes> listed = parse(reply.out).records;
    if (!isAnswer(reply, command.front()) || (listed.empty() && !trim(reply.out).empty()))
        fail(ErrorKind::Unavailable, "{}", reply.done() ? wordsOf(reply, command.front()) : reply.reason);
    return listed;
}

// Where newlines are printed raw, a user's text can pass for another's record. That one is then listed twice, and the
// first record in the answer about it alone is the true one.
std::vector<Attributes> PbsBackend::withoutForgeries(std::vector<Attributes> listed, const Strings& command,
                                                     Parser parse, const std::string& account) const {
    std::set<std::string> seen;
    std::map<std::string, std::string> twice;
    for (const Attributes& each : listed) {
        if (!seen.insert(jobKey(each.name)).second) twice[jobKey(each.name)] = each.name;
    }
    if (twice.size() > kMostListedTwice) {
        fail(ErrorKind::Unavailable, "{} lists {} records twice, such as {}; someone's text imitates them",
             command.front(), twice.size(), twice.begin()->second);
    }
    std::erase_if(listed, [&](const Attributes& each) { return twice.contains(jobKey(each.name)); });
    for (const auto& [key, id] : twice) {
        const std::vector<Attributes> alone = listNamed(command, {id}, parse, account);
        if (!alone.empty() && jobKey(alone.front().name) == key) listed.push_back(alone.front());
    }
    return listed;
}

// A job that has gone is left out.
Result<std::vector<Attributes>> PbsBackend::jobsNamed(const Strings& nativeIds) const {
    try {
        return withoutForgeries(listNamed(qstat(), nativeIds, parseJobListing), qstat(), parseJobListing);
    } catch (const Error& error) {
        return Status{Verdict::TryAgain, error.what()};
    }
}

bool PbsBackend::isInPhase(const std::string& nativeId, Phase phase) const {
    const std::vector<Attributes> listed = jobsNamed({nativeId}).value;
    return !listed.empty() && jobFrom(listed.front(), settings_).phase == phase;
}

// Puts their subjobs in their place. Other people's arrays stay whole, since they may be huge.
void PbsBackend::spellOutOurArrays(std::vector<Attributes>& listed, const std::string& account) const {
    Strings arrays;
    for (const Attributes& each : listed) {
        if (isOurArray(each)) arrays.push_back(each.name);
    }
    inBatches(arrays, kMostNamedInACommand, [&](const Strings& some) {
        std::ranges::move(listNamed(qstat("-t"), some, parseJobListing, account), std::back_inserter(listed));
    });
    std::erase_if(listed, isOurArray);
}

// Without -x, since the history may hold weeks of jobs.
Backend::Jobs PbsBackend::listOwn(const std::string& account, const Strings& nativeIds) {
    std::vector<Attributes> listed = nativeIds.empty() ? listAll(qstat(), parseJobListing, account)
                                                       : listNamed(qstat(), nativeIds, parseJobListing, account);
    spellOutOurArrays(listed, account);
    Jobs jobs;
    for (const Attributes& each : withoutForgeries(std::move(listed), qstat(), parseJobListing, account))
        jobs.push_back(jobFrom(each, settings_));
    const Lock lock(vnodesMutex_);
    for (SchedulerJob& job : jobs) {
        const auto array = hostsOfArrays_.find(withoutServer(job.info.jobId));
        if (array != hostsOfArrays_.end() && job.phase == Phase::Running) job.info.executionHosts = array->second;
    }
    return jobs;
}

Backend::Jobs PbsBackend::listEnded(const std::vector<JobHandle>& jobs, const std::string& account) {
    std::vector<Strings> batches;
    for (const JobHandle& job : jobs) {
        if (!mayBeJobId(job.nativeId)) continue;
        if (batches.empty() || batches.back().size() == kMostNamedInACommand) batches.emplace_back();
        if (!isAmong(job.nativeId, batches.back())) batches.back().push_back(job.nativeId);
    }
    Jobs ended;
    const Strings command = qstat("-x");
    for (const Strings& ids : batches) {
        for (const Attributes& each :
             withoutForgeries(listNamed(command, ids, parseJobListing, account), command, parseJobListing, account)) {
            SchedulerJob job = jobFrom(each, settings_);
            if (job.phase == Phase::Ended || job.info.cause == Cause::Moved) ended.push_back(std::move(job));
        }
    }
    return ended;
}

std::vector<HostInfo> PbsBackend::listHosts() {
    const std::vector<Attributes> vnodes = listAll({"pbsnodes", "-a", "-v"}, parseVnodeListing);
    if (std::ranges::any_of(vnodes, isTorqueNode)) fail(ErrorKind::Unavailable, "{}", kNotTorque);
    const Lock lock(vnodesMutex_);
    hostsOfVnodes_ = hostsOfVnodes(vnodes);
    hostsOfArrays_ = hostsOfArrays(vnodes);
    return hostsFrom(vnodes, settings_.pbs);
}

std::vector<QueueInfo> PbsBackend::listQueues() {
    const std::vector<Attributes> servers = listAll(qstat("-B"), parseServerListing);
    const std::string usual = servers.empty() ? "" : servers.front().text("default_queue");
    std::vector<QueueInfo> queues;
    for (const Attributes& each : listAll(qstat("-Q"), parseQueueListing)) {
        if (!isReservationQueue(each.name, settings_)) queues.push_back(queueFrom(each, usual));
    }
    return queues;
}

Backend::Reservations PbsBackend::listReservations() {
    const Strings command = {"pbs_rstat", "-f"};
    const std::vector<Attributes> listed =
        withoutForgeries(listAll(command, parseReservationListing), command, parseReservationListing);
    const Lock lock(vnodesMutex_);
    Reservations confirmed;
    for (const Attributes& each : listed) {
        std::optional<SchedulerReservation> reservation = reservationFrom(each, hostsOfVnodes_);
        if (!reservation) continue;
        // Anyone may reserve under any name, and an id is no order's tag.
        if (reservation->info.owner != system_.asOperator().account().name) reservation->tag = each.name;
        confirmed.push_back(std::move(*reservation));
    }
    return confirmed;
}

}  // namespace gridgate::pbs
