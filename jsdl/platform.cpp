#include "jsdl/platform.h"

#include "jsdl/namespaces.h"

namespace gridgate::jsdl {

std::set<std::string> candidateHosts(xml::Reader& reader, const xml::Element& element) {
    std::set<std::string> hosts;
    const auto add = [&](const xml::Element& host) {
        const std::string name = xml::token(host);
        if (!madeOf(name, "._-") || name.starts_with('-')) host.reject("\"{}\" is not a host name", excerpt(name));
        hosts.insert(name);
    };
    reader.readChildren(element, {{{kJsdl, element.uri}, {{.name = "HostName", .read = add, .repeats = true}}}});
    return hosts;
}

std::string architectureName(xml::Reader& reader, const xml::Element& element) {
    if (element.children.empty()) return lowerCase(xml::token(element));
    std::string name;
    reader.readChildren(element, {{{kJsdl, element.uri}, {{"CPUArchitectureName", xml::into(name, xml::token)}}}});
    return lowerCase(name);
}

std::string operatingSystemName(xml::Reader& reader, const xml::Element& element) {
    if (element.children.empty()) return lowerCase(xml::token(element));
    std::string name;
    const xml::Rule nameRule{"OperatingSystemName", xml::into(name, xml::token)};
    const auto type = [&](const xml::Element& inner) {
        reader.readChildren(inner, {{{kJsdl, element.uri}, {nameRule}}});
    };
    reader.readChildren(element, {{{kJsdl, element.uri},
                                   {nameRule,
                                    {"OperatingSystemType", type},
                                    {"OperatingSystemVersion", xml::unsupported()},
                                    {"Description", xml::exactText}}}});
    return lowerCase(name);
}

}  // namespace gridgate::jsdl
