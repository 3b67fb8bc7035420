#include "client/names.h"

#include "forms/directives.h"
#include "jsdl/job_references.h"
#include "model/json.h"
#include "model/sweep_id.h"
#include "protocol/activity.h"

namespace gridgate::client {
namespace {

constexpr size_t kShortestPrefix = 6;
constexpr size_t kLengthOfId = 16;

bool isHexadecimal(std::string_view text) {
    return text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string soleOf(const std::set<std::string>& ids, const std::string& text, std::string_view kinds) {
    if (ids.size() > 1) {
        fail(ErrorKind::Invalid, "\"{}\" fits {} {}: {}; give one's whole id", excerpt(text), ids.size(), kinds,
             excerpt(join({ids.begin(), ids.end()}, ", "), 200));
    }
    return ids.empty() ? text : *ids.begin();
}

// A dependency on success is on the latest job of that name. One on an end is on all that have not ended.
Strings idsOfJobsNamed(Service& service, const std::string& name, bool needsSuccess) {
    Strings ids;
    for (const JobInfo& job : ownActivities(service, {.names = name.ends_with('*') ? Strings() : Strings{name}})) {
        if (MemberId::isOne(job.activityId) || !matchesPattern(job.jobName, name)) continue;
        if (needsSuccess && !name.ends_with('*')) ids.clear();
        if (needsSuccess || !job.outcome) ids.push_back(job.activityId);
    }
    if (needsSuccess && ids.empty())
        failElement(ErrorKind::Invalid, "After", "names \"{}\", but you have no job of that name", excerpt(name));
    return ids;
}

}  // namespace

std::string activityFor(Service& service, const std::string& text) {
    std::string given = protocol::activityId(text);
    const std::string start(split(given, "_").front());
    if (start.size() == kLengthOfId && isHexadecimal(start)) return given;

    std::set<std::string> ids;
    for (const JobInfo& job : service.list<JobInfo>({.names = {given}}).records) {
        if (job.jobId == given) ids.insert(job.activityId.empty() ? given : job.activityId);
    }
    if (start.size() >= kShortestPrefix && isHexadecimal(start)) {
        for (const JobInfo& job : service.list<JobInfo>({.prefixes = {start}}).records) {
            if (!MemberId::isOne(job.activityId)) ids.insert(job.activityId + given.substr(start.size()));
        }
    }
    return soleOf(ids, given, "jobs");
}

Strings activitiesFor(Service& service, const Strings& texts) {
    Strings ids;
    for (const std::string& text : texts) ids.push_back(activityFor(service, text));
    return ids;
}

std::string reservationFor(Service& service, const std::string& text) {
    std::set<std::string> ids;
    try {
        for (const ReservationInfo& each : service.list<ReservationInfo>({}).records) {
            if (each.reservationName == text) return text;
            if (each.label == text || (text.size() >= kShortestPrefix && each.reservationName.starts_with(text)))
                ids.insert(each.reservationName);
        }
    } catch (const Error& error) {
        // A token may allow submitting and not reading, and an id needs no list.
        if (error.kind() != ErrorKind::NotAuthorized && error.kind() != ErrorKind::Unavailable) throw;
    }
    return soleOf(ids, text, "reservations");
}

std::vector<JobInfo> ownActivities(Service& service, InfoFilter filter) {
    filter.identities = {service.read("/v1/me").value("Identity", "")};
    std::vector<JobInfo> jobs = service.list<JobInfo>(filter).records;
    std::erase_if(jobs, [](const JobInfo& job) { return job.activityId.empty(); });
    return jobs;
}

xml::Element withIds(Service& service, xml::Element definition, JobsByName& known) {
    const auto description = std::ranges::find(definition.children, "JobDescription", &xml::Element::name);
    if (description == definition.children.end()) return definition;
    std::vector<xml::Element> children;
    for (xml::Element& child : description->children) {
        if (child.name == "Reservation" && !trim(child.text).empty())
            child.text = reservationFor(service, std::string(trim(child.text)));
        const std::optional<std::string> job = jsdl::jobNamedIn(child);
        if (!job || job->empty()) {
            children.push_back(std::move(child));
            continue;
        }
        const bool isName = job->starts_with(forms::kByName);
        const std::pair key(child.name, *job);
        if (isName && !known.contains(key))
            known.emplace(key, idsOfJobsNamed(service, job->substr(forms::kByName.size()), child.name == "After"));
        const Strings ids = isName ? known.at(key) : Strings{activityFor(service, *job)};
        for (const std::string& id : ids) jsdl::renameJobIn(children.emplace_back(child), id);
    }
    description->children = std::move(children);
    return definition;
}

}  // namespace gridgate::client
