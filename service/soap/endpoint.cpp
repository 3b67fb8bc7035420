#include "service/soap/endpoint.h"

#include "protocol/envelope.h"
#include "protocol/fault.h"
#include "service/soap/call.h"
#include "service/soap/headers.h"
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
constexpr Port kInfoPort{kInfo, "", ":"};

struct Operation {
    Port port;
    std::string_view name;
    Right right;
    void (*perform)(const Call&);
};

template <auto function, auto argument>
void with(const Call& call) {
    function(call, argument);
}

constexpr Operation kOperations[] = {
    {kFactoryPort, "CreateActivity", Right::Create, createActivity},
    {kFactoryPort, "GetActivityStatuses", Right::Read, getActivityStatuses},
    {kFactoryPort, "TerminateActivities", Right::Cancel, terminateActivities},
    {kFactoryPort, "GetActivityDocuments", Right::Read, getActivityDocuments},
    {kFactoryPort, "GetFactoryAttributesDocument", Right::Read, getFactoryAttributesDocument},
    {kManagementPort, "StopAcceptingNewActivities", Right::Modify, stopAcceptingNewActivities},
    {kManagementPort, "StartAcceptingNewActivities", Right::Modify, startAcceptingNewActivities},
    {kControlPort, "HoldActivities", Right::Modify, with<moveActivities, JobAction::Hold>},
    {kControlPort, "ReleaseActivities", Right::Modify, with<moveActivities, JobAction::Release>},
    {kControlPort, "SuspendActivities", Right::Modify, with<moveActivities, JobAction::Suspend>},
    {kControlPort, "ResumeActivities", Right::Modify, with<moveActivities, JobAction::Resume>},
    {kControlPort, "YieldActivities", Right::Modify, yieldActivities},
    {kControlPort, "WaitForActivities", Right::Read, waitForActivities},
    {kControlPort, "Translate", Right::Create, translate},
    {kHealthPort, "ExplainActivity", Right::Read, explainActivity},
    {kHealthPort, "GetActivityEvents", Right::Read, getActivityEvents},
    {kHealthPort, "GetHealth", Right::Read, getHealth},
    {kArdlPort, "CreateReservation", Right::Create, createReservation},
    {kArdlPort, "CancelReservation", Right::Cancel, cancelReservation},
    {kInfoPort, "GetHostInfo", Right::Read, with<getInfo, InfoKind::hosts>},
    {kInfoPort, "GetJobInfo", Right::Read, with<getInfo, InfoKind::jobs>},
    {kInfoPort, "GetQueueInfo", Right::Read, with<getInfo, InfoKind::queues>},
    {kInfoPort, "GetReservationInfo", Right::Read, with<getInfo, InfoKind::reservations>},
    {kInfoPort, "GetUsage", Right::Read, getUsage},
};

// Empty for Unicode, which the parser tells by itself, and which clients claim whatever they send.
std::string charsetOf(const http::Request& request) {
    const std::string type = lowerCase(request.header("content-type"));
    std::string charset(contains(type, "charset=") ? trim(split(split(type, "charset=")[1], ";")[0]) : "");
    std::erase(charset, '"');
    return charset.starts_with("utf") ? "" : charset;
}

const Operation& operationFor(const xml::Element& body) {
    const auto* found = std::ranges::find(kOperations, body.name, &Operation::name);
    if (found == std::end(kOperations)) body.reject("is not an operation of this service; /?wsdl lists them");
    if (found->port.uri != body.uri)
        body.reject("is in the namespace \"{}\"; it must be in \"{}\"", body.uri, found->port.uri);
    return *found;
}

}  // namespace

http::Response Endpoint::answer(const http::Request& request, AuditEntry& audit) const {
    ReplyAddressing faultAddressing{"", fmt::format("{}/soap/fault", kAddressing)};
    bool passwordInEnvelope = false;
    const auto faultFor = [&](const Error& error) {
        audit.result = excerpt(error.what(), 400);
        xml::Writer out = startEnvelope(faultAddressing);
        writeFault(out, "soap:Fault", error, dialect_);
        // SOAP 1.1 gives faults the status 500, but some HTTP clients send credentials only after a 401.
        const bool challenge = error.kind() == ErrorKind::NotAuthorized && !passwordInEnvelope;
        return http::Response{challenge                                                ? 401
                              : request.refusal && error.kind() == ErrorKind::TooLarge ? 413
                                                                                       : 500,
                              kXmlType, out.finish()};
    };
    try {
        if (request.refusal) throw Error(*request.refusal);
        std::optional<Caller> admitted;
        if (!request.secrets.empty() || !guard_.takesPasswords())
            admitted = guard_.admit(*request.peer, request.secrets, audit);  // before the cost of parsing
        const xml::Element envelope =
            xml::parse(request.body, {.nesting = core_.context().settings.limits.nesting}, charsetOf(request));
        faultAddressing.relatesTo = messageId(envelope);
        const xml::Element& body = bodyOf(envelope);
        passwordInEnvelope =
            envelope.child("Header") != nullptr && envelope.child("Header")->child("Security") != nullptr;
        audit.action = excerpt(body.name);
        const http::Secrets secrets = passwords(envelope);
        const Caller caller = admitted && secrets.empty() ? *admitted : guard_.admit(*request.peer, secrets, audit);
        checkUnderstood(envelope);

        const auto& [port, name, right, perform] = operationFor(body);
        faultAddressing.action = fmt::format("{}{}Fault", port.uri, port.actionInfix);
        audit.operation = name;
        caller.require(right);
        xml::Writer out =
            startEnvelope({faultAddressing.relatesTo, fmt::format("{}{}{}Response", port.uri, port.actionInfix, name)});
        out.open(fmt::format("{}{}Response", port.prefix, name));
        if (port.prefix.empty()) out.attribute("xmlns", port.uri);
        log::debug("{} from {}", name, caller.identity);
        http::Body written;
        perform({request, body, caller, dialect_, url_, core_, info_, audit, out, written});
        return {200, kXmlType, written.add(out.finish())};
    } catch (const Error& error) {
        log::info("refused a request: {}", excerpt(error.what(), 400));
        return faultFor(error);
    } catch (const std::exception& error) {
        log::error("a request failed: {}", error.what());
        return faultFor({ErrorKind::Unavailable, Problem{fmt::format("internal error: {}", error.what())}});
    }
}

}  // namespace gridgate::soap
