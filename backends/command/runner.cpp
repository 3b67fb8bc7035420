#include "backends/command/runner.h"

#include <unistd.h>

#include "backends/shell.h"
#include "model/error.h"
#include "system/log.h"

namespace gridgate {
namespace {

bool isInherited(std::string_view name, const Strings& patterns) {
    return std::ranges::any_of(patterns, [&](std::string_view pattern) {
        return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
    });
}

}  // namespace

bool Reply::mentions(std::string_view phrase) const {
    return contains(lowerCase(err), lowerCase(phrase)) || contains(lowerCase(out), lowerCase(phrase));
}

std::string wordsOf(const Reply& reply, std::string_view program) {
    Strings all;
    Strings own;
    for (const std::string* stream : {&reply.err, &reply.out}) {
        for (const std::string_view line : split(*stream, "\n")) {
            if (trim(line).empty()) continue;
            all.emplace_back(trim(line));
            if (contains(line, fmt::format("{}:", program))) own.emplace_back(trim(line));
        }
    }
    if (all.empty()) return fmt::format("{} said nothing", program);
    return excerpt(own.empty() ? fmt::format("{}: {}", program, join(all, " ")) : join(own, " "), 600);
}

CommandRunner::CommandRunner(const Settings& settings, System& system, Habits habits)
    : settings_(settings), system_(system), zone_(settings.timezone), habits_(std::move(habits)) {
    Environment& environment = habits_.environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view name = split(*entry, "=").front();
        if (name == "PATH" || isInherited(name, habits_.inherited)) environment.emplace(name, *entry + name.size() + 1);
    }
    environment.try_emplace("PATH", settings.jobPath);
    if (!settings.binDir.empty()) environment["PATH"].insert(0, settings.binDir.native() + ":");
    environment["LC_ALL"] = "C";
    environment["TZ"] = zone_.name();
}

Reply CommandRunner::run(const Invocation& invocation) const {
    Command command{invocation.arguments, invocation.environment, invocation.input, settings_.commandTimeout};
    command.environment.insert(habits_.environment.begin(), habits_.environment.end());
    CommandOutput output;
    try {
        output = (invocation.account.empty() ? system_.asOperator() : system_.as(invocation.account)).run(command);
    } catch (const Error& error) {
        return {{error.kind() == ErrorKind::Unavailable ? Verdict::TryAgain : Verdict::Refused, error.what()}};
    }
    log::debug("ran {}: exit code {}", excerpt(shell::commandLine(command.arguments), 400),
               output.exitCode.value_or(-1));

    Reply reply{{}, std::move(output.out), std::move(output.err)};
    if (output.exitCode == 0) return reply;
    const std::string& program = command.arguments.front();
    const auto mentionsAny = [&](const Strings& phrases) {
        return std::ranges::any_of(phrases, [&](const std::string& phrase) { return reply.mentions(phrase); });
    };
    reply.reason = output.exitCode ? wordsOf(reply, program) : fmt::format("{} {}", program, output.cutShort);
    reply.verdict = Verdict::Refused;
    if (mentionsAny(habits_.tryAgain)) reply.verdict = Verdict::TryAgain;
    if (!output.exitCode || mentionsAny(habits_.inDoubt)) reply.verdict = Verdict::Unknown;
    return reply;
}

}  // namespace gridgate
