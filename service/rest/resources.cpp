#include "service/rest/resources.h"

#include "forms/json_jobs.h"
#include "forms/json_reservation.h"
#include "service/rest/browser.h"

namespace gridgate::rest {
namespace {

using api::InfoKind;

template <class Query, class... Arguments>
Handler by(http::Step (*function)(const Message&, const Query&, Arguments...), Arguments... arguments) {
    return {[=](const Message& message) { return function(message, queryOf<Query>(message.request), arguments...); },
            [](Schemas& schemas) { return schemas.objectFor<Query>(false); }};
}

// These routes have always passed over any query, and some clients add one to get past a cache.
template <class... Arguments>
Handler ignoringQuery(http::Step (*function)(const Message&, Arguments...), Arguments... arguments) {
    return {[=](const Message& message) { return function(message, arguments...); }};
}

template <Record T>
Content record() {
    return {http::kJsonType, [](Schemas& schemas) { return schemas.of<T>(); }};
}

template <Record T>
Content document(std::string_view name) {
    return {http::kJsonType, [name](Schemas& schemas) { return schemas.named(name, schemas.objectFor<T>(true)); }};
}

// The same for one whose empty lists are left out.
template <Record T>
Content sparse(std::string_view name) {
    return {http::kJsonType, [name](Schemas& schemas) { return schemas.named(name, schemas.objectFor<T>(false)); }};
}

Content text(std::string_view mediaType) {
    return {mediaType, [](Schemas& schemas) { return schemas.of<std::string>(); }};
}

Content bytes(std::string_view mediaType) {
    return {mediaType, [](Schemas&) { return Json{{"type", "string"}, {"format", "binary"}}; }};
}

Content oneOf(const Content& first, const Content& second) {
    return {first.mediaType, [=](Schemas& schemas) {
                return Json{{"oneOf", Json::array({first.schema(schemas), second.schema(schemas)})}};
            }};
}

Json soleMember(std::string_view name, Json schema) {
    return {{"type", "object"},
            {"additionalProperties", false},
            {"required", Json::array({name})},
            {"properties", {{name, std::move(schema)}}}};
}

Json jobsSchema(Schemas& schemas) {
    const Json job = schemas.of(forms::jobForm());
    const Json jsdl = schemas.named("JsdlJob", soleMember(forms::kJsdlMember, schemas.of<std::string>()));
    const Json list = {{"type", "array"},
                       {"minItems", 1},
                       {"maxItems", jsdl::kLargestBatch},
                       {"items", {{"oneOf", Json::array({job, jsdl})}}}};
    return {{"oneOf", Json::array({job, jsdl, schemas.named("Jobs", soleMember(forms::kJobsMember, list))})}};
}

// Only a page has the members that follow the list.
Json jobListSchema(Schemas& schemas) {
    Json schema = schemas.objectFor<JobPage>(true);
    schema["required"] = schemas.objectFor<Listing<JobInfo>>(true)["required"];
    return schemas.named("JobList", std::move(schema));
}

Resource action(std::string_view path, Action action, std::string_view name, std::string_view summary) {
    Resource resource{"POST", path,    by(postAction, action),
                      name,   summary, {{200, "The job as it is afterwards", {record<JobInfo>()}}}};
    if (action == Action::Yield) resource.body = {document<YieldBody>("YieldTerms")};
    resource.isBodyOptional = true;
    return resource;
}

std::vector<Resource> jobResources() {
    const std::vector<Content> jobs = {{http::kJsonType, jobsSchema}, text("application/xml")};
    return {
        {.method = "POST",
         .path = "/v1/jobs",
         .handler = by(postJobs),
         .name = "submitJobs",
         .summary = "Submit a job, or a list of jobs of which all or none are taken. XML is JSDL.",
         .replies = {{201,
                      "Stored. A list of jobs gets a list, in the same order.",
                      {oneOf(record<JobInfo>(), document<NewJobs>("NewJobs"))}}},
         .body = jobs,
         .headers = {"Idempotency-Key"}},
        {.method = "POST",
         .path = "/v1/jobs/dry-run",
         .handler = by(postJobsOnTrial),
         .name = "tryJobs",
         .summary = "Make every check of a submission, and store nothing",
         .replies = {{200,
                      "What the scheduler would be given for the first job",
                      {document<api::Translation>("Translation")}}},
         .body = jobs},
        {.method = "POST",
         .path = "/v1/jobs/estimate",
         .handler = by(postEstimate),
         .name = "estimateStart",
         .summary = "Make every check of one job's submission, store nothing, and guess when it would start",
         .replies = {{200, "The guess, or the job that has the key", {document<StartEstimate>("StartEstimate")}}},
         .body = jobs,
         .headers = {"Idempotency-Key"}},
        {.method = "GET",
         .path = "/v1/jobs",
         .handler = by(getJobList),
         .name = "listJobs",
         .summary = "List jobs, page through them, or wait for changes",
         .replies = {{200, "The list, or a page with a Cursor", {{http::kJsonType, jobListSchema}}},
                     {304, "Unchanged"}}},
        {.method = "GET",
         .path = "/v1/events",
         .handler = by(getEventStream),
         .name = "followJobs",
         .summary = "Follow the changes to jobs as Server-Sent Events",
         .replies = {{200,
                      "Each event's data is a JobInfo, and its id is a cursor. A job that has gone has the event type "
                      "\"removed\".",
                      {text(kEventStreamType)}}},
         .headers = {"Last-Event-ID"}},
        {.method = "GET",
         .path = "/v1/jobs/{id}",
         .handler = by(getJob),
         .name = "getJob",
         .summary = "Read one job, or wait for it to end",
         .replies = {{200, "The job", {record<JobInfo>()}}}},
        {.method = "DELETE",
         .path = "/v1/jobs/{id}",
         .handler = by(deleteJob),
         .name = "deleteJob",
         .summary = "Remove a job with its files. One that has not ended is cancelled first.",
         .replies = {{200, "The job as it was last", {record<JobInfo>()}}}},
        action("/v1/jobs/{id}/cancel", Action::Cancel, "cancelJob", "Cancel a job"),
        action("/v1/jobs/{id}/hold", Action::Hold, "holdJob", "Keep a waiting job from starting"),
        action("/v1/jobs/{id}/release", Action::Release, "releaseJob", "Let a held job start"),
        action("/v1/jobs/{id}/suspend", Action::Suspend, "suspendJob", "Pause a running job"),
        action("/v1/jobs/{id}/resume", Action::Resume, "resumeJob", "Continue a suspended job"),
        action("/v1/jobs/{id}/yield", Action::Yield, "yieldJob", "Requeue and hold a running job that is Rerunnable"),
        {.method = "POST",
         .path = "/v1/jobs/{id}/rerun",
         .handler = by(postRerun),
         .name = "rerunJob",
         .summary = "Make a new job of one that has ended, or of a sweep's failed members",
         .replies = {{201, "The new job", {record<JobInfo>()}}},
         .body = {document<RerunBody>("RerunTerms")},
         .isBodyOptional = true,
         .headers = {"Idempotency-Key"}},
        {.method = "POST",
         .path = "/v1/jobs/actions",
         .handler = by(postActionOnMany),
         .name = "actOnJobs",
         .summary = "Take one action on many jobs",
         .replies = {{200,
                      "A result for each id, in order. One that failed has an Error.",
                      {document<ActionResults>("ActionResults")}}},
         .body = {document<ActionBody>("Action")}},
        {.method = "GET",
         .path = "/v1/jobs/{id}/why",
         .handler = ignoringQuery(getWhy),
         .name = "explainJob",
         .summary = "Say why a job is where it is",
         .replies = {{200, "The diagnosis", {document<Explanation>("Explanation")}}}},
        {.method = "GET",
         .path = "/v1/jobs/{id}/events",
         .handler = ignoringQuery(getEvents),
         .name = "getJobLog",
         .summary = "Read all that has happened to a job",
         .replies = {{200, "Oldest first", {document<EventLog>("EventLog")}}}},
        {.method = "GET",
         .path = "/v1/jobs/{id}/jsdl",
         .handler = by(getJsdl),
         .name = "getJobJsdl",
         .summary = "Read a job's JSDL, without its credentials",
         .replies = {{200, "The document", {text("application/xml")}}}},
    };
}

std::vector<Resource> fileResources() {
    const auto fileOr = [](std::vector<Content> others) {
        others.insert(others.begin(), bytes(kFileType));
        return std::vector<Reply>{{200, "The whole", others},
                                  {206, "The Range that was asked for", {bytes(kFileType)}},
                                  {304, "Unchanged"},
                                  {416, "The Range starts past the end", {bytes(kFileType)}}};
    };
    return {
        {.method = "GET",
         .path = "/v1/jobs/{id}/stdout",
         .handler = ignoringQuery(getOutput, Stream::Output),
         .name = "getJobStdout",
         .summary = "Read a job's standard output so far",
         .replies = fileOr({}),
         .headers = {"Range"}},
        {.method = "GET",
         .path = "/v1/jobs/{id}/stderr",
         .handler = ignoringQuery(getOutput, Stream::Error),
         .name = "getJobStderr",
         .summary = "Read a job's standard error so far",
         .replies = fileOr({}),
         .headers = {"Range"}},
        {.method = "GET",
         .path = "/v1/jobs/{id}/script",
         .handler = ignoringQuery(getScript),
         .name = "getJobScript",
         .summary = "Read the script that was submitted, or else the job's translation",
         .replies = fileOr({text("text/plain")})},
        {.method = "GET",
         .path = "/v1/jobs/{id}/files/{path}",
         .handler = ignoringQuery(getFile),
         .name = "getJobFile",
         .summary = "Read a file in a job's folder. A path that is empty or ends in a slash lists a folder.",
         .replies = fileOr({document<FolderListing>("FolderListing")}),
         .headers = {"Range"}},
        {.method = "PUT",
         .path = "/v1/jobs/{id}/files/{path}",
         .handler = by(putFile),
         .name = "putJobFile",
         .summary = "Upload a file, or a piece of one",
         .replies = {{201, "The file is there"}, {202, "More pieces are to come"}},
         .body = {bytes(kFileType)},
         .headers = {"Content-Range"}},
        {.method = "DELETE",
         .path = "/v1/jobs/{id}/files/{path}",
         .handler = by(deleteFile),
         .name = "deleteJobFile",
         .summary = "Remove a file or an empty folder",
         .replies = {{http::kNoContent, "It has gone"}}},
        {.method = "GET",
         .path = "/v1/jobs/{id}/archive",
         .handler = by(getArchive),
         .name = "getJobArchive",
         .summary = "Fetch a job's folder, or a folder in it, as one archive",
         .replies = {{200, "A tar archive", {bytes(kArchiveType)}}}},
    };
}

std::vector<Resource> reservationResources() {
    const std::vector<Content> reservation = {
        {http::kJsonType, [](Schemas& schemas) { return schemas.of(forms::reservationForm()); }},
        text("application/xml")};
    return {
        {.method = "POST",
         .path = "/v1/reservations",
         .handler = by(postReservation),
         .name = "makeReservation",
         .summary = "Make a reservation. XML is ARDL.",
         .replies = {{201, "What was granted", {record<ReservationInfo>()}}},
         .body = reservation,
         .headers = {"Idempotency-Key"}},
        {.method = "POST",
         .path = "/v1/reservations/dry-run",
         .handler = by(postReservationOnTrial),
         .name = "tryReservation",
         .summary = "Translate a reservation, and reserve nothing",
         .replies = {{200, "The command that would be run first", {document<api::Translation>("Translation")}}},
         .body = reservation},
        {.method = "GET",
         .path = "/v1/reservations",
         .handler = by(getList, InfoKind::reservations),
         .name = "listReservations",
         .summary = "List reservations",
         .replies = {{200, "The list", {document<Listing<ReservationInfo>>("ReservationList")}}, {304, "Unchanged"}}},
        {.method = "GET",
         .path = "/v1/reservations/{id}",
         .handler = by(getReservation),
         .name = "getReservation",
         .summary = "Read one reservation",
         .replies = {{200, "The reservation", {record<ReservationInfo>()}}}},
        {.method = "PATCH",
         .path = "/v1/reservations/{id}",
         .handler = by(patchReservation),
         .name = "changeReservation",
         .summary = "Change a reservation's time, size or users, or confirm a provisional one",
         .replies = {{200, "The reservation as it is afterwards", {record<ReservationInfo>()}}},
         .body = {document<ReservationChange>("ReservationChange")}},
        {.method = "GET",
         .path = "/v1/availability",
         .handler = by(getAvailability),
         .name = "getAvailability",
         .summary = "Find the windows in which so many slots are free for so long. It books nothing.",
         .replies = {{200, "Earliest first", {document<Availability>("Availability")}}}},
        {.method = "POST",
         .path = "/v1/availability",
         .handler = by(postAvailability),
         .name = "findAvailability",
         .summary = "Find the windows in which any reservation would fit. It books nothing. XML is ARDL.",
         .replies = {{200, "Earliest first", {document<Availability>("Availability")}}},
         .body = reservation},
        {.method = "DELETE",
         .path = "/v1/reservations/{id}",
         .handler = by(deleteReservation),
         .name = "cancelReservation",
         .summary = "Cancel a reservation",
         .replies = {{200, "The reservation as it is afterwards", {record<ReservationInfo>()}}}},
    };
}

std::vector<Resource> siteResources() {
    return {
        {.method = "GET",
         .path = "/v1/me",
         .handler = by(getOffer),
         .name = "getCaller",
         .summary = "Say who the caller is, and what they may use",
         .replies = {{200, "The caller", {document<api::Offer>("Caller")}}}},
        {.method = "GET",
         .path = "/v1/hosts",
         .handler = by(getList, InfoKind::hosts),
         .name = "listHosts",
         .summary = "List hosts",
         .replies = {{200, "The list", {document<Listing<HostInfo>>("HostList")}}, {304, "Unchanged"}}},
        {.method = "GET",
         .path = "/v1/queues",
         .handler = by(getList, InfoKind::queues),
         .name = "listQueues",
         .summary = "List queues",
         .replies = {{200, "The list", {document<Listing<QueueInfo>>("QueueList")}}, {304, "Unchanged"}}},
        {.method = "GET",
         .path = "/v1/health",
         .handler = ignoringQuery(getHealth),
         .name = "getHealth",
         .summary = "Count the unfinished jobs by diagnosis, and name hosts in trouble",
         .replies = {{200, "The summary", {document<HealthSummary>("HealthSummary")}}}},
        {.method = "GET",
         .path = "/v1/usage",
         .handler = by(getUsage),
         .name = "getUsage",
         .summary = "Read what finished jobs used",
         .replies = {{200, "A page. While it has a Cursor, there are more.", {document<UsagePage>("UsagePage")}}}},
        {.method = "GET",
         .path = "/v1/dashboard",
         .handler = ignoringQuery(getPass),
         .name = "getDashboardPass",
         .summary = "Get a pass for the dashboard. A site has none.",
         .replies = {{200, "The pass", {document<DashboardPass>("DashboardPass")}}}},
        {"GET", "/activities/{id}", by(getJob)},
        {"GET", "/", ignoringQuery(getDashboardFile)},
        {"GET", "/dashboard/{path}", ignoringQuery(getDashboardFile)},
        {"GET", "/metrics", ignoringQuery(getMetrics)},
        {"GET", "/glue2", ignoringQuery(getGlue2)},
    };
}

std::vector<Resource> browsingResources() {
    const Content ticket = document<Ticket>("Ticket");
    return {
        {.method = "GET",
         .path = "/v1/search",
         .handler = by(getSearch),
         .name = "searchJobs",
         .summary = "Search, count, sort and page jobs, for showing them to a person",
         .replies = {{200, "A page, newest first unless it is sorted", {document<SearchResult>("SearchResult")}}}},
        {.method = "GET",
         .path = "/v1/history",
         .handler = by(getHistory),
         .name = "getHistory",
         .summary = "Read how the site has stood over the last hour, day or week",
         .replies = {{200, "Oldest first", {document<SiteHistory>("History")}}}},
        {.method = "GET",
         .path = "/v1/usage/totals",
         .handler = by(getUsageTotals),
         .name = "getUsageTotals",
         .summary = "Add up the usage of the last hour, day or week, by identity and VO",
         .replies = {{200, "The totals", {document<UsageTotals>("UsageTotals")}}}},
        {.method = "POST",
         .path = "/v1/session/link",
         .handler = by(postTicket, TicketKind::Link),
         .name = "makeLink",
         .summary = "Get a ticket with which a browser can sign in once, within ten minutes",
         .replies = {{201, "To be sent to /v1/session as Gridgate-Link", {ticket}}}},
        {.method = "POST",
         .path = kSessionPath,
         .handler = by(postTicket, TicketKind::Session),
         .name = "signIn",
         .summary = "Get a session, for a link or for the usual credentials",
         .replies = {{201, "To be sent as Gridgate-Session, in place of credentials", {ticket}}}},
        {.method = "DELETE",
         .path = kSessionPath,
         .handler = by(deleteSession),
         .name = "signOut",
         .summary = "End the session that the request is made in",
         .replies = {{http::kNoContent, "It has ended"}}},
    };
}

std::vector<Resource> adminResources() {
    return {
        {.method = "POST",
         .path = "/v1/admin/drain",
         .handler = by(postAcceptance, false),
         .name = "drain",
         .summary =
             "Stop taking new jobs and reservations: all, or those of some queues and VOs. Accepted jobs still run.",
         .replies = {{200, "All that is drained", {sparse<Draining>("Draining")}}},
         .body = {sparse<DrainScope>("DrainScope")},
         .isBodyOptional = true},
        {.method = "POST",
         .path = "/v1/admin/resume",
         .handler = by(postAcceptance, true),
         .name = "resume",
         .summary = "Undo a drain",
         .replies = {{200, "All that is still drained", {sparse<Draining>("Draining")}}},
         .body = {sparse<DrainScope>("DrainScope")},
         .isBodyOptional = true},
        {.method = "GET",
         .path = "/v1/admin/bans",
         .handler = by(getBans),
         .name = "listBans",
         .summary = "List the bans that admins have given",
         .replies = {{200, "The list", {document<BanList>("BanList")}}}},
        {.method = "POST",
         .path = "/v1/admin/ban",
         .handler = by(postBan),
         .name = "ban",
         .summary = "Refuse someone everything, and cancel their jobs",
         .replies = {{200, "The ban", {document<Ban>("Ban")}}},
         .body = {document<BanOrder>("BanOrder")}},
        {.method = "POST",
         .path = "/v1/admin/unban",
         .handler = by(postUnban),
         .name = "unban",
         .summary = "Lift a ban",
         .replies = {{200, "The bans that are left", {document<BanList>("BanList")}}},
         .body = {document<NamedOrder>("NamedOrder")}},
        {.method = "GET",
         .path = "/v1/admin/leases",
         .handler = by(getLeases),
         .name = "listLeases",
         .summary = "List the pool accounts that have been given out",
         .replies = {{200, "The list", {document<LeaseList>("LeaseList")}}}},
        {.method = "POST",
         .path = "/v1/admin/free",
         .handler = by(postFree),
         .name = "freeLease",
         .summary = "Free a pool account, and delete its ended jobs",
         .replies = {{200, "The lease that has ended", {document<Lease>("Lease")}}},
         .body = {document<NamedOrder>("NamedOrder")}},
        {.method = "GET",
         .path = "/v1/admin/backup",
         .handler = by(getBackup),
         .name = "backUp",
         .summary = "Fetch a copy of the store",
         .replies = {{200, "An SQLite file", {bytes(kFileType)}}}},
        {.method = "POST",
         .path = "/v1/admin/reload",
         .handler = by(postReload),
         .name = "reload",
         .summary = "Read the configuration, certificates and maps again",
         .replies = {{200, "The keys that have changed", {document<ReloadReport>("ReloadReport")}}}},
    };
}

std::vector<Resource> delegationResources() {
    const Content delegation = document<DelegationInfo>("Delegation");
    return {
        {.method = "POST",
         .path = "/v1/delegation/request",
         .handler = by(postProxyRequest),
         .name = "requestProxy",
         .summary = "Have the site make a key, and get a request for it to sign as a proxy",
         .replies = {{200, "The request, in PEM", {document<ProxyRequest>("ProxyRequest")}}}},
        {.method = "PUT",
         .path = "/v1/delegation",
         .handler = by(putDelegation),
         .name = "delegate",
         .summary = "Make or renew the caller's delegation",
         .replies = {{200, "The delegation", {delegation}}},
         .body = {document<DelegationOffer>("DelegationOffer")}},
        {.method = "GET",
         .path = "/v1/delegation",
         .handler = by(getDelegation),
         .name = "getDelegation",
         .summary = "Say when the caller's delegated credentials expire",
         .replies = {{200, "The delegation", {delegation}}}},
        {.method = "DELETE",
         .path = "/v1/delegation",
         .handler = by(deleteDelegation),
         .name = "removeDelegation",
         .summary = "Erase the caller's delegated credentials",
         .replies = {{200, "They have gone", {delegation}}}},
    };
}

}  // namespace

const std::vector<Resource>& resources() {
    static const std::vector<Resource> all = [] {
        std::vector<Resource> joined;
        for (const auto& part : {jobResources, fileResources, reservationResources, siteResources, browsingResources,
                                 adminResources, delegationResources})
            std::ranges::move(part(), std::back_inserter(joined));
        return joined;
    }();
    return all;
}

}  // namespace gridgate::rest
