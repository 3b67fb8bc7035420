#include "backends/local/gpu_pool.h"

namespace gridgate::local {

GpuPool::GpuPool(const Strings& models, const std::vector<const LocalJob*>& active) {
    for (const std::string& model : models) gpus_.push_back({model});
    for (const LocalJob* job : active) take(job->gpus);
}

// A running job may have a GPU that has since been taken out of the settings.
void GpuPool::mark(const std::vector<int64_t>& numbers, State state) {
    for (const int64_t number : numbers) {
        if (number >= 0 && number < std::ssize(gpus_)) gpus_[number].state = state;
    }
}

int64_t GpuPool::total(const std::string& model) const {
    return std::ranges::count_if(gpus_, [&](const Gpu& gpu) { return gpu.isOf(model); });
}

int64_t GpuPool::unused(const std::string& model) const {
    return std::ranges::count_if(gpus_, [&](const Gpu& gpu) { return gpu.isOf(model) && gpu.state != State::Taken; });
}

std::vector<int64_t> GpuPool::choose(const LocalJob& job) const {
    std::vector<int64_t> chosen;
    for (int64_t number = 0; number < std::ssize(gpus_) && std::ssize(chosen) < job.gpuCount.value_or(0); ++number) {
        const Gpu& gpu = gpus_[number];
        const bool isFree = gpu.state == State::Free || (gpu.state == State::Kept && !job.reservation.empty());
        if (isFree && gpu.isOf(job.gpuModel)) chosen.push_back(number);
    }
    return chosen;
}

std::vector<GpuUse> GpuPool::use() const {
    std::vector<GpuUse> byModel;
    for (const Gpu& gpu : gpus_) {
        const auto isSame = [&](const GpuUse& listed) { return gpu.isOf(listed.model); };
        if (std::ranges::none_of(byModel, isSame))
            byModel.push_back({gpu.model, total(gpu.model), total(gpu.model) - unused(gpu.model)});
    }
    return byModel;
}

}  // namespace gridgate::local
