// The operations that monitors call.
#include "protocol/record_xml.h"
#include "service/soap/call.h"

namespace gridgate::soap {

void getInfo(const Call& call, InfoKind kind) {
    InfoRequest request{call.caller, kind, InfoFormat::Xml};
    std::vector<xml::Rule> rules;
    InfoFilter::members(request.filter, [&](std::string_view name, Strings& values) {
        rules.push_back({.name = name, .read = xml::addTo(values), .repeats = true, .emptyMatters = true});
    });
    if (kind == InfoKind::jobs) {
        Paging::members(request.paging, [&](std::string_view name, auto& value) {
            const auto read = [&](const xml::Element& element) { protocol::readMember(element, value); };
            rules.push_back({.name = name, .read = read, .emptyMatters = true});
        });
    }
    call.read(call.body, {{{protocol::kInfo}, rules}});
    // A client that was generated from a WSDL without Diagnosis would fail on it, and sends that WSDL's action.
    const std::string action = call.request.header("soapaction");
    request.withDiagnosis = !contains(action, fmt::format("{}:GetJobInfo", protocol::kInfo));
    call.insert(call.info.render(request));
}

void getUsage(const Call& call) {
    UsageQuery query;
    std::vector<xml::Rule> rules;
    UsageQuery::members(query, [&](std::string_view name, auto& value) {
        rules.push_back({name, [&](const xml::Element& element) { protocol::readMember(element, value); }});
    });
    call.read(call.body, {{{protocol::kInfo}, rules}});
    protocol::writeMembers(call.out, call.core.context().store.usage(query, call.caller));
}

}  // namespace gridgate::soap
