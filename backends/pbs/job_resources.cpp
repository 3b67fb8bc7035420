#include "backends/pbs/job_resources.h"

#include "backends/command/directives.h"
#include "backends/pbs/chunks.h"
#include "model/error.h"

namespace gridgate::pbs {
namespace {

using Amounts = std::map<std::string, int64_t>;

constexpr std::string_view kValuePunctuation = "._-";

bool isResourceName(std::string_view name) {
    return madeOf(name, "_-") && std::isalpha(name.front()) != 0;
}

bool hasOwnElement(std::string_view resource) {
    static const Strings builtIn = words(
        "select place nodes ncpus mem host vnode arch mpiprocs ompthreads walltime min_walltime max_walltime cput "
        "pcput");
    return isAmong(lowerCase(resource), builtIn);
}

const std::string& siteResource(const std::string& name, std::string_view element) {
    if (!isResourceName(name))
        refuse(element, "name \"{}\" must be a letter and then letters, digits, _ and - for PBS", excerpt(name));
    if (hasOwnElement(name)) refuse(element, "may not be {}, which other elements ask for; use those", name);
    return name;
}

// A bare name is one of the site's boolean resources.
std::string propertyTerms(const Resources& resources) {
    std::string terms;
    for (const std::string& property : resources.nodeProperties) {
        const size_t equals = property.find('=');
        const std::string name = property.substr(0, equals);
        const std::string value = equals == std::string::npos ? "True" : property.substr(equals + 1);
        if (value.empty()) refuse("NodeProperty", "\"{}\" has no value", excerpt(property));
        terms += fmt::format(":{}={}", siteResource(name, "NodeProperty"),
                             checkedName(value, "NodeProperty", kValuePunctuation));
    }
    return terms;
}

std::string processTerms(const JobRequest& request, int64_t cpus) {
    if (!request.spmd && !request.resources.cpusPerTask) return cpus > 1 ? fmt::format(":mpiprocs={}", cpus) : "";
    const std::optional<int64_t> processes = request.spmd ? request.spmd->processesPerHost : std::nullopt;
    return fmt::format(":mpiprocs={}:ompthreads={}", processes.value_or(cpus / request.cpusEach()), request.cpusEach());
}

// Gives the term that names the model in each chunk that has GPUs, unless the site's resource for that is job-wide.
std::string addGpuModel(Options& options, const Resources& resources, const PbsSettings& settings) {
    if (resources.gpuModel.empty()) return "";
    const std::string& name = settings.gpuModelResource;
    if (!isResourceName(name)) refuse("GpuModel", "cannot be chosen at this site (pbs.gpu_model_resource); remove it");
    for (const std::string& property : resources.nodeProperties) {
        if (property.starts_with(name + "="))
            refuse("NodeProperty", "{} repeats GpuModel; keep one", excerpt(property));
    }
    const std::string& model = checkedName(resources.gpuModel, "GpuModel", kValuePunctuation);
    if (isAmong(name, settings.jobWideResources)) {
        options.addResource(name, model);
        return "";
    }
    options.claimResource(name);
    return fmt::format(":{}={}", name, model);
}

// A chunk for each host, or else for each process. Where a total does not divide, the first chunks get one more.
Selection selectionOf(const JobRequest& request, const Amounts& amounts, const std::string& terms,
                      const std::string& gpuModelTerm) {
    const Resources& resources = request.resources;
    const int64_t cpusEach = request.cpusEach();
    const int64_t processes = divideRoundingUp(resources.totalCpus(), cpusEach);
    const int64_t count = resources.hostCount().value_or(processes);
    if (resources.memoryPerHost && count > 1 && !resources.hostCount()) {
        refuse("IndividualPhysicalMemory",
               "needs TotalResourceCount or IndividualCPUCount on PBS when there are several CPUs; add one, or use "
               "TotalPhysicalMemory");
    }
    const int64_t megabytes =
        std::max(resources.memory ? divideRoundingUp(resources.memory->least().in(kMiB), count) : 0,
                 resources.memoryPerHost ? resources.memoryPerHost->least().in(kMiB) : 0);

    std::set<int64_t> ends = {count, resources.cpusPerHost ? 0 : processes % count};
    for (const auto& [name, amount] : amounts) ends.insert(amount % count);
    ends.insert(resources.gpus.value_or(0) % count);
    ends.erase(0);
    Selection selection;
    int64_t first = 0;
    for (const int64_t end : ends) {
        const auto shareOf = [&](int64_t total) { return total / count + (first < total % count ? 1 : 0); };
        const int64_t cpus = resources.cpusPerHost.value_or(std::max<int64_t>(1, shareOf(processes)) * cpusEach);
        std::string own = processTerms(request, cpus);
        for (const auto& [name, amount] : amounts) {
            if (shareOf(amount) > 0) own += fmt::format(":{}={}", name, shareOf(amount));
        }
        const int64_t gpus = shareOf(resources.gpus.value_or(0));
        if (gpus > 0) own += fmt::format(":ngpus={}{}", gpus, gpuModelTerm);
        selection.push_back({end - first, cpus, megabytes, own + terms, gpus});
        first = end;
    }
    return selection;
}

}  // namespace

void addResources(Options& options, const Launch& launch, const PbsSettings& settings) {
    const Resources& resources = launch.request.resources;
    Amounts onHosts;
    for (const auto& [name, amount] : resources.consumables) {
        if (siteResource(name, "Resource"); amount == 0) continue;
        if (isAmong(name, settings.jobWideResources)) {
            options.addResource(name, std::to_string(amount));
        } else {
            onHosts[name] = amount;
        }
    }
    const std::string terms =
        propertyTerms(resources) + platformTerms(resources.architecture, resources.operatingSystem, settings);
    if (resources.gpusPerHost && !resources.gpus)
        refuse("GpusPerHost",
               "needs TotalResourceCount on PBS when the job may run on several hosts; add that, or use Gpus");
    if (resources.gpus) options.claimResource("ngpus");
    Selection selection = selectionOf(launch.request, onHosts, terms, addGpuModel(options, resources, settings));
    const bool scatter = resources.hostCount() > 1;
    const bool mayShareHosts = !scatter && (selection.size() > 1 || selection.front().count > 1);
    if (!resources.candidateHosts.empty()) {
        const std::optional<Selection> placed = pinned(selection,
                                                       roomsFor({.known = launch.hosts,
                                                                 .candidates = resources.candidateHosts,
                                                                 .architecture = resources.architecture,
                                                                 .operatingSystem = resources.operatingSystem,
                                                                 .gpuModel = resources.gpuModel}),
                                                       scatter);
        if (!placed)
            refuse("CandidateHosts", "has too few hosts, or too small ones, for {}", excerpt(selectText(selection)));
        selection = *placed;
    }
    options.addResource("select", selectText(selection));

    Strings place;
    if (scatter || mayShareHosts) place.emplace_back(scatter ? "scatter" : "free");
    if (resources.exclusive.value_or(false)) place.emplace_back("exclhost");
    options.addResource("place", join(place, ":"));
}

bool isNodeProperty(std::string_view text) {
    const size_t equals = text.find('=');
    const std::string_view name = text.substr(0, equals);
    return isResourceName(name) && !hasOwnElement(name) &&
           (equals == std::string_view::npos || isCheckedName(text.substr(equals + 1), kValuePunctuation));
}

}  // namespace gridgate::pbs
