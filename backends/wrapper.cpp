#include "backends/wrapper.h"

#include <fmt/core.h>

#include "backends/shell.h"

namespace gridgate {
namespace {

using shell::quote;

// A loser of the claim, or a wrapper that finds no folder, touches nothing.
constexpr std::string_view kClaim = R"sh(
gg_now() { date -u +%Y-%m-%dT%H:%M:%SZ; }
gg_record() { printf '%s\n' "$2" >"$gg_control/$1.new" && mv -f "$gg_control/$1.new" "$gg_control/$1"; }
gg_fail() { printf 'gridgate: %s\n' "$2" >&2; gg_record problem "$2"; exit "$1"; }

gg_child='' gg_signal=''
gg_forward() {
    gg_signal=$1 gg_woken=yes
    [ -z "$gg_child" ] || [ "$1" = "$gg_unforwarded" ] || kill -s "$1" "$gg_child" 2>/dev/null
}
for gg_name in HUP INT QUIT TERM USR1 USR2 XCPU; do trap "gg_forward $gg_name" "$gg_name"; done

# Only the job that makes this link runs the program.
cd "$gg_work" || exit 0
if ! ln -s "$gg_self" "$gg_control/claim" 2>/dev/null; then
    case $(QUOTING_STYLE=literal ls -ld "$gg_control/claim") in *" -> $gg_self") ;; *) exit 0 ;; esac
    if [ "$gg_rerunnable" = no ] && [ -f "$gg_control/started" ]; then gg_record restarted "$(gg_now)"; exit 0; fi
    rm -f "$gg_control/ended" "$gg_control/problem"
fi
gg_record started "$(gg_now)"
)sh";

// SIGKILL leaves no record, so this shows about when it came: to a tenth of the job's age, and a minute at most.
constexpr std::string_view kSignsOfLife = R"sh(
gg_beat() {
    gg_age=0
    while gg_pause=$((gg_age < 600 ? gg_age / 10 + 1 : 60)) && sleep "$gg_pause" && kill -0 $$; do
        gg_age=$((gg_age + gg_pause))
        gg_record alive "$(gg_now)"
    done
}
gg_beat </dev/null >/dev/null 2>&1 &
trap "kill $! 2>/dev/null" EXIT
)sh";

// A prologue that exits, even with 0, has kept the program from running.
constexpr std::string_view kPrologue =
    R"sh(    trap 'gg_code=$?; gg_fail $((gg_code ? gg_code : 126)) "job_prologue ended the job"' EXIT
    eval {}
    trap - EXIT
)sh";

constexpr std::string_view kFindProgram = R"sh(    case $gg_program in
        /*) ;;
        *) if [ -f "$gg_work/$gg_program" ]; then gg_program=$gg_work/$gg_program; fi ;;
    esac
    case $gg_program in
        */*) [ -e "$gg_program" ] || gg_fail 127 "there is no program $gg_program"
             [ -f "$gg_program" ] && [ -x "$gg_program" ] || gg_fail 126 "$gg_program is not executable" ;;
        *) (PATH=$gg_path; command -v -- "$gg_program") >/dev/null || gg_fail 127 "$gg_program is not on PATH" ;;
    esac
    # env would take a name with "=" for a variable, and some shells leave background jobs deaf to INT and QUIT.
    set -- "$gg_program"
    case $gg_program in *=*) set -- "$(command -v nice)" -n 0 "$gg_program" ;; esac
    gg_signals=--default-signal=INT,QUIT
    env "$gg_signals" true 2>/dev/null || gg_signals=''
)sh";

// A trap ends `wait` early, so it waits again; 127 then means that the first answer was the program's own.
// 99 and 100 would make Grid Engine run the job again.
constexpr std::string_view kRunAndRecord = R"sh(
gg_run &
gg_child=$!
[ -z "$gg_signal" ] || gg_forward "$gg_signal"
gg_woken=yes gg_status=127
while [ -n "$gg_woken" ]; do
    gg_woken=''
    wait "$gg_child"
    gg_answer=$?
    [ "$gg_answer" = 127 ] || gg_status=$gg_answer
done

trap '' HUP INT QUIT TERM USR1 USR2 XCPU
{ printf 'status=%s\nsignal=%s\ntime=%s\n' "$gg_status" "$gg_signal" "$(gg_now)"; times; } >"$gg_control/ended.new" &&
    mv -f "$gg_control/ended.new" "$gg_control/ended"
case $gg_status in 99 | 100) exit 1 ;; esac
exit "$gg_status"
)sh";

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

std::string orFail(std::string_view command, std::string_view problem) {
    return fmt::format("    {} ||\n        gg_fail 126 {}\n", command, quote(problem));
}

std::string redirection(std::string_view operation, std::string_view element, const Path& file) {
    return orFail(fmt::format("command exec {}{}", operation, quote(file.native())),
                  fmt::format("cannot open the {} file {}", element, file.native()));
}

std::string directoryAndFiles(const Launch& launch) {
    const Program& program = launch.request.program;
    std::string text;
    if (!program.directory.text.empty()) {
        const std::string directory = launch.paths.directory(program);
        if (Path(program.directory.text).is_relative()) text += fmt::format("    mkdir -p {}\n", quote(directory));
        text += orFail("cd " + quote(directory), "cannot enter the WorkingDirectory " + directory);
    }
    const Path output = launch.paths.file(Stream::Output, program);
    const Path error = launch.paths.file(Stream::Error, program);
    for (const Word* named : {&program.output, &program.error}) {
        const Path folder = Path(named->text).parent_path();
        if (!folder.empty() && folder.is_relative())
            text += fmt::format("    mkdir -p -- {}\n", quote(folder.native()));
    }
    text += redirection("2>", "Error", error);
    text +=
        output.lexically_normal() == error.lexically_normal() ? "    exec >&2\n" : redirection(">", "Output", output);
    if (program.input.text.empty()) return text + "    exec </dev/null\n";
    return text + redirection("<", "Input", launch.paths.directory(program) / program.input.text);
}

std::string limits(const Program& program) {
    std::string text;
    for (const auto& [limit, unit, command] : kLimitCommands) {
        const auto asked = program.limits.find(limit);
        if (asked == program.limits.end()) continue;
        text += orFail(fmt::format(fmt::runtime(command), divideRoundingUp(asked->second, unit)),
                       fmt::format("cannot set {} to {}", nameOf(limit), asked->second));
    }
    return text;
}

// Variables go through env, because the shell cannot export every name, and gives some a meaning of its own.
std::string execution(const Program& program) {
    Strings parts = {"    exec env $gg_signals --"};
    for (const auto& [name, value] : program.environment) parts.push_back(quote(join({name, value.text}, "=")));
    parts.emplace_back("\"$@\"");
    for (const Word& argument : program.arguments) parts.push_back(quote(argument.text));
    return join(parts, " \\\n        ") + "\n";
}

std::string runFunction(const Launch& launch, const Settings& settings) {
    const Program& program = launch.request.program;
    const auto path = program.environment.find("PATH");
    // A signal that is sent to a shell that has only just been forked can be lost.
    std::string text = "\ngg_run() {\n    [ \"$gg_signal\" != TERM ] || exit 143\n" + directoryAndFiles(launch);
    if (!settings.jobPrologue.empty()) text += fmt::format(kPrologue, quote(settings.jobPrologue));
    text += fmt::format("    gg_program={}\n    gg_path={}\n", quote(program.executable.text),
                        path == program.environment.end() ? "$PATH" : quote(path->second.text));
    return text.append(kFindProgram) + limits(program) + execution(program) + "}\n";
}

}  // namespace

std::string wrapperScript(const Launch& launch, const Settings& settings, const WrapperOptions& options) {
    std::string script = "#!/bin/sh\n" + options.directives;
    script += fmt::format("\n# gridgate activity {}\n{}", launch.id, shell::kPreamble);
    script += fmt::format("gg_work={}\ngg_control={}\ngg_self=${{{}:-{}}}\ngg_rerunnable={}\n",
                          quote(launch.paths.work().native()), quote(launch.paths.control().native()),
                          options.idVariable, kUnnamedClaimant, launch.request.rerunnable ? "yes" : "no");
    script += fmt::format("gg_unforwarded={}\n", options.forwardsTerm ? "''" : "TERM");
    script += fmt::format("export HOME={0} USER={1} LOGNAME={1} PATH={2}\n", quote(launch.account.home),
                          quote(launch.account.name), quote(settings.jobPath));
    script.append(kClaim).append(options.leavesSignsOfLife ? kSignsOfLife : "");
    return script.append(runFunction(launch, settings)).append(kRunAndRecord);
}

}  // namespace gridgate
