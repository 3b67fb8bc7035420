#include "backends/htcondor/submit_commands.h"

#include <array>

#include "model/error.h"

namespace gridgate::htcondor {
namespace {

// A final * matches anything. Commands are allowed by name, because condor_submit takes any other word for a macro,
// which could redefine the job's id, and knows many commands by a second name.
constexpr auto kNativeCommands =
    std::to_array<std::string_view>({"accounting_group", "accounting_group_user", "concurrency_limits", "deferral_time",
                                     "gpus_*", "job_lease_duration", "job_max_vacate_time", "max_job_retirement_time",
                                     "nice_user", "priority", "rank", "request_*", "require_gpus", "requirements"});

// An attribute overrides the command that sets it. These choose what runs, where and how often, or tell how it ended.
constexpr auto kServiceAttributes = std::to_array<std::string_view>({"accountinggroup",
                                                                     "acctgroup*",
                                                                     "allowed*",
                                                                     "args",
                                                                     "arguments",
                                                                     "clusterid",
                                                                     "cmd",
                                                                     "cron*",
                                                                     "env*",
                                                                     "err",
                                                                     "exit*",
                                                                     "gridgate*",
                                                                     "hold*",
                                                                     "in",
                                                                     "isnoopjob",
                                                                     "iwd",
                                                                     "jobbatchname",
                                                                     "jobdescription",
                                                                     "jobstatus",
                                                                     "jobuniverse",
                                                                     "leavejobinqueue",
                                                                     "maxhosts",
                                                                     "minhosts",
                                                                     "numjobstarts",
                                                                     "onexit*",
                                                                     "out",
                                                                     "owner",
                                                                     "periodic*",
                                                                     "procid",
                                                                     "remote*",
                                                                     "request*",
                                                                     "requirements",
                                                                     "shouldtransferfiles",
                                                                     "transfer*",
                                                                     "user"});

template <class Patterns>
bool matchesAny(std::string_view name, const Patterns& patterns) {
    const std::string lower = lowerCase(name);
    return std::ranges::any_of(patterns, [&](std::string_view pattern) { return matchesPattern(lower, pattern); });
}

}  // namespace

void SubmitCommands::add(std::string_view command, const std::string& value) {
    if (!value.empty()) lines_.emplace_back(command, value);
}

void SubmitCommands::addNative(const NativeOption& option) {
    const std::string element = option.element();
    const std::string_view line = option.text;
    const size_t equals = line.find('=');
    const std::string_view key = trim(line.substr(0, equals));
    const std::string value(equals == std::string_view::npos ? "" : trim(line.substr(equals + 1)));
    std::string_view name = key;
    if (name.starts_with('+') || lowerCase(name).starts_with("my.")) name.remove_prefix(name.starts_with('+') ? 1 : 3);
    if (!madeOf(name, "_") || value.empty()) {
        refuse(element, R"(has "{}"; each line must be "command = value" or "+Attribute = value")", excerpt(line));
    }
    if (value != oneLine(value) || contains(value, "$") || value.ends_with('\\')) {
        refuse(element, "gives {} a control character, a \"$\" or a final backslash", key);
    }
    const bool isAttribute = name != key;
    std::string command = isAttribute ? fmt::format("MY.{}", name) : std::string(name);
    if (equalIgnoringCase(command, "requirements")) command = kNativeRequirements;
    if (option.isDefault() && has(command)) return;
    if (has(command) || (isAttribute && matchesAny(name, kServiceAttributes))) {
        refuse(element, "may not set {}, which gridgate or another part of the job decides", key);
    }
    if (!isAttribute && !matchesAny(name, kNativeCommands)) {
        refuse(element, "may not set {}; it may set +Attributes and: {}", key,
               join({kNativeCommands.begin(), kNativeCommands.end()}, ", "));
    }
    add(command, value);
}

bool SubmitCommands::has(std::string_view command) const {
    return std::ranges::any_of(lines_, [&](const auto& line) { return equalIgnoringCase(line.first, command); });
}

std::string SubmitCommands::text() const {
    std::string text;
    for (const auto& [command, value] : lines_) text += fmt::format("{} = {}\n", command, value);
    return text;
}

std::string descriptiveValue(std::string_view text) {
    std::string value = excerpt(text, 200);
    std::ranges::replace(value, '$', '_');
    std::ranges::replace(value, '\\', '/');
    return std::string(trim(value));
}

}  // namespace gridgate::htcondor
