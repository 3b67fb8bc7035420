#include "jsdl/range.h"
#include "jsdl/sections.h"

namespace gridgate::jsdl {
namespace {

using xml::Element;

// The schema and the standard's text differ in the letter case of these attributes.
bool followsResources(const Element* element) {
    return element != nullptr && std::ranges::any_of(element->attributes, [](const xml::Attribute& each) {
               return each.name.starts_with("actual") && xml::parseBoolean(each.value).value_or(false);
           });
}

std::optional<int64_t> countIn(const Element* element) {
    if (element == nullptr || followsResources(element) || xml::token(*element).empty()) return std::nullopt;
    const int64_t count = xml::wholeNumber(*element);
    if (count < 1 || count > 1'000'000) element->reject("is {}; it must be between 1 and 1000000", count);
    return count;
}

// Resources may ask for more than the processes need.
void require(const Element& application, std::optional<int64_t>& resource, std::string_view name, int64_t needed) {
    if (resource.value_or(needed) < needed)
        application.reject("needs a {} of {}, but Resources gives {}; raise or remove that", name, needed, *resource);
    if (needed > kLargestCount) application.reject("needs more than {} CPUs", kLargestCount);
    resource = resource.value_or(needed);
}

void addCpus(const Element& application, const Spmd& spmd, Resources& resources) {
    if (spmd.processesPerHost) {
        require(application, resources.cpusPerHost, "IndividualCPUCount", *spmd.processesPerHost * spmd.cpusEach);
        const int64_t hosts = divideRoundingUp(spmd.processes, *spmd.processesPerHost);
        if (!resources.cpus || resources.hosts) require(application, resources.hosts, "TotalResourceCount", hosts);
    } else if (resources.cpusPerHost) {
        require(application, resources.cpusPerHost, "IndividualCPUCount", spmd.cpusEach);
        const int64_t hosts = divideRoundingUp(spmd.processes, *resources.cpusPerHost / spmd.cpusEach);
        if (!resources.cpus || resources.hosts) require(application, resources.hosts, "TotalResourceCount", hosts);
    }
    const int64_t whole = resources.hosts.value_or(1) * resources.cpusPerHost.value_or(1);
    const int64_t spread = divideRoundingUp(spmd.processes, spmd.processesPerHost.value_or(spmd.processes)) *
                           resources.cpusPerHost.value_or(1);
    require(application, resources.cpus, "TotalCPUCount", std::max({spmd.processes * spmd.cpusEach, whole, spread}));
    if (resources.cpusPerHost && *resources.cpus % *resources.cpusPerHost != 0)
        application.reject("puts {} CPUs on each host, which does not divide TotalCPUCount", *resources.cpusPerHost);
    if (resources.cpusPerHost && resources.hosts && *resources.cpus != whole)
        application.reject("makes {} CPUs on the hosts of TotalResourceCount, but TotalCPUCount is {}", whole,
                           *resources.cpus);
}

}  // namespace

std::vector<xml::Rule> spmdRules() {
    const auto count = [](const Element& element) { countIn(&element); };
    return {
        {.name = "NumberOfProcesses",
         .read = count,
         .emptyMatters = true,
         .attributes = {"actualtotalcpucount", "actualTotalCPUCount"}},
        {"ProcessesPerHost", count},
        {.name = "ThreadsPerProcess",
         .read = count,
         .emptyMatters = true,
         .attributes = {"actualindividualcpucount", "actualIndividualCPUCount"}},
        {"SPMDVariation", xml::token},
    };
}

void applySpmd(const Element& application, JobRequest& request) {
    Resources& resources = request.resources;
    Spmd& spmd = request.spmd.emplace();
    spmd.variation = split(application.childText("SPMDVariation"), "/").back();
    if (spmd.variation.empty()) application.reject("needs an SPMDVariation, such as MPI");
    std::optional<int64_t> threads = countIn(application.child("ThreadsPerProcess"));
    spmd.cpusEach = threads.value_or(1);
    spmd.processesPerHost = countIn(application.child("ProcessesPerHost"));

    const int64_t hosts = resources.hostCount().value_or(1);
    const int64_t room = spmd.processesPerHost && (resources.hostCount() || !resources.cpus)
                             ? hosts * *spmd.processesPerHost
                             : resources.totalCpus() / spmd.cpusEach;
    spmd.processes =
        countIn(application.child("NumberOfProcesses")).value_or(std::clamp<int64_t>(room, 1, kLargestCount));
    if (spmd.processesPerHost) spmd.processesPerHost = std::min(*spmd.processesPerHost, spmd.processes);
    addCpus(application, spmd, resources);
    if (spmd.processes == 1 && spmd.cpusEach > 1 && !resources.hostCount()) resources.hosts = 1;

    if (followsResources(application.child("ThreadsPerProcess")) && resources.hostCount())
        threads = resources.totalCpus() / *resources.hostCount();
    if (threads) request.program.environment.try_emplace("OMP_NUM_THREADS", Word{std::to_string(*threads)});
}

}  // namespace gridgate::jsdl
