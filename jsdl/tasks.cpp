// Our extensions that count as batch scripts do: by tasks, and for each CPU or host.
#include "jsdl/range.h"
#include "jsdl/sections.h"

namespace gridgate::jsdl {
namespace {

using xml::Element;

xml::Read countInto(std::optional<int64_t>& target, int64_t least = 1) {
    return [&target, least](const Element& element) {
        const int64_t count = xml::wholeNumber(element);
        if (count < least || count > kLargestCount)
            element.reject("is {}; it must be between {} and {}", count, least, kLargestCount);
        if (target.value_or(count) != count) element.reject("is given two different values; keep one");
        if (count > 0) target = count;
    };
}

int64_t times(const Element& element, int64_t left, int64_t right) {
    if (left > kLargestCount / right) element.reject("makes more than {} in all", kLargestCount);
    return left * right;
}

// The count must be what the element makes of it, if it was given too.
void derive(const Element& element, std::optional<int64_t>& count, std::string_view name, int64_t value) {
    if (count.value_or(value) != value)
        element.reject("makes a {} of {}, but that is {}; remove one", name, value, *count);
    count = value;
}

// With Tasks too, TasksPerHost is only the most. Where the tasks do not fill the hosts, it gives their number.
void applyTasksPerHost(const Element& element, Resources& resources, int64_t cpusEach) {
    const int64_t most = resources.tasksPerHost.value();
    if (resources.tasks) {
        const int64_t needed = divideRoundingUp(*resources.tasks, most);
        if (resources.hosts.value_or(needed) < needed)
            element.reject("is {}, too few for {} tasks on {}", most, *resources.tasks,
                           counted(*resources.hosts, "host"));
        if (!resources.hosts) resources.hosts = needed;
        if (*resources.hosts * most != *resources.tasks) return;
    }
    derive(element, resources.cpusPerHost, "IndividualCPUCount", times(element, most, cpusEach));
}

}  // namespace

std::vector<xml::Rule> taskRules(Resources& resources) {
    const auto memory = [&resources](const Element& element) {
        resources.memoryPerCpu = Bytes{xml::wholeNumber(element)};
        if (resources.memoryPerCpu->count == 0) element.reject("is 0; give a number of bytes, or leave it out");
    };
    return {{"Tasks", countInto(resources.tasks)},
            {"TasksPerHost", countInto(resources.tasksPerHost)},
            {"CpusPerTask", countInto(resources.cpusPerTask)},
            {"MemoryPerCpu", memory},
            {"Gpus", countInto(resources.gpus, 0)},
            {"GpusPerHost", countInto(resources.gpusPerHost, 0)},
            {"GpuModel", xml::into(resources.gpuModel, xml::token)}};
}

void applyTasks(const Element& description, Resources& resources) {
    const char* name = resources.tasks ? "Tasks" : resources.tasksPerHost ? "TasksPerHost" : "CpusPerTask";
    if (!resources.tasks && !resources.tasksPerHost && !resources.cpusPerTask) return;
    const Element& element = *description.find(name);
    if (description.find("SPMDApplication") != nullptr)
        element.reject("does not go with an SPMDApplication, which counts its own processes; remove it");

    if (resources.tasks && !resources.cpusPerTask && resources.cpus.value_or(0) > *resources.tasks)
        resources.cpusPerTask = *resources.cpus / *resources.tasks;
    const int64_t each = resources.cpusPerTask.value_or(1);
    if (resources.tasks) {
        derive(element, resources.cpus, "TotalCPUCount", times(element, *resources.tasks, each));
        if (resources.hosts > resources.tasks) resources.hosts = resources.tasks;
    }
    if (resources.tasksPerHost) applyTasksPerHost(*description.find("TasksPerHost"), resources, each);
    if (!resources.cpus && !resources.cpusPerHost) {
        resources.cpus = times(element, resources.hosts.value_or(1), each);
        if (resources.hosts) resources.cpusPerHost = each;
    }

    const int64_t perHost = resources.cpusPerHost.value_or(each);
    const int64_t whole = times(element, perHost, resources.hosts.value_or(1));
    const int64_t total = resources.totalCpus();
    if (perHost % each != 0 || total % perHost != 0 || total < whole ||
        (resources.cpusPerHost && resources.hosts && total != whole))
        element.reject("does not fit the other counts: they make {} in all, in tasks of {}", counted(total, "CPU"),
                       each);
    if (total == each && each > 1) resources.hosts = 1;
}

void applyShares(const Element& description, Resources& resources) {
    if (resources.memoryPerCpu) {
        const Element& element = *description.find("MemoryPerCpu");
        if (resources.memory || resources.memoryPerHost) element.reject("is a second request for memory; keep one");
        if (resources.memoryPerCpu->count > (int64_t{1} << 53) / resources.totalCpus()) element.reject("is too large");
        resources.memory = MinimumSize{{resources.memoryPerCpu->count * resources.totalCpus()}};
    }
    if (!resources.gpuModel.empty() && !resources.wantsGpus())
        description.find("GpuModel")->reject("needs Gpus or GpusPerHost, to say how many");
    const std::optional<int64_t> hosts = resources.totalCpus() == 1 ? 1 : resources.hostCount();
    if (resources.gpusPerHost && hosts) {
        const Element& element = *description.find("GpusPerHost");
        derive(element, resources.gpus, "Gpus", times(element, *resources.gpusPerHost, *hosts));
    } else if (resources.gpusPerHost && resources.gpus) {
        description.find("GpusPerHost")->reject("goes with Gpus only if the number of hosts is given; remove one");
    }
}

}  // namespace gridgate::jsdl
