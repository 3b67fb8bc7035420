#include "service/core/intake.h"

#include "backends/translation.h"
#include "jsdl/job_definition.h"
#include "service/core/reservation_rights.h"
#include "system/random.h"
#include "xml/parser.h"
#include "xml/writer.h"

namespace gridgate {
namespace {

// A snapshot may be older than the thing that a job names, so only a fresh one can refuse the job.
// While the scheduler cannot be read, the job gets the benefit of the doubt.
template <class T>
void checkAgainstFresh(const Context& context, Reading<T> Snapshot::*part,
                       const std::function<void(const Snapshot&)>& check) {
    const Instant asked = context.system.now();
    try {
        return check(*context.board.current());
    } catch (const Error&) {
        if (((*context.board.current()).*part).failure.empty()) context.surveying.refresh(kLongestRefresh);
    }
    const std::shared_ptr<const Snapshot> snapshot = context.board.current();
    if (((*snapshot).*part).begun >= asked) check(*snapshot);
}

void checkQueue(const Snapshot& snapshot, const std::string& name) {
    Strings names;
    for (const QueueInfo& queue : *snapshot.queues.value) names.push_back(queue.queueName);
    if (!isAmong(name, names)) refuse("Queue", "{} is unknown; the queues are: {}", excerpt(name), join(names, ", "));
}

// A short job may end before any poll shows where it went.
std::string schedulersDefault(const Snapshot& snapshot) {
    for (const QueueInfo& queue : *snapshot.queues.value) {
        if (queue.isDefault.value_or(false)) return queue.queueName;
    }
    return "";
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

}  // namespace

Intake::Intake(const Context& context)
    : context_(context), accepting_(context.store.isAccepting()), idPrefix_(std::stoul(randomHex(3), nullptr, 16)) {}

xml::Element storedDefinition(const Context& context, const Job& job) {
    return xml::parse(context.store.jobDocument(job.id), xml::kNoLimits);
}

Submission translateStored(const Context& context, const Job& job) {
    const JobRequest request = jsdl::read(storedDefinition(context, job), context.settings.ignoredNamespaces);
    const KnownHosts hosts = context.knownHosts();
    if (!hosts && context.backend.capabilities().needsHostList && request.resources.namesHostsOrPlatform())
        fail(ErrorKind::Unavailable, "the scheduler has not listed its hosts yet");
    return translateJob({job.id, context.system.as(job.account).account(), {job.folder}, request, hosts},
                        context.settings, context.backend.translator());
}

// Ids that sort in order of arrival go to the same few pages of the store, where random ones would each rewrite
// a page of every index.
std::string Intake::newId() {
    return fmt::format("{:06x}{}", idPrefix_++ & 0xFFFFFF, randomHex(5));
}

Launch Intake::admit(const Caller& caller, const JobRequest& request) {
    const Settings& settings = context_.settings;
    const std::string id = newId();
    Launch launch{id, context_.system.as(caller.account).account(), JobPaths::of(settings.jobsDir, caller.account, id),
                  request, context_.knownHosts()};
    launch = translateJob(std::move(launch), settings, context_.backend.translator()).launch;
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
    return launch;
}

JobPtr Intake::confirmRepeat(const JobPtr& earlier, const JobRequest& request) const {
    if (jsdl::read(storedDefinition(context_, *earlier), context_.settings.ignoredNamespaces) != request) {
        fail(ErrorKind::Invalid, "the idempotency key \"{}\" was used for a different job, activity {}; use a new key",
             excerpt(earlier->key), earlier->id);
    }
    return earlier;
}

JobPtr Intake::accept(const Caller& caller, const xml::Element& definition, const std::string& key) {
    const JobRequest request = jsdl::read(definition, context_.settings.ignoredNamespaces);
    if (const JobPtr earlier = context_.jobs.findByKey(caller.identity, key)) return confirmRepeat(earlier, request);
    if (!accepting_) fail(ErrorKind::NotAccepting, "the service has been told to stop accepting new activities");
    const Launch launch = xml::locatingProblems(definition, [&] { return admit(caller, request); });

    Job job;
    job.id = launch.id;
    job.owner = caller.identity;
    job.account = caller.account;
    job.key = key;
    job.folder = launch.paths.root;
    job.name = request.name;
    job.description = request.description;
    job.queue = launch.request.queue.empty() ? schedulersDefault(*context_.board.current()) : launch.request.queue;
    job.reservation = request.reservation;
    job.wallTime = launch.request.wallTime;
    job.accepted = context_.now();
    JobPtr added = context_.jobs.add(std::move(job), xml::serialise(definition));
    if (added->id != launch.id) return confirmRepeat(added, request);
    context_.dispatching.nudge();
    return added;
}

std::string Intake::preview(const Caller& caller, const xml::Element& definition) {
    const JobRequest request = jsdl::read(definition, context_.settings.ignoredNamespaces);
    const Account account = xml::locatingProblems(definition, [&] { return admit(caller, request).account; });
    return previewJob(request, account, context_.knownHosts(), context_.settings, context_.backend.translator());
}

void Intake::setAccepting(bool accepting) {
    context_.store.setAccepting(accepting);
    accepting_ = accepting;
    log::info("new activities are {}", accepting ? "accepted" : "refused");
}

}  // namespace gridgate
