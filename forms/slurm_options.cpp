// The options of #SBATCH lines.
#include "forms/dialects.h"

namespace gridgate::forms {
namespace sbatch {
namespace {

// A range asks for the least that has room for the tasks.
void nodes(JobDraft& draft, const std::string& range) {
    const std::vector<std::string_view> ends = split(range, "-");
    const int64_t least = countIn(ends.front());
    draft.set("TotalResourceCount", least);
    draft.obeyLast([&draft, least, most = countIn(ends.back())] {
        if (most == least || draft.number("TotalResourceCount") != least || !draft.has("TasksPerHost")) return;
        const int64_t needed = divideRoundingUp(draft.tasks(), *draft.number("TasksPerHost"));
        draft.set("TotalResourceCount", std::max(least, std::min(needed, most)));
    });
}

void tasks(JobDraft& draft, const std::string& count) {
    draft.displace({"TotalCPUCount", "PreferOneHost"});
    draft.set("Tasks", countIn(count));
}

void tasksPerNode(JobDraft& draft, const std::string& count) {
    draft.displace({"IndividualCPUCount"});
    draft.set("TasksPerHost", countIn(count));
}

Obey memory(const char* element) {
    return [element](JobDraft& draft, const std::string& size) { setMemory(draft, element, bytesIn(size, kMiB)); };
}

// "2", "a100:2", or "a100" for one.
std::pair<int64_t, std::string> gpusIn(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ":");
    if (parts.size() > 2 || contains(text, ","))
        cannot(fmt::format("has \"{}\"; it must be N, or MODEL:N for one model", excerpt(text)));
    if (parts.size() == 1 && !parseNumber(text)) return {1, std::string(text)};
    return {countIn(parts.back(), 0), parts.size() == 2 ? std::string(parts.front()) : ""};
}

Obey gpus(const char* element) {
    return [element](JobDraft& draft, const std::string& text) {
        const auto [count, model] = gpusIn(text);
        setGpus(draft, element, count, model);
    };
}

void gpusPerTask(JobDraft& draft, const std::string& text) {
    draft.displace({"Gpus", "GpusPerHost", "GpuModel"});
    draft.obeyLast([&draft, each = gpusIn(text)] {
        if (!draft.has("Gpus") && !draft.has("GpusPerHost"))
            setGpus(draft, "Gpus", each.first * draft.tasks(), each.second);
    });
}

// For the options that give so much for each GPU. They are the last to be obeyed, since they count the GPUs.
Obey forEachGpu(void (*use)(JobDraft&, const std::string& value, int64_t gpus)) {
    return [use](JobDraft& draft, const std::string& value) {
        const auto obey = [&draft, use, value] {
            const int64_t onHosts = draft.number("GpusPerHost").value_or(0) * draft.hosts();
            const int64_t count = draft.number("Gpus").value_or(onHosts);
            if (count == 0) cannot("needs GPUs, from --gpus, --gpus-per-node or --gres");
            use(draft, value, countIn(std::to_string(count)));
        };
        draft.obeyLast([&draft, obey] { draft.obeyLast(obey); });
    };
}

void memoryPerGpu(JobDraft& draft, const std::string& size, int64_t count) {
    if (!hasMemory(draft)) draft.set("TotalPhysicalMemory", bytesIn(size, kMiB) * count);
}

void cpusPerGpu(JobDraft& draft, const std::string& each, int64_t count) {
    if (draft.has("CpusPerTask") || draft.has("TotalCPUCount")) return;
    draft.set("CpusPerTask", divideRoundingUp(countIn(each) * count, draft.tasks()));
}

void tasksPerGpu(JobDraft& draft, const std::string& each, int64_t count) {
    if (!draft.has("Tasks")) draft.set("Tasks", countIn(each) * count);
}

// NAME, NAME:N or NAME:TYPE:N, for each node.
void genericResources(JobDraft& draft, const std::string& list) {
    bool hasGpus = false;
    for (const std::string& item : itemsOf(list)) {
        if (equalIgnoringCase(item, "none")) continue;
        if (item == "gpu" || item.starts_with("gpu:")) {
            if (std::exchange(hasGpus, true)) cannot("names GPUs twice; ask for one model");
            gpus("GpusPerHost")(draft, item == "gpu" ? "1" : item.substr(4));
            continue;
        }
        const size_t colon = item.rfind(':');
        const int64_t count = colon == std::string::npos ? 1 : countIn(item.substr(colon + 1), 0);
        draft.obeyLast([&draft, count, name = "gres/" + item.substr(0, colon)] {
            draft.setNamed("Resource", name, std::to_string(count * draft.hosts()));
        });
    }
}

void licences(JobDraft& draft, const std::string& list) {
    for (const std::string& item : itemsOf(list)) {
        const size_t colon = item.find(':');
        draft.setNamed("Resource", item.substr(0, colon),
                       std::to_string(colon == std::string::npos ? 1 : countIn(item.substr(colon + 1))));
    }
}

void constraint(JobDraft& draft, const std::string& expression) {
    if (expression.find_first_of("|*[(") != std::string::npos)
        cannot("can only name features that every host must have, parted by &");
    draft.remove({"NodeProperties"});
    for (const std::string& part : itemsOf(expression)) {
        for (const std::string& feature : itemsOf(part, '&')) draft.add("NodeProperty", feature);
    }
}

// The job gets all of them.
void nodeList(JobDraft& draft, const std::string& list) {
    if (list.find_first_of("[/") != std::string::npos) cannot("must name each host, parted by commas");
    const Strings hosts = itemsOf(list);
    draft.remove({"CandidateHosts"});
    for (const std::string& host : hosts) draft.add("HostName", host);
    draft.obeyLast([&draft, count = std::ssize(hosts)] {
        if (!draft.has("TotalResourceCount") && !draft.has("TasksPerHost")) draft.set("TotalResourceCount", count);
    });
}

void exclusive(JobDraft& draft, const std::string& kind) {
    if (!kind.empty()) cannot("can only keep all other jobs out; remove its value");
    draft.set("ExclusiveExecution", "true");
}

// Slurm's own codes stay. Those about steps have fixed values in a batch script.
Obey pattern(const char* element) {
    return [element](JobDraft& draft, const std::string& path) {
        constexpr std::pair<std::string_view, std::string_view> kFixed[] = {{"%%", "%%"}, {"%J", "%j"},    {"%n", "0"},
                                                                            {"%t", "0"},  {"%s", "batch"}, {"%", "%"}};
        setPattern(draft, element, patternOf(path, kFixed));
        draft.errorStream = ErrorStream::JoinedUnlessNamed;
    };
}

void openMode(JobDraft& draft, const std::string& mode) {
    if (mode != "append" && mode != "truncate") cannot("must be append or truncate");
    draft.set("AppendOutput", mode == "append" ? "true" : "false");
}

void dependency(JobDraft& draft, const std::string& list) {
    if (contains(list, "?")) cannot("can only wait for all of its jobs; use commas");
    draft.displace({"After", "AfterAny"});
    for (const std::string& item : itemsOf(list)) {
        Strings ids = itemsOf(item, ':');
        if (item == "singleton") {
            draft.obeyLast([&draft] { draft.add("AfterAny", std::string(kByName) + draft.text("JobName")); });
            continue;
        }
        const bool isPlainId = !contains(item, ":") && !item.starts_with("after");
        const std::string kind = isPlainId ? "afterany" : std::string(split(item, ":").front());
        if ((kind != "afterok" && kind != "afterany") || (!isPlainId && ids.size() < 2))
            cannot(fmt::format("has \"{}\"; use afterok:ID, afterany:ID or singleton", excerpt(item)));
        for (const std::string& id : std::span(ids).subspan(isPlainId ? 0 : 1))
            draft.add(kind == "afterok" ? "After" : "AfterAny", id);
    }
}

void mailType(JobDraft& draft, const std::string& list) {
    constexpr std::pair<std::string_view, std::string_view> kTypes[] = {{"NONE", ""},
                                                                        {"BEGIN", "Start"},
                                                                        {"END", "End"},
                                                                        {"FAIL", "Failure"},
                                                                        {"REQUEUE", "Requeue"},
                                                                        {"TIME_LIMIT", "Failure"},
                                                                        {"INVALID_DEPEND", "Failure"},
                                                                        {"ALL", "Start End Requeue"}};
    std::set<Occasion> occasions;
    for (const std::string& type : itemsOf(list)) {
        const std::optional<std::string_view> names = lookUp(kTypes, type);
        if (!names) cannot(fmt::format("has {}; use BEGIN, END, FAIL, REQUEUE, ALL or NONE", excerpt(type)));
        for (const std::string& name : words(*names)) occasions.insert(parseName<Occasion>(name).value());
    }
    draft.mailOn = occasions;
}

void exportVariables(JobDraft& draft, const std::string& list) {
    for (const std::string& item : itemsOf(list)) {
        if (equalIgnoringCase(item, "ALL")) {
            noteOnlyNamedVariables(draft, item);
        } else if (!equalIgnoringCase(item, "NONE") && !equalIgnoringCase(item, "NIL")) {
            addVariables(draft, item);
        }
    }
}

void killOnInvalidDependency(JobDraft& /*draft*/, const std::string& answer) {
    if (!yesIn(answer)) cannot("cannot be no, since a job whose dependency fails always ends");
}

}  // namespace
}  // namespace sbatch

void setSlurmTime(JobDraft& draft, const std::string& text) {
    constexpr std::string_view kForm = "a time such as 90 (minutes), 01:30:00 or 2-00:00:00";
    if (equalIgnoringCase(text, "unlimited") || equalIgnoringCase(text, "infinite")) return setWallTime(draft, 0);
    const size_t dash = text.find('-');
    if (dash == std::string::npos)
        return setWallTime(draft,
                           contains(text, ":") ? secondsIn(text, {1, 60, 3600}, kForm) : secondsIn(text, {60}, kForm));
    // After days, the first field is hours.
    std::string fields = text.substr(0, dash) + ":" + text.substr(dash + 1);
    while (std::ranges::count(fields, ':') < 3) fields += ":0";
    if (dash == 0 || text.find(':') < dash) fields = text;
    setWallTime(draft, secondsIn(fields, {1, 60, 3600, 86400}, kForm));
}

const Options& slurmOptions() {
    using namespace sbatch;
    using enum Takes;
    const auto scratch = [](JobDraft& draft, const std::string& size) {
        draft.set("IndividualDiskSpace", bytesIn(size, kMiB));
    };
    const auto noRequeue = [](JobDraft& draft, const std::string&) { draft.remove({"Rerunnable"}); };
    // clang-format off
    static const Options options = {
        {"--job-name -J",        Value,   textInto("JobName"),       "NAME", "The same as --name"},
        {"--partition -p",       Value,   textInto("Queue"),         "NAME", "The same as --queue"},
        {"--account -A",         Value,   textInto("JobProject"),    "NAME", "The same as --project"},
        {"--qos -q",             Value,   textInto("Qos"),           "NAME", "The quality of service"},
        {"--comment",            Value,   textInto("Description"),   "TEXT", "The job's description"},
        {"--time -t",            Value,   setSlurmTime},
        {"--reservation",        Value,   textInto("Reservation")},

        {"--nodes -N",           Value,   nodes,                     "N",    "The number of hosts"},
        {"--ntasks -n",          Value,   tasks,                     "N",    "The number of tasks"},
        {"--ntasks-per-node --tasks-per-node",
                                 Value,   tasksPerNode,              "N",    "Tasks on each host"},
        {"--cpus-per-task -c",   Value,   countInto("CpusPerTask"),  "N",    "CPUs for each task, on one host"},
        {"--mem",                Value,   memory("IndividualPhysicalMemory"),
                                                                     "SIZE", "Memory on each host; in MiB if it has no unit"},
        {"--mem-per-cpu",        Value,   memory("MemoryPerCpu"),    "SIZE", "Memory for each CPU"},
        {"--tmp",                Value,   scratch,                   "SIZE", "Scratch space on each host"},
        {"--gpus -G",            Value,   gpus("Gpus"),              "[MODEL:]N", "GPUs in all"},
        {"--gpus-per-node",      Value,   gpus("GpusPerHost"),       "[MODEL:]N", "GPUs on each host"},
        {"--gpus-per-task",      Value,   gpusPerTask,               "[MODEL:]N", "GPUs for each task"},
        {"--mem-per-gpu",        Value,   forEachGpu(memoryPerGpu),  "SIZE", "Memory for each GPU"},
        {"--cpus-per-gpu",       Value,   forEachGpu(cpusPerGpu),    "N",    "CPUs for each GPU"},
        {"--ntasks-per-gpu",     Value,   forEachGpu(tasksPerGpu),   "N",    "Tasks for each GPU"},
        {"--gres",               Value,   genericResources,          "LIST", "For each host, such as gpu:a100:2"},
        {"--licenses -L",        Value,   licences,                  "LIST", "Such as matlab:2"},
        {"--constraint -C",      Value,   constraint,                "LIST", "Features that each host must have"},
        {"--nodelist -w",        Value,   nodeList,                  "LIST", "The hosts to run on"},
        {"--exclusive", ValueAfterEquals, exclusive,                 "",     "Have the hosts alone"},

        {"--chdir -D --workdir", Value,   textInto("WorkingDirectory"), "DIR", "Start there, and not in the job's own folder"},
        {"--output -o",          Value,   pattern("OutputPattern"),  "PATTERN", "The file for output, such as %x-%j.out"},
        {"--error -e",           Value,   pattern("ErrorPattern"),   "PATTERN", "The file for errors (default: with --output)"},
        {"--open-mode",          Value,   openMode,                  "append|truncate", "For those files"},
        {"--input -i",           Value,   textInto("Input")},
        {"--export",             Value,   exportVariables,           "LIST", "Like --env, parted by commas"},

        {"--array -a",           Value,   setArray,                  "RANGE", "A job for each index, such as 0-99:3 or 1-500%20"},
        {"--dependency -d",      Value,   dependency,                "LIST", "afterok:ID, afterany:ID or singleton"},
        {"--hold -H",            Nothing, turnOn("Hold"),            "",     "Hold it until gridgate release"},
        {"--requeue",            Nothing, turnOn("Rerunnable"),      "",     "The same as --rerunnable"},
        {"--no-requeue",         Nothing, noRequeue,                 "",     "Never start it twice (the default)"},
        {"--mail-user",          Value,   setMailTo,                 "ADDRESS", "Where mail goes"},
        {"--mail-type",          Value,   mailType,                  "LIST", "When: BEGIN, END, FAIL, REQUEUE or ALL"},
        {"--parsable",           Nothing, isSoAlready,               "",     "Print only the id (the default)"},
        {"--kill-on-invalid-dep", Value,  killOnInvalidDependency},

        {"--begin -b",           Value,   refusedFor("to start at a set time, run the job in a reservation")},
        {"--clusters -M",        Value,   refusedFor("a service has one cluster, which --url chooses")},
        {"--exclude -x",         Value,   refusedFor("name the hosts to use with --nodelist, or features with --constraint")},
        {"--get-user-env", ValueAfterEquals, refusedFor("start the script with #!/bin/bash -l to read your login files")},
        {"--signal",             Value,   refusedFor("no signal comes before the time limit, so use a timer in the script")},
        {"--wait -W",            Nothing, refusedFor("give --wait to gridgate submit")},
    };
    // clang-format on
    return options;
}

}  // namespace gridgate::forms
