#include "backends/wrapper/program.h"

#include <fmt/core.h>

#include "backends/shell.h"

namespace gridgate {
namespace {

using shell::quote;

struct LimitCommand {
    Feature limit;
    int64_t unit;
    std::string_view command;  // {0} is the value
};

// MemoryLimit is not here because Linux ignores `ulimit -m`; each backend enforces it.
constexpr LimitCommand kLimitCommands[] = {
    {Feature::CoreDumpLimit, 512, "ulimit -c {0}"},
    {Feature::LockedMemoryLimit, kKiB, "ulimit -l {0}"},
    {Feature::StackSizeLimit, kKiB, "ulimit -s {0}"},
    {Feature::CPUTimeLimit, 1, "ulimit -S -t {0} && {{ ulimit -H -t $(({0} + 1)) 2>/dev/null || :; }}"},
    {Feature::ProcessCountLimit, 1, "ulimit -u {0} 2>/dev/null || ulimit -p {0}"},
    {Feature::DataSegmentLimit, kKiB, "ulimit -d {0}"},
    {Feature::VirtualMemoryLimit, kKiB, "ulimit -v {0}"},
    {Feature::FileSizeLimit, 512, "ulimit -f {0}"},
    {Feature::OpenDescriptorsLimit, 1, "ulimit -n {0}"},
};

std::string orFail(std::string_view command, std::string_view quotedProblem, int status = 126,
                   std::string_view function = "gg_fail") {
    return fmt::format("    {} ||\n        {} {} {}\n", command, function, status, quotedProblem);
}

std::string quoteInJob(std::string_view text, const JobPaths& paths) {
    Strings parts;
    for (const std::string_view part : split(text, paths.work().native()))
        parts.push_back(part.empty() ? "" : quote(part));
    return text.empty() ? "''" : join(parts, "\"$gg_work\"");
}

std::string directoryAndFiles(const JobPaths& paths, const Program& program) {
    const auto redirection = [&](std::string_view operation, std::string_view element, const std::string& file) {
        return orFail(fmt::format("command exec {}{}", operation, quoteInJob(file, paths)),
                      quoteInJob(fmt::format("cannot open the {} file {}", element, file), paths), 126,
                      operation == "<" ? "gg_fail" : "gg_cannot_make");
    };
    std::string text;
    if (!program.directory.text.empty()) {
        const std::string directory = quoteInJob(paths.directory(program).native(), paths);
        if (Path(program.directory.text).is_relative()) text += fmt::format("    mkdir -p {}\n", directory);
        text += orFail("cd " + directory, "'cannot enter the WorkingDirectory '" + directory, 126, "gg_cannot_make");
    }
    const Path output = paths.file(Stream::Output, program);
    const Path error = paths.file(Stream::Error, program);
    for (const Word* named : {&program.output, &program.error}) {
        const Path folder = Path(named->text).parent_path();
        if (!folder.empty() && folder.is_relative())
            text += fmt::format("    mkdir -p -- {}\n", quote(folder.native()));
    }
    text += redirection("2>", "Error", error);
    text +=
        output.lexically_normal() == error.lexically_normal() ? "    exec >&2\n" : redirection(">", "Output", output);
    if (program.input.text.empty()) return text + "    exec </dev/null\n";
    return text + redirection("<", "Input", paths.directory(program) / program.input.text);
}

std::string modulesOf(const Program& program, const Settings& settings) {
    if (program.modules.empty()) return "";
    std::string text =
        orFail(fmt::format("command -v module >/dev/null || {{ [ -r {0} ] && . {0}; }}", quote(settings.modulesInit)),
               quote("there is no module command, and modules_init cannot be read: " + settings.modulesInit));
    for (const std::string& name : program.modules)
        text += orFail("module load " + quote(name), quote("cannot load the module " + name));
    return text;
}

std::string choice(const JobPaths& paths, const Program& program) {
    const auto path = program.environment.find("PATH");
    std::string text = fmt::format("    gg_program={}\n    gg_path={}\n", quoteInJob(program.executable.text, paths),
                                   path == program.environment.end() ? "$PATH" : quote(path->second.text));
    if (program.isStaged) text += "    chmod u+x \"$gg_program\" 2>/dev/null\n";
    if (program.launcher.empty()) return text;
    const std::string& launcher = program.launcher.front();
    return text + orFail(fmt::format("(PATH=$gg_path; command -v -- {}) >/dev/null", quote(launcher)),
                         quote(fmt::format("the launcher {} is not on PATH", launcher)), 127);
}

// Whether a shell can export it, and neither it nor the wrapper gives that name a meaning.
bool isPlainVariable(const std::string& name) {
    static const Strings meaningful = words(
        "gg_* BASH* COMP* HIST* LC_* LD_* OPT* PS* GLIBC_* POSIX* PROMPT* READLINE* "
        "CHILD_MAX IFS PATH");
    const auto matches = [&](const std::string& pattern) { return matchesPattern(name, pattern); };
    return madeOf(name, "_") && std::isalpha(name.front()) != 0 &&
           name.find_first_of("_0123456789") != std::string::npos && std::ranges::none_of(meaningful, matches);
}

// The kernel would refuse it with words that do not name the limit, which depends on the node.
std::string sizeCheck(const Program& program) {
    constexpr int64_t kAlwaysAllowed = 128 * kKiB;
    constexpr int64_t kOverheadOfAWord = sizeof(char*) + 1;
    int64_t size = 0;
    for (const auto& [name, value] : program.environment)
        size += std::ssize(name) + 1 + std::ssize(value.text) + kOverheadOfAWord;
    for (const Word& argument : program.arguments) size += std::ssize(argument.text) + kOverheadOfAWord;
    if (size <= kAlwaysAllowed) return "";
    return orFail(
        fmt::format("gg_most=$(getconf ARG_MAX 2>/dev/null); [ \"${{gg_most:-{0}}}\" -ge {0} ]", size),
        fmt::format("\"its arguments and variables take {} bytes, but ARG_MAX is $gg_most on this host\"", size));
}

// Variables go through env, because the shell cannot export every name, and gives some a meaning of its own. But env
// searches all that it has for each, so when there are many, the shell exports the plain ones.
std::string execution(const Program& program) {
    constexpr size_t kFewVariables = 1000;
    std::string exports;
    Strings parts = {"    exec env $gg_signals --"};
    for (const auto& [name, value] : program.environment) {
        const std::string assignment = quote(join({name, value.text}, "="));
        if (program.environment.size() > kFewVariables && isPlainVariable(name)) {
            exports += fmt::format("    export {}\n", assignment);
        } else {
            parts.push_back(assignment);
        }
    }
    for (const std::string& word : program.launcher) parts.push_back(quote(word));
    parts.emplace_back("\"$@\"");
    for (const Word& argument : program.arguments) parts.push_back(quote(argument.text));
    return sizeCheck(program) + exports + join(parts, " \\\n        ") + "\n";
}

}  // namespace

ProgramLines programLines(const Launch& launch, const Settings& settings) {
    const Program& program = launch.request.program;
    return {directoryAndFiles(launch.paths, program), modulesOf(program, settings) + choice(launch.paths, program),
            execution(program)};
}

Features withWrapperLimits(Features features) {
    for (const LimitCommand& each : kLimitCommands) features.insert(each.limit);
    return features;
}

std::string limitLines(const Program& program, std::optional<Seconds> mostCpuTime) {
    std::string text;
    for (const auto& [limit, unit, command] : kLimitCommands) {
        const auto asked = program.limits.find(limit);
        if (asked == program.limits.end()) continue;
        const bool isCapped = limit == Feature::CPUTimeLimit && mostCpuTime;
        const int64_t value = isCapped ? std::min(asked->second, mostCpuTime->count()) : asked->second;
        text += orFail(fmt::format(fmt::runtime(command), divideRoundingUp(value, unit)),
                       quote(fmt::format("cannot set {} to {}", nameOf(limit), value)));
    }
    return text;
}

}  // namespace gridgate
