// The operations that monitors call.
#include "protocol/record_xml.h"
#include "service/soap/message.h"

namespace gridgate::soap {

api::Edition Message::edition() const {
    const std::string action = request.header("soapaction");
    if (contains(action, ":edition-3:")) return api::Edition::Third;
    return contains(action, fmt::format("{}:GetJobInfo", protocol::kInfo)) ? api::Edition::First : api::Edition::Second;
}

void getInfo(Message& message, api::InfoKind kind) {
    api::ListRequest request{.kind = kind, .format = api::InfoFormat::Xml, .edition = message.edition()};
    std::vector<xml::Rule> rules;
    const auto addRule = [&]<class Value>(std::string_view name, Value& value) {
        const auto read = [&](const xml::Element& element) {
            if constexpr (Repeated<Value>) value.push_back(xml::token(element));
            if constexpr (!Repeated<Value>) protocol::readMember(element, value);
        };
        rules.push_back({.name = name, .read = read, .repeats = Repeated<Value>, .emptyMatters = true});
    };
    InfoFilter::members(request.filter, addRule);
    if (kind == api::InfoKind::jobs) Paging::members(request.paging, addRule);
    message.read(message.body, {{{protocol::kInfo}, rules}});
    if (!request.paging.wait) {
        api::ListText list = message.api.monitoring.list(message.call, request);
        message.streamed = std::move(list.rest);
        return message.insert(list.start);
    }

    const api::PageWait wait = message.api.following.awaitPage(message.call, request, message.request.wake);
    message.pause = {wait.longest, wait.isOver, [&message, page = wait.page] { message.insert(page()); }, true};
}

void getUsage(Message& message) {
    UsageQuery query;
    std::vector<xml::Rule> rules;
    UsageQuery::members(query, [&](std::string_view name, auto& value) {
        rules.push_back({name, [&](const xml::Element& element) { protocol::readMember(element, value); }});
    });
    message.read(message.body, {{{protocol::kInfo}, rules}});
    UsagePage page = message.api.monitoring.usage(message.call, query);
    if (message.edition() < api::Edition::Third) {
        for (JobUsage& usage : page.records) {
            usage.gpuCount.reset();
            for (std::string* text : {&usage.gpuModel, &usage.vo, &usage.fqan}) text->clear();
        }
    }
    protocol::writeMembers(message.out, page);
}

void getHealth(Message& message) {
    message.read(message.body, {});
    HealthSummary summary = message.api.monitoring.health(message.call);
    if (message.edition() < api::Edition::Third) summary.draining.clear();
    protocol::writeMembers(message.out, summary);
}

}  // namespace gridgate::soap
