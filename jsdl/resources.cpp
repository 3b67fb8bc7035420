#include "jsdl/namespaces.h"
#include "jsdl/platform.h"
#include "jsdl/range.h"
#include "jsdl/sections.h"

namespace gridgate::jsdl {
namespace {

using xml::Element;

void readFileSystem(xml::Reader& reader, const Element& element, Resources& resources) {
    const auto type = [](const Element& inner) {
        if (equalIgnoringCase(xml::token(inner), "normal")) return;
        inner.fail(ErrorKind::Unsupported, "\"{}\" is not supported; only normal is", excerpt(inner.text));
    };
    std::string mountPoint;
    reader.readChildren(element, {{{kJsdl},
                                   {{"MountPoint", xml::into(mountPoint, xml::token)},
                                    {"FileSystemType", type},
                                    {"DiskSpace", xml::unsupported()},
                                    {"Description", xml::exactText}}}});
    const std::string name = element.attribute("name");
    if (name.empty()) element.reject("needs a name attribute");
    if (!resources.fileSystems.emplace(name, mountPoint).second) element.reject("{} appears twice", excerpt(name));
}

void checkCountsAgree(const Element& element, const Resources& resources) {
    if (!resources.cpus) return;
    const Element& total = *element.child("TotalCPUCount");
    const int64_t cpus = *resources.cpus;
    if (resources.cpusPerHost && resources.hosts && cpus != *resources.cpusPerHost * *resources.hosts) {
        total.reject("is {}, but IndividualCPUCount {} times TotalResourceCount {} is {}", cpus, *resources.cpusPerHost,
                     *resources.hosts, *resources.cpusPerHost * *resources.hosts);
    }
    if (resources.cpusPerHost && cpus % *resources.cpusPerHost != 0) {
        total.reject("is {}; it must be a multiple of IndividualCPUCount, {}", cpus, *resources.cpusPerHost);
    }
    if (resources.hosts && cpus < *resources.hosts) {
        total.reject("is {}, too few for the {} hosts of TotalResourceCount", cpus, *resources.hosts);
    }
}

}  // namespace

void readResources(xml::Reader& reader, const Element& element, JobRequest& request) {
    Resources& resources = request.resources;
    const auto fileSystem = [&](const Element& inner) { readFileSystem(reader, inner, resources); };
    const std::vector<xml::Rule> rules = {
        {"CandidateHosts", reader.into(resources.candidateHosts, candidateHosts)},
        {.name = "FileSystem", .read = fileSystem, .repeats = true, .emptyMatters = true, .attributes = {"name"}},
        {"ExclusiveExecution", xml::into(resources.exclusive, xml::boolean)},
        {"OperatingSystem", reader.into(resources.operatingSystem, operatingSystemName)},
        {"CPUArchitecture", reader.into(resources.architecture, architectureName)},
        {"IndividualCPUCount", reader.into(resources.cpusPerHost, leastCount)},
        {"IndividualCPUTime", reader.into(resources.cpuTimePerHost, timeLimit)},
        {"IndividualPhysicalMemory", reader.into(resources.memoryPerHost, leastSize)},
        {"IndividualDiskSpace", reader.into(resources.diskPerHost, leastSize)},
        {"TotalCPUCount", reader.into(resources.cpus, leastCount)},
        {"TotalCPUTime", reader.into(resources.cpuTime, timeLimit)},
        {"TotalPhysicalMemory", reader.into(resources.memory, leastSize)},
        {"TotalResourceCount", reader.into(resources.hosts, leastCount)},
        {"IndividualCPUSpeed", xml::unsupported()},
        {"IndividualNetworkBandwidth", xml::unsupported()},
        {"IndividualVirtualMemory", xml::unsupported("use IndividualPhysicalMemory or VirtualMemoryLimit")},
        {"TotalVirtualMemory", xml::unsupported("use TotalPhysicalMemory or VirtualMemoryLimit")},
        {"TotalDiskSpace", xml::unsupported()},
    };
    reader.readChildren(element, withExtensions(reader, request, {{kJsdl}, rules}));
    reader.ifFaultless([&] { checkCountsAgree(element, resources); });
}

}  // namespace gridgate::jsdl
