// The options of #BSUB lines. A site chooses LSF's unit for sizes; this takes MB, as LSF's installer sets it.
#include "forms/dialects.h"

namespace gridgate::forms {
namespace bsub {
namespace {

// bsub keeps the first of two such options.
Obey unlessSet(const char* element, Obey obey) {
    return [element, obey = std::move(obey)](JobDraft& draft, const std::string& value) {
        if (draft.hasSet(element)) return draft.note("comes twice; as in bsub, the first counts");
        obey(draft, value);
    };
}

// "NAME", or "NAME[1-9:2,15]%4" for an array.
void name(JobDraft& draft, const std::string& text) {
    const size_t open = text.find('[');
    const size_t close = text.rfind(']');
    if (open > 0) draft.set("JobName", text.substr(0, open));
    if (open == std::string::npos) return;
    if (close == std::string::npos || close < open) cannot("has a [ that is never closed");
    setArray(draft, text.substr(open + 1, close - open - 1) + text.substr(close + 1));
}

int64_t minutesOf(const std::string& text) {
    return secondsIn(text, {60, 3600}, "minutes, or hours and minutes such as 1:30");
}

// No host has a million megabytes to spare, so such a number is from a site that counts in KB.
int64_t sizeOf(JobDraft& draft, const std::string& text) {
    const bool isKilobytes = parseNumber<double>(text) >= 1e6;
    if (isKilobytes) draft.note("is taken for KB; give it a unit to be sure");
    return bytesIn(text, isKilobytes ? kKiB : kMiB);
}

// An amount may end in /task, /host or /job. Gives the amount, and one of those three words.
std::pair<std::string, std::string> amountAndScope(const std::string& text) {
    const std::vector<std::string_view> parts = split(text, "/");
    const std::string scope(parts.size() == 1 ? "host" : parts.back());
    if (parts.size() > 2 || !isAmong(scope, Strings{"task", "host", "job"}))
        cannot("may end only in /task, /host or /job");
    return {std::string(parts.front()), scope};
}

void reserveMemory(JobDraft& draft, const std::string& text) {
    const auto [amount, scope] = amountAndScope(text);
    const int64_t bytes = sizeOf(draft, amount);
    if (scope != "task")
        return setMemory(draft, scope == "job" ? "TotalPhysicalMemory" : "IndividualPhysicalMemory", bytes);
    draft.obeyLast([&draft, bytes] {
        if (!hasMemory(draft))
            setMemory(draft, "MemoryPerCpu", divideRoundingUp(bytes, draft.number("CpusPerTask").value_or(1)));
    });
}

// The most that the job's request for memory can come to on one host.
int64_t memoryOnAHost(const JobDraft& draft) {
    const int64_t cpus = draft.number("TasksPerHost").value_or(draft.tasks()) * draft.number("CpusPerTask").value_or(1);
    return std::max({draft.number("IndividualPhysicalMemory").value_or(0),
                     draft.number("TotalPhysicalMemory").value_or(0), draft.number("MemoryPerCpu").value_or(0) * cpus});
}

// Alone, the limit is the request. Other schedulers stop a job at its request, so a larger limit raises that.
void limitMemory(JobDraft& draft, const std::string& text) {
    const int64_t bytes = sizeOf(draft, text.substr(0, text.find('!')));
    draft.obeyLast([&draft, bytes] {
        draft.obeyLast([&draft, bytes] {
            if (!hasMemory(draft)) return setMemory(draft, "IndividualPhysicalMemory", bytes);
            const Strings kinds = {"IndividualPhysicalMemory", "TotalPhysicalMemory", "MemoryPerCpu"};
            if (std::ranges::any_of(kinds, [&](const std::string& kind) { return draft.isFromFlag(kind); })) return;
            if (memoryOnAHost(draft) >= bytes) return;
            draft.remove(kinds);
            draft.set("IndividualPhysicalMemory", bytes);
            draft.note("is more than rusage[mem], so the job asks for that much");
        });
    });
}

void reserveGpus(JobDraft& draft, const std::string& text) {
    const auto [amount, scope] = amountAndScope(text);
    const int64_t count = countIn(amount, 0);
    draft.remove({"Gpus", "GpusPerHost"});
    if (scope != "task") return draft.set(scope == "job" ? "Gpus" : "GpusPerHost", count);
    draft.obeyLast([&draft, count] {
        if (!draft.has("Gpus") && !draft.has("GpusPerHost")) draft.set("Gpus", count * draft.tasks());
    });
}

// A job has its GPUs to itself on every backend, so the terms that ask for that are met.
void gpu(JobDraft& draft, const std::string& terms) {
    draft.set("GpusPerHost", 1);
    for (const std::string& term : itemsOf(terms == "-" ? "" : terms, ':')) {
        const auto item = nameAndValue(term);
        draft.obeyItem(item.first, item.second, [&] {
            if (item.first == "num") return reserveGpus(draft, item.second);
            if (item.first == "gmodel") return draft.set("GpuModel", item.second);
            if (!isAmong(term, words("j_exclusive=yes j_exclusive=no mode=shared mode=exclusive_process mps=no")))
                failAsUnknown();
        });
    }
}

void span(JobDraft& draft, const std::string& key, const std::string& value) {
    if (key == "hosts" && value == "-1") return;
    if (key != "hosts" && key != "ptile") failAsUnknown();
    draft.set(key == "hosts" ? "TotalResourceCount" : "TasksPerHost", countIn(value));
}

void rusage(JobDraft& draft, const std::string& key, const std::string& value) {
    if (key == "mem") return reserveMemory(draft, value);
    if (key.starts_with("ngpus")) return reserveGpus(draft, value);
    if (key == "tmp") return draft.set("IndividualDiskSpace", sizeOf(draft, value));
    if (key == "duration" || key == "decay" || value.empty()) failAsUnknown();
    addSitesResource(draft, key, value);
}

void needGpus(const JobDraft& draft) {
    if (!draft.has("Gpus") && !draft.has("GpusPerHost"))
        cannot("picks hosts with GPUs, but asks for none; add -gpu num=1");
}

// A test of free memory goes with the request for it, which every scheduler meets.
void selection(JobDraft& draft, std::string term) {
    std::erase_if(term, [](char c) { return contains(" ()'\"", {&c, 1}); });
    const std::string key = term.substr(0, term.find_first_of("=<>!|"));
    draft.obeyItem(key, term, [&] {
        if (term == "type==any") return;
        if (term.starts_with("ngpus>"))
            return draft.obeyLast([&draft] { draft.obeyLast([&draft] { needGpus(draft); }); });
        if (term.starts_with("hname==")) return draft.add("HostName", term.substr(7));
        if (madeOf(term, "_")) return draft.add("NodeProperty", term);
        if (!term.starts_with("mem>")) cannot("can only name features that every host must have, parted by &&");
        draft.obeyLast([&draft, bytes = sizeOf(draft, term.substr(term.starts_with("mem>=") ? 5 : 4))] {
            draft.obeyLast([&draft, bytes] {
                if (!hasMemory(draft)) setMemory(draft, "IndividualPhysicalMemory", bytes);
                if (memoryOnAHost(draft) < bytes) draft.note("is passed over for the job's smaller request for memory");
            });
        });
    });
}

void section(JobDraft& draft, const std::string& kind, std::string body) {
    if (kind == "select") {
        for (const std::string_view term : split(body, "&&")) {
            if (!trim(term).empty()) selection(draft, std::string(term));
        }
        return;
    }
    std::ranges::replace(body, ',', ':');
    for (const std::string& term : itemsOf(body, ':')) {
        const auto item = nameAndValue(term);
        const bool countsCores = kind == "affinity" && (term.starts_with("core(") || term.starts_with("thread("));
        draft.obeyItem(kind == "span" || kind == "rusage" ? item.first : kind, item.second, [&] {
            if (kind == "span") return span(draft, item.first, item.second);
            if (kind == "rusage") return rusage(draft, item.first, item.second);
            if (!countsCores || !term.ends_with(')')) failAsUnknown();
            const size_t open = term.find('(') + 1;
            draft.set("CpusPerTask", countIn(term.substr(open, term.size() - open - 1)));
        });
    }
}

// Sections such as "span[hosts=1] rusage[mem=4G]". What stands outside any is a selection.
void requirements(JobDraft& draft, const std::string& text) {
    if (contains(text, "{") || contains(text, "||"))
        cannot("has alternatives or parts that differ; ask for one kind of host");
    std::string outside;
    for (std::string_view rest = text; !rest.empty();) {
        const size_t open = rest.find('[');
        const size_t close = rest.find(']', open);
        if (open != std::string_view::npos && close == std::string_view::npos) cannot("has a [ that is never closed");
        Strings before = words(rest.substr(0, open));
        if (open != std::string_view::npos) {
            if (before.empty()) cannot("has a section without a name");
            section(draft, before.back(), std::string(rest.substr(open + 1, close - open - 1)));
            before.pop_back();
        }
        outside += join(before, " ");
        rest.remove_prefix(open == std::string_view::npos ? rest.size() : close + 1);
    }
    section(draft, "select", outside);
}

Obey stream(const char* element, const char* usualName, bool appends) {
    return [=](JobDraft& draft, const std::string& path) {
        constexpr std::pair<std::string_view, std::string_view> kCodes[] = {{"%J", "%j"}, {"%I", "%a"}};
        setPattern(draft, element, patternOf(path, kCodes) + (path.ends_with('/') ? usualName : ""));
        draft.errorStream = ErrorStream::JoinedUnlessNamed;
        if (appends) draft.set("AppendOutput", "true");
    };
}

void dependency(JobDraft& draft, const std::string& expression) {
    for (const std::string_view written : split(expression, "&&")) {
        std::string_view term = trim(written);
        const bool needsOnlyEnd = term.starts_with("ended(");
        if ((needsOnlyEnd || term.starts_with("done(")) && term.ends_with(')'))
            term = term.substr(term.find('(') + 1, term.size() - term.find('(') - 2);
        if (term.empty() || term.find_first_of("()|![") != std::string_view::npos)
            cannot(fmt::format("has \"{}\"; use done(JOB) and ended(JOB), parted by &&", excerpt(trim(written))));
        draft.add(needsOnlyEnd ? "AfterAny" : "After", idOrName(unquoted(term)));
    }
}

void variables(JobDraft& draft, const std::string& list) {
    for (const std::string& item : itemsOf(list)) {
        if (item == "all") {
            noteOnlyNamedVariables(draft, item);
        } else if (item != "none" && !item.starts_with('~')) {
            addVariables(draft, item);
        }
    }
}

Obey mailAt(Occasion occasion) {
    return [occasion](JobDraft& draft, const std::string&) {
        if (!draft.mailOn) draft.mailOn.emplace();
        draft.mailOn->insert(occasion);
    };
}

}  // namespace
}  // namespace bsub

const Options& lsfOptions() {
    using namespace bsub;
    using enum Takes;
    using Text = const std::string&;
    const auto queues = [](JobDraft& draft, Text names) { draft.set("Queue", join(words(names), ",")); };
    const auto slots = [](JobDraft& draft, Text range) { draft.set("Tasks", countIn(split(range, ",").front())); };
    const auto runLimit = [](JobDraft& draft, Text time) { setWallTime(draft, minutesOf(time)); };
    const auto cpuLimit = [](JobDraft& draft, Text time) { draft.set("TotalCPUTime", minutesOf(time)); };
    const auto noRerun = [](JobDraft& draft, Text) { draft.remove({"Rerunnable"}); };
    const auto hosts = [](JobDraft& draft, Text names) {
        for (const std::string& host : words(names)) draft.add("HostName", host);
    };
    const auto wholeHosts = [](JobDraft& draft, Text count) {
        draft.set("TotalResourceCount", countIn(count));
        draft.set("ExclusiveExecution", "true");
    };
    const auto shell = [](JobDraft& draft, Text path) {
        if (!draft.text("Script").starts_with("#!")) draft.set("Executable", path);
        draft.note("does not read your login files; start the script with #!/bin/bash -l for that");
    };
    const auto mailTo = [](JobDraft& draft, Text addresses) {
        setMailTo(draft, addresses);
        draft.usualMailOn = {Occasion::End};
    };
    // clang-format off
    static const Options options = {
        {"-J",      Value,   name},
        {"-Jd",     Value,   textInto("Description")},
        {"-q",      Value,   queues},
        {"-P",      Value,   textInto("JobProject")},
        {"-sla",    Value,   textInto("Qos")},
        {"-app",    Value,   textInto("JobCategory")},
        {"-U",      Value,   textInto("Reservation")},
        {"-W",      Value,   unlessSet("WallTime", runLimit)},
        {"-c",      Value,   cpuLimit},
        {"-n",      Value,   unlessSet("Tasks", slots)},
        {"-nnodes", Value,   wholeHosts},
        {"-R",      Value,   requirements},
        {"-M",      Value,   limitMemory},
        {"-gpu",    Value,   gpu},
        {"-m",      Value,   hosts},
        {"-x",      Nothing, turnOn("ExclusiveExecution")},
        {"-o",      Value,   stream("OutputPattern", "%j.out", true)},
        {"-oo",     Value,   stream("OutputPattern", "%j.out", false)},
        {"-e",      Value,   stream("ErrorPattern", "%j.err", true)},
        {"-eo",     Value,   stream("ErrorPattern", "%j.err", false)},
        {"-i",      Value,   textInto("Input")},
        {"-cwd",    Value,   textInto("WorkingDirectory")},
        {"-L",      Value,   shell},
        {"-env",    Value,   variables},
        {"-w",      Value,   dependency},
        {"-ti",     Nothing, isSoAlready},  // a job whose dependency fails ends at once
        {"-H",      Nothing, turnOn("Hold")},
        {"-r",      Nothing, turnOn("Rerunnable")},
        {"-rn",     Nothing, noRerun},
        {"-u",      Value,   mailTo},
        {"-B",      Nothing, mailAt(Occasion::Start)},
        {"-N",      Nothing, mailAt(Occasion::End)},
        {"-Ne",     Nothing, mailAt(Occasion::Failure)},
        {"-b",      Value,   refusedFor("to start at a set time, run the job in a reservation")},
        {"-K",      Nothing, refusedFor("give --wait to gridgate submit")},
    };
    // clang-format on
    return options;
}

}  // namespace gridgate::forms
