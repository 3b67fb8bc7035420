// The commands that show the Info documents.
#include "client/commands.h"
#include "client/table.h"
#include "client/terminal.h"
#include "protocol/namespaces.h"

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

}  // namespace

int status(const ServiceAddress& address, const Strings& ids, ListFormat format) {
    Listing<JobInfo> listing = fetch<JobInfo>(address, {.names = ids});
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
    for (const JobInfo& job : asked) details.push_back(detailsOf(job));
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

int listJobs(const ServiceAddress& address, const InfoFilter& filter, ListFormat format) {
    return list<JobInfo>(address, filter, format,
                         {{"ACTIVITY", "ActivityID"},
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
}

int pageJobs(const ServiceAddress& address, const InfoFilter& filter, const Paging& paging, ListFormat format) {
    if (format == ListFormat::Table)
        fail(ErrorKind::Invalid, "a page has a Cursor and removals, so add --json or --xml");
    const JobPage page = Service(address).pageOfJobs(filter, paging);
    noteIfStale(page.listing);
    fmt::print("{}", documentOf<JobInfo>(page, format));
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
