#include "backends/command/executor.h"

#include <csignal>

#include "backends/shell.h"
#include "config/schedulers.h"
#include "model/error.h"
#include "system/log.h"

namespace gridgate {
namespace {

bool isFrom(std::string_view program, std::string_view line) {
    return contains(line, fmt::format("{}:", program));
}

// The last few that are not blank, each once.
Strings linesOf(std::string_view output) {
    constexpr size_t kTail = 16 * kKiB;
    Strings lines;
    for (const std::string_view line : split(output.substr(output.size() - std::min(output.size(), kTail)), "\n")) {
        if (!trim(line).empty() && !isAmong(trim(line), lines)) lines.emplace_back(trim(line));
    }
    return lines;
}

// Where the command marks its own lines, those of a banner or a filter do not count.
Strings ownLinesOf(const Reply& reply, std::string_view program) {
    Strings lines = linesOf(reply.err);
    for (std::string& line : linesOf(reply.out)) lines.push_back(std::move(line));
    const auto isOthers = [&](const std::string& line) { return !isFrom(program, line); };
    if (!std::ranges::all_of(lines, isOthers)) std::erase_if(lines, isOthers);
    return lines;
}

// Null if none has it.
const std::string* lineWith(const std::string& phrase, const Strings& lines) {
    const std::string sought = lowerCase(phrase);
    const auto found =
        std::ranges::find_if(lines, [&](const std::string& line) { return contains(lowerCase(line), sought); });
    return found == lines.end() ? nullptr : &*found;
}

bool saysAny(const Strings& phrases, const Strings& lines) {
    return std::ranges::any_of(phrases, [&](const std::string& phrase) { return lineWith(phrase, lines) != nullptr; });
}

// What the C library, the loader or a shell says when this host or one of its file systems is in trouble.
constexpr const char* kWordsOfTheHost[] = {"Resource temporarily unavailable",
                                           "Cannot allocate memory",
                                           "Cannot fork",
                                           "Too many open files",
                                           "error while loading shared libraries",
                                           "No space left on device",
                                           "Disk quota exceeded",
                                           "Read-only file system",
                                           "Stale file handle",
                                           "Input/output error"};

// A site's wrapper script exits so when it cannot run the real command, and when that has been killed. Other codes
// above 128 are not signals here: PBS and LSF use them for refusals.
constexpr std::array kCannotRun{126, 127};
constexpr std::array kKilled{128 + SIGABRT, 128 + SIGBUS, 128 + SIGKILL, 128 + SIGSEGV, 128 + SIGTERM};

}  // namespace

bool Reply::mentions(std::string_view phrase) const {
    return contains(lowerCase(err), lowerCase(phrase)) || contains(lowerCase(out), lowerCase(phrase));
}

std::string wordsOf(const Reply& reply, std::string_view program) {
    constexpr size_t kMostBytes = 600;
    // A site's submit filter gives its reason on standard error, without the command's name.
    Strings lines = linesOf(reply.err);
    for (const std::string& line : linesOf(reply.out)) {
        if ((reply.err.empty() || isFrom(program, line)) && !isAmong(line, lines)) lines.push_back(line);
    }
    if (lines.empty()) return fmt::format("{} said nothing", program);
    size_t first = lines.size() - 1;  // banners come first, and the verdict last
    for (size_t size = lines[first].size(); first > 0 && (size += lines[first - 1].size() + 1) <= kMostBytes;) --first;
    lines.erase(lines.begin(), lines.begin() + static_cast<ptrdiff_t>(first));
    const std::string text = excerpt(join(lines, " "), kMostBytes);
    return isFrom(program, text) ? text : fmt::format("{}: {}", program, text);
}

CommandExecutor::CommandExecutor(const Settings& settings, System& system, CommandProfile profile)
    : settings_(settings),
      system_(system),
      zone_(settings.timezone),
      profile_(std::move(profile)),
      transcript_(settings.log.commands, variablesKeptFromJobs(settings)) {
    profile_.environment.merge(schedulerEnvironment(settings));
    profile_.environment["TZ"] = zone_.name();
    for (const char* words : kWordsOfTheHost) profile_.tryAgain.push_back({words, Scope::Account});
}

bool CommandExecutor::hintsAtOutage(const Reply& reply, std::string_view program) const {
    const Strings lines = ownLinesOf(reply, program);
    const auto isSaid = [&](const PassingPhrase& phrase) { return lineWith(phrase.words, lines) != nullptr; };
    return std::ranges::any_of(profile_.tryAgain, isSaid) || saysAny(profile_.inDoubt, lines);
}

Status CommandExecutor::checkSetup() const {
    if (profile_.refusesRoot && operatorName() == "root")
        return {Verdict::Refused, "this scheduler takes no jobs from root"};
    const std::string& path = profile_.environment.at("PATH");
    const SchedulerPrograms programs = programsOf(settings_.backend);
    Strings missing = programs.forUsers;
    std::ranges::copy_if(programs.forOperator, std::back_inserter(missing),
                         [&](const std::string& name) { return !isAmong(name, programs.forUsers); });
    std::erase_if(missing, [&](const std::string& name) {
        return findProgram(name, path) || isAmong(name, programs.forChanges) ||
               (isAmong(name, programs.forRepairs) && settings_.health.mode != HealthMode::repair);
    });
    if (missing.empty()) return {};
    return {Verdict::Refused, fmt::format("there is no {} in {}; set bin_dir or PATH", join(missing, " or "), path)};
}

Reply CommandExecutor::run(const Invocation& invocation) const {
    const Latencies::Clock::time_point began = Latencies::Clock::now();
    Reply reply = runUntimed(invocation);
    latencies_.add(invocation.arguments.front(), began,
                   reply.verdict == Verdict::TryAgain || reply.verdict == Verdict::Unknown);
    return reply;
}

Reply CommandExecutor::runUntimed(const Invocation& invocation) const {
    Command command{invocation.arguments, invocation.environment, invocation.input, settings_.commandTimeout,
                    invocation.stopAt};
    command.environment.insert(profile_.environment.begin(), profile_.environment.end());
    CommandOutput output;
    const Instant begun = system_.now();
    const std::string account = invocation.account.empty() ? "the operator" : invocation.account;
    try {
        output = (invocation.account.empty() ? system_.asOperator() : system_.as(invocation.account)).run(command);
    } catch (const Error& error) {
        transcript_.add(begun, system_.now(), account, command, {.cutShort = error.what()});
        return {{Verdict::TryAgain, error.what(), Scope::Account}};  // the scheduler has not even been asked
    }
    transcript_.add(begun, system_.now(), account, command, output);
    log::debug("ran {}: exit code {}", excerpt(shell::commandLine(command.arguments), 400),
               output.exitCode.value_or(-1));

    Reply reply{{}, std::move(output.out), std::move(output.err)};
    const std::string& program = command.arguments.front();
    const auto isSaid = [&](const std::string& phrase) { return reply.mentions(phrase); };
    if (output.exitCode == 0 && std::ranges::none_of(invocation.failsWith, isSaid)) return reply;
    reply.reason = output.exitCode ? wordsOf(reply, program) : fmt::format("{} {}", program, output.cutShort);
    reply.verdict = Verdict::Refused;
    reply.scope = Scope::Job;  // a command that only hangs shows nothing about other jobs

    if (isAmong(output.exitCode.value_or(0), kCannotRun)) {
        reply.verdict = Verdict::TryAgain;
        reply.scope = Scope::Account;
        reply.isScopeGuessed = true;
    }
    const Strings lines = ownLinesOf(reply, program);
    for (const auto& [words, scope, kind] : profile_.tryAgain) {
        const std::string* line = lineWith(words, lines);
        if (line == nullptr) continue;
        reply.verdict = Verdict::TryAgain;
        reply.scope = scope;
        reply.isLackOfRoom = kind == kNoRoom;
        reply.isScopeGuessed = true;
        reply.cause = excerpt(*line, 300);
        if (!output.exitCode) reply.reason = wordsOf(reply, program);
        break;
    }
    if (saysAny(profile_.inDoubt, lines)) {
        reply.verdict = Verdict::Unknown;
        reply.scope = Scope::Scheduler;
    }
    if (!output.exitCode || isAmong(*output.exitCode, kKilled)) reply.verdict = Verdict::Unknown;
    if (reply.verdict == Verdict::Refused && !invocation.succeedsWith.empty() && isSaid(invocation.succeedsWith))
        reply.verdict = Verdict::Done;
    return reply;
}

}  // namespace gridgate
