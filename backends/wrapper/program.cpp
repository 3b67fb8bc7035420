#include "backends/wrapper/program.h"

#include <fmt/core.h>

#include "backends/shell.h"
#include "model/path_patterns.h"

namespace gridgate {
namespace {

using shell::quote;

constexpr std::string_view kScriptFile = R"("$gg_control/program")";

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

std::string wordFor(const PatternPiece& piece, const JobRequest& request) {
    switch (piece.code) {
    case 'j': return R"("$gg_job")";
    case 'A': return R"("$gg_array")";
    case 'a': return fmt::format(R"sh("$(printf %0{}d "${{gg_member:-0}}")")sh", std::max(piece.width, 1));
    case 'x': return quote(request.name);
    case 'u': return R"("$USER")";
    case 'N': return R"sh("$(uname -n | cut -d . -f 1)")sh";
    case 'H': return R"("$HOME")";
    default: return quote(piece.text);
    }
}

// Opens the file for standard output or error. Only the wrapper knows what a pattern comes to, so it records that.
std::string streamLines(const Launch& launch, Stream stream) {
    const Program& program = launch.request.program;
    const bool isOutput = stream == Stream::Output;
    const Word& named = isOutput ? program.output : program.error;
    std::string word = quoteInJob(launch.paths.file(stream, program).native(), launch.paths);
    std::string text;
    if (named.isPattern) {
        const bool isRelative = !named.text.starts_with('/') && !named.text.starts_with("%H");
        text = "    gg_file=" +
               (isRelative ? quoteInJob(launch.paths.directory(program).native(), launch.paths) + "/" : "");
        const std::vector<PatternPiece> pieces = parseOutputPattern(named.text).value();
        for (const PatternPiece& piece : pieces) text += wordFor(piece, launch.request);
        text += fmt::format("\n    gg_record {} \"$gg_file\"\n", JobPaths::recordOf(stream));
        if (isRelative) text += "    mkdir -p -- \"${gg_file%/*}\"\n";
        word = R"("$gg_file")";
    } else if (const Path folder = Path(named.text).parent_path(); !folder.empty() && folder.is_relative()) {
        text = fmt::format("    mkdir -p -- {}\n", quote(folder.native()));
    }
    if (isOutput && launch.paths.joinsStreams(program)) return text + "    exec >&2\n";
    return text +
           orFail(fmt::format("command exec {}{}{}", isOutput ? ">" : "2>", program.appendsOutput ? ">" : "", word),
                  fmt::format("'cannot open the {} file '{}", isOutput ? "Output" : "Error", word), 126,
                  "gg_cannot_make");
}

std::string directoryAndFiles(const Launch& launch) {
    const JobPaths& paths = launch.paths;
    const Program& program = launch.request.program;
    std::string text;
    if (!program.directory.text.empty()) {
        const std::string directory = quoteInJob(paths.directory(program).native(), paths);
        if (Path(program.directory.text).is_relative()) text += fmt::format("    mkdir -p {}\n", directory);
        text += orFail("cd " + directory, "'cannot enter the WorkingDirectory '" + directory, 126, "gg_cannot_make");
    }
    text += streamLines(launch, Stream::Error) + streamLines(launch, Stream::Output);
    if (program.input.text.empty()) return text + "    exec </dev/null\n";
    const std::string input = quoteInJob((paths.directory(program) / program.input.text).native(), paths);
    return text + orFail("command exec <" + input, "'cannot open the Input file '" + input);
}

// As in ARC, a job that names its delegation is shown the credentials only if it asks for them.
std::string delegationLines(const Launch& launch, const Settings& settings) {
    const std::vector<SetUp>& setUps = launch.request.program.setUps;
    const bool asks = std::ranges::find(setUps, kProxyEnvironment, &SetUp::name) != setUps.end();
    if (launch.delegation.empty() || (!asks && !launch.request.delegation.empty())) return "";
    std::string text;
    const auto point = [&](std::string_view variable, const Path& path, const Path& ifThere) {
        text +=
            fmt::format("    [ ! -d {} ] || export {}={}\n", quote(ifThere.native()), variable, quote(path.native()));
    };
    for (const auto& [variable, path] : {kDelegatedProxy, kDelegatedToken})
        point(variable, launch.delegation / path, (launch.delegation / path).parent_path());
    if (!asks) return text;
    const Path proxy = launch.delegation / kDelegatedProxy.path;
    point("X509_USER_CERT", proxy, proxy.parent_path());
    if (!settings.tls.caDir.empty()) point("X509_CERT_DIR", settings.tls.caDir, settings.tls.caDir);
    return text;
}

// Each script is called as ARC calls it before a job: in a function, so that it may return, and with 1 and then the
// job's options as its arguments. The trap is for a script that exits, which keeps the program from running.
std::string setUpLines(const Program& program) {
    std::string text;
    for (const auto& [name, script, options] : program.setUps) {
        if (script.empty()) continue;
        Strings call = {"gg_set_up 1"};
        for (const std::string& option : options) call.push_back(quote(option));
        const std::string problem = quote(fmt::format("the runtime environment {} has failed", name));
        text += fmt::format("    trap {} EXIT\n    gg_set_up() {{ eval {}; }}\n    {} || exit\n",
                            quote("gg_fail 126 " + problem), quote(script), join(call, " "));
    }
    if (text.empty()) return "";
    return R"(    [ -z "${BASH_VERSION:-}" ] || set +o posix
    gg_here=$PWD RUNTIME_JOB_DIR=$gg_work
)" + text + "    cd \"$gg_here\" || exit\n    trap - EXIT\n";
}

std::string modeLines(const Launch& launch) {
    std::string text;
    for (const StagedFile& staged : launch.request.staging) {
        const Path file = launch.paths.folderOf(staged) / staged.path;
        if (staged.makesExecutable) text += fmt::format("    chmod u+x {}\n", quoteInJob(file.native(), launch.paths));
    }
    return text;
}

// Writes the job's script to a file. Each of its lines is quoted, so no scheduler finds a directive among them.
std::string scriptLines(const Program& program, const Settings& settings) {
    if (program.script.empty()) return "";
    std::string_view script = program.script;
    if (script.ends_with('\n')) script.remove_suffix(1);
    Strings parts = {R"(printf '%s\n')"};
    for (const std::string_view line : split(script, "\n")) parts.push_back(quote(line));
    parts.push_back(fmt::format(">{0} && chmod u+x {0}", kScriptFile));
    // Scripts count on the `module` function that sbatch passes on from a login shell.
    return orFail(join(parts, " \\\n        "), "'cannot write its script'", 126, "gg_cannot_make") +
           fmt::format("    [ -n \"${{BASH_ENV:-}}\" ] || [ ! -r {0} ] || export BASH_ENV={0}\n",
                       quote(settings.modulesInit));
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
    std::string text =
        fmt::format("    gg_program={}\n    gg_path={}\n",
                    program.executable.text.empty() ? kScriptFile : quoteInJob(program.executable.text, paths),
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
    if (!program.script.empty() && !program.executable.text.empty()) parts.emplace_back(kScriptFile);
    for (const Word& argument : program.arguments) parts.push_back(quote(argument.text));
    return sizeCheck(program) + exports + join(parts, " \\\n        ") + "\n";
}

}  // namespace

ProgramLines programLines(const Launch& launch, const Settings& settings) {
    const Program& program = launch.request.program;
    return {directoryAndFiles(launch) + delegationLines(launch, settings),
            modeLines(launch) + setUpLines(program) + modulesOf(program, settings) + scriptLines(program, settings) +
                choice(launch.paths, program),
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
