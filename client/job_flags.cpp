#include "client/job_flags.h"

#include <filesystem>

#include "client/time_flags.h"
#include "forms/dialects.h"
#include "jsdl/job_references.h"
#include "model/labels.h"

namespace gridgate::client {
namespace {

using forms::cannot;
using forms::JobDraft;

// A script that asks for one task keeps its one task, and gives it all the CPUs.
void setCpus(JobDraft& draft, int64_t cpus, bool isOneProcess) {
    const bool isOneTask = draft.has("CpusPerTask") && draft.tasks() == 1;
    draft.remove({"Tasks", "TasksPerHost", "CpusPerTask"});
    draft.set(isOneTask ? "CpusPerTask" : "TotalCPUCount", cpus);
    if (isOneProcess && cpus > 1) draft.set("PreferOneHost", "true");
}

void setMemory(JobDraft& draft, const std::string& text) {
    const std::optional<Bytes> size = parseSize(text);
    if (!size || parseNumber<double>(text))
        cannot(fmt::format("is \"{}\"; give a size with its unit, such as 512M or 8GiB", excerpt(text)));
    // In a document, the memory for each host goes with the total.
    if (draft.has("Script")) draft.remove({"IndividualPhysicalMemory"});
    draft.remove({"MemoryPerCpu"});
    draft.set("TotalPhysicalMemory", size->count);
}

void setTime(JobDraft& draft, const std::string& text) {
    const std::optional<Milliseconds> duration = durationIn(text);
    const bool isSlurms = !duration && text.find_first_not_of("0123456789:-") == std::string::npos &&
                          text.find_first_not_of("0:-") != std::string::npos;
    if (isSlurms) return forms::setSlurmTime(draft, text);
    if (!duration || duration->count() == 0)
        cannot(fmt::format("is \"{}\"; give a duration with its unit, such as 90s, 10m or 1h30m, or as 01:30:00",
                           excerpt(text)));
    forms::setWallTime(draft, std::chrono::ceil<Seconds>(*duration).count());
}

// The files get the same paths as they had.
void addInputFrom(JobDraft& draft, const std::string& written) {
    const size_t colon = written.find(':');
    if (colon == 0 || colon == std::string::npos || colon + 1 == written.size())
        cannot(fmt::format("is \"{}\"; write ID:PATH, with . for all of that job's files", excerpt(written)));
    const std::string path = written.substr(colon + 1);
    draft.addInput(path, fmt::format("{}{}/{}", jsdl::kJobScheme, written.substr(0, colon), percentEncoded(path)));
}

void obeySbatch(JobDraft& draft, const std::string& name, const std::string& value) {
    for (const forms::Option& option : forms::slurmOptions()) {
        if (split(option.names, " ").front() == name)
            draft.obey({.shown = name, .value = value}, [&] { option.obey(draft, value); });
    }
}

}  // namespace

forms::JobEditor jobForCommand(const Strings& command) {
    forms::JobEditor job;
    job.set("Executable", command.front());
    job.set("JobName", std::filesystem::path(command.front()).filename().native());
    for (size_t i = 1; i < command.size(); ++i) job.add("Argument", command[i]);
    job.takeChanged();
    return job;
}

void applyFlags(JobDraft& draft, const JobFlags& flags, bool isOneProcess) {
    const auto each = [&](const char* flag, const Strings& values,
                          const std::function<void(JobDraft&, const std::string&)>& obey) {
        for (const std::string& value : values) {
            if (!value.empty()) draft.obey({.shown = flag, .value = value}, [&] { obey(draft, value); });
        }
    };
    const auto adding = [](const char* element) {
        return [element](JobDraft& job, const std::string& id) { job.add(element, id); };
    };
    draft.beginFlags();
    if (flags.cpus) draft.obey({.shown = "--cpus"}, [&] { setCpus(draft, *flags.cpus, isOneProcess); });
    for (const auto& [name, value] : flags.sbatch) obeySbatch(draft, name, value);
    each("--name", {flags.name}, forms::textInto("JobName"));
    each("--queue", {flags.queue}, forms::textInto("Queue"));
    each("--project", {flags.project}, forms::textInto("JobProject"));
    each("--category", {flags.category}, forms::textInto("JobCategory"));
    each("--reservation", {flags.reservation}, forms::textInto("Reservation"));
    each("--start", {flags.start ? formatTime(*flags.start) : ""}, forms::textInto("StartTime"));
    each("--memory", {flags.memory}, setMemory);
    each("--time", {flags.time}, setTime);
    each("--rerunnable", {flags.rerunnable ? "true" : ""}, forms::turnOn("Rerunnable"));
    each("--notify", {flags.notify}, [](JobDraft& job, const std::string& address) {
        job.mailTo.clear();
        job.set("Notify", address);
    });
    each("--label", flags.labels, [](JobDraft& job, const std::string& written) {
        const WrittenLabel label = WrittenLabel::from(written);
        job.setNamed("Label", label.name, label.value.value_or(""));
    });
    each("--env", flags.variables, &JobDraft::addVariable);
    if (!flags.after.empty() || !flags.afterAny.empty()) draft.displace({"After", "AfterAny"});
    each("--after", flags.after, adding("After"));
    each("--after-any", flags.afterAny, adding("AfterAny"));
    each("--input-from", flags.inputsFrom, addInputFrom);
    each("the host", {flags.host}, adding("HostName"));
}

}  // namespace gridgate::client
