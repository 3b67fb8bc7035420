// The commands that show the Info documents.
#include "backends/shell.h"
#include "client/commands.h"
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
void noteIfStale(const Listing<Info>& listing) {
    if (listing.stale) note("gridgate: the scheduler is not answering; this is as of " + localTime(listing.timestamp));
}

template <class Info>
Listing<Info> fetch(const ServiceAddress& address, const InfoFilter& filter) {
    Listing<Info> listing = Service(address).list<Info>(filter);
    noteIfStale(listing);
    return listing;
}

template <class Info, Record Reply>
std::string documentOf(const Reply& reply, ListFormat format) {
    return documentOf(reply, format, fmt::format("Get{}", Info::kName), protocol::kInfo);
}

template <class Info>
int list(const ServiceAddress& address, const InfoFilter& filter, ListFormat format,
         std::initializer_list<Column> columns) {
    const Listing<Info> listing = fetch<Info>(address, filter);
    fmt::print("{}",
               format == ListFormat::Table ? tableOf(listing.records, columns) : documentOf<Info>(listing, format));
    return 0;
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

int pageJobs(Service& service, const InfoFilter& filter, const Paging& paging, ListFormat format) {
    if (format == ListFormat::Table)
        fail(ErrorKind::Invalid, "a page has a Cursor and removals, so add --json or --xml");
    const JobPage page = service.pageOfJobs(filter, paging);
    noteIfStale(page.listing);
    fmt::print("{}", documentOf<JobInfo>(page, format));
    return 0;
}

}  // namespace

int status(const ServiceAddress& address, const Strings& given, ListFormat format) {
    Service service(address);
    const Strings ids = activitiesFor(service, given);
    Listing<JobInfo> listing = service.list<JobInfo>({.names = ids});
    noteIfStale(listing);
    std::vector<JobInfo> asked;
    int exitStatus = 0;
    for (const std::string& id : ids) {
        const auto isAsked = [&](const JobInfo& job) { return job.activityId == id || job.jobId == id; };
        if (const auto found = std::ranges::find_if(listing.records, isAsked); found != listing.records.end()) {
            asked.push_back(*found);
        } else {
            note(fmt::format("gridgate: there is no activity \"{}\"; gridgate jobs lists them", excerpt(id)));
            exitStatus = 1;
        }
    }
    listing.records = asked;
    Strings details;
    for (const JobInfo& job : format == ListFormat::Table ? asked : std::vector<JobInfo>()) {
        Rows pairs = detailsOf(job);
        if (const std::string command = commandOf(service, job); !command.empty())
            pairs.push_back({"Command:", command});
        details.push_back(alignedPairs(pairs));
    }
    fmt::print("{}", format == ListFormat::Table ? join(details, "\n") : documentOf<JobInfo>(listing, format));
    return exitStatus;
}

int listHosts(const ServiceAddress& address, const InfoFilter& filter, ListFormat format) {
    return list<HostInfo>(address, filter, format,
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

int listJobs(const ServiceAddress& address, InfoFilter filter, const Paging& paging, const JobListOptions& options,
             ListFormat format) {
    Service service(address);
    filter.since = dateFlag("--since", options.since);
    filter.until = dateFlag("--until", options.until);
    filter.sweeps = activitiesFor(service, filter.sweeps);
    if (paging.isAsked()) return pageJobs(service, filter, paging, format);

    Listing<JobInfo> listing = service.list<JobInfo>(filter);
    noteIfStale(listing);
    if (format != ListFormat::Table) return fmt::print("{}", documentOf<JobInfo>(listing, format)), 0;
    if (options.onlyIds) {
        for (const JobInfo& job : listing.records)
            fmt::print("{}\n", oneLine(job.activityId.empty() ? job.jobId : job.activityId));
        return 0;
    }
    // Whoever asks for a state wants to see which members are in it.
    const std::optional<size_t> width = terminalWidth();
    if (width && !options.showsMembers && filter.states.empty()) dropMembersOfListedSweeps(listing.records);
    const Rows rows = rowsOf(listing.records, {{"ACTIVITY", "ActivityID"},
                                               {"JOB", "JobID"},
                                               {"NAME", "JobName"},
                                               {"OWNER", "OwnerName"},
                                               {"QUEUE", "QueueName"},
                                               {"STATUS", "JobStatus"},
                                               {"SUBSTATE", "SubState"},
                                               {"OUTCOME", "Outcome"},
                                               {"EXIT", "ExitCode"},
                                               {"SUBMITTED", "SubmissionTime"},
                                               {"DIAGNOSIS", "Diagnosis"},
                                               {"REASON", "Reason"}});
    fmt::print("{}", width ? tableWithin(*width, rows, words("OWNER DIAGNOSIS SUBMITTED QUEUE STATUS EXIT"))
                           : alignedTable(rows));
    return 0;
}

int listQueues(const ServiceAddress& address, const InfoFilter& filter, ListFormat format) {
    return list<QueueInfo>(address, filter, format,
                           {{"QUEUE", "QueueName"},
                            {"DEFAULT", "IsDefault"},
                            {"ENABLED", "QueueEnabled"},
                            {"PRIORITY", "QueuePriority"},
                            {"PENDING", "PendingJobs"},
                            {"RUNNING", "RunningJobs"},
                            {"MAX JOBS", "MaxJobs"},
                            {"WALL TIME", "Walltime"}});
}

int listReservations(const ServiceAddress& address, const InfoFilter& filter, ListFormat format) {
    return list<ReservationInfo>(address, filter, format,
                                 {{"RESERVATION", "ReservationName"},
                                  {"LABEL", "Label"},
                                  {"STATE", "State"},
                                  {"OWNER", "Owner"},
                                  {"START", "StartTime"},
                                  {"END", "EndTime"},
                                  {"SLOTS", "Resources"}});
}

int dashboard(const ServiceAddress& address) {
    Service service(address);
    std::string reply;
    service.download("/v1/dashboard", [&](std::string_view bytes) { reply += bytes; });
    const Json way = Json::parse(reply);
    const std::string url = service.url() + (service.url().ends_with('/') ? "" : "/");
    if (!way.contains("Pass")) {
        note("Open this in a browser that has your certificate, or give your name and password when it asks:");
        fmt::print("{}\n", url);
        return 0;
    }
    note(fmt::format("Whoever opens this can see all of your jobs until {}:",
                     localTime(fromJson<Time>(way.at("Expires")))));
    fmt::print("{}?pass={}\n", url, percentEncoded(way.value("Pass", "")));
    return 0;
}

}  // namespace gridgate::client
