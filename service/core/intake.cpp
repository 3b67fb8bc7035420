#include "service/core/intake.h"

#include "backends/translation.h"
#include "jsdl/credentials.h"
#include "jsdl/job_definition.h"
#include "model/sweep_id.h"
#include "model/url.h"
#include "service/core/new_job.h"
#include "service/core/reservation_rights.h"
#include "service/notify/addresses.h"
#include "system/random.h"
#include "transfer/allow_list.h"
#include "xml/writer.h"

namespace gridgate {
namespace {

// A snapshot may be older than the thing that a job names, so only a fresh one can refuse the job.
// While the scheduler cannot be read, the job gets the benefit of the doubt.
template <class T>
void checkAgainstFresh(const Context& context, Reading<T> Snapshot::*part,
                       const std::function<void(const Snapshot&)>& check) {
    const Moment asked = context.system.steadyNow();
    try {
        return check(*context.board.current());
    } catch (const Error&) {
        if (((*context.board.current()).*part).failure.empty()) context.surveying.refresh(kLongestRefresh);
    }
    const std::shared_ptr<const Snapshot> snapshot = context.board.current();
    if (((*snapshot).*part).steadyBegun >= asked) check(*snapshot);
}

void checkQueue(const Snapshot& snapshot, const std::string& name) {
    Strings names;
    for (const QueueInfo& queue : *snapshot.queues.value) names.push_back(queue.queueName);
    if (!isAmong(name, names)) refuse("Queue", "{} is unknown; the queues are: {}", excerpt(name), join(names, ", "));
}

void checkFitsReservation(const Context& context, const Snapshot& snapshot, const Caller& caller,
                          const JobRequest& request) {
    const std::string& name = request.reservation;
    const std::optional<ReservationInfo> found = findReservation(snapshot, name, context.now());
    if (!found || !mayNameInJob(context, caller, *found))
        refuse("Reservation", "{} does not exist; give the id that creating it returned", excerpt(name));
    if (isOver(found->state)) refuse("Reservation", "{} is over ({})", name, nameOf(found->state));
    if (const std::optional<int64_t> slots = found->totalSlots(); slots && *slots < request.resources.totalCpus()) {
        refuse("Reservation", "{} has {} slots, but the job needs {}", name, *slots, request.resources.totalCpus());
    }
}

StoredDocument documentFor(const xml::Element& definition) {
    xml::Element masked = definition;
    const bool hasCredentials = jsdl::maskCredentials(masked);
    return {xml::serialise(masked), hasCredentials ? xml::serialise(definition) : ""};
}

// Credentials are left out, since they are erased when a job ends, and a client may renew one between attempts.
bool meanTheSame(xml::Element left, xml::Element right, const Settings& settings) {
    for (xml::Element* each : {&left, &right}) jsdl::maskCredentials(*each);
    const auto requestOf = [&](const jsdl::Sweep& sweep, int64_t number) {
        return jsdl::read(jsdl::withoutCredentials(sweep.member(number)), settings.ignoredNamespaces);
    };
    const jsdl::Sweep one(left, settings.ignoredNamespaces);
    const jsdl::Sweep other(right, settings.ignoredNamespaces);
    bool same = jsdl::Sweep::isIn(left) == jsdl::Sweep::isIn(right) && one.size() == other.size();
    for (int64_t number = 1; same && number <= one.size(); ++number)
        same = requestOf(one, number) == requestOf(other, number);
    return same;
}

}  // namespace

Intake::Intake(const Context& context, UploadWatch& uploads)
    : context_(context),
      uploads_(uploads),
      policy_(transfer::policyOf(context.settings)),
      accepting_(context.store.isAccepting()),
      idPrefix_(std::stoul(randomHex(3), nullptr, 16)) {}

// Ids that sort in order of arrival go to the same few pages of the store, where random ones would each rewrite
// a page of every index.
std::string Intake::newId() {
    return fmt::format("{:06x}{}", idPrefix_++ & 0xFFFFFF, randomHex(5));
}

void Intake::checkAskedFor(const Caller& caller, const Launch& launch) const {
    const JobRequest& request = launch.request;
    submissionOf(launch, context_.backend.translator());
    if (const std::string& queue = launch.request.queue; !queue.empty()) {
        checkAgainstFresh(context_, &Snapshot::queues, [&](const Snapshot& known) { checkQueue(known, queue); });
    }
    if (!request.reservation.empty()) {
        checkAgainstFresh(context_, &Snapshot::reservations,
                          [&](const Snapshot& known) { checkFitsReservation(context_, known, caller, request); });
        // The scheduler knows only accounts, so a stranger gets no benefit of the doubt.
        const std::shared_ptr<const Snapshot> known = context_.board.current();
        if (const auto found = findReservation(*known, request.reservation, context_.now());
            found && !mayNameInJob(context_, caller, *found))
            checkFitsReservation(context_, *known, caller, request);
    }
}

void Intake::checkUrls(const JobRequest& request) const {
    for (const StagedFile& staged : request.staging) {
        for (const auto& [element, remote] :
             {std::pair("Source", &staged.source), std::pair("Target", &staged.target)}) {
            try {
                if (*remote) transfer::checkAllowed(transfer::parseUrl((*remote)->url), policy_);
            } catch (const Error& error) {
                failElement(error.kind(), element, "is {}, but {}", showable((*remote)->url), error.what());
            }
        }
    }
}

std::vector<Job> Intake::admit(const Caller& caller, const jsdl::Sweep& sweep, bool isSweep) {
    const Settings& settings = context_.settings;
    sweep.checkSize(settings.limits.sweepSize);
    const std::string id = newId();
    const Account account = context_.system.as(caller.account).account();
    const Time now = context_.now();
    std::vector<Job> jobs;
    jobs.reserve(sweep.size() + 1);
    std::optional<JobRequest> checked;
    sweep.forEachRequest([&](int64_t number, JobRequest request) {
        const std::string own = isSweep ? memberId(id, number) : id;
        Launch launch = checkedLaunch({own, account, JobPaths::of(settings.jobsDir, caller.account, own),
                                       std::move(request), context_.knownHosts()},
                                      settings, context_.backend.capabilities());
        checkUrls(launch.request);
        jobs.push_back(newJob(context_, caller, launch, now));
        if (checked && askTheSame(*checked, launch.request)) return;
        checkAskedFor(caller, launch);
        checked = std::move(launch.request);
    });
    if (isSweep) jobs.insert(jobs.begin(), sweepFor(jobs));
    notify::checkUsersAddresses(jobs.front().notify, settings.notify);
    return jobs;
}

JobPtr Intake::confirmRepeat(const JobPtr& earlier, const xml::Element& definition) const {
    if (!meanTheSame(context_.documents.definitionOf(*earlier), definition, context_.settings)) {
        fail(ErrorKind::Invalid, "the idempotency key \"{}\" was used for a different job, activity {}; use a new key",
             excerpt(earlier->key), earlier->id);
    }
    return earlier;
}

JobPtr Intake::accept(const Caller& caller, const xml::Element& definition, const std::string& key) {
    if (const JobPtr earlier = context_.jobs.findByKey(caller.identity, key)) return confirmRepeat(earlier, definition);
    if (!accepting_) fail(ErrorKind::NotAccepting, "the service has been told to stop accepting new activities");
    std::vector<Job> jobs =
        admit(caller, {definition, context_.settings.ignoredNamespaces}, jsdl::Sweep::isIn(definition));
    const std::string id = jobs.front().id;
    const bool stages = std::ranges::any_of(jobs, &Job::awaitsInputs);
    jobs.front().key = key;
    JobPtr added = context_.jobs.add(std::move(jobs), documentFor(definition));
    if (added->id != id) return confirmRepeat(added, definition);
    context_.dispatching.nudge();
    if (stages) {
        uploads_.touch(added);
        context_.staging.nudge();
    }
    return added;
}

std::string Intake::preview(const Caller& caller, const xml::Element& definition) {
    const Settings& settings = context_.settings;
    const jsdl::Sweep sweep(definition, settings.ignoredNamespaces);
    const bool isSweep = jsdl::Sweep::isIn(definition);
    admit(caller, sweep, isSweep);
    return (isSweep ? sweepHeading(sweep.size()) : "") +
           previewJob(jsdl::read(sweep.member(1), settings.ignoredNamespaces),
                      context_.system.as(caller.account).account(), context_.knownHosts(), settings,
                      context_.backend.translator());
}

void Intake::setAccepting(bool accepting) {
    context_.store.setAccepting(accepting);
    accepting_ = accepting;
    log::info("new activities are {}", accepting ? "accepted" : "refused");
}

}  // namespace gridgate
