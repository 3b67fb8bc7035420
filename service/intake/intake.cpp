#include "service/intake/intake.h"

#include "backends/translation.h"
#include "jsdl/credentials.h"
#include "jsdl/job_definition.h"
#include "jsdl/job_references.h"
#include "model/problem_list.h"
#include "model/url.h"
#include "service/intake/new_job.h"
#include "service/intake/rerun.h"
#include "service/notify/addresses.h"
#include "service/reservations/room_for_job.h"
#include "system/random.h"
#include "transfer/allow_list.h"
#include "xml/writer.h"

namespace gridgate {
namespace {

// A scheduler that hides its queues lists none, and is left to judge for itself.
void checkQueues(const Snapshot& snapshot, const std::string& list) {
    Strings names;
    for (const QueueInfo& queue : *snapshot.queues.value) names.push_back(queue.queueName);
    for (const std::string& name : queuesIn(list)) {
        if (!isAmong(name, names) && !(names.empty() && snapshot.queues.begun))
            refuse("Queue", "{} is unknown; the queues are: {}", excerpt(name), join(names, ", "));
    }
}

// Arguments may be secret, and are left out.
void noteProgram(const JobRequest& request, Strings& programs) {
    constexpr size_t kMostNoted = 10;
    const Program& program = request.program;
    const std::string name =
        excerpt(program.script.empty() ? program.executable.text : "the script " + request.name, 200);
    if (!name.empty() && programs.size() < kMostNoted && !isAmong(name, programs)) programs.push_back(name);
}

Strings notesOn(const JobRequest& request) {
    constexpr size_t kMost = 50;
    Strings lines;
    for (const std::string& note : request.arc.notes) {
        if (lines.size() < kMost) lines.push_back("Note: " + excerpt(note, 400));
    }
    return lines;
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
    const bool same = jsdl::Sweep::isIn(left) == jsdl::Sweep::isIn(right) && one.numbers() == other.numbers();
    return same && std::ranges::all_of(one.numbers().all(), [&](int64_t number) {
               return requestOf(one, number) == requestOf(other, number);
           });
}

// Calls `use` with the batch's document at the place after `earlierIds`, in which each "#PLACE" has become that job's
// id.
void withNextOf(const jsdl::Batch& batch, const Strings& earlierIds, const jsdl::Batch::Use& use) {
    const auto isPlace = [](const std::string& id) { return id.starts_with('#'); };
    const auto idFor = [&](const std::string& id, const xml::Element& element) {
        if (!isPlace(id)) return id;
        const int64_t place = parseNumber(id.substr(1)).value_or(-1);
        if (place < 0 || place >= std::ssize(earlierIds))
            element.reject("names {}, which is not the place of an earlier job in this request; the first is #0",
                           excerpt(id));
        return earlierIds[place];
    };
    batch.with(std::ssize(earlierIds), [&](const xml::Element& definition) {
        if (!jsdl::namesJob(definition, isPlace)) return use(definition);
        xml::Element resolved = definition;
        jsdl::renameJobs(resolved, idFor);
        use(resolved);
    });
}

}  // namespace

Intake::Intake(const Settings& settings, System& system, const Drains& drains, JobTable& jobs, JobDocuments& documents,
               Cluster& cluster, const ReservationRights& rights, ReservationManager& reservations,
               const Delegations& delegations)
    : settings_(settings),
      system_(system),
      drains_(drains),
      jobs_(jobs),
      documents_(documents),
      cluster_(cluster),
      rights_(rights),
      reservations_(reservations),
      delegations_(delegations),
      idPrefix_(std::stoul(randomHex(3), nullptr, 16)) {}

// Ids that sort in order of arrival go to the same few pages of the store, where random ones would each rewrite
// a page of every index.
std::string Intake::newId() {
    return fmt::format("{:06x}{}", idPrefix_++ & 0xFFFFFF, randomHex(5));
}

// A snapshot may be older than the thing that a job names, so only a fresh one can refuse the job.
// While the scheduler cannot be read, the job gets the benefit of the doubt.
template <class T>
void Intake::checkAgainstFresh(Admission& admission, Reading<T> Snapshot::*part,
                               const std::function<void(const Snapshot&)>& check) const {
    try {
        return check(*cluster_.snapshot());
    } catch (const Error&) {
        if (((*cluster_.snapshot()).*part).failure.empty() && !std::exchange(admission.hasPolled, true))
            cluster_.pollClusterNow();
    }
    const std::shared_ptr<const Snapshot> snapshot = cluster_.snapshot();
    if (((*snapshot).*part).steadyBegun >= admission.began) check(*snapshot);
}

void Intake::checkFitsReservation(const Snapshot& snapshot, const Caller& caller, const JobRequest& request) const {
    const std::string& name = request.reservation;
    const std::optional<ReservationInfo> found = findReservation(snapshot, name, system_.time());
    if (!found || !rights_.mayNameInJob(caller, *found))
        refuse("Reservation", "{} does not exist; give the id that creating it returned", excerpt(name));
    if (isOver(found->state)) refuse("Reservation", "{} is over ({})", name, nameOf(found->state));
    if (const std::optional<int64_t> slots = found->totalSlots(); slots && *slots < request.resources.totalCpus()) {
        refuse("Reservation", "{} has {} slots, but the job needs {}", name, *slots, request.resources.totalCpus());
    }
}

void Intake::checkAskedFor(Admission& admission, const Launch& launch) const {
    const Caller& caller = admission.caller;
    const JobRequest& request = launch.request;
    submissionOf(launch, cluster_.backend().translator());
    drains_.requireOpen(launch.vo, request.queue.empty() ? Strings{launch.firstQueue()} : queuesIn(request.queue));
    if (const std::string& queue = launch.request.queue; !queue.empty()) {
        checkAgainstFresh(admission, &Snapshot::queues, [&](const Snapshot& known) { checkQueues(known, queue); });
    }
    if (!request.reservation.empty()) {
        checkAgainstFresh(admission, &Snapshot::reservations,
                          [&](const Snapshot& known) { checkFitsReservation(known, caller, request); });
        // The scheduler knows only accounts, so a stranger gets no benefit of the doubt.
        const std::shared_ptr<const Snapshot> known = cluster_.snapshot();
        if (const auto found = findReservation(*known, request.reservation, system_.time());
            found && !rights_.mayNameInJob(caller, *found))
            checkFitsReservation(*known, caller, request);
    }
}

void Intake::checkUrls(const JobRequest& request) const {
    if (request.staging.empty()) return;
    const transfer::Policy policy = transfer::policyOf(settings_);
    for (const StagedFile& staged : request.staging) {
        for (const auto& [element, remote] :
             {std::pair("Source", &staged.source), std::pair("Target", &staged.target)}) {
            try {
                if (*remote) transfer::checkAllowed(transfer::parseUrl((*remote)->url), policy);
            } catch (const Error& error) {
                failElement(error.kind(), element, "is {}, but {}", showable((*remote)->url), error.what());
            }
        }
    }
}

void Intake::checkDependencies(const Admission& admission, const JobRequest& request) const {
    for (const auto& [element, ids] : {std::pair("After", &request.after), std::pair("AfterAny", &request.afterAny)}) {
        for (const std::string& id : *ids) {
            const JobPtr job = jobs_.findFor(admission.caller, id);
            const JobPtr whole = job && job->isMember() ? jobs_.find(job->sweepId()) : job;
            if ((whole && !whole->isDeleting) || admission.admitted.contains(id)) continue;
            const bool givesInput = std::ranges::any_of(
                request.staging, [&](const StagedFile& each) { return each.earlier && each.earlier->job == id; });
            failElement(ErrorKind::Invalid, givesInput ? "Source" : element, "names \"{}\", {}", excerpt(id),
                        whole ? "which is being deleted" : "but there is no such activity");
        }
    }
}

// A batch script may ask for mail without saying where to.
void Intake::addOwnersAddress(JobRequest& request, const std::string& account) const {
    if (request.notifyOn.empty() || !request.notify.empty()) return;
    if (settings_.notify.ownerDomain.empty())
        refuse("NotifyOn", "needs an address, since the site has none for its accounts (notify.owner_domain)");
    request.notify = {fmt::format("mailto:{}@{}", account, settings_.notify.ownerDomain)};
}

void Intake::checkStartTime(const Admission& admission, const JobRequest& request, bool isSweep) const {
    if (!request.startTime) return;
    admission.caller.require(Right::Reserve);
    if (!request.reservation.empty())
        refuse("StartTime", "makes a reservation, so it cannot go with Reservation; keep one");
    if (isSweep || !admission.isAlone)
        refuse("StartTime", "is for a job that is submitted alone; for several, make a reservation and name it");
    if (!request.wallTime) refuse("StartTime", "needs a wall time, to know how long to reserve");
}

void Intake::checkDelegation(const Caller& caller, const JobRequest& request) const {
    if (request.delegation.empty()) return;
    const DelegationInfo known = delegations_.describe(Delegator::of(caller, request.delegation));
    if (known.proxyExpiry || known.tokenExpiry) return;
    failElement(ErrorKind::Invalid, "Delegation", "{} is not one of yours, or has lapsed; delegate again",
                excerpt(request.delegation));
}

// The arrival has no document yet.
Arrival Intake::admit(Admission& admission, const std::string& id, const jsdl::Sweep& sweep, bool isSweep) {
    const Caller& caller = admission.caller;
    Arrival arrival;
    std::vector<Job>& jobs = arrival.jobs;
    jobs.reserve(sweep.size() + 1);
    sweep.forEachRequest([&](int64_t number, JobRequest request) {
        const std::string own = isSweep ? MemberId{id, number}.text() : id;
        const JobPaths paths = JobPaths::of(settings_.jobsDir, caller.account, own);
        checkDependencies(admission, request);
        checkDelegation(caller, request);
        addOwnersAddress(request, caller.account);
        Launch launch =
            checkedLaunch(cluster_.launchFor(own, admission.account, caller.membership.vo, paths, std::move(request)),
                          settings_, cluster_.capabilities());
        if (jobs.empty()) arrival.notes = notesOn(launch.request);
        checkUrls(launch.request);
        noteProgram(launch.request, admission.programs);
        checkStartTime(admission, launch.request, isSweep);
        if (!admission.first && (admission.isEstimate || launch.request.startTime)) admission.first = launch;
        const std::string& rerunOf = admission.rerunOf;
        const Strings earlierRuns =
            runsUpTo(jobs_, isSweep && !rerunOf.empty() ? MemberId{rerunOf, number}.text() : rerunOf);
        jobs.push_back(newJob(caller, launch, earlierRuns, admission.now));
        if (admission.checked && askTheSame(*admission.checked, launch.request)) return;
        checkAskedFor(admission, launch);
        admission.checked = std::move(launch.request);
    });
    if (isSweep) jobs.insert(jobs.begin(), sweepFor(jobs, sweep.numbers()));
    notify::checkUsersAddresses(jobs.front().notify, settings_.notify);
    if (const JobPtr earlier = jobs_.find(admission.rerunOf)) continueRunsOf(*earlier, jobs.front());
    return arrival;
}

Intake::Admission Intake::admissionOf(const Caller& caller, const std::string& rerunOf) const {
    return {caller, system_.as(caller.account).account(), system_.time(), system_.steadyNow(), rerunOf};
}

int64_t Intake::mostJobsInRequest() const {
    return std::max(settings_.limits.sweepSize.get(), jsdl::kLargestBatch);
}

Arrival Intake::admit(Admission& admission, const std::string& id, const xml::Element& definition) {
    const jsdl::Sweep sweep(definition, settings_.ignoredNamespaces);
    sweep.checkSize(settings_.limits.sweepSize.get());
    admission.jobs += sweep.size();
    if (admission.jobs > mostJobsInRequest())
        fail(ErrorKind::TooLarge, "with this one, the request stands for over {} jobs (limits.sweep_size)",
             mostJobsInRequest());
    Arrival arrival = admit(admission, id, sweep, jsdl::Sweep::isIn(definition));
    arrival.document = documentFor(definition);
    return arrival;
}

std::vector<Arrival> Intake::admit(Admission& admission, const jsdl::Batch& batch) {
    admission.isAlone = batch.size == 1;
    std::vector<Arrival> arrivals;
    ProblemList problems;
    std::string id;
    const auto add = [&](const xml::Element& definition) { arrivals.push_back(admit(admission, id, definition)); };
    for (Strings ids; std::ssize(ids) < batch.size && admission.jobs <= mostJobsInRequest(); ids.push_back(id)) {
        id = newId();
        problems.attempt([&] { withNextOf(batch, ids, add); });
        admission.admitted.insert(id);
    }
    problems.finish();
    return arrivals;
}

void Intake::confirmRepeat(const std::vector<JobPtr>& earlier, const jsdl::Batch& batch) const {
    const Job& first = *earlier.front();
    const std::string key = excerpt(first.key);
    if (const int64_t size = first.batchPlace().size; size != batch.size || size != std::ssize(earlier)) {
        fail(ErrorKind::KeyReused, "the idempotency key \"{}\" was used for {}{}, such as activity {}; use a new key",
             key, counted(size, "job"), size == batch.size ? ", of which some have been removed" : "", first.id);
    }
    Strings ids;
    for (const JobPtr& job : earlier) {
        withNextOf(batch, ids, [&](const xml::Element& definition) {
            if (meanTheSame(documents_.definitionOf(*job), definition, settings_)) return;
            fail(ErrorKind::KeyReused,
                 "the idempotency key \"{}\" was used for a different job, activity {}; use a new key", key, job->id);
        });
        ids.push_back(job->id);
    }
}

std::vector<JobPtr> Intake::accept(const Caller& caller, const jsdl::Batch& batch, const std::string& key,
                                   const std::string& rerunOf, Strings& programs) {
    std::vector<JobPtr> jobs = jobs_.findByKey(caller.identity, key);
    if (jobs.empty()) {
        drains_.requireOpen(caller.membership.vo);
        Admission admission = admissionOf(caller, rerunOf);
        std::vector<Arrival> arrivals = admit(admission, batch);
        programs = admission.programs;
        if (admission.first) {
            checkQueuesTimeLimit(*admission.first, *cluster_.snapshot());
            Job& job = arrivals.front().jobs.front();
            const ReservationRequest room = roomFor(*admission.first, cluster_.capabilities());
            job.reservation = reservations_.createFor(job.id, caller, room, key).reservationName;
        }
        for (int64_t place = 0; place < batch.size && !key.empty(); ++place) {
            Job& job = arrivals[place].jobs.front();
            job.key = key;
            if (batch.size > 1) job.batch = BatchPlace{place, batch.size};
        }
        const std::string firstId = arrivals.front().jobs.front().id;
        jobs = jobs_.add(std::move(arrivals));
        if (jobs.front()->id == firstId) return jobs;
    }
    if (jobs.front()->rerunOf() != rerunOf) {
        fail(ErrorKind::KeyReused,
             "the idempotency key \"{}\" was used for a different job, activity {}; use a new key", excerpt(key),
             jobs.front()->id);
    }
    if (rerunOf.empty()) confirmRepeat(jobs, batch);
    return jobs;
}

std::vector<JobAnswer> Intake::acceptEach(const Caller& caller, const jsdl::Batch& batch, int64_t least,
                                          Strings& programs) {
    drains_.requireOpen(caller.membership.vo);
    Admission admission = admissionOf(caller);
    std::vector<JobAnswer> answers(batch.size);
    std::vector<JobAnswer*> admitted;
    std::vector<Arrival> arrivals;
    for (int64_t place = 0; place < batch.size; ++place) {
        try {
            batch.with(place, [&](const xml::Element& each) { arrivals.push_back(admit(admission, newId(), each)); });
            admitted.push_back(&answers[place]);
        } catch (const Error& error) {
            answers[place].error = error;
        }
    }
    programs = admission.programs;

    // One commit takes all that fit, or else a few take ever smaller parts.
    for (int64_t done = 0, part = std::ssize(arrivals); done < std::ssize(arrivals);) {
        part = std::min(part, std::ssize(arrivals) - done);
        try {
            for (JobPtr& job : jobs_.add({arrivals.begin() + done, arrivals.begin() + done + part}))
                *admitted[done++] = {std::move(job)};
        } catch (const Error& error) {
            for (int64_t rest = done; rest < std::ssize(admitted); ++rest) admitted[rest]->error = error;
            const int64_t smallest = std::max<int64_t>(least - done, 1);
            if (error.kind() != ErrorKind::LimitReached || part <= smallest) break;
            part = std::max(part / 2, smallest);
        }
    }
    return answers;
}

JobPtr Intake::acceptRerun(const Caller& caller, const Job& earlier, bool onlyFailed, const std::string& key,
                           Strings& programs) {
    // It would run another person's program as the caller's account.
    if (earlier.owner != caller.identity)
        fail(ErrorKind::Forbidden, "only its owner may rerun activity {}", earlier.id);
    const auto make = [&](int64_t, const jsdl::Batch::Use& use) {
        try {
            use(documentForRerun(jobs_, documents_, earlier, onlyFailed));
        } catch (const Error& error) {
            std::vector<Problem> problems = error.problems();
            for (Problem& problem : problems)
                problem = {fmt::format("activity {} cannot be rerun: {}", earlier.id, problem.message)};
            throw Error(error.kind(), std::move(problems));
        }
    };
    return accept(caller, {1, make}, key, earlier.wholeId(), programs).front();
}

std::string Intake::preview(const Caller& caller, const jsdl::Batch& batch) {
    Admission admission = admissionOf(caller);
    admit(admission, batch);
    std::string text;
    batch.with(0, [&](const xml::Element& definition) {
        const jsdl::Sweep sweep(definition, settings_.ignoredNamespaces);
        text = (jsdl::Sweep::isIn(definition) ? sweepHeading(sweep.size()) : "") +
               scriptFor(caller.account, caller.membership.vo,
                         jsdl::read(sweep.member(sweep.numbers().first()), settings_.ignoredNamespaces));
    });
    return text;
}

StartEstimate Intake::estimate(const Caller& caller, const jsdl::Batch& batch, const std::string& key) {
    if (const std::vector<JobPtr> earlier = jobs_.findByKey(caller.identity, key); !earlier.empty())
        return {.reason = "it has been submitted here with this key", .activityId = earlier.front()->id};
    drains_.requireOpen(caller.membership.vo);
    if (batch.size != 1) fail(ErrorKind::Invalid, "an estimate is for one job; send each alone");
    Admission admission = admissionOf(caller);
    admission.isEstimate = true;
    admit(admission, batch);
    cluster_.awaitFirstClusterPoll();
    const Planner planner(settings_, cluster_, jobs_, admission.now);
    if (planner.isStale()) return {.reason = "its scheduler is not answering"};
    return estimateStart(admission.first.value(), cluster_.capabilities(), planner, jobs_, admission.now);
}

std::string Intake::preview(const Job& job) {
    Job first = job;
    if (job.isSweep()) first.id = MemberId{job.id, numbersOf(job).first()}.text();
    return (job.isSweep() ? sweepHeading(job.size) : "") +
           scriptFor(job.account, job.vo(), documents_.requestOf(first));
}

std::string Intake::scriptFor(const std::string& account, const std::string& vo, JobRequest request) const {
    return previewJob(cluster_.launchFor("", system_.as(account).account(), vo, {}, std::move(request)), settings_,
                      cluster_.backend().translator());
}

}  // namespace gridgate
