// The commands that show the Info documents.
#include <mutex>

#include "backends/shell.h"
#include "client/commands.h"
#include "client/joined_lists.h"
#include "client/names.h"
#include "client/table.h"
#include "client/terminal.h"
#include "client/time_flags.h"
#include "model/sweep_id.h"
#include "protocol/namespaces.h"
#include "xml/parser.h"

namespace gridgate::client {
namespace {

template <class Info>
int list(const Addresses& sites, const InfoFilter& filter, ListFormat format, std::initializer_list<Column> columns) {
    return printJoined<Info>(
        sites, format, [&](const ServiceAddress& site) { return Service(site).list<Info>(filter); },
        [&](const Joined<Info>& joined) { fmt::print("{}", alignedTable(joined.rows(columns))); });
}

// JobInfo does not have it, so it comes from the job's document. Empty if that cannot be had.
std::string commandOf(Service& service, const JobInfo& job) {
    std::string document;
    try {
        if (job.activityId.empty()) return "";
        service.download(fmt::format("/v1/jobs/{}/jsdl", job.activityId),
                         [&](std::string_view bytes) { document += bytes; });
    } catch (const Error&) {
        return "";
    }
    const xml::Element definition = xml::parse(document, xml::kNoLimits);
    const xml::Element* application = definition.find("Application");
    Strings command;
    for (const xml::Element& program : application == nullptr ? std::vector<xml::Element>() : application->children) {
        for (const xml::Element& word : program.children) {
            if (word.name == "Executable" || word.name == "Argument") command.push_back(word.text);
        }
    }
    const std::string line = excerpt(shell::commandLine(command), 1000);
    return definition.find("Script") == nullptr ? line
           : line.empty()                       ? "a batch script"
                                                : "a batch script, with " + line;
}

// A sweep's own line counts its members by state.
void dropMembersOfListedSweeps(std::vector<JobInfo>& jobs) {
    std::set<std::string> sweeps;
    for (const JobInfo& job : jobs) {
        if (job.isSweep()) sweeps.insert(job.activityId);
    }
    std::erase_if(jobs, [&](const JobInfo& job) { return sweeps.contains(sweepOf(job.activityId)); });
}

int pageJobs(const Addresses& sites, InfoFilter filter, const Paging& paging, ListFormat format) {
    if (format == ListFormat::Table)
        fail(ErrorKind::Invalid, "a page has a Cursor and removals, so add --json or --xml");
    if (sites.size() > 1) fail(ErrorKind::Invalid, "a Cursor is of one site, so give only one");
    const ServiceAddress& site = sites.front();
    Service service(site);
    filter.sweeps = activitiesFor(service, filter.sweeps);
    JobPage page = service.pageOfJobs(filter, paging);
    if (page.listing.stale) noteStaleList(site, page.listing.timestamp);
    for (JobInfo& job : page.listing.records) qualify(site, job);
    for (auto& [activityId, jobId] : page.removed)
        std::tie(activityId, jobId) = std::pair(site.qualified(activityId), site.qualified(jobId));
    fmt::print("{}", documentOf(page, format, "GetJobInfo", protocol::kInfo));
    return 0;
}

// What `status` has found out at all its sites. Threads may share it.
struct Findings {
    std::mutex mutex;
    std::map<std::string, std::string> commands;  // by the id that the user is shown
    bool lacksOne = false;
};

Listing<JobInfo> jobsAskedFor(const ServiceAddress& site, const Strings& given, bool wantsCommands,
                              Findings& findings) {
    Service service(site);
    const Strings ids = activitiesFor(service, given);
    Listing<JobInfo> listing = service.list<JobInfo>({.names = ids});
    const std::vector<JobInfo> all = std::exchange(listing.records, {});
    for (const std::string& id : ids) {
        const auto found =
            std::ranges::find_if(all, [&](const JobInfo& job) { return job.activityId == id || job.jobId == id; });
        const std::string command = found != all.end() && wantsCommands ? commandOf(service, *found) : "";
        const std::lock_guard lock(findings.mutex);
        if (found != all.end()) listing.records.push_back(*found);
        if (!command.empty()) findings.commands[site.qualified(found->activityId)] = command;
        if (found != all.end()) continue;
        note(fmt::format("gridgate: there is no activity \"{}\"; gridgate jobs lists them",
                         excerpt(site.qualified(id))));
        findings.lacksOne = true;
    }
    return listing;
}

void printJobs(const Joined<JobInfo>& jobs, const JobListOptions& options) {
    if (options.onlyIds) {
        for (const JobInfo& job : jobs.listing.records)
            fmt::print("{}\n", oneLine(job.activityId.empty() ? job.jobId : job.activityId));
        return;
    }
    // Each id says where it lives, so there is no column for the site.
    const Rows rows = rowsOf(jobs.listing.records, {{"ACTIVITY", "ActivityID"},
                                                    {"JOB", "JobID"},
                                                    {"NAME", "JobName"},
                                                    {"OWNER", "OwnerName"},
                                                    {"VO", "Vo"},
                                                    {"QUEUE", "QueueName"},
                                                    {"STATUS", "JobStatus"},
                                                    {"SUBSTATE", "SubState"},
                                                    {"OUTCOME", "Outcome"},
                                                    {"EXIT", "ExitCode"},
                                                    {"SUBMITTED", "SubmissionTime"},
                                                    {"DIAGNOSIS", "Diagnosis"},
                                                    {"REASON", "Reason"}});
    const std::optional<size_t> width = terminalWidth();
    fmt::print("{}", width ? tableWithin(*width, rows, words("VO OWNER DIAGNOSIS SUBMITTED QUEUE STATUS EXIT"))
                           : alignedTable(rows));
}

}  // namespace

int status(const std::vector<IdsAtSite>& groups, ListFormat format) {
    Addresses sites;
    std::map<std::string, Strings> idsBySite;
    for (const auto& [address, ids] : groups) idsBySite[sites.emplace_back(address).name] = ids;
    Findings findings;
    const int exitStatus = printJoined<JobInfo>(
        sites, format,
        [&](const ServiceAddress& site) {
            return jobsAskedFor(site, idsBySite.at(site.name), format == ListFormat::Table, findings);
        },
        [&](const Joined<JobInfo>& joined) {
            const std::lock_guard lock(findings.mutex);
            Strings details;
            for (const JobInfo& job : joined.listing.records) {
                Rows pairs = detailsOf(job);
                if (findings.commands.contains(job.activityId))
                    pairs.push_back({"Command:", findings.commands.at(job.activityId)});
                details.push_back(alignedPairs(pairs));
            }
            fmt::print("{}", join(details, "\n"));
        });
    return findings.lacksOne ? 1 : exitStatus;
}

int listHosts(const Addresses& sites, const InfoFilter& filter, ListFormat format) {
    return list<HostInfo>(sites, filter, format,
                          {{"HOST", "HostName"},
                           {"STATE", "State"},
                           {"OCCUPANCY", "Occupancy"},
                           {"CPUS", "CpuCount"},
                           {"USED", "UsedCpuCount"},
                           {"RESERVED", "ReservedCpuCount"},
                           {"LOAD", "QueueLength1M"},
                           {"MEMORY", "TotalMemory"},
                           {"FREE", "FreeMemory"},
                           {"GPUS", "Gpus"},
                           {"FEATURES", "Features"},
                           {"JOBS", "Jobs"},
                           {"REASON", "Reason"}});
}

int listJobs(const Addresses& sites, InfoFilter filter, const Paging& paging, const JobListOptions& options,
             ListFormat format) {
    filter.since = dateFlag("--since", options.since);
    filter.until = dateFlag("--until", options.until);
    if (paging.isAsked()) return pageJobs(sites, filter, paging, format);

    // Whoever asks for a state wants to see which members are in it.
    const bool foldsSweeps = format == ListFormat::Table && terminalWidth() && !options.onlyIds &&
                             !options.showsMembers && filter.states.empty();
    const auto fetch = [&](const ServiceAddress& site) {
        Service service(site);
        InfoFilter own = filter;
        own.sweeps = activitiesFor(service, filter.sweeps);
        Listing<JobInfo> listing = service.list<JobInfo>(own);
        if (foldsSweeps) dropMembersOfListedSweeps(listing.records);
        return listing;
    };
    return printJoined<JobInfo>(sites, format, fetch, [&](const Joined<JobInfo>& jobs) { printJobs(jobs, options); });
}

int listQueues(const Addresses& sites, const InfoFilter& filter, ListFormat format) {
    const auto print = [](Joined<QueueInfo> joined) {
        for (QueueInfo& queue : joined.listing.records)
            std::erase_if(queue.additionalInfo,
                          [](const NamedValue& each) { return each.name != QueueInfo::kDraining; });
        const Rows rows = joined.rows({{"QUEUE", "QueueName"},
                                       {"DEFAULT", "IsDefault"},
                                       {"ENABLED", "QueueEnabled"},
                                       {"PRIORITY", "QueuePriority"},
                                       {"PENDING", "PendingJobs"},
                                       {"RUNNING", "RunningJobs"},
                                       {"MAX JOBS", "MaxJobs"},
                                       {"WALL TIME", "Walltime"},
                                       {"NOTE", "AdditionalInfo"}});
        fmt::print("{}", alignedTable(rows));
    };
    return printJoined<QueueInfo>(
        sites, format, [&](const ServiceAddress& site) { return Service(site).list<QueueInfo>(filter); }, print);
}

int listReservations(const Addresses& sites, const InfoFilter& filter, ListFormat format) {
    return list<ReservationInfo>(sites, filter, format,
                                 {{"RESERVATION", "ReservationName"},
                                  {"LABEL", "Label"},
                                  {"STATE", "State"},
                                  {"OWNER", "Owner"},
                                  {"START", "StartTime"},
                                  {"END", "EndTime"},
                                  {"SLOTS", "Resources"},
                                  {"QUEUE", "Queue"},
                                  {"GPUS", "Gpus"},
                                  {"LAPSES", "LapseTime"}});
}

// The link is in the fragment, which no server, log or preview of the address is sent.
int dashboard(const ServiceAddress& address, bool isReadOnly) {
    Service service(address);
    const Json way = service.read("/v1/dashboard");
    std::string url = service.url() + (service.url().ends_with('/') ? "" : "/");
    const auto timeIn = [](const Json& reply) { return localTime(fromJson<Time>(reply.at("Expires"))); };
    if (way.contains("Pass")) url += "?pass=" + percentEncoded(way.value("Pass", ""));
    if (!isReadOnly) {
        const Json link = service.send(bes::JsonMethod::Post, "/v1/session/link");
        url += "#link=" + percentEncoded(link.value("Ticket", ""));
        const std::string others =
            way.contains("Pass")
                ? fmt::format(", and anyone else can see your jobs until {}; --read-only gives an address to share",
                              timeIn(way))
                : "";
        note(fmt::format("Whoever opens this first, by {}, can act as you{}:", timeIn(link), others));
    } else if (way.contains("Pass")) {
        note(fmt::format("Whoever opens this can see all of your jobs until {}:", timeIn(way)));
    } else {
        note("A site has no passes, so whoever opens this is asked to sign in:");
    }
    fmt::print("{}\n", url);
    return 0;
}

}  // namespace gridgate::client
