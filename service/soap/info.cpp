// The four Info operations.
#include "service/soap/call.h"

namespace gridgate::soap {

void getInfo(const Call& call, InfoKind kind) {
    InfoFilter filter;
    std::vector<xml::Rule> rules;
    InfoFilter::members(filter, [&](std::string_view name, Strings& values) {
        rules.push_back({.name = name, .read = xml::addTo(values), .repeats = true, .emptyMatters = true});
    });
    call.read(call.body, {{{protocol::kInfo}, rules}});
    call.out.insert(*call.info.render(kind, InfoFormat::Xml, filter));
}

}  // namespace gridgate::soap
