#include "service/soap/endpoint.h"

#include "protocol/envelope.h"
#include "protocol/fault.h"
#include "service/soap/headers.h"
#include "service/soap/message.h"
#include "service/soap/wsdl.h"
#include "system/log.h"
#include "xml/parser.h"

namespace gridgate::soap {
namespace {

using namespace protocol;

struct Port {
    std::string_view uri;
    std::string_view prefix;       // none for a response that declares its namespace as the default
    std::string_view actionInfix;  // between the namespace and the operation, in a wsa:Action
};

constexpr Port kFactoryPort{kFactory, "bes:", "/BESFactoryPortType/"};
constexpr Port kManagementPort{kManagement, "", "/BESManagementPortType/"};
constexpr Port kControlPort{kControl, "ctl:", ":"};
constexpr Port kHealthPort{kControl, "", ":"};
constexpr Port kArdlPort{kArdl, "ardl:", ":"};
constexpr Port kAvailabilityPort{kArdl, "", ":"};
constexpr Port kInfoPort{kInfo, "", ":"};

// An operation of the WSDL. Its element has the name of the API's operation.
struct Binding {
    Port port;
    api::Operation operation;
    void (*translate)(Message&);
};

template <auto function, auto argument>
void with(Message& message) {
    function(message, argument);
}

constexpr Binding kBindings[] = {
    {kFactoryPort, api::Operation::CreateActivity, createActivity},
    {kFactoryPort, api::Operation::GetActivityStatuses, getActivityStatuses},
    {kFactoryPort, api::Operation::TerminateActivities, terminateActivities},
    {kFactoryPort, api::Operation::GetActivityDocuments, getActivityDocuments},
    {kFactoryPort, api::Operation::GetFactoryAttributesDocument, getFactoryAttributesDocument},
    {kManagementPort, api::Operation::StopAcceptingNewActivities, with<setAccepting, false>},
    {kManagementPort, api::Operation::StartAcceptingNewActivities, with<setAccepting, true>},
    {kControlPort, api::Operation::HoldActivities, with<moveActivities, JobAction::Hold>},
    {kControlPort, api::Operation::ReleaseActivities, with<moveActivities, JobAction::Release>},
    {kControlPort, api::Operation::SuspendActivities, with<moveActivities, JobAction::Suspend>},
    {kControlPort, api::Operation::ResumeActivities, with<moveActivities, JobAction::Resume>},
    {kControlPort, api::Operation::DeleteActivities, deleteActivities},
    {kControlPort, api::Operation::YieldActivities, yieldActivities},
    {kControlPort, api::Operation::RerunActivity, rerunActivity},
    {kControlPort, api::Operation::WaitForActivities, waitForActivities},
    {kControlPort, api::Operation::Translate, translate},
    {kHealthPort, api::Operation::EstimateStart, estimateStart},
    {kHealthPort, api::Operation::ExplainActivity, explainActivity},
    {kHealthPort, api::Operation::GetActivityEvents, getActivityEvents},
    {kHealthPort, api::Operation::GetHealth, getHealth},
    {kArdlPort, api::Operation::CreateReservation, createReservation},
    {kArdlPort, api::Operation::ChangeReservation, changeReservation},
    {kArdlPort, api::Operation::CancelReservation, cancelReservation},
    {kAvailabilityPort, api::Operation::GetAvailability, getAvailability},
    {kInfoPort, api::Operation::GetHostInfo, with<getInfo, api::InfoKind::hosts>},
    {kInfoPort, api::Operation::GetJobInfo, with<getInfo, api::InfoKind::jobs>},
    {kInfoPort, api::Operation::GetQueueInfo, with<getInfo, api::InfoKind::queues>},
    {kInfoPort, api::Operation::GetReservationInfo, with<getInfo, api::InfoKind::reservations>},
    {kInfoPort, api::Operation::GetUsage, getUsage},
};

const Binding& bindingFor(const xml::Element& body) {
    const auto* found =
        std::ranges::find_if(kBindings, [&](const Binding& each) { return nameOf(each.operation) == body.name; });
    if (found == std::end(kBindings)) body.reject("is not an operation of this service; /?wsdl lists them");
    if (found->port.uri != body.uri)
        body.reject("is in the namespace \"{}\"; it must be in \"{}\"", body.uri, found->port.uri);
    return *found;
}

// One of the addresses at which SOAP is served.
struct Endpoint {
    const Settings& settings;
    const api::Api& api;
    std::string url;
    Dialect dialect;
};

class SoapExchange : public http::Exchange {
public:
    SoapExchange(const Endpoint& endpoint, const http::Request& request)
        : endpoint_(endpoint), request_(request), call_(endpoint.api.gate, *request.peer, request.summary()) {}

    http::Step begin() override {
        call_.authenticateIfPossible(request_.secrets);
        return http::ReadBody{[this](const std::string& body) { return answer(body); }};
    }

    http::Response refuse(const std::exception& failure) override {
        if (const auto* error = dynamic_cast<const Error*>(&failure)) {
            log::info("refused a request: {}", excerpt(error->what(), 400));
            return faultFor(*error);
        }
        log::error("a request failed: {}", failure.what());
        return faultFor({ErrorKind::Internal, Problem{fmt::format("internal error: {}", failure.what())}});
    }

private:
    http::Step answer(const std::string& text) {
        call_.restartClock();
        if (trim(text).starts_with('{') && !request_.mediaType().ends_with("xml")) return refuseJson();
        envelope_ = xml::parse(text, {.nesting = endpoint_.settings.limits.nesting}, request_.xmlCharset());
        faultAddressing_.relatesTo = messageId(envelope_);
        const xml::Element& body = bodyOf(envelope_);
        const xml::Element* header = envelope_.child("Header");
        hasSecurityHeader_ = header != nullptr && header->child("Security") != nullptr;
        call_.describe(excerpt(body.name));
        if (const Secrets secrets = passwords(envelope_); !secrets.empty() || !call_.isAuthenticated())
            call_.authenticate(secrets);
        checkUnderstood(envelope_);

        const auto& [port, operation, translate] = bindingFor(body);
        faultAddressing_.action = fmt::format("{}{}Fault", port.uri, port.actionInfix);
        call_.label(body.name);
        log::debug("{} from {}", body.name, call_.authorise(operation).identity);

        const std::string action = fmt::format("{}{}{}Response", port.uri, port.actionInfix, body.name);
        Message& message =
            message_.emplace(Message{endpoint_.settings, endpoint_.api, call_, request_, body, endpoint_.dialect,
                                     endpoint_.url, startEnvelope({faultAddressing_.relatesTo, action})});
        message.out.open(fmt::format("{}{}Response", port.prefix, body.name));
        if (port.prefix.empty()) message.out.attribute("xmlns", port.uri);
        translate(message);
        if (!message.pause) return reply();
        return http::Suspend{message.pause->longest, message.pause->isOver,
                             [this] {
                                 message_->pause->finish();
                                 return reply();
                             },
                             message.pause->isListening};
    }

    // Whoever sends JSON is better served by an answer in JSON than by a fault.
    http::Response refuseJson() {
        const Error error(ErrorKind::WrongMediaType,
                          Problem{"this address takes SOAP; send JSON to /v1/jobs, which /v1/openapi.json describes"});
        call_.noteFailure(error.what());
        return http::errorResponse(415, error);
    }

    http::Response reply() {
        Message& message = message_.value();
        if (!message.streamed) return {200, http::kXmlType, std::move(message.written.add(message.out.finish()))};
        std::string start;
        for (const std::string_view part : message.written.parts()) start += part;
        return {.contentType = http::kXmlType,
                .pieces = http::piecesAround(std::move(start), std::move(message.streamed), message.out.finish())};
    }

    // SOAP 1.1 gives faults the status 500, but some HTTP clients send credentials only after a 401.
    http::Response faultFor(const Error& error) {
        call_.noteFailure(error.what());
        xml::Writer out = startEnvelope(faultAddressing_);
        writeFault(out, "soap:Fault", error, endpoint_.dialect);
        const bool challenges = error.kind() == ErrorKind::NotAuthorized && !hasSecurityHeader_;
        const bool isForAnother = error.kind() == ErrorKind::Unavailable && endpoint_.api.gate.isCutOff();
        return {challenges ? 401 : isForAnother ? 503 : 500, http::kXmlType, out.finish()};
    }

    const Endpoint& endpoint_;
    const http::Request& request_;
    api::Call call_;
    ReplyAddressing faultAddressing_{"", fmt::format("{}/soap/fault", kAddressing)};
    bool hasSecurityHeader_ = false;
    xml::Element envelope_;
    std::optional<Message> message_;
};

// The WSDL is public, so it needs no credentials, and is not audited.
class WsdlExchange : public http::Exchange {
public:
    explicit WsdlExchange(ServedWsdl& wsdl) : wsdl_(wsdl) {}

    http::Step begin() override { return http::Response{200, http::kXmlType, wsdl_.text()}; }
    http::Response refuse(const std::exception& error) override {
        return {.status = 400, .body = fmt::format("{}\n", error.what())};
    }

private:
    ServedWsdl& wsdl_;
};

}  // namespace

std::string envelopeWith(const Error& error) {
    xml::Writer out = startEnvelope({});
    writeFault(out, "soap:Fault", error, kFinalDialect);
    return out.finish();
}

std::vector<http::Route> routes(const Settings& settings, const api::Api& api, const std::string& url) {
    const auto at = [&](const std::string& path, const Dialect& dialect) {
        return [endpoint = Endpoint{settings, api, url + path, dialect}](const http::Request& request, const Strings&) {
            return std::make_unique<SoapExchange>(endpoint, request);
        };
    };
    const auto wsdlOf = [&](const std::string& path, WsdlStyle style) {
        return [document = std::make_shared<ServedWsdl>(url + path, style)](const http::Request&, const Strings&) {
            return std::make_unique<WsdlExchange>(*document);
        };
    };

    // An activity's own address takes the same operations as the service's.
    return {{"GET", "/?wsdl", wsdlOf("", WsdlStyle::Standard)},
            {"POST", "/", at("", kFinalDialect)},
            {"POST", "/activities/*", at("", kFinalDialect)},
            {"GET", "/typed?wsdl", wsdlOf("typed", WsdlStyle::Typed)},
            {"POST", "/typed", at("typed", kTypedDialect)},
            {"POST", "/typed/activities/*", at("typed", kTypedDialect)},
            {"POST", "/bes-2007", at("bes-2007", kDraftDialect)},
            {"POST", "/bes-2007/", at("bes-2007", kDraftDialect)},
            {"POST", "/bes-2007/activities/*", at("bes-2007", kDraftDialect)}};
}

}  // namespace gridgate::soap
