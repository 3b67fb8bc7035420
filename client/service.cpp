#include "client/service.h"

#include <thread>

#include "model/json.h"
#include "protocol/activity.h"
#include "protocol/envelope.h"
#include "protocol/fault.h"
#include "system/descriptor.h"
#include "xml/parser.h"

namespace gridgate::client {
namespace {

std::unique_ptr<Transport> transportTo(const ServiceAddress& address) {
    const std::string url = urlFor(address);
    return std::make_unique<Transport>(url, credentialsFor(address, url));
}

}  // namespace

Service::Service(const ServiceAddress& address) : address_(address), transport_(transportTo(address)) {}

// Every operation is safe to repeat, since those that create something carry a key. A service that was never reached
// is not waited for; one that has gone may be restarting, perhaps on another port.
int Service::postUntilAnswered(const std::string& request, Seconds patience, std::string& reply) {
    constexpr Seconds kLongestOutage(30);
    std::optional<std::chrono::steady_clock::time_point> giveUpAt;
    while (true) {
        try {
            if (giveUpAt) transport_ = transportTo(address_);
            reply.clear();
            return transport_->post(request, patience, [&](int, std::string_view bytes) { reply += bytes; });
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
    const int status = postUntilAnswered(out.finish(), patience, reply);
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

std::vector<ActivityAnswer> Service::callFor(const std::string& operation, const Strings& ids,
                                             std::optional<Seconds> timeout) {
    const std::string identifier = operation.substr(0, operation.find(':')) + ":ActivityIdentifier";
    const xml::Element response = call(operation, [&](xml::Writer& out) {
        for (const std::string& id : ids)
            protocol::writeReference(out, identifier, protocol::activityAddress(transport_->url(), id));
        if (timeout) out.leaf("ctl:Timeout", std::to_string(timeout->count()));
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

size_t Service::download(const std::string& path, std::FILE* to) {
    std::string escaped;
    for (const char c : path) {
        escaped += madeOf({&c, 1}, "/._-") ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    std::string complaint;
    size_t size = 0;
    const int status = transport_->get(escaped, [&](int code, std::string_view bytes) {
        size += bytes.size();
        if (code != 200) complaint += bytes;
        if (code == 200 && std::fwrite(bytes.data(), 1, bytes.size(), to) != bytes.size())
            failWithErrno("write", "the output");
    });
    if (status == 200) return size;
    const Json reply = Json::parse(complaint, nullptr, /*allow_exceptions=*/false);
    fail(ErrorKind::Invalid, "{}", reply.is_object() ? reply.value("Error", complaint) : excerpt(complaint, 200));
}

}  // namespace gridgate::client
