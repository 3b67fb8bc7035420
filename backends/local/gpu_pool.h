// Which of the machine's GPUs are free during one pass of placement. A GPU's number is its place in local.gpus.
#pragma once

#include "backends/local/local_job.h"

namespace gridgate::local {

class GpuPool {
public:
    // `active` are the jobs that take room now.
    GpuPool(const Strings& models, const std::vector<const LocalJob*>& active);

    // How many GPUs of the model the machine has, and how many of those no job has. An empty model means any.
    int64_t total(const std::string& model) const;
    int64_t unused(const std::string& model) const;

    // The free GPUs that the job would get: as many as it needs, or all that there are for it.
    std::vector<int64_t> choose(const LocalJob& job) const;

    void take(const std::vector<int64_t>& numbers) { mark(numbers, State::Taken); }

    // Keeps them from later jobs, so that small jobs cannot starve a large one. A job in a reservation may still take
    // them, since its time is running out.
    void keep(const std::vector<int64_t>& numbers) { mark(numbers, State::Kept); }

    // For HostInfo.
    std::vector<GpuUse> use() const;

private:
    enum class State { Free, Kept, Taken };

    struct Gpu {
        std::string model;
        State state = State::Free;

        bool isOf(const std::string& wanted) const { return wanted.empty() || equalIgnoringCase(model, wanted); }
    };

    void mark(const std::vector<int64_t>& numbers, State state);

    std::vector<Gpu> gpus_;
};

}  // namespace gridgate::local
