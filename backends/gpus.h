// What the backends and the health rules share in counting a job's GPUs and a host's. All of it is pure.
#pragma once

#include "backends/translator.h"

namespace gridgate {

// For a scheduler that counts GPUs by host. A total that does not divide over the hosts is rounded up. Absent if the
// job gives only a total, and its hosts cannot be counted. `placement` has the native options that may spread a job.
std::optional<int64_t> gpusOnEachHost(const Launch& launch, const Strings& placement);

// Throws the Error for a job that gpusOnEachHost() has no figure for.
[[noreturn]] void refuseUncountedHosts(std::string_view scheduler);

// A default that asks for GPUs gives way to a job's Gpus, so this returns. For any other option it throws an Error.
void giveWayToGpus(const NativeOption& option, std::string_view term);

// Throws an Error if the job asks for GPUs both with Gpus and as a consumable resource.
void checkGpusAreAskedOnce(const Resources& resources);

// Whether a job that asks for this model could be given these GPUs. Those whose model is not listed may be of any.
bool mayBeOfModel(const GpuUse& gpus, std::string_view model, const GpuAbility& ability = {});

// How many of the host's GPUs may be of the model.
int64_t gpusOfModel(const HostInfo& host, std::string_view model, const GpuAbility& ability = {});

// "1 GPU", or "2 GPUs of model a100".
std::string countedGpus(int64_t count, std::string_view model);

// "2 a100, 1 v100", from the counts by model.
std::string listOfModels(const std::map<std::string, int64_t>& counts);

}  // namespace gridgate
