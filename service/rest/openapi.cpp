// openApiFor().
#include "service/rest/resources.h"

namespace gridgate::rest {
namespace {

// By name, for a parameter in a path, a query or a header. One that means two things has a row with its operation
// first.
constexpr std::pair<std::string_view, std::string_view> kParameters[] = {
    {"getJob Wait", "Answer when the job has ended, or after this many seconds; at most 3600"},
    {"getUsage Since", "Only jobs that ended from then"},
    {"getUsage Until", "Only jobs that ended before then"},
    {"getAvailability Queue", "Only on this queue's hosts"},
    {"getAvailability Until", "The latest end (default: 30 days on)"},
    {"findAvailability Until", "The latest end (default: 30 days on)"},
    {"searchJobs Limit", "The size of the page: 25, or up to 1000"},
    {"Text",
     "Words, each of which a job must fit: a state, a diagnosis, waiting, stuck, or a part of a name, id or host"},
    {"Diagnosis", "Only unfinished jobs with one of these diagnoses"},
    {"Stuck", "Only jobs that are stuck"},
    {"DependsOn", "Only jobs that depend on this activity"},
    {"Sort", "Submitted (the default), Name, Owner, Queue or State"},
    {"Ascending", "Smallest or oldest first"},
    {"Offset", "How many jobs to pass over; at most 20000"},
    {"Span", "hour, day (the default) or week"},
    {"From", "The earliest start (default: now)"},
    {"Slots", "CPU slots. This is needed unless there are hosts or gpus."},
    {"Duration", "In seconds, or with units such as 90m. This is always needed."},
    {"Hosts", "The number of hosts"},
    {"Gpus", "GPUs in all"},
    {"GpuModel", "Their model"},
    {"Exclusive", "Whether it has its hosts alone"},
    {"id", "An ActivityID or a ReservationName"},
    {"path", "A path within the job's folder. Its slashes may be escaped, or be left as they are."},
    {"Name", "Only those with one of these names or ids"},
    {"Owner", "Only those of these accounts, or for jobs, of these identities"},
    {"State", "Only those in one of these states"},
    {"Queue", "Only those in these queues"},
    {"Sweep", "Only the members of these sweeps"},
    {"Label", "NAME=VALUE, or NAME for any value. A job must match one value of each name."},
    {"Identity", "Only jobs that these identities submitted"},
    {"Since", "Only jobs that were submitted from then"},
    {"Until", "Only jobs that were submitted before then"},
    {"Prefix", "Only jobs whose ActivityID starts with one of these"},
    {"Failed", "Leave out the members of a sweep that have succeeded"},
    {"Limit", "The most jobs and removals in a page"},
    {"ChangedSince", "A cursor from an earlier reply or event. An empty one starts with every job."},
    {"Wait", "With changedsince: if nothing has changed, wait for up to this many seconds; at most 3600"},
    {"Cursor", "The Cursor of the page before"},
    {"Executable", "Whether the file is made executable"},
    {"Folder", "A path within the job's folder. Without it, the archive has all of that."},
    {"Force", "Also cancel the jobs that use it"},
    {"Idempotency-Key", "Any text of up to 256 bytes. A repeat with the same key gives the first result."},
    {"Last-Event-ID", "The id of the last event that was handled. It comes before changedsince."},
    {"Range", "One range of bytes"},
    {"Content-Range", "bytes FIRST-LAST/SIZE, for a piece. Pieces must come in order."},
};

Json parameter(const Resource& resource, const std::string& name, std::string_view place, Json schema) {
    const std::optional<std::string_view> own = lookUp(kParameters, fmt::format("{} {}", resource.name, name));
    return {{"name", place == "query" ? lowerCase(name) : name},
            {"in", place},
            {"required", place == "path"},
            {"description", own ? *own : lookUp(kParameters, name).value()},
            {"schema", std::move(schema)}};
}

Json parametersOf(const Resource& resource, Schemas& schemas) {
    Json all = Json::array();
    for (const char* name : {"id", "path"}) {
        if (contains(resource.path, fmt::format("{{{}}}", name)))
            all.push_back(parameter(resource, name, "path", schemas.of<std::string>()));
    }
    const Json query = resource.handler.query ? resource.handler.query(schemas).at("properties") : Json::object();
    for (const auto& each : query.items()) all.push_back(parameter(resource, each.key(), "query", each.value()));
    for (const std::string& name : resource.headers)
        all.push_back(parameter(resource, name, "header", schemas.of<std::string>()));
    return all;
}

Json contentOf(const std::vector<Content>& contents, Schemas& schemas) {
    Json byType;
    for (const Content& content : contents) byType[content.mediaType]["schema"] = content.schema(schemas);
    return byType;
}

Json operationFor(const Resource& resource, Schemas& schemas) {
    Json operation = {
        {"operationId", resource.name}, {"summary", resource.summary}, {"parameters", parametersOf(resource, schemas)}};
    if (!resource.body.empty())
        operation["requestBody"] = {{"required", !resource.isBodyOptional},
                                    {"content", contentOf(resource.body, schemas)}};
    for (const Reply& reply : resource.replies) {
        Json response = {{"description", reply.meaning}};
        if (!reply.contents.empty()) response["content"] = contentOf(reply.contents, schemas);
        if (reply.status == 201 && !reply.contents.empty())
            response["headers"]["Location"] = {{"description", "Its address; absent for a list"},
                                               {"schema", schemas.of<std::string>()}};
        operation["responses"][std::to_string(reply.status)] = std::move(response);
    }
    operation["responses"]["default"] = {{"$ref", "#/components/responses/Error"}};
    return operation;
}

Json errorResponse(Schemas& schemas) {
    std::map<int, Strings> codes;
    for (const std::string& name : namesOf(ErrorKind{}))
        codes[http::statusFor(parseName<ErrorKind>(name).value())].push_back(name);
    std::string text = "An error. Its Code is stable, but more may be added. Each status has these codes:\n";
    for (const auto& [status, names] : codes) text += fmt::format("\n- {}: {}", status, join(names, ", "));
    return {{"description", text}, {"content", {{http::kJsonType, {{"schema", schemas.of<ErrorDocument>()}}}}}};
}

}  // namespace

std::string openApiFor(const std::string& url) {
    Schemas schemas;
    Json paths;
    for (const Resource& resource : resources()) {
        if (!resource.name.empty()) paths[resource.path][lowerCase(resource.method)] = operationFor(resource, schemas);
    }
    const Json error = errorResponse(schemas);
    const auto scheme = [](const char* name) { return Json{{"type", "http"}, {"scheme", name}}; };
    const Json description = {
        {"openapi", "3.0.3"},
        {"info",
         {{"title", "gridgate"},
          {"version", GRIDGATE_VERSION},
          {"description",
           "Jobs and reservations on a cluster's batch scheduler. A member that is unknown is left out of a reply, and "
           "later releases may add members. A site may also take a client certificate in place of these "
           "credentials."}}},
        {"servers", Json::array({{{"url", url.substr(0, url.size() - 1)}}})},
        {"security", Json::array({{{"bearer", Json::array()}}, {{"basic", Json::array()}}})},
        {"paths", paths},
        {"components",
         {{"securitySchemes", {{"bearer", scheme("bearer")}, {"basic", scheme("basic")}}},
          {"responses", {{"Error", error}}},
          {"schemas", schemas.all()}}}};
    return description.dump(1) + "\n";
}

}  // namespace gridgate::rest
