// The options of Grid Engine's #$ lines.
#include "forms/dialects.h"

namespace gridgate::forms {
namespace sge {
namespace {

// A small letter counts in thousands, and a capital in 1024s.
int64_t sizeOf(const std::string& text) {
    const int64_t binary = bytesIn(text, 1);
    return contains("kmgt", text.substr(text.size() - 1)) ? parseSize(text + "B").value_or(Bytes{binary}).count
                                                          : binary;
}

int64_t secondsOf(const std::string& text) {
    constexpr std::string_view kForm = "seconds, or hours, minutes and seconds such as 01:30:00";
    return std::ranges::count(text, ':') == 2 ? secondsIn(text, {1, 60, 3600}, kForm) : secondsIn(text, {1}, kForm);
}

// Sites count memory under many names, each for a slot. The job asks for the largest.
void memory(JobDraft& draft, const std::string& size) {
    setMemory(draft, "MemoryPerCpu", std::max(sizeOf(size), draft.number("MemoryPerCpu").value_or(0)));
}

void hosts(JobDraft& draft, const std::string& expression) {
    if (expression.find_first_of("!&*?[@") != std::string::npos)
        cannot("must name the hosts to use, parted by |, with no group, pattern or negation");
    for (const std::string& host : itemsOf(expression, '|')) draft.add("HostName", host);
}

void resources(JobDraft& draft, const std::string& list) {
    using Text = const std::string&;
    const auto hardTime = [](JobDraft& job, Text time) { setWallTime(job, secondsOf(time)); };
    const auto softTime = [](JobDraft& job, Text time) {
        job.obeyLast([&job, seconds = secondsOf(time)] {
            if (!job.has("WallTime")) setWallTime(job, seconds);
            job.note("sends no warning signal");
        });
    };
    const auto cpuTime = [](JobDraft& job, Text time) { job.set("CPUTimeLimit", secondsOf(time)); };
    const auto limit = [](const char* element) {
        return [element](JobDraft& job, Text size) { job.set(element, sizeOf(size)); };
    };
    const auto gpus = [](JobDraft& job, Text count) {
        job.set("Gpus", count.empty() || equalIgnoringCase(count, "true") ? 1 : countIn(count, 0));
    };
    const auto exclusive = [](JobDraft& job, Text value) {
        job.set("ExclusiveExecution", value == "0" || equalIgnoringCase(value, "false") ? "false" : "true");
    };
    const auto architecture = [](JobDraft& job, Text name) {
        if (!name.ends_with("amd64") && !name.ends_with("arm64")) cannot("must be lx-amd64 or lx-arm64");
        job.set("CPUArchitectureName", name.ends_with("amd64") ? "x86_64" : "arm");
    };
    // clang-format off
    static const std::vector<std::pair<std::string_view, Obey>> known = {
        {"h_rt",                                hardTime},
        {"s_rt",                                softTime},
        {"h_cpu",                               cpuTime},
        {"h_vmem s_vmem h_rss h_data mem_free mf virtual_free vf m_mem_free mfree mem rmem tmem ram_free", memory},
        {"h_stack",                             limit("StackSizeLimit")},
        {"h_fsize",                             limit("FileSizeLimit")},
        {"h_core",                              limit("CoreDumpLimit")},
        {"gpu gpus ngpus gpu_card cuda",        gpus},
        {"gpu_type gputype gpu_model gpu_name", textInto("GpuModel")},
        {"exclusive excl",                      exclusive},
        {"hostname h",                          hosts},
        {"arch a",                              architecture},
    };
    // clang-format on
    for (const std::string& written : itemsOf(list)) {
        const auto item = nameAndValue(written);
        draft.obeyItem(item.first, item.second, [&] {
            for (const auto& [names, obey] : known) {
                if (isAmong(item.first, split(names, " "))) return obey(draft, item.second);
            }
            addSitesResource(draft, item.first, item.second);
        });
    }
}

// Only its site knows what a parallel environment's name means. All but those for MPI are taken to want one host.
void parallelEnvironment(JobDraft& draft, const std::string& nameAndRange) {
    const std::string name = lowerCase(nameAndRange.substr(0, nameAndRange.rfind(' ')));
    const std::string range = nameAndRange.substr(nameAndRange.rfind(' ') + 1);
    const int64_t slots = range.starts_with('-') ? 1 : countIn(range.substr(0, range.find_first_of("-,")));
    const auto isAnyIn = [&](std::string_view parts) {
        return std::ranges::any_of(words(parts), [&](const std::string& part) { return contains(name, part); });
    };
    draft.remove({"Tasks", "CpusPerTask", "PreferOneHost"});
    if (isAnyIn("mpi orte mvapich")) return draft.set("Tasks", slots);
    if (name.starts_with("omp") || isAnyIn("smp openmp thread shm shared")) return draft.set("CpusPerTask", slots);
    draft.set("Tasks", slots);
    draft.set("PreferOneHost", "true");
}

void queues(JobDraft& draft, const std::string& list) {
    Strings names;
    for (const std::string& item : itemsOf(list)) {
        const size_t at = item.find('@');
        if (at != std::string::npos) hosts(draft, item.substr(at + 1));
        if (const std::string name = item.substr(0, at); !name.empty() && name != "*" && !isAmong(name, names))
            names.push_back(name);
    }
    if (!names.empty()) draft.set("Queue", join(names, ","));
}

Obey stream(const char* element, const char* usualName) {
    return [=](JobDraft& draft, std::string path) {
        constexpr std::pair<std::string_view, std::string_view> kCodes[] = {{"$JOB_ID", "%j"},   {"$TASK_ID", "%a"},
                                                                            {"$JOB_NAME", "%x"}, {"$USER", "%u"},
                                                                            {"$HOME", "%H"},     {"$HOSTNAME", "%N"}};
        if (const size_t colon = path.find(':'); colon < path.find('/')) path.erase(0, colon + 1);
        const bool isFolder = path.ends_with('/') || path == "." || path == "$HOME";
        setPattern(draft, element, patternOf(path, kCodes) + (isFolder ? usualName : ""));
        draft.set("AppendOutput", "true");
    };
}

}  // namespace
}  // namespace sge

const Options& gridEngineOptions() {
    using namespace sge;
    using enum Takes;
    using Text = const std::string&;
    const auto join = [](JobDraft& draft, Text answer) {
        draft.errorStream = yesIn(answer) ? ErrorStream::Joined : ErrorStream::OwnFile;
    };
    const auto rerun = [](JobDraft& draft, Text answer) { draft.set("Rerunnable", yesIn(answer) ? "true" : "false"); };
    const auto onlyNo = [](JobDraft&, Text answer) {
        if (yesIn(answer)) failAsUnknown();
    };
    const auto holdFor = [](JobDraft& draft, Text jobs) {
        for (const std::string& job : itemsOf(jobs)) draft.add("AfterAny", idOrName(job));
    };
    const auto cap = [](JobDraft& draft, Text count) {
        draft.obeyLast([&draft, most = countIn(count, 0)] {
            if (most > 0 && draft.has("Array") && !draft.has("MaxRunning")) draft.set("MaxRunning", most);
        });
    };
    // clang-format off
    static const Options options = {
        {"-N",        Value,     textInto("JobName")},
        {"-q",        Value,     queues},
        {"-P",        Value,     textInto("JobProject")},
        {"-A",        Value,     projectUnlessGiven},
        {"-ar",       Value,     textInto("Reservation")},
        {"-l",        Value,     resources},
        {"-pe",       TwoValues, parallelEnvironment},
        {"-o",        Value,     stream("OutputPattern", "/%x.o%j")},
        {"-e",        Value,     stream("ErrorPattern", "/%x.e%j")},
        {"-i",        Value,     textInto("Input")},
        {"-j",        Value,     join},
        {"-cwd",      Nothing,   isSoAlready},  // the job's own folder stands for the current one
        {"-wd",       Value,     textInto("WorkingDirectory")},
        {"-S",        Value,     textInto("Executable")},
        {"-v",        Value,     addVariables},
        {"-V",        Nothing,   noteOnlyNamedVariables},
        {"-t",        Value,     setArray},
        {"-tc",       Value,     cap},
        {"-hold_jid", Value,     holdFor},
        {"-h",        Nothing,   turnOn("Hold")},
        {"-r",        Value,     rerun},
        {"-m",        Value,     setMailLetters},
        {"-M",        Value,     setMailTo},
        {"-hard",     Nothing,   isSoAlready},
        {"-terse",    Nothing,   isSoAlready},
        {"-b",        Value,     onlyNo},
        {"-R",        Value,     onlyNo},
        {"-now",      Value,     onlyNo},
        {"-sync",     Value,     onlyNo},
        {"-soft",     Nothing,   refusedFor("every request is a hard one")},
        {"-a",        Value,     refusedFor("to start at a set time, run the job in a reservation")},
    };
    // clang-format on
    return options;
}

}  // namespace gridgate::forms
