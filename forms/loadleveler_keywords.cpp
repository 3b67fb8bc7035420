// The keywords of LoadLeveler's "# @" lines.
#include "forms/dialects.h"

namespace gridgate::forms {
namespace llsubmit {
namespace {

using Text = const std::string&;

// A limit is "HARD,SOFT". Nothing if there is none.
std::optional<std::string> hardLimitIn(Text limits) {
    const std::string hard(trim(split(limits, ",").front()));
    return isAmong(lowerCase(hard), Strings{"unlimited", "rlim_infinity", "copy"}) ? std::nullopt : std::optional(hard);
}

int64_t secondsOf(Text text) {
    return secondsIn(text, {1, 60, 3600}, "seconds, or a time such as 01:30:00");
}

Obey timeLimit(const char* element) {
    return [element](JobDraft& draft, Text limits) {
        if (const auto hard = hardLimitIn(limits)) draft.set(element, secondsOf(*hard));
    };
}

Obey sizeLimit(const char* element) {
    return [element](JobDraft& draft, Text limits) {
        if (const auto hard = hardLimitIn(limits)) draft.set(element, bytesIn(*hard, 1));
    };
}

void wallClockLimit(JobDraft& draft, Text limits) {
    const std::optional<std::string> hard = hardLimitIn(limits);
    setWallTime(draft, hard ? secondsOf(*hard) : 0);
}

// For a keyword of which only some values ask for nothing special.
Obey only(std::string_view usual) {
    return [usual](JobDraft&, Text value) {
        if (!isAmong(lowerCase(value), words(usual)))
            cannot(fmt::format("is {}, but gridgate has only: {}", excerpt(value), join(words(usual), ", ")));
    };
}

// Calls `use` for each NAME(AMOUNT).
void forEachAmount(JobDraft& draft, Text list, const std::function<void(Text name, Text amount)>& use) {
    for (const std::string_view written : split(list, ")")) {
        if (trim(written).empty()) continue;
        const std::vector<std::string_view> parts = split(written, "(");
        if (parts.size() != 2) cannot(fmt::format("has \"{}\"; write NAME(AMOUNT)", excerpt(trim(written))));
        const std::string name(trim(parts.front()));
        const std::string amount(trim(parts.back()));
        draft.obeyItem(name, amount, [&] { use(name, amount); });
    }
}

bool countsGpus(Text name) {
    return isAmong(lowerCase(name), Strings{"gpu", "gpus", "ngpus"});
}

void resourcesOfTask(JobDraft& draft, Text list) {
    forEachAmount(draft, list, [&](Text name, Text amount) {
        if (equalIgnoringCase(name, "ConsumableCpus")) return draft.set("CpusPerTask", countIn(amount));
        draft.obeyLast([&draft, name, amount] {
            if (equalIgnoringCase(name, "ConsumableMemory")) {
                const int64_t each = divideRoundingUp(bytesIn(amount, kMiB), draft.number("CpusPerTask").value_or(1));
                if (!hasMemory(draft)) setMemory(draft, "MemoryPerCpu", each);
            } else if (!countsGpus(name)) {
                addSitesResource(draft, name, amount, countIn(std::to_string(draft.tasks())));
            } else if (!draft.has("Gpus") && !draft.has("GpusPerHost")) {
                draft.set("Gpus", countIn(amount, 0) * draft.tasks());
            }
        });
    });
}

void resourcesOfNode(JobDraft& draft, Text list) {
    forEachAmount(draft, list, [&](Text name, Text amount) {
        if (equalIgnoringCase(name, "ConsumableCpus")) return draft.set("IndividualCPUCount", countIn(amount));
        if (equalIgnoringCase(name, "ConsumableMemory"))
            return setMemory(draft, "IndividualPhysicalMemory", bytesIn(amount, kMiB));
        if (countsGpus(name)) return draft.set("GpusPerHost", countIn(amount, 0));
        draft.obeyLast([&draft, name, amount] {
            addSitesResource(draft, name, amount, draft.number("TotalResourceCount").value_or(1));
        });
    });
}

void affinity(JobDraft& draft, Text value) {
    forEachAmount(draft, contains(value, "(") ? value : value + "(1)",
                  [&](Text, Text amount) { draft.set("CpusPerTask", countIn(amount)); });
}

void threads(JobDraft& draft, Text count) {
    if (countIn(count, 0) == 0) return;
    draft.setNamed("Environment", "OMP_NUM_THREADS", count);
    draft.obeyLast([&draft, count] {
        if (!draft.has("CpusPerTask")) draft.set("CpusPerTask", count);
    });
}

void requirements(JobDraft& draft, Text expression) {
    for (const std::string_view written : split(expression, "&&")) {
        std::string term = lowerCase(written.substr(0, written.find_first_of("\"{")));
        std::erase_if(term, [](char c) { return contains(" ()", {&c, 1}); });
        const std::vector<std::string_view> quoted = split(written, "\"");
        const bool isFeature = term == "feature==" && quoted.size() == 3;
        if (contains(written, "||") || (!isFeature && (term != "machine==" || quoted.size() < 3)))
            cannot("can only have Feature == \"NAME\" and Machine == \"NAME\", parted by &&");
        for (size_t i = 1; i < quoted.size(); i += 2)
            draft.add(isFeature ? "NodeProperty" : "HostName", std::string(quoted[i]));
    }
}

// Items are parted by semicolons. $NAME copies a variable, and !NAME keeps one out of COPY_ALL.
void environment(JobDraft& draft, Text list) {
    for (const std::string& item : itemsOf(list, ';')) {
        const auto [name, value] = nameAndValue(item);
        if (equalIgnoringCase(item, "COPY_ALL")) {
            noteOnlyNamedVariables(draft, item);
        } else if (!item.starts_with('!')) {
            draft.addVariable(item.starts_with('$') ? name.substr(1) : join({name, value}, "="));
        }
    }
}

void notification(JobDraft& draft, Text when) {
    constexpr std::pair<std::string_view, std::string_view> kLetters[] = {
        {"always", "be"}, {"start", "b"}, {"complete", "e"}, {"error", "a"}, {"never", "n"}};
    const std::optional<std::string_view> letters = lookUp(kLetters, when);
    if (!letters) cannot("must be always, start, complete, error or never");
    setMailLetters(draft, std::string(*letters));
}

constexpr std::pair<std::string_view, std::string_view> kCodes[] = {
    {"$(jobid)", "%j"},    {"$(cluster)", "%j"},     {"$(stepid)", "0"},      {"$(process)", "0"},
    {"$(job_name)", "%x"}, {"$(user)", "%u"},        {"$(home)", "%H"},       {"$(host)", "%N"},
    {"$(hostname)", "%N"}, {"$(schedd_host)", "%N"}, {"$(executable)", "%x"}, {"$(base_executable)", "%x"}};

Obey stream(const char* element) {
    return [element](JobDraft& draft, Text path) {
        const std::string pattern = patternOf(path, kCodes);
        if (contains(pattern, "$(")) cannot("has a variable that gridgate does not know; write its value");
        setPattern(draft, element, pattern);
    };
}

const std::map<std::string, Obey>& keywords() {
    const auto nodes = [](JobDraft& draft, Text range) {
        const std::string_view least = trim(split(range, ",").front());
        draft.set("TotalResourceCount", least.empty() ? 1 : countIn(least));
    };
    const auto usage = [](JobDraft& draft, Text value) {
        only("shared not_shared")(draft, value);
        if (!equalIgnoringCase(value, "shared")) draft.set("ExclusiveExecution", "true");
    };
    // With an executable, LoadLeveler does not run the file itself.
    const auto executable = [](JobDraft& draft, Text path) {
        draft.remove({"Script"});
        draft.set("Executable", path);
    };
    const auto arguments = [](JobDraft& draft, Text line) {
        for (const std::string& word : wordsOfDirective(line)) draft.add("Argument", word);
    };
    const auto shell = [](JobDraft& draft, Text path) {
        if (draft.has("Script") && !draft.text("Script").starts_with("#!")) draft.set("Executable", path);
    };
    const auto restart = [](JobDraft& draft, Text answer) {
        draft.set("Rerunnable", yesIn(answer) ? "true" : "false");
    };
    const auto mailTo = [](JobDraft& draft, Text addresses) {
        if (contains(addresses, "$(")) cannot("has a variable; write the address in full");
        setMailTo(draft, addresses);
        draft.usualMailOn = {Occasion::End};
    };
    // clang-format off
    static const std::map<std::string, Obey> table = {
        {"job_name",         textInto("JobName")},
        {"step_name",        isSoAlready},
        {"comment",          textInto("Description")},
        {"class",            textInto("Queue")},
        {"account_no",       textInto("JobProject")},
        {"ll_res_id",        textInto("Reservation")},
        {"job_type",         only("serial parallel mpich")},
        {"wall_clock_limit", wallClockLimit},
        {"node",             nodes},
        {"total_tasks",      countInto("Tasks")},
        {"tasks_per_node",   countInto("TasksPerHost")},
        {"blocking",         only("unlimited")},
        {"task_affinity",    affinity},
        {"parallel_threads", threads},
        {"resources",        resourcesOfTask},
        {"node_resources",   resourcesOfNode},
        {"node_usage",       usage},
        {"requirements",     requirements},
        {"preferences",      [](JobDraft& draft, Text) { draft.note("are not weighed in choosing the hosts"); }},
        {"cpu_limit",        timeLimit("CPUTimeLimit")},
        {"job_cpu_limit",    timeLimit("TotalCPUTime")},
        {"as_limit",         sizeLimit("VirtualMemoryLimit")},
        {"data_limit",       sizeLimit("DataSegmentLimit")},
        {"stack_limit",      sizeLimit("StackSizeLimit")},
        {"core_limit",       sizeLimit("CoreDumpLimit")},
        {"file_limit",       sizeLimit("FileSizeLimit")},
        {"executable",       executable},
        {"arguments",        arguments},
        {"shell",            shell},
        {"initialdir",       textInto("WorkingDirectory")},
        {"input",            textInto("Input")},
        {"output",           stream("OutputPattern")},
        {"error",            stream("ErrorPattern")},
        {"environment",      environment},
        {"hold",             turnOn("Hold")},
        {"restart",          restart},
        {"checkpoint",       only("no")},
        {"notification",     notification},
        {"notify_user",      mailTo},
        {"dependency",       refusedFor("submit each step as a job of its own, with --after")},
    };
    // clang-format on
    return table;
}

}  // namespace
}  // namespace llsubmit

bool KeywordReader::isUsual(std::string_view statement) {
    const std::string name = lowerCase(nameAndValue(statement).first);
    return name == "queue" || (contains(statement, "=") && llsubmit::keywords().contains(name));
}

// Only the values of earlier keywords are put in. The wrapper fills in the rest of a path's.
std::string KeywordReader::expanded(std::string_view value) const {
    constexpr size_t kLongest = 64 * kKiB;
    std::string text(value);
    for (const auto& [name, earlier] : values_) {
        const std::vector<std::string_view> parts = split(text, "$(" + name + ")");
        if (text.size() + parts.size() * earlier.size() > kLongest) continue;
        text = join(Strings(parts.begin(), parts.end()), earlier);
    }
    return text;
}

void KeywordReader::obey(JobDraft& draft, int line, std::string_view statement) {
    const auto [written, given] = nameAndValue(statement);
    const std::string name = lowerCase(written);
    const std::string value = expanded(given);
    const auto found = llsubmit::keywords().find(name);
    if (found != llsubmit::keywords().end()) values_[name] = value;
    draft.obey({line, excerpt(written, 40), {name, std::string(split(name, ".").front())}, value}, [&] {
        if (name == "queue") {
            if (++queues_ > 1) cannot("starts a second step; submit each step as a job of its own, with --after");
        } else if (found == llsubmit::keywords().end()) {
            failAsUnknown();
        } else if (queues_ > 0) {
            draft.note("comes after queue, and so is not for this job");
        } else if (!value.empty()) {
            found->second(draft, value);
        }
    });
}

}  // namespace gridgate::forms
