#include "backends/gpus.h"

#include "backends/command/equipment.h"
#include "backends/site_defaults.h"
#include "model/error.h"

namespace gridgate {

std::optional<int64_t> gpusOnEachHost(const Launch& launch, const Strings& placement) {
    const Resources& resources = launch.request.resources;
    if (resources.gpusPerHost || !resources.gpus) return resources.gpusPerHost;
    if (const std::optional<int64_t> hosts = resources.hostCount()) return divideRoundingUp(*resources.gpus, *hosts);
    return mayBeSpread(launch, placement) ? std::nullopt : resources.gpus;
}

void refuseUncountedHosts(std::string_view scheduler) {
    refuse("Gpus",
           "is a total, but {} counts GPUs for each host, and this job may run on several; give TotalResourceCount "
           "too, or use GpusPerHost",
           scheduler);
}

void giveWayToGpus(const NativeOption& option, std::string_view term) {
    if (!option.isDefault())
        refuse(option.element(), "has {}, but the job asks for GPUs itself; keep one of the two", excerpt(term));
}

void checkGpusAreAskedOnce(const Resources& resources) {
    if (!resources.wantsGpus()) return;
    for (const auto& [name, amount] : resources.consumables) {
        // Slurm's is "gres/gpu" or "gres/gpu:a100", and LSF has several such as "ngpus_physical".
        const std::string_view own = split(split(name, "/").back(), ":").front();
        if (amount > 0 && (countsGpus(own) || own.starts_with("ngpus_")))
            refuse("Resource", "{} is a second request for GPUs; keep only Gpus or GpusPerHost", excerpt(name));
    }
}

bool mayBeOfModel(const GpuUse& gpus, std::string_view model, const GpuAbility& ability) {
    if (model.empty() || gpus.model.empty() || equalIgnoringCase(gpus.model, model)) return true;
    std::string name = lowerCase(gpus.model);
    std::ranges::replace(name, '-', ' ');
    return ability.takesAWordOfTheModel && isAmong(lowerCase(model), words(name));
}

int64_t gpusOfModel(const HostInfo& host, std::string_view model, const GpuAbility& ability) {
    int64_t count = 0;
    for (const GpuUse& gpus : host.gpus) count += mayBeOfModel(gpus, model, ability) ? gpus.total.value_or(0) : 0;
    return count;
}

std::string countedGpus(int64_t count, std::string_view model) {
    return counted(count, "GPU") + (model.empty() ? "" : " of model " + excerpt(model));
}

std::string listOfModels(const std::map<std::string, int64_t>& counts) {
    Strings items;
    for (const auto& [model, count] : counts)
        items.push_back(fmt::format("{} {}", count, model.empty() ? "of no listed model" : excerpt(model)));
    return join(items, ", ");
}

}  // namespace gridgate
