#include "backends/lsf/requirements.h"

#include "backends/command/directives.h"
#include "backends/lsf/host_types.h"
#include "model/error.h"

namespace gridgate::lsf {
namespace {

// Never 0, which is no limit.
int64_t megabytesIn(const std::optional<MinimumSize>& size) {
    return size ? std::max<int64_t>(1, size->least().in(kMiB)) : 0;
}

std::string section(std::string_view name, const Strings& terms, std::string_view separator) {
    return terms.empty() ? "" : fmt::format("{}[{}]", name, join(terms, separator));
}

const std::string& resourceName(const std::string& name, std::string_view element) {
    if (!isResourceName(name))
        refuse(element, "\"{}\" must be a letter followed by letters, digits and _ for LSF", excerpt(name));
    return name;
}

bool anyHasType(const std::vector<HostInfo>& hosts, const std::string& type) {
    const auto namesIt = [wanted = "type=" + type](const auto& resource) {
        return equalIgnoringCase(resource.name, wanted);
    };
    return std::ranges::any_of(
        hosts, [&](const HostInfo& host) { return std::ranges::any_of(host.additionalResources, namesIt); });
}

Strings platformTerms(const std::string& architecture, const std::string& system, const KnownHosts& hosts,
                      const LsfSettings& settings) {
    if (architecture.empty() && system.empty()) return {};
    const HostTypes known(settings);
    Strings types = architecture.empty() ? known.withOperatingSystem(system) : known.withArchitecture(architecture);
    if (!system.empty()) {
        const Strings suitable = known.withOperatingSystem(system);
        std::erase_if(types, [&](const std::string& type) { return !isAmong(type, suitable); });
    }
    if (types.empty()) {
        refuse("OperatingSystem",
               "{} on {} has no LSF host type here; a site can add one under [lsf.operating_systems]", excerpt(system),
               excerpt(architecture));
    }
    // LSF refuses a type that the cluster does not define.
    const std::string wanted = join(types, ", ");
    if (hosts) std::erase_if(types, [&](const std::string& type) { return !anyHasType(*hosts, type); });
    if (types.empty())
        refuse(architecture.empty() ? "OperatingSystem" : "CPUArchitecture",
               "needs a host of type {}, and LSF lists none", wanted);
    for (std::string& type : types) type = "type==" + checkedName(type, "CPUArchitecture", "._-");
    return {types.size() == 1 ? types.front() : "(" + join(types, " || ") + ")"};
}

// LSF fills each host but the last with this many.
std::optional<int64_t> slotsOnEachHost(const Resources& resources) {
    const std::optional<int64_t> hosts = resources.hostCount();
    if (!hosts) return std::nullopt;
    const int64_t each = divideRoundingUp(resources.totalCpus(), *hosts);
    if (divideRoundingUp(resources.totalCpus(), each) != *hosts) {
        refuse("TotalResourceCount", "is {}, but LSF cannot spread {} CPUs over just that many hosts; use a multiple",
               *hosts, resources.totalCpus());
    }
    return each;
}

// The megabytes for each slot, host or job that give the job `total`, and each host `perHost`, however it is spread.
int64_t memoryShare(MemoryScope scope, int64_t total, int64_t perHost, const Resources& resources) {
    const int64_t slots = resources.totalCpus();
    const std::optional<int64_t> hosts = resources.hostCount();
    if (scope == MemoryScope::host) return std::max(perHost, divideRoundingUp(total, hosts.value_or(1)));
    if (scope == MemoryScope::slot) {
        const int64_t onLastHost = hosts ? slots - (*hosts - 1) * slotsOnEachHost(resources).value_or(0) : 1;
        return std::max(divideRoundingUp(total, slots), divideRoundingUp(perHost, onLastHost));
    }
    if (perHost > INT64_MAX / hosts.value_or(slots)) refuse("IndividualPhysicalMemory", "is too large for LSF");
    return std::max(total, perHost * hosts.value_or(slots));
}

int64_t requestedMemory(MemoryScope scope, const Resources& resources) {
    return memoryShare(scope, megabytesIn(resources.memory), megabytesIn(resources.memoryPerHost), resources);
}

// Where the hosts are not fixed, one may have a single slot.
int64_t leastMemoryOnAHost(const Resources& resources) {
    const int64_t parts = resources.hostCount().value_or(resources.totalCpus());
    return std::max(megabytesIn(resources.memoryPerHost), divideRoundingUp(megabytesIn(resources.memory), parts));
}

Strings usageTerms(const Resources& resources, const LsfSettings& settings) {
    Strings terms;
    if (const int64_t memory = requestedMemory(settings.memoryPer, resources))
        terms.push_back(fmt::format("mem={}MB", memory));
    for (const auto& [name, amount] : resources.consumables) {
        if (isAmong(name, words("mem swp swap tmp")))
            refuse("Resource", "{} would be in a unit that depends on the site; use JSDL's own elements", name);
        if (isAmong(name, words("duration decay threshold"))) refuse("Resource", "{} is a keyword of LSF's", name);
        resourceName(name, "Resource");
        if (amount > 0) terms.push_back(fmt::format("{}={}", name, amount));
    }
    return terms;
}

}  // namespace

std::string requirementsOf(const Resources& resources, const KnownHosts& hosts, const LsfSettings& settings) {
    Strings select = platformTerms(resources.architecture, resources.operatingSystem, hosts, settings);
    for (const std::string& name : resources.nodeProperties) select.push_back(resourceName(name, "NodeProperty"));
    if (resources.diskPerHost) select.push_back(fmt::format("tmp>={}MB", megabytesIn(resources.diskPerHost)));
    if (const int64_t memory = leastMemoryOnAHost(resources); memory > 0 && settings.selectsByMemory)
        select.push_back(fmt::format("mem>={}MB", memory));

    Strings span;
    if (const std::optional<int64_t> each = slotsOnEachHost(resources); each && resources.totalCpus() > 1)
        span = {*each == resources.totalCpus() ? "hosts=1" : fmt::format("ptile={}", *each)};

    Strings sections = {section("select", select, " && "), section("rusage", usageTerms(resources, settings), ":"),
                        section("span", span, "")};
    std::erase(sections, "");
    return join(sections, " ");
}

std::string requirementsOf(const ReservationRequest& request, const KnownHosts& hosts, const LsfSettings& settings) {
    Strings select = platformTerms(request.architecture, request.operatingSystem, hosts, settings);
    // Otherwise only hosts of the same type as this one would be considered.
    if (select.empty()) select.emplace_back("type==any");
    if (request.memoryPerHost) select.push_back(fmt::format("maxmem>={}MB", megabytesIn(request.memoryPerHost)));
    if (request.swapPerHost) select.push_back(fmt::format("maxswp>={}MB", megabytesIn(request.swapPerHost)));
    return section("select", select, " && ");
}

std::string memoryLimitOf(const JobRequest& request, const LsfSettings& settings) {
    const MemoryScope scope = settings.memoryLimitPer.value_or(
        settings.memoryPer == MemoryScope::slot ? MemoryScope::slot : MemoryScope::job);
    const auto stated = request.program.limits.find(Feature::MemoryLimit);
    const int64_t limit = stated == request.program.limits.end()
                              ? requestedMemory(scope, request.resources)
                              : memoryShare(scope, megabytesIn(MinimumSize{{stated->second}}), 0, request.resources);
    return limit == 0 ? "" : fmt::format("{}MB{}", limit, settings.hardMemoryLimit ? "!" : "");
}

std::string hostList(const std::set<std::string>& hosts) {
    for (const std::string& name : hosts) {
        if (checkedName(name, "CandidateHosts", "._-") == "all" || name == "others" || name == "allremote")
            refuse("CandidateHosts", "has \"{}\", which LSF would take for a keyword", name);
    }
    return join({hosts.begin(), hosts.end()}, " ");
}

bool isResourceName(std::string_view name) {
    return madeOf(name, "_") && !parseNumber(name.substr(0, 1));
}

}  // namespace gridgate::lsf
