#include "service/arc/front_end.h"

#include "service/arc/message.h"

namespace gridgate::arc {
namespace {

constexpr std::array<std::string_view, 2> kVersions = {"1.0", "1.1"};

struct Row {
    std::string_view method;
    std::string_view paths;       // below the version, parted by spaces
    std::string_view action;      // the parameter of that name, which chooses among the rows for a POST
    std::string_view parameters;  // the others that it takes
    http::Step (*serve)(const Message&);
};

constexpr std::string_view kSession = "jobs/{}/session jobs/{}/session/*";

// DIRAC takes what follows "new/" in a new delegation's location for its id, and arcsub sends its PUT to that location.
constexpr std::string_view kDelegation = "delegations/{} delegations/new/{}";

// clang-format off
constexpr Row kRows[] = {
    {"GET",      "info",                "",            "schema", getInfo},
    {"GET",      "jobs",                "",            "state",  listJobs},
    {"POST",     "jobs",                "new",         "queue delegation_id instances instances_min", createJobs},
    {"POST",     "jobs",                "status",      "",       tellStates},
    {"POST",     "jobs",                "info",        "",       describeJobs},
    {"POST",     "jobs",                "kill",        "",       killJobs},
    {"POST",     "jobs",                "clean",       "",       cleanJobs},
    {"POST",     "jobs",                "restart",     "",       restartJobs},
    {"POST",     "jobs",                "delegations", "",       tellDelegations},
    {"GET",      kSession,              "",            "",       getFile},
    {"PUT",      kSession,              "",            "",       putFile},
    {"DELETE",   kSession,              "",            "",       deleteFile},
    {"PROPFIND", kSession,              "",            "",       findProperties},
    {"GET",      "jobs/{}/diagnose/{}", "",            "",       getDiagnosis},
    {"GET",      "delegations",         "",            "type",   listDelegations},
    {"POST",     "delegations",         "new",         "type",   beginDelegation},
    {"POST",     kDelegation,           "renew",       "type",   beginDelegation},
    {"PUT",      kDelegation,           "",            "",       completeDelegation},
    {"POST",     kDelegation,           "get",         "",       getDelegation},
    {"POST",     kDelegation,           "delete",      "",       deleteDelegation},
};
// clang-format on

// ARC's commands and DIRAC show only the status line.
http::Response failure(int status, const std::string& text) {
    return {.status = status, .body = text + "\n", .reason = text, .mayCompress = false};
}

// Its name in the metrics.
std::string labelOf(const Row& row) {
    Strings parts = {"/arex"};
    for (const std::string_view part : split(split(row.paths, " ").front(), "/")) {
        if (part != "{}") parts.emplace_back(part);
    }
    if (!row.action.empty()) parts.emplace_back(row.action);
    return fmt::format("{} {}", row.method, join(parts, "/"));
}

void checkParameters(const Row& row, const http::Request& request) {
    Strings known = words(row.parameters);
    if (!row.action.empty()) known.emplace_back("action");
    for (const auto& [name, value] : request.query) {
        if (!isAmong(name, known))
            fail(ErrorKind::Invalid, "this request takes no parameter {}{}", excerpt(name), suggestion(name, known));
    }
}

// Serves a request by the row for its action, among the rows that have its method and path.
http::Step serve(const Row& route, const Message& message) {
    const std::string action = route.action.empty() ? "" : message.parameter("action").value_or("");
    Strings actions;
    for (const Row& row : kRows) {
        if (row.method != route.method || row.paths != route.paths) continue;
        actions.emplace_back(row.action);
        if (row.action != action) continue;
        if (!action.empty()) message.call.describe(fmt::format("{}?action={}", message.request.summary(), action));
        message.call.label(labelOf(row));
        checkParameters(row, message.request);
        return row.serve(message);
    }
    const std::string text =
        fmt::format("the action is \"{}\"; it must be one of {}", excerpt(action), join(actions, ", "));
    message.call.noteFailure(text);
    return failure(501, text);
}

class Exchange : public http::Exchange {
public:
    using Serve = std::function<http::Step(const Message&)>;

    Exchange(const Settings& settings, const api::Api& api, const http::Request& request, std::string_view version,
             Strings parts, Serve serve)
        : call_(api.gate, *request.peer, request.summary()),
          message_{settings, api, call_, request, version, std::move(parts)},
          serve_(std::move(serve)) {}

    http::Step begin() override {
        call_.authenticate(message_.request.secrets);
        return serve_(message_);
    }

    http::Response refuse(const std::exception& cause) override {
        const Error error = http::errorFrom(cause, message_.request);
        call_.noteFailure(error.what());
        return failure(http::statusFor(error.kind()), error.what());
    }

private:
    api::Call call_;
    const Message message_;
    const Serve serve_;
};

http::Step getVersions(const Message& message) {
    message.call.authorise(api::Operation::DescribeCaller);
    return message.reply("versions", {{"version", kVersions}});
}

}  // namespace

std::vector<http::Route> routes(const Settings& settings, const api::Api& api) {
    std::vector<http::Route> all;
    const auto add = [&](std::string_view method, std::string path, std::string_view version,
                         const Exchange::Serve& how) {
        all.push_back({std::string(method), std::move(path),
                       [&settings, &api, version, how](const http::Request& request, Strings parts) {
                           return std::make_unique<Exchange>(settings, api, request, version, std::move(parts), how);
                       }});
    };
    for (const char* path : {"/arex/rest", "/arex/rest/"}) add("GET", path, "", getVersions);
    for (const std::string_view version : kVersions) {
        for (const Row& row : kRows) {
            for (const std::string& path : words(row.paths))
                add(row.method, fmt::format("/arex/rest/{}/{}", version, path), version, std::bind_front(serve, row));
        }
    }
    return all;
}

}  // namespace gridgate::arc
