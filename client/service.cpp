#include "client/service.h"

#include <thread>

#include "model/json.h"
#include "protocol/activity.h"
#include "protocol/envelope.h"
#include "protocol/fault.h"
#include "system/descriptor.h"
#include "system/random.h"
#include "xml/parser.h"

namespace gridgate::client {
namespace {

std::unique_ptr<Transport> transportTo(const ServiceAddress& address) {
    const std::string url = urlFor(address);
    return std::make_unique<Transport>(url, credentialsFor(address, url));
}

[[noreturn]] void failWithReply(int status, const std::string& body) {
    const Json reply = Json::parse(body, nullptr, /*allow_exceptions=*/false);
    const ErrorKind kind = status == 404 ? ErrorKind::NotFound : ErrorKind::Invalid;
    fail(kind, "{}", reply.is_object() ? reply.value("Error", body) : excerpt(body, 200));
}

}  // namespace

std::string ActivityAnswer::state() const {
    const std::string name = status.outcome ? nameOf(*status.outcome) : nameOf(status.subState.value());
    return fmt::format("{} {}{}{}", id, name, status.reason.empty() ? "" : ": ", status.reason);
}

std::string fileRoute(const std::string& id, const std::string& path) {
    return fmt::format("/v1/jobs/{}/files/{}", percentEncoded(id), path);
}

std::string streamRoute(const std::string& id, bool standardError) {
    return fmt::format("/v1/jobs/{}/{}", percentEncoded(id), standardError ? "stderr" : "stdout");
}

Service::Service(const ServiceAddress& address) : address_(address), transport_(transportTo(address)) {}

// Every operation is safe to repeat, since those that create something carry a key. A service that was never reached
// is not waited for; one that has gone may be restarting, perhaps on another port.
int Service::untilAnswered(const std::function<int(const Transport::Sink&)>& request, std::string& reply) {
    constexpr Seconds kLongestOutage(30);
    const auto busyUntil = std::chrono::steady_clock::now() + kLongestOutage;
    std::optional<std::chrono::steady_clock::time_point> giveUpAt;
    while (true) {
        try {
            if (giveUpAt) transport_ = transportTo(address_);
            reply.clear();
            const int status = request([&](int, std::string_view bytes) { reply += bytes; });
            const bool isBusy = status == 503 && contains(reply, "too many large requests are under way");
            if (!isBusy || std::chrono::steady_clock::now() > busyUntil) return status;
            std::this_thread::sleep_for(Seconds(1));
        } catch (const Error&) {
            const auto now = std::chrono::steady_clock::now();
            if (giveUpAt ? now > *giveUpAt : !transport_->hasConnected()) throw;
            if (!giveUpAt) giveUpAt = now + kLongestOutage;
            std::this_thread::sleep_for(Milliseconds(100));
        }
    }
}

xml::Element Service::call(const std::string& operation, const Content& content, Seconds patience) {
    xml::Writer out = protocol::startEnvelope();
    out.open(operation);
    if (!contains(operation, ":")) out.attribute("xmlns", protocol::kInfo);
    content(out);

    std::string reply;
    const std::string request = out.finish();
    const int status =
        untilAnswered([&](const auto& sink) { return transport_->post(request, patience, sink); }, reply);
    xml::Element response;
    try {
        response = protocol::bodyOf(xml::parse(reply, xml::kNoLimits));
    } catch (const Error&) {
        fail(ErrorKind::Invalid, "{} did not answer in SOAP, but with status {}: {}", transport_->url(), status,
             excerpt(reply, 200));
    }
    if (response.is(protocol::kSoap, "Fault")) throw protocol::readFault(response);
    return response;
}

void Service::writeReference(xml::Writer& out, std::string_view name, const std::string& id) const {
    protocol::writeReference(out, name, protocol::activityAddress(transport_->url(), id));
}

// A service that has no room for another waiting request still answers one that does not wait.
std::vector<ActivityAnswer> Service::waitFor(const Strings& ids, Seconds longest) {
    try {
        return callFor("ctl:WaitForActivities", ids,
                       [&](xml::Writer& out) { out.leaf("ctl:Timeout", std::to_string(longest.count())); });
    } catch (const Error& error) {
        if (longest == Seconds(0) || !contains(error.what(), "too many requests are waiting")) throw;
        std::this_thread::sleep_for(std::min(longest, Seconds(2)));
        return waitFor(ids, Seconds(0));
    }
}

std::vector<ActivityAnswer> Service::callFor(const std::string& operation, const Strings& ids, const Content& more) {
    const std::string identifier = operation.substr(0, operation.find(':')) + ":ActivityIdentifier";
    const xml::Element response = call(operation, [&](xml::Writer& out) {
        for (const std::string& id : ids) writeReference(out, identifier, id);
        if (more) more(out);
    });
    std::vector<ActivityAnswer> answers;
    for (const xml::Element& each : response.children) {
        ActivityAnswer& answer = answers.emplace_back();
        answer.id = ids.at(answers.size() - 1);
        if (const xml::Element* status = each.child("ActivityStatus"))
            answer.status = protocol::readActivityStatus(*status);
        if (const xml::Element* fault = each.child("Fault")) answer.error = protocol::readFault(*fault);
    }
    return answers;
}

std::string Service::createActivity(const xml::Element& definition, const std::string& key) {
    const xml::Element response = call("bes:CreateActivity", [&](xml::Writer& out) {
        out.open("bes:ActivityDocument")
            .copy(definition)
            .leaf("ctl:IdempotentActivityID", key.empty() ? randomHex(16) : key);
    });
    return protocol::activityId(response.children.at(0).childText("Address"));
}

ReservationInfo Service::createReservation(const xml::Element& definition, const std::string& key) {
    const xml::Element response = call("ardl:CreateReservation", [&](xml::Writer& out) {
        out.copy(definition).leaf("ardl:IdempotentActivityID", key.empty() ? randomHex(16) : key);
    });
    ReservationInfo granted;
    protocol::readMember(response.children.at(0), granted);
    return granted;
}

std::vector<ActivityAnswer> Service::control(JobAction action, const Strings& ids) {
    return callFor(
        action == JobAction::Cancel ? "bes:TerminateActivities" : fmt::format("ctl:{}Activities", nameOf(action)), ids);
}

void Service::cancelReservation(const std::string& id, bool force) {
    call("ardl:CancelReservation",
         [&](xml::Writer& out) { out.leaf("ardl:ReservationID", id).leaf("ardl:Force", force ? "true" : "false"); });
}

std::vector<ActivityAnswer> Service::membersOf(const std::string& id) {
    const Listing<JobInfo> listing = list<JobInfo>({.sweeps = {id}});
    std::vector<ActivityAnswer> members;
    members.reserve(listing.records.size());
    for (const JobInfo& job : listing.records) members.push_back({job.activityId, job, std::nullopt});
    return members;
}

// It asks for one byte more than it needs, so that a file with nothing new differs from one that has been cut.
bool Service::download(const std::string& route, const std::function<void(std::string_view)>& sink, int64_t offset) {
    std::string complaint;
    int64_t seen = 0;
    const std::string range = offset == 0 ? "" : fmt::format("Range: bytes={}-", offset - 1);
    const int status = transport_->get(route, range, [&](int code, std::string_view bytes) {
        const int64_t unwanted = std::clamp<int64_t>((code == 206 ? 1 : offset) - seen, 0, std::ssize(bytes));
        seen += std::ssize(bytes);
        if (code / 100 == 2) sink(bytes.substr(unwanted));
        if (code / 100 != 2) complaint += bytes;
    });
    if (status / 100 != 2 && status != 416) failWithReply(status, complaint);
    return status == 206 || (status == 200 && seen >= offset);
}

void Service::upload(const std::string& route, const std::string& header, std::string_view bytes) {
    std::string reply;
    const int status =
        untilAnswered([&](const auto& sink) { return transport_->put(route, header, bytes, sink); }, reply);
    if (status / 100 != 2) failWithReply(status, reply);
}

}  // namespace gridgate::client
