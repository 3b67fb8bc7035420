// The operations on the factory itself: its attributes, and whether it accepts new activities.
#include "jsdl/namespaces.h"
#include "protocol/activity.h"
#include "protocol/record_xml.h"
#include "service/soap/message.h"

namespace gridgate::soap {
namespace {

using namespace protocol;

struct BasicFilter {
    bool activities = true;
    bool resources = true;
};

// Clients send the filter and its children with and without a namespace.
BasicFilter readBasicFilter(Message& message) {
    const std::vector<std::string_view> uris = {kHpcBasicProfile, kFactory, ""};
    BasicFilter filter;
    const auto read = [&](const xml::Element& element) {
        message.read(element, {{uris,
                                {{"ActivityReferences", xml::into(filter.activities, xml::boolean)},
                                 {"ContainedResources", xml::into(filter.resources, xml::boolean)}}}});
    };
    message.read(message.body, {{uris, {{"BasicFilter", read}}}});
    return filter;
}

// The name as JSDL's enumeration spells it.
std::string_view enumerated(const std::string& name, std::initializer_list<std::string_view> known) {
    const auto* found =
        std::ranges::find_if(known, [&](std::string_view each) { return equalIgnoringCase(each, name); });
    return found == known.end() ? "other" : *found;
}

void writeContainedResource(xml::Writer& out, const HostInfo& host) {
    out.open("bes:ContainedResource").attribute("xsi:type", "bes:BasicResourceAttributesDocumentType");
    out.leaf("bes:ResourceName", host.hostName);
    if (!host.osName.empty()) {
        const auto name = enumerated(host.osName, {"LINUX", "AIX", "Solaris", "FreeBSD", "MACOS", "HPUX"});
        out.open("bes:OperatingSystem")
            .open("jsdl:OperatingSystemType")
            .leaf("jsdl:OperatingSystemName", name)
            .close()
            .close();
    }
    if (!host.cpuArch.empty()) {
        const auto name =
            enumerated(host.cpuArch, {"sparc", "powerpc", "x86", "x86_32", "x86_64", "parisc", "mips", "ia64", "arm"});
        out.open("bes:CPUArchitecture").leaf("jsdl:CPUArchitectureName", name).close();
    }
    writeMember(out, "bes:CPUCount", host.cpuCount);
    writeMember(out, "bes:CPUSpeed", host.cpuSpeed);
    writeMember(out, "bes:PhysicalMemory", host.totalMemory);
    if (host.totalMemory && host.totalSwap)
        writeMember(out, "bes:VirtualMemory", host.totalMemory->count + host.totalSwap->count);
    out.close();
}

void writeCapabilities(xml::Writer& out, const Capabilities& capabilities) {
    out.open("ctl:Capabilities").leaf("ctl:Backend", capabilities.name);
    writeMember(out, "ctl:Reservations", capabilities.reservations.has_value());
    for (const Feature feature : capabilities.jobFeatures) writeMember(out, "ctl:Feature", feature);
    out.close();
}

}  // namespace

void getFactoryAttributesDocument(Message& message) {
    const BasicFilter filter = readBasicFilter(message);
    const api::FactoryAttributes attributes = message.api.administration.attributes(message.call, filter.activities);
    const Capabilities& capabilities = attributes.capabilities;
    const std::vector<HostInfo>& hosts = attributes.hosts;

    xml::Writer& out = message.out.open("bes:FactoryResourceAttributesDocument");
    out.attribute("xmlns:jsdl", jsdl::kJsdl).attribute("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
    writeMember(out, "bes:IsAcceptingNewActivities", attributes.isAccepting);
    out.leaf("bes:CommonName", "gridgate");
    out.leaf("bes:LongDescription",
             fmt::format("gridgate {} with the {} backend", GRIDGATE_VERSION, capabilities.name));
    writeMember(out, "bes:TotalNumberOfActivities", attributes.allActivities);
    for (const std::string& id : attributes.activities)
        writeReference(out, "bes:ActivityReference", activityAddress(message.url, id));
    writeMember(out, "bes:TotalNumberOfContainedResources", hosts.size());
    if (filter.resources) {
        for (const HostInfo& host : hosts) writeContainedResource(out, host);
    }
    out.leaf("bes:NamingProfile", "http://schemas.ggf.org/bes/2006/08/bes/naming/BasicWSAddressing");
    for (const std::string_view extension : {jsdl::kExtensions, kControl, kInfo})
        out.leaf("bes:BESExtension", extension);
    if (capabilities.reservations) out.leaf("bes:BESExtension", kArdl);
    out.leaf("bes:LocalResourceManagerType", "urn:gridgate:backend:" + capabilities.name);
    writeCapabilities(out, capabilities);
    for (const Application& each : message.settings.applications)
        out.open("ctl:Application").leaf("ctl:Name", each.name).leafIfAny("ctl:Version", each.version).close();
}

void setAccepting(Message& message, bool accepting) {
    message.read(message.body, {});
    message.api.administration.setAccepting(message.call, accepting);
}

}  // namespace gridgate::soap
