#include "forms/job_draft.h"

namespace gridgate::forms {
namespace {

// A refusal may name an element that was worked out from others, or that holds them.
constexpr std::pair<std::string_view, std::string_view> kCauses[] = {
    {"TotalCPUCount", "Tasks TasksPerHost CpusPerTask TotalResourceCount"},
    {"IndividualCPUCount", "TasksPerHost CpusPerTask"},
    {"TotalResourceCount", "TasksPerHost Tasks"},
    {"TotalPhysicalMemory", "MemoryPerCpu"},
    {"Gpus", "GpusPerHost"},
    {"NodeProperties", "NodeProperty"},
    {"ConsumableResources", "Resource"},
    {"CandidateHosts", "HostName"},
    {"CPUArchitecture", "CPUArchitectureName"},
};

// A letter's case tells two options apart, but not two keywords.
bool isNameOf(std::string_view given, const Origin& origin) {
    given.remove_prefix(std::min(given.find_first_not_of('-'), given.size()));
    return std::ranges::any_of(origin.names, [&](const std::string& name) {
        return name.size() > 2 ? equalIgnoringCase(name, given) : name == given;
    });
}

}  // namespace

void cannot(const std::string& why) {
    fail(ErrorKind::Unsupported, "{}", why);
}

Problem JobDraft::problemOf(const Origin& origin, const std::string& why) const {
    std::string message = fmt::format("{} {}", origin.shown, why);
    if (origin.line > 0 && !origin.names.empty() && !terms_.areTheSites)
        message += fmt::format(" (--ignore-directive {} drops it)", origin.names.front());
    return {message, "", origin.line};
}

bool JobDraft::ignores(const std::string& name) {
    const auto isIt = [&](const std::string& each) { return equalIgnoringCase(each, name); };
    const auto found = std::ranges::find_if(terms_.ignored, isIt);
    if (found != terms_.ignored.end()) usedIgnores_.insert(*found);
    return found != terms_.ignored.end();
}

void JobDraft::obey(const Origin& origin, const std::function<void()>& action) {
    bool isIgnored = isAmong(origin, terms_.skipped);
    for (const std::string& name : terms_.ignored) {
        if (origin.line == 0 || !isNameOf(name, origin)) continue;
        usedIgnores_.insert(name);
        isIgnored = true;
    }
    if (isIgnored && terms_.areTheSites) noteAt(origin.line, origin.shown + " is ignored at this site (arc.ignored)");
    if (isIgnored) return;

    const Origin outer = std::exchange(origin_, origin);
    const auto mailBefore = std::pair(mailTo, mailOn);
    try {
        action();
    } catch (const Error& error) {
        problems_.push_back(problemOf(origin, error.what()));
    }
    for (const std::string& name : takeChanged()) origins_.emplace(*ownNames_.insert(name).first, origin);
    if (mailTo != mailBefore.first) mailToOrigin_ = origin;
    if (mailOn != mailBefore.second) mailOnOrigin_ = origin;
    origin_ = outer;
}

void JobDraft::obeyItem(const std::string& name, const std::string& value, const std::function<void()>& action) {
    const bool isPlainName = madeOf(name, "._-");
    obey({origin_.line, origin_.shown + " " + excerpt(name, 40), isPlainName ? Strings{name} : origin_.names, value},
         action);
}

void JobDraft::displace(Strings names) {
    std::erase_if(names, [&](const std::string& name) { return ownNames_.contains(name); });
    remove(names);
}

bool JobDraft::isFromFlag(const std::string& name) const {
    const auto [first, end] = origins_.equal_range(name);
    return std::any_of(first, end, [](const auto& entry) { return entry.second.line == 0; });
}

void JobDraft::note(const std::string& text) {
    noteAt(origin_.line, fmt::format("{} {}", origin_.shown, text));
}

void JobDraft::addVariable(const std::string& written) {
    const size_t equals = written.find('=');
    const std::string name = written.substr(0, equals);
    if (name.empty()) cannot(fmt::format("has \"{}\"; write NAME=VALUE, or NAME", excerpt(written)));
    const std::optional<std::string> value =
        equals == std::string::npos ? terms_.variable(name) : written.substr(equals + 1);
    if (value) setNamed("Environment", name, *value);
    if (!value) note(fmt::format("names {}, which is not set here, so the job does not get it", excerpt(name)));
}

int64_t JobDraft::tasks() const {
    return number("Tasks").value_or(number("TasksPerHost").value_or(1) * number("TotalResourceCount").value_or(1));
}

int64_t JobDraft::hosts() const {
    return number("TotalResourceCount").value_or(divideRoundingUp(tasks(), number("TasksPerHost").value_or(tasks())));
}

void JobDraft::finishMail() {
    const std::set<Occasion> occasions = mailOn.value_or(mailTo.empty() ? std::set<Occasion>() : usualMailOn);
    obey(mailToOrigin_, [&] {
        if (!mailTo.empty() && !mailOn && occasions.empty())
            note("gets no mail, since the job does not say when to send any");
        for (const std::string& address : occasions.empty() ? Strings() : mailTo) add("Notify", "mailto:" + address);
    });
    obey(mailOn ? mailOnOrigin_ : mailToOrigin_, [&] {
        for (const Occasion occasion : occasions) add("NotifyOn", nameOf(occasion));
    });
}

void JobDraft::finish() {
    while (!last_.empty()) {
        for (const auto& [origin, action] : std::exchange(last_, {})) obey(origin, action);
    }
    finishMail();

    const bool isErrorNamed = has("ErrorPattern") || has("Error");
    if (errorStream == ErrorStream::Joined ||
        (errorStream == ErrorStream::JoinedUnlessNamed && !isErrorNamed && has("OutputPattern"))) {
        if (!has("OutputPattern")) set("OutputPattern", isErrorNamed ? text("ErrorPattern") : "stdout");
        set("ErrorPattern", text("OutputPattern"));
    }
    // Not every scheduler can give a share of each host without being told how many hosts.
    const bool hasShareOfHost = has("IndividualPhysicalMemory") || has("GpusPerHost");
    if (hasShareOfHost && tasks() > 1 && !has("TotalResourceCount") && !has("TasksPerHost"))
        set("PreferOneHost", "true");

    for (const std::string& name : terms_.ignored) {
        if (!usedIgnores_.contains(name) && !terms_.areTheSites)
            noteAt(0, fmt::format("there is no directive {} to ignore", excerpt(name)));
    }
    std::ranges::stable_sort(problems_, {}, &Problem::line);
}

const Origin* JobDraft::originOf(const Problem& problem) const {
    Strings names = words(lookUp(kCauses, problem.element).value_or(""));
    names.insert(names.begin(), problem.element);
    for (const std::string& name : names) {
        const Origin* likeliest = nullptr;
        for (auto [at, end] = origins_.equal_range(name); at != end; ++at) {
            // The last one counts, unless it only added to the others and the message quotes an earlier one.
            const auto isQuoted = [&](const Origin* origin) { return contains(problem.message, origin->value); };
            if (likeliest == nullptr || isQuoted(&at->second) || !isQuoted(likeliest)) likeliest = &at->second;
        }
        if (likeliest != nullptr) return likeliest;
    }
    return nullptr;
}

Problem JobDraft::reworded(const Problem& problem) const {
    const Origin* origin = originOf(problem);
    if (origin == nullptr) return {problem.message};
    std::string_view why = problem.message;
    if (why.ends_with("; remove it")) why.remove_suffix(std::string_view("; remove it").size());
    return problemOf(*origin, fmt::format("cannot be honoured: {}", why));
}

}  // namespace gridgate::forms
