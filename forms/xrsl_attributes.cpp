// The attributes of xRSL.
#include "forms/arc_draft.h"
#include "forms/directives.h"
#include "forms/rsl_parser.h"

namespace gridgate::forms {
namespace {

using Values = std::vector<RslValue>;

struct Attribute {
    std::string_view name;
    std::function<void(ArcDraft&, const Values&)> obey;
    bool repeats = false;
};

Strings textsIn(const Values& values) {
    Strings texts;
    for (const RslValue& each : values) {
        if (each.items) cannot("takes texts, without brackets around them");
        texts.push_back(each.text);
    }
    return texts;
}

std::string onlyText(const Values& values) {
    if (values.size() != 1) cannot("takes one value; put it in quotes if it has spaces");
    return textsIn(values).front();
}

std::vector<std::pair<std::string, std::string>> pairsIn(const Values& values) {
    std::vector<std::pair<std::string, std::string>> pairs;
    for (const RslValue& each : values) {
        if (!each.items || each.items->size() != 2) cannot(R"(takes pairs, such as ("name" ""))");
        const Strings texts = textsIn(*each.items);
        pairs.emplace_back(texts[0], texts[1]);
    }
    return pairs;
}

// "90" is minutes from a user, and seconds from a broker. With units, it is "1 day, 12 hours" or "36 h".
int64_t secondsOfTime(const ArcDraft& job, const Values& values) {
    const std::string text = onlyText(values);
    const std::string_view usualUnit = job.author() == Author::User ? "minutes" : "seconds";
    constexpr std::pair<std::string_view, int64_t> kUnits[] = {
        {"minutes", 60}, {"seconds", 1}, {"hours", 3600}, {"days", 86400}, {"weeks", 7 * 86400}};
    const std::string lower = lowerCase(text);
    int64_t seconds = 0;
    std::string_view rest = lower;
    const auto takeAll = [&](std::string_view of) {
        const std::string_view taken = rest.substr(0, rest.find_first_not_of(of));
        rest.remove_prefix(std::min(rest.find_first_not_of(" ,", taken.size()), rest.size()));
        return taken;
    };
    for (takeAll(" "); !rest.empty() || seconds == 0;) {
        const std::optional<int32_t> count = parseNumber<int32_t>(takeAll("0123456789"));
        const std::string_view word = takeAll("abcdefghijklmnopqrstuvwxyz");
        const auto* unit = std::ranges::find_if(
            kUnits, [&](const auto& each) { return each.first.starts_with(word.empty() ? usualUnit : word); });
        const bool lacksUnit = word.empty() && (seconds > 0 || !rest.empty());  // as in "1,5 hours"
        if (!count || lacksUnit || unit == std::end(kUnits) || seconds > kLongestDuration.count())
            cannot(
                fmt::format(R"(is "{}"; write {} above zero, or a time such as "2 hours")", excerpt(text), usualUnit));
        seconds += *count * unit->second;
    }
    return seconds;
}

bool isYes(const Values& values) {
    const std::string text = lowerCase(onlyText(values));
    return text == "true" || (text != "false" && yesIn(text));
}

// For an attribute with one value that means what a batch script's option does.
auto as(const Obey& obey) {
    return [obey](ArcDraft& job, const Values& values) { obey(job.draft(), onlyText(values)); };
}

void advice(ArcDraft& job, const Values& /*values*/) {
    job.noteAsAdvice();
}

void setArguments(ArcDraft& job, const Values& values) {
    for (const std::string& each : textsIn(values)) job.addArgument(each);
}

void setEnvironment(ArcDraft& job, const Values& values) {
    for (const auto& [name, value] : pairsIn(values)) job.setVariable(name, value);
}

// A file's name and URL may be followed by options of that URL.
std::vector<std::pair<std::string, std::string>> filesIn(ArcDraft& job, Values values) {
    for (RslValue& each : values) {
        if (!each.items || each.items->size() <= 2) continue;
        for (const std::string& option : textsIn({each.items->begin() + 2, each.items->end()}))
            job.noteUrlOption(option);
        each.items->resize(2);
    }
    return pairsIn(values);
}

void addInputs(ArcDraft& job, const Values& values) {
    for (const auto& [name, source] : filesIn(job, values)) job.addInput(name, source);
}

void addOutputs(ArcDraft& job, const Values& values) {
    for (const auto& [name, target] : filesIn(job, values)) job.addOutput(name, target);
}

void markExecutables(ArcDraft& job, const Values& values) {
    for (const std::string& each : textsIn(values)) job.markExecutable(each);
}

// The only attribute that may have another comparison than =. Its name may be followed by options.
void addRuntimeEnvironment(ArcDraft& job, const RslRelation& relation) {
    const Strings texts = textsIn(relation.values);
    if (texts.empty()) cannot("has no name");
    job.addRuntimeEnvironment(
        {texts.front(), relation.comparison == "=" ? "" : relation.comparison, {texts.begin() + 1, texts.end()}});
}

void join(ArcDraft& job, const Values& values) {
    if (isYes(values)) job.joinErrorToOutput();
}

void setExclusive(ArcDraft& job, const Values& values) {
    job.draft().set("ExclusiveExecution", isYes(values) ? "true" : "false");
}

void setMegabytes(JobDraft& draft, const std::string& text) {
    setMemory(draft, "MemoryPerCpu", bytesIn(std::to_string(countIn(text)), kMiB));
}

const std::vector<Attribute>& attributes() {
    // clang-format off
    static const std::vector<Attribute> all = {
        {"executable",         as(textInto("Executable"))},
        {"arguments",          setArguments},
        {"jobname",            as(textInto("JobName"))},
        {"stdin",              as(textInto("Input"))},
        {"stdout",             [](ArcDraft& job, const Values& v) { job.setOutput(onlyText(v)); }},
        {"stderr",             [](ArcDraft& job, const Values& v) { job.setError(onlyText(v)); }},
        {"join",               join},
        {"environment",        setEnvironment, true},
        {"inputfiles",         addInputs, true},
        {"outputfiles",        addOutputs, true},
        {"executables",        markExecutables, true},
        {"queue",              as(textInto("Queue"))},
        {"count",              as(countInto("Tasks"))},
        {"countpernode",       as(countInto("TasksPerHost"))},
        {"memory",             as(setMegabytes)},
        {"walltime",           [](ArcDraft& job, const Values& v) { setWallTime(job.draft(), secondsOfTime(job, v)); }},
        {"cputime",            [](ArcDraft& job, const Values& v) { job.setCpuTime(secondsOfTime(job, v)); }},
        {"exclusiveexecution", setExclusive},
        {"architecture",       as(textInto("CPUArchitectureName"))},
        {"delegationid",       [](ArcDraft& job, const Values& v) { job.setDelegation(onlyText(v)); }},
        {"gmlog",              [](ArcDraft& job, const Values& v) { job.setLogFolder(onlyText(v)); }},
        {"rerun",              [](ArcDraft& job, const Values& v) { job.setRestarts(onlyText(v)); }},
        {"notify",             as(refusedFor("is not read; remove it, or use gridgate submit --notify"))},
        {"cache",              advice},
        {"disk",               advice},
        {"ftpthreads",         advice},
        {"priority",           advice},
        {"action",             advice},  // ARC's libraries add these four to what they send
        {"clientsoftware",     advice},
        {"clientxrsl",         advice},
        {"hostname",           advice},
    };
    // clang-format on
    return all;
}

}  // namespace

void readXrsl(std::string_view text, ArcDraft& job) {
    std::map<std::string, Values> seen;
    for (const RslRelation& relation : parseRsl(text)) {
        job.obey(relation.name, relation.line, [&] {
            std::string name = lowerCase(relation.name);
            std::erase(name, '_');  // as ARC does
            if (name == "runtimeenvironment") return addRuntimeEnvironment(job, relation);
            const auto found = std::ranges::find(attributes(), name, &Attribute::name);
            if (found == attributes().end()) cannot("is not offered; remove it");
            if (relation.comparison != "=")
                cannot(fmt::format("cannot be compared with {}; use =", relation.comparison));
            const auto [earlier, isNew] = seen.try_emplace(name, relation.values);
            if (isNew || found->repeats) return found->obey(job, relation.values);
            if (earlier->second != relation.values) cannot("is given twice; keep one");
        });
    }
}

}  // namespace gridgate::forms
