// The options of #PBS lines, as OpenPBS, PBS Professional and Torque have them.
#include "forms/dialects.h"

namespace gridgate::forms {
namespace qsub {
namespace {

int64_t secondsOf(const std::string& text) {
    return secondsIn(text, {1, 60, 3600, 86400}, "seconds, or a time such as 01:30:00");
}

void walltime(JobDraft& draft, const std::string& time) {
    setWallTime(draft, secondsOf(time));
}

// The job's memory outranks a process's, and either outranks the limits on virtual memory.
Obey memoryUnlessGiven(const char* element) {
    return [element](JobDraft& draft, const std::string& size) {
        draft.obeyLast([&draft, element, bytes = bytesIn(size, 1)] {
            if (hasMemory(draft)) return draft.note("is passed over for the job's other request for memory");
            setMemory(draft, element, bytes);
        });
    };
}

// What one chunk of a select statement has, or one of Torque's nodes.
struct Chunk {
    int64_t cpus = 1;
    std::optional<int64_t> processes;
    std::optional<int64_t> threads;
    int64_t memory = 0;
    int64_t gpus = 0;
};

// A term that is not about CPUs or memory, in a chunk or for the whole job.
void addTerm(JobDraft& draft, const std::string& name, const std::string& value, int64_t chunks) {
    if (isAmong(name, Strings{"gpu_model", "gpu_type", "gputype"})) return draft.set("GpuModel", value);
    if (name == "host") return draft.add("HostName", value);
    if (!value.empty() && !equalIgnoringCase(value, "true") && !parseNumber(value))
        return draft.add("NodeProperty", join({name, value}, "="));
    addSitesResource(draft, name, value, chunks);
}

// Gives the number of chunks. `cpusName` is ncpus or ppn.
int64_t readChunks(JobDraft& draft, const std::string& statement, std::string_view cpusName, Chunk& chunk) {
    if (contains(statement, "+")) cannot("has parts that differ; ask for one kind, as large as the largest");
    Strings terms = itemsOf(statement, ':');
    const bool isCounted = !terms.empty() && parseNumber(terms.front());
    const int64_t count = isCounted ? countIn(terms.front()) : 1;
    if (!isCounted && cpusName == "ppn" && !terms.empty() && !contains(terms.front(), "="))
        terms.front().insert(0, "host=");
    for (const std::string& term : std::span(terms).subspan(isCounted ? 1 : 0)) {
        const auto item = nameAndValue(term);
        draft.obeyItem(item.first, item.second, [&] {
            const auto& [name, value] = item;
            if (name == cpusName)
                chunk.cpus = countIn(value);
            else if (name == "mpiprocs")
                chunk.processes = std::max<int64_t>(countIn(value, 0), 1);
            else if (name == "ompthreads")
                chunk.threads = countIn(value);
            else if (name == "mem")
                chunk.memory = bytesIn(value, 1);
            else if (name == "ngpus" || name == "gpus")
                chunk.gpus = countIn(value, 0);
            else
                addTerm(draft, name, value, count);
        });
    }
    if (chunk.gpus > 0) draft.set("GpusPerHost", chunk.gpus);
    return count;
}

// Chunks of one process each may share hosts, unless place says otherwise. Larger ones each get a host.
void select(JobDraft& draft, const std::string& statement) {
    Chunk chunk;
    const int64_t count = readChunks(draft, statement, "ncpus", chunk);
    const int64_t processes = chunk.processes.value_or(1);
    const int64_t cpusEach = std::max<int64_t>(chunk.cpus / processes, 1);
    if (cpusEach * processes != chunk.cpus)
        draft.note(
            fmt::format("gets {} in each chunk, the same for each process", counted(cpusEach * processes, "CPU")));
    draft.remove({"Tasks", "TasksPerHost", "TotalResourceCount"});
    draft.set("CpusPerTask", cpusEach);
    if (chunk.threads) draft.setNamed("Environment", "OMP_NUM_THREADS", std::to_string(*chunk.threads));
    if (count > 1 && processes == 1 && chunk.gpus == 0) {
        draft.set("Tasks", count);
        if (chunk.memory > 0) setMemory(draft, "TotalPhysicalMemory", chunk.memory * count);
        return;
    }
    draft.set("TotalResourceCount", count);
    draft.set("TasksPerHost", processes);
    if (chunk.memory > 0) setMemory(draft, "IndividualPhysicalMemory", chunk.memory);
}

void nodes(JobDraft& draft, const std::string& statement) {
    Chunk chunk;
    draft.set("TotalResourceCount", readChunks(draft, statement, "ppn", chunk));
    draft.set("TasksPerHost", chunk.cpus);
    if (chunk.memory > 0) setMemory(draft, "IndividualPhysicalMemory", chunk.memory);
}

// Puts all the chunks on one host.
void pack(JobDraft& draft) {
    const int64_t chunks = draft.number("TotalResourceCount").value_or(1);
    if (draft.isFromFlag("TotalResourceCount")) return;
    draft.set("TotalResourceCount", 1);
    for (const char* share : {"TasksPerHost", "IndividualPhysicalMemory", "GpusPerHost"}) {
        if (draft.has(share) && !draft.isFromFlag(share)) draft.set(share, *draft.number(share) * chunks);
    }
}

// Outside a chunk, ncpus is for the whole job.
void cpusInAll(JobDraft& draft, const std::string& count) {
    draft.obeyLast([&draft, cpus = countIn(count)] {
        if (!draft.isFromFlag("CpusPerTask") && !draft.isFromFlag("TotalCPUCount"))
            draft.set("CpusPerTask", divideRoundingUp(cpus, draft.tasks()));
    });
}

void place(JobDraft& draft, const std::string& list) {
    for (const std::string& term : itemsOf(list, ':')) {
        if (term == "excl" || term == "exclhost") {
            draft.set("ExclusiveExecution", "true");
        } else if (term == "pack") {
            draft.obeyLast([&draft] { pack(draft); });
        } else if (term == "scatter" || term == "vscatter") {
            draft.obeyLast([&draft] {
                if (!draft.has("TotalResourceCount")) draft.set("TotalResourceCount", draft.tasks());
            });
        } else if (term != "free" && term != "shared") {
            cannot(fmt::format("has {}; use free, pack, scatter or excl", excerpt(term)));
        }
    }
}

void features(JobDraft& draft, const std::string& list) {
    if (contains(list, "|")) cannot("can only name features that every host must have");
    for (const std::string& feature : itemsOf(list, ':')) draft.add("NodeProperty", feature);
}

void resources(JobDraft& draft, const std::string& list) {
    const auto bytes = [](const char* element) {
        return [element](JobDraft& job, const std::string& size) { job.set(element, bytesIn(size, 1)); };
    };
    const auto seconds = [](const char* element) {
        return [element](JobDraft& job, const std::string& time) { job.set(element, secondsOf(time)); };
    };
    const auto gpus = [](JobDraft& job, const std::string& count) { job.set("Gpus", countIn(count, 0)); };
    const auto access = [](JobDraft& job, const std::string& policy) {
        if (!equalIgnoringCase(policy, "shared")) job.set("ExclusiveExecution", "true");
    };
    // clang-format off
    static const std::map<std::string, Obey> known = {
        {"walltime",      walltime},
        {"select",        select},
        {"nodes",         nodes},
        {"place",         place},
        {"ncpus",         cpusInAll},
        {"procs",         countInto("Tasks")},
        {"mppwidth",      countInto("Tasks")},
        {"mppnppn",       countInto("TasksPerHost")},
        {"mppdepth",      countInto("CpusPerTask")},
        {"mem",           bytes("TotalPhysicalMemory")},
        {"pmem",          memoryUnlessGiven("MemoryPerCpu")},
        {"vmem",          memoryUnlessGiven("TotalPhysicalMemory")},
        {"pvmem",         memoryUnlessGiven("MemoryPerCpu")},
        {"ngpus",         gpus},
        {"gpus",          gpus},
        {"cput",          seconds("TotalCPUTime")},
        {"pcput",         seconds("CPUTimeLimit")},
        {"feature",       features},
        {"qos",           textInto("Qos")},
        {"advres",        textInto("Reservation")},
        {"naccesspolicy", access},
    };
    // clang-format on
    for (const std::string& written : itemsOf(list)) {
        const auto item = nameAndValue(written);
        draft.obeyItem(item.first, item.second, [&] {
            const auto found = known.find(item.first);
            if (found != known.end()) return found->second(draft, item.second);
            // These are PBS's own, and so are not a count of something that the site has.
            if (isAmong(item.first, words("nice file mppmem nodect min_walltime max_walltime soft_walltime")))
                failAsUnknown();
            if (item.first == "host" || contains(item.first, "gpu")) return addTerm(draft, item.first, item.second, 1);
            addSitesResource(draft, item.first, item.second);
        });
    }
}

// A path may start with a host, and a folder gets PBS's usual name.
Obey stream(const char* element, const char* usualName) {
    return [=](JobDraft& draft, std::string path) {
        constexpr std::pair<std::string_view, std::string_view> kCodes[] = {
            {"^array_index^", "%a"}, {"${PBS_ARRAYID}", "%a"}, {"$PBS_ARRAYID", "%a"}, {"${PBS_JOBID}", "%j"},
            {"$PBS_JOBID", "%j"},    {"${PBS_JOBNAME}", "%x"}, {"$PBS_JOBNAME", "%x"}, {"${PBS_O_WORKDIR}", "."},
            {"$PBS_O_WORKDIR", "."}, {"${HOME}", "%H"},        {"$HOME", "%H"},        {"${USER}", "%u"},
            {"$USER", "%u"}};
        if (const size_t colon = path.find(':'); colon < path.find('/')) path.erase(0, colon + 1);
        const bool isFolder = path.ends_with('/') || path == ".";
        setPattern(draft, element, patternOf(path, kCodes) + (isFolder ? usualName : ""));
    };
}

void joinStreams(JobDraft& draft, const std::string& order) {
    if (order != "oe" && order != "eo" && order != "n") cannot("must be oe, eo or n");
    draft.errorStream = order == "n" ? ErrorStream::OwnFile : ErrorStream::Joined;
    if (order != "eo") return;
    draft.obeyLast([&draft] {
        if (draft.has("ErrorPattern")) draft.remove({"OutputPattern"});
    });
}

void depend(JobDraft& draft, const std::string& item) {
    const Strings parts = itemsOf(item, ':');
    const std::string kind = parts.size() < 2 ? "" : parts.front();
    const bool needsSuccess = kind == "afterok" || kind == "afterokarray";
    if (!needsSuccess && kind != "afterany" && kind != "afteranyarray")
        cannot(fmt::format("has \"{}\"; use afterok:ID or afterany:ID", excerpt(item)));
    for (const std::string& id : std::span(parts).subspan(1)) draft.add(needsSuccess ? "After" : "AfterAny", id);
}

// The items after "depend=afterok:1" may be more dependencies.
void attributes(JobDraft& draft, const std::string& list) {
    for (const std::string& written : itemsOf(list)) {
        const auto item = nameAndValue(contains(written, "=") ? written : "depend=" + written);
        draft.obeyItem(item.first, item.second, [&] {
            if (item.first == "depend") return depend(draft, item.second);
            if (item.first == "max_run_subjobs") return draft.set("MaxRunning", countIn(item.second));
            if (item.first == "group_list") return draft.set("GroupName", item.second);
            failAsUnknown();
        });
    }
}

void queue(JobDraft& draft, const std::string& name) {
    if (contains(name, "@")) cannot("names a server, but a service has one cluster, which --url chooses");
    draft.set("Queue", name);
}

// PBS has its shell start the script, so the script's own first line wins.
void shell(JobDraft& draft, const std::string& paths) {
    if (!draft.text("Script").starts_with("#!")) draft.set("Executable", paths.substr(0, paths.find_first_of(",@")));
}

}  // namespace
}  // namespace qsub

const Options& pbsOptions() {
    using namespace qsub;
    using enum Takes;
    const auto rerun = [](JobDraft& draft, const std::string& answer) {
        draft.set("Rerunnable", yesIn(answer) ? "true" : "false");
    };
    const auto mailTo = [](JobDraft& draft, const std::string& addresses) {
        setMailTo(draft, addresses);
        draft.usualMailOn = {Occasion::Failure};
    };
    // clang-format off
    static const Options options = {
        {"-N",    Value,   textInto("JobName")},
        {"-q",    Value,   queue},
        {"-A",    Value,   textInto("JobProject")},
        {"-P",    Value,   projectUnlessGiven},
        {"-l",    Value,   resources},
        {"-n",    Nothing, turnOn("ExclusiveExecution")},
        {"-o",    Value,   stream("OutputPattern", "/%x.o%j")},
        {"-e",    Value,   stream("ErrorPattern", "/%x.e%j")},
        {"-j",    Value,   joinStreams},
        {"-k",    Value,   isSoAlready},  // output goes straight to its file
        {"-d -w", Value,   textInto("WorkingDirectory")},
        {"-S",    Value,   shell},
        {"-v",    Value,   addVariables},
        {"-V",    Nothing, noteOnlyNamedVariables},
        {"-J -t", Value,   setArray},
        {"-W",    Value,   attributes},
        {"-h",    Nothing, turnOn("Hold")},
        {"-r",    Value,   rerun},
        {"-m",    Value,   setMailLetters},
        {"-M",    Value,   mailTo},
        {"-a",    Value,   refusedFor("to start at a set time, run the job in a reservation")},
        {"-I",    Nothing, refusedFor("gridgate has no interactive jobs")},
    };
    // clang-format on
    return options;
}

}  // namespace gridgate::forms
