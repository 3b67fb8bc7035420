// The operations that monitors call.
#include "protocol/record_xml.h"
#include "service/soap/message.h"

namespace gridgate::soap {

void getInfo(Message& message, api::InfoKind kind) {
    api::ListRequest request{kind, api::InfoFormat::Xml};
    std::vector<xml::Rule> rules;
    InfoFilter::members(request.filter, [&](std::string_view name, Strings& values) {
        rules.push_back({.name = name, .read = xml::addTo(values), .repeats = true, .emptyMatters = true});
    });
    if (kind == api::InfoKind::jobs) {
        Paging::members(request.paging, [&](std::string_view name, auto& value) {
            const auto read = [&](const xml::Element& element) { protocol::readMember(element, value); };
            rules.push_back({.name = name, .read = read, .emptyMatters = true});
        });
    }
    message.read(message.body, {{{protocol::kInfo}, rules}});
    // A client that was generated from a WSDL without Diagnosis would fail on it, and sends that WSDL's action.
    const std::string action = message.request.header("soapaction");
    request.withDiagnosis = !contains(action, fmt::format("{}:GetJobInfo", protocol::kInfo));
    message.insert(message.api.monitoring.list(message.call, request));
}

void getUsage(Message& message) {
    UsageQuery query;
    std::vector<xml::Rule> rules;
    UsageQuery::members(query, [&](std::string_view name, auto& value) {
        rules.push_back({name, [&](const xml::Element& element) { protocol::readMember(element, value); }});
    });
    message.read(message.body, {{{protocol::kInfo}, rules}});
    protocol::writeMembers(message.out, message.api.monitoring.usage(message.call, query));
}

void getHealth(Message& message) {
    message.read(message.body, {});
    protocol::writeMembers(message.out, message.api.monitoring.health(message.call));
}

}  // namespace gridgate::soap
