#include "gridgate/bes/codec.h"

#include <limits>
#include <sstream>

#include "gridgate/bes/context.h"

extern Namespace gridgate_wsdl_namespaces[];  // NOLINT(readability-identifier-naming): generated

namespace gridgate::bes {
namespace {

using Detail = gridgate_wsdl::bes__ActivityFaultDetailType;

constexpr std::pair<FaultKind, std::shared_ptr<gridgate_wsdl::ctl__FaultContent> Detail::*> kFaults[] = {
    {FaultKind::InvalidRequestMessage, &Detail::InvalidRequestMessageFault},
    {FaultKind::UnsupportedFeature, &Detail::UnsupportedFeatureFault},
    {FaultKind::NotAuthorized, &Detail::NotAuthorizedFault},
    {FaultKind::NotAcceptingNewActivities, &Detail::NotAcceptingNewActivitiesFault},
    {FaultKind::UnknownActivityIdentifier, &Detail::UnknownActivityIdentifierFault},
    {FaultKind::CantApplyOperationToCurrentState, &Detail::CantApplyOperationToCurrentStateFault},
    {FaultKind::UnknownReservation, &Detail::UnknownReservationFault},
    {FaultKind::ReservationRefused, &Detail::ReservationRefusedFault},
    {FaultKind::ReservationInUse, &Detail::ReservationInUseFault},
    {FaultKind::ServiceUnavailable, &Detail::ServiceUnavailableFault},
    {FaultKind::UnknownActivityIdentifier, &Detail::InvalidActivityIdentifierFault},  // BES's 2007 draft
};

// SOAP_XML_TREE turns off id and href attributes, which we do not use, and with which a reply could exhaust the CPU
// (CVE-2024-4227). SOAP_XML_CANONICAL declares a prefix only where it is used, so an embedded document inherits few.
Context newCodecContext() {
    constexpr soap_mode kMode = SOAP_ENC_PLAIN | SOAP_C_UTFSTRING | SOAP_XML_TREE;
    Context context = newContext(kMode, kMode | SOAP_XML_CANONICAL);
    soap_set_namespaces(context.get(), gridgate_wsdl_namespaces);
    context->prolog = "";
    context->maxoccurs = std::numeric_limits<size_t>::max();  // the engine's limit is 100,000 jobs in a list
    return context;
}

// A context that reads from a string, without copying it.
class Reading : private std::streambuf {
public:
    explicit Reading(const std::string& text) {
        char* begin = const_cast<char*>(text.data());  // a get area is never written to
        setg(begin, begin, begin + text.size());
        context_->is = &stream_;
    }

    soap* context() const { return context_.get(); }

private:
    std::istream stream_{this};
    Context context_ = newCodecContext();
};

[[noreturn]] void failNotSoap(const HttpReply& reply, const std::string& url) {
    throw HttpError(url + " did not answer in SOAP, but with status " + std::to_string(reply.status), reply.status,
                    reply.body);
}

[[noreturn]] void failUnreadable(soap* context, const std::string& url) {
    soap_set_fault(context);
    const char* reason = *soap_faultstring(context);
    throw ReplyError(url + " sent a reply that this version cannot read: " + (reason != nullptr ? reason : "unknown"));
}

// The stubs would read a fault with the engine's global code, which knows nothing of our details.
void throwIfFault(const HttpReply& reply, const std::string& url) {
    // The engine would take anything else for HTTP headers.
    const size_t first = reply.body.find_first_not_of("\xEF\xBB\xBF \t\r\n");
    if (first == std::string::npos || reply.body[first] != '<') failNotSoap(reply, url);
    const Reading reading(reply.body);
    soap* context = reading.context();
    // The engine lets any other root element pass for an envelope, of version 0.
    if (soap_begin_recv(context) != SOAP_OK || soap_envelope_begin_in(context) != SOAP_OK || context->version == 0 ||
        soap_recv_header(context) != SOAP_OK || soap_body_begin_in(context) != SOAP_OK ||
        soap_peek_element(context) != SOAP_OK)
        failNotSoap(reply, url);
    if (soap_match_tag(context, context->tag, "SOAP-ENV:Fault") != SOAP_OK) return;
    gridgate_wsdl::bes__ActivityFaultType fault;
    if (fault.soap_in(context, "SOAP-ENV:Fault", nullptr) == nullptr) failUnreadable(context, url);
    throw faultFrom(fault);
}

}  // namespace

EncodedRequest encode(const Stub& send) {
    std::ostringstream text;
    const Context context = newCodecContext();
    context->os = &text;
    if (send(context.get()) != SOAP_OK)
        throw Error("cannot write the request: gSOAP's error " + std::to_string(context->error));
    return {std::move(text).str(), context->action != nullptr ? context->action : ""};
}

void decode(const HttpReply& reply, const std::string& url, const Stub& receive) {
    throwIfFault(reply, url);
    const Reading reading(reply.body);
    if (receive(reading.context()) != SOAP_OK) failUnreadable(reading.context(), url);
}

Fault faultFrom(const gridgate_wsdl::bes__ActivityFaultType& fault) {
    FaultKind kind = FaultKind::Other;
    std::vector<Problem> problems;
    for (const auto& [each, member] : kFaults) {
        if (!fault.detail || !(*fault.detail.*member)) continue;
        kind = each;
        for (const auto& problem : (*fault.detail.*member)->Problem) {
            if (!problem) continue;
            problems.push_back(
                {problem->__item, problem->element.value_or(""), static_cast<int>(problem->line.value_or(0))});
        }
    }
    if (problems.empty()) problems.push_back({fault.faultstring});
    return {kind, fault.faultstring, problems};
}

}  // namespace gridgate::bes
