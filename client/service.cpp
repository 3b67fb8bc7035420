// The one file of the client that sees the generated bindings.
#include "client/service.h"

#include <csignal>

#include "client/library_errors.h"
#include "client/reply_records.h"
#include "gridgate/bes/client.h"
#include "xml/writer.h"

namespace gridgate::client {
namespace {

// What the user typed may have bytes that XML cannot carry. They are replaced, so the service finds no such thing.
Strings wellFormedAll(const Strings& texts) {
    Strings clean;
    for (const std::string& text : texts) clean.push_back(wellFormed(text));
    return clean;
}

std::optional<time_t> secondsOf(std::optional<Time> time) {
    return time ? std::optional(time->time_since_epoch().count()) : std::nullopt;
}

bes::JobFilter filterFrom(const InfoFilter& given) {
    bes::JobFilter filter;
    filter.Name = wellFormedAll(given.names);
    filter.Owner = wellFormedAll(given.owners);
    filter.State = wellFormedAll(given.states);
    filter.Queue = wellFormedAll(given.queues);
    filter.Sweep = wellFormedAll(given.sweeps);
    filter.Label = wellFormedAll(given.labels);
    filter.Identity = wellFormedAll(given.identities);
    filter.Prefix = wellFormedAll(given.prefixes);
    filter.Since = secondsOf(given.since);
    filter.Until = secondsOf(given.until);
    return filter;
}

// `call` is an operation on a list of ids.
template <class Call>
std::vector<ActivityAnswer> answersAbout(const Strings& ids, const Call& call) {
    std::vector<ActivityAnswer> answers;
    for (const auto& result : translatingErrors([&] { return call(wellFormedAll(ids)); })) {
        ActivityAnswer& answer = answers.emplace_back();
        answer.id = ids.at(answers.size() - 1);
        if (result.fault) answer.error = errorFrom(*result.fault);
        if constexpr (requires { result.status; }) {
            if (!result.status) continue;
            answer.status = recordFrom<JobInfo>(*result.status);
            copyMember("state", result.status->state, answer.status.activityState);
        }
    }
    return answers;
}

// `call` is an operation whose reply has the members of `Reply`.
template <Record Reply, class Call>
Reply replyTo(const Call& call) {
    return recordFrom<Reply>(translatingErrors(call));
}

}  // namespace

std::string ActivityAnswer::state() const {
    const std::string name = status.outcome ? nameOf(*status.outcome) : nameOf(status.subState.value());
    return fmt::format("{} {}{}{}", id, name, status.reason.empty() ? "" : ": ", status.reason);
}

Service::Service(const ServiceAddress& address) {
    const auto locate = [address] { return endpointFor(address); };
    const Seconds timeout = address.site.timeout;
    const bes::TimeLimits limits =
        address.isImpatient ? bes::TimeLimits{timeout, timeout, timeout, timeout, Seconds(0)} : bes::TimeLimits{};
    client_ = translatingErrors([&] { return std::make_unique<bes::Client>(bes::Connection(locate, limits)); });
    // Over TLS the library holds SIGPIPE back while it downloads, so a closed output is an error there in any case.
    if (url().starts_with("https://")) std::signal(SIGPIPE, SIG_IGN);
}

Service::~Service() {
    if (connection().hasGivenStaleReply())
        std::fputs("gridgate: a gateway that has lost its database answered; it does not ask the scheduler\n", stderr);
}

bes::Connection& Service::connection() const {
    return client_->connection();
}

const std::string& Service::url() const {
    return connection().url();
}

ServiceDescription Service::describe() {
    const bes::FactoryAttributes attributes = translatingErrors([&] { return client_->getFactoryAttributes(); });
    return {attributes.LongDescription.value_or(""), attributes.IsAcceptingNewActivities};
}

std::string Service::createActivity(const xml::Element& definition, const std::string& key) {
    return translatingErrors([&] { return client_->createActivity(xml::serialise(definition), wellFormed(key)); });
}

void Service::tryActivity(const xml::Element& definition) {
    translatingErrors([&] { return client_->translate(xml::serialise(definition)); });
}

std::string Service::rerun(const std::string& id, bool onlyFailed, const std::string& key) {
    return translatingErrors([&] { return client_->rerunActivity(wellFormed(id), onlyFailed, wellFormed(key)); });
}

ReservationInfo Service::createReservation(const xml::Element& definition, const std::string& key) {
    return replyTo<ReservationInfo>(
        [&] { return client_->createReservation(xml::serialise(definition), wellFormed(key)); });
}

StartEstimate Service::estimateStart(const xml::Element& definition, const std::string& key) {
    return replyTo<StartEstimate>([&] { return client_->estimateStart(xml::serialise(definition), wellFormed(key)); });
}

ReservationInfo Service::changeReservation(const std::string& id, const ReservationChange& change) {
    const auto namesFor = [](const std::optional<Strings>& names) {
        const auto list = names ? std::make_shared<bes::ReservationNames>() : nullptr;
        if (list) list->Name = wellFormedAll(*names);
        return list;
    };
    bes::ReservationChange request;
    request.ReservationID = wellFormed(id);
    request.StartTime = secondsOf(change.start);
    request.EndTime = secondsOf(change.end);
    if (change.duration) request.Duration = xsdDuration(*change.duration);
    request.ReservedSlotsCount = change.slots;
    request.Users = namesFor(change.users);
    request.Identities = namesFor(change.identities);
    request.Confirm = change.confirms;
    return replyTo<ReservationInfo>([&] { return client_->changeReservation(request); });
}

Availability Service::availability(const xml::Element& definition, const Span& span) {
    return replyTo<Availability>([&] {
        return client_->getAvailability(xml::serialise(definition), secondsOf(span.from), secondsOf(span.until));
    });
}

void Service::cancelReservation(const std::string& id, bool force) {
    translatingErrors([&] { client_->cancelReservation(wellFormed(id), force); });
}

std::vector<ActivityAnswer> Service::statuses(const Strings& ids) {
    return answersAbout(ids, [&](const Strings& clean) { return client_->getActivityStatuses(clean); });
}

std::vector<ActivityAnswer> Service::waitFor(const Strings& ids, Seconds longest) {
    return answersAbout(ids, [&](const Strings& clean) { return client_->waitForActivities(clean, longest); });
}

std::vector<ActivityAnswer> Service::control(JobAction action, const Strings& ids) {
    const auto by = [&](auto operation) { return answersAbout(ids, std::bind_front(operation, client_.get())); };
    switch (action) {
    case JobAction::Cancel: return by(&bes::Client::terminateActivities);
    case JobAction::Hold: return by(&bes::Client::holdActivities);
    case JobAction::Release: return by(&bes::Client::releaseActivities);
    case JobAction::Suspend: return by(&bes::Client::suspendActivities);
    case JobAction::Resume: return by(&bes::Client::resumeActivities);
    default: throw std::logic_error("the service has no operation for " + nameOf(action));
    }
}

std::vector<ActivityAnswer> Service::remove(const Strings& ids) {
    return answersAbout(ids, [&](const Strings& clean) { return client_->deleteActivities(clean); });
}

std::vector<ActivityAnswer> Service::yield(const Strings& ids, const std::string& other, std::optional<Seconds> grace) {
    return answersAbout(ids, [&](const Strings& clean) {
        return client_->yieldActivities(clean, {wellFormed(other), grace});
    });
}

template <>
Listing<HostInfo> Service::list(const InfoFilter& filter) {
    return replyTo<Listing<HostInfo>>([&] { return client_->getHostInfo(filterFrom(filter)); });
}

template <>
Listing<JobInfo> Service::list(const InfoFilter& filter) {
    return replyTo<JobPage>([&] { return client_->getJobInfo(filterFrom(filter)); }).listing;
}

template <>
Listing<QueueInfo> Service::list(const InfoFilter& filter) {
    return replyTo<Listing<QueueInfo>>([&] { return client_->getQueueInfo(filterFrom(filter)); });
}

template <>
Listing<ReservationInfo> Service::list(const InfoFilter& filter) {
    return replyTo<Listing<ReservationInfo>>([&] { return client_->getReservationInfo(filterFrom(filter)); });
}

JobPage Service::pageOfJobs(const InfoFilter& filter, const Paging& paging) {
    bes::JobFilter request = filterFrom(filter);
    request.Limit = paging.limit;
    request.ChangedSince = wellFormed(paging.changedSince.value_or(""));  // even if it is empty
    return replyTo<JobPage>([&] { return client_->getJobInfo(request); });
}

UsagePage Service::usage(const UsageQuery& query) {
    bes::UsageQuery request;
    request.Since = secondsOf(query.since);
    request.Until = secondsOf(query.until);
    if (!query.cursor.empty()) request.Cursor = query.cursor;
    return replyTo<UsagePage>([&] { return client_->getUsage(request); });
}

Explanation Service::explain(const std::string& id) {
    return replyTo<Explanation>([&] { return client_->explainActivity(wellFormed(id)); });
}

EventLog Service::events(const std::string& id) {
    return replyTo<EventLog>([&] { return client_->getActivityEvents(wellFormed(id)); });
}

HealthSummary Service::health() {
    return replyTo<HealthSummary>([&] { return client_->getHealth(); });
}

std::vector<ActivityAnswer> Service::membersOf(const std::string& id) {
    const Listing<JobInfo> listing = list<JobInfo>({.sweeps = {id}});
    std::vector<ActivityAnswer> members;
    members.reserve(listing.records.size());
    for (const JobInfo& job : listing.records) members.push_back({job.activityId, job, std::nullopt});
    return members;
}

}  // namespace gridgate::client
