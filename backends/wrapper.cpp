#include "backends/wrapper.h"

#include <fmt/core.h>

#include "backends/shell.h"
#include "backends/wrapper_program.h"

namespace gridgate {
namespace {

using shell::quote;

static_assert(kRanNothing == 75);

// A loser of the claim, or a wrapper that finds no folder, touches nothing. A winner that cannot write, as on a full
// share, gives the claim back so that the job can be submitted again; if it cannot even do that, it waits.
// gg_cannot_make is for a file that the program needs. If no file can be made at all, it tells the main shell by
// SIGALRM that the program has not started, and the claim is given back in the same way.
constexpr std::string_view kClaim = R"sh(
gg_now() { date -u +%Y-%m-%dT%H:%M:%SZ; }
gg_record() { printf '%s\n' "$2" >"$gg_control/$1.new" && mv -f "$gg_control/$1.new" "$gg_control/$1"; }
gg_fail() { printf 'gridgate: %s\n' "$2" >&2; gg_record problem "$2"; exit "$1"; }
gg_cannot_make() {
    if [ -w "$gg_work" ] && ! true >"$gg_work/.gridgate-trial"; then kill -s ALRM $$; exit 75; fi
    rm -f "$gg_work/.gridgate-trial"
    gg_fail "$@"
}

gg_child='' gg_signal='' gg_helpers='' gg_share_failed=''
trap 'gg_share_failed=yes gg_woken=yes' ALRM
gg_forward() {
    gg_signal=$1 gg_woken=yes
    case $gg_unforwarded in *"$1"*) return ;; esac
    [ -z "$gg_child" ] || kill -s "$1" "$gg_child" 2>/dev/null
}
for gg_name in HUP INT QUIT TERM USR1 USR2 XCPU; do trap "gg_forward $gg_name" "$gg_name"; done

# Only the job that makes this link runs the program.
cd "$gg_work" || exit 75
if ! ln -s "$gg_self" "$gg_control/claim" 2>/dev/null; then
    case $(QUOTING_STYLE=literal ls -ld "$gg_control/claim") in *" -> $gg_self") ;; *) exit 75 ;; esac
    if [ "$gg_rerunnable" = no ] && [ -f "$gg_control/started" ]; then gg_record restarted "$(gg_now)"; exit 75; fi
    (cd "$gg_control" && rm -f ended problem yield warned yielded)
fi
until gg_record started "$(gg_now)"; do
    if rm -f "$gg_control/claim" || [ "$gg_signal" = TERM ]; then exit 75; fi
    sleep 5
done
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
gg_helpers=$!
)sh";

// Not every scheduler can send a job a signal, but all can see its folder.
constexpr std::string_view kAwaitWarning = R"sh(
gg_watch() {
    trap '' USR1
    while sleep 2 && kill -0 $$; do
        if [ ! -f "$gg_control/yield" ] || [ -f "$gg_control/warned" ]; then continue; fi
        gg_record warned "$(gg_now)" && kill -s USR1 $$
    done
}
gg_watch </dev/null >/dev/null 2>&1 &
gg_helpers="$gg_helpers $!"
)sh";

// However a program ends after that warning, it has not finished, unless it was cancelled. The job stays, so that it
// can be requeued; and if the request is withdrawn instead, the program starts again here.
constexpr std::string_view kAwaitRequeue = R"sh(
if [ ! -f "$gg_control/warned" ] || [ "$gg_signal" = TERM ] || [ "$gg_status" = 143 ]; then break; fi
gg_child=''
gg_record yielded "$(gg_now)"
while [ -f "$gg_control/yield" ] && [ "$gg_signal" != TERM ]; do sleep 1 & wait $!; done
if [ "$gg_signal" = TERM ]; then gg_status=143; break; fi
rm -f "$gg_control/warned" "$gg_control/yielded"
gg_signal=''
done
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
constexpr std::string_view kRun = R"sh(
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
)sh";

// 75 would make gridgate submit the job again, and 99 and 100 would make Grid Engine run it again.
constexpr std::string_view kRecordEnd = R"sh(
trap '' HUP INT QUIT TERM USR1 USR2 XCPU
if [ "$gg_share_failed$gg_status" = yes75 ] && rm -f "$gg_control/started" "$gg_control/claim"; then exit 75; fi
{ printf 'status=%s\nsignal=%s\ntime=%s\n' "$gg_status" "$gg_signal" "$(gg_now)"; times; } >"$gg_control/ended.new" &&
    mv -f "$gg_control/ended.new" "$gg_control/ended"
case $gg_status in 75 | 99 | 100) exit 1 ;; esac
exit "$gg_status"
)sh";

// The service makes no folder for a member of an array, since that would take longer than the submission.
constexpr std::string_view kMemberFolder = R"sh(    *) exit 75 ;;
esac
[ -d "$gg_work" ] || exit 75
gg_work=$gg_folder/work gg_control=$gg_folder/control
(umask 077; mkdir -p "$gg_work" "$gg_control") || exit 75
)sh";

std::string runFunction(const ProgramLines& lines, const std::string& limits, const Settings& settings) {
    // A signal that is sent to a shell that has only just been forked can be lost.
    std::string text = "\ngg_run() {\n    [ \"$gg_signal\" != TERM ] || exit 143\n" + lines.enter;
    if (!settings.jobPrologue.empty()) text += fmt::format(kPrologue, quote(settings.jobPrologue));
    return text.append(lines.choose).append(kFindProgram).append(limits).append(lines.start).append("}\n");
}

std::string functionsFor(const ProgramLines& lines, const ProgramLines& defined) {
    std::string text;
    if (lines.enter != defined.enter) text += fmt::format("gg_enter() {{\n{}}}\n", lines.enter);
    if (lines.choose != defined.choose) text += fmt::format("gg_choose() {{\n{}}}\n", lines.choose);
    if (lines.start != defined.start) text += fmt::format("gg_start() {{\n{}}}\n", lines.start);
    return text;
}

// Each task has the first one's functions, except where its own differ.
std::string choiceOfMember(const Launch& array, const Settings& settings, const WrapperOptions& options) {
    const ProgramLines first = programLines(array.tasks.front(), settings);
    std::string text = functionsFor(first, {}) + fmt::format("case {} in\n", options.taskNumber);
    for (size_t i = 0; i < array.tasks.size(); ++i) {
        text += fmt::format("    {}) gg_folder={}\n{};;\n", i + 1, quote(array.tasks[i].paths.root.native()),
                            functionsFor(programLines(array.tasks[i], settings), first));
    }
    return text.append(kMemberFolder);
}

}  // namespace

std::string wrapperScript(const Launch& launch, const Settings& settings, const WrapperOptions& options) {
    const bool isArray = !launch.tasks.empty();
    std::string script = "#!/bin/sh\n" + options.directives;
    // The braces make the shell read all of the script before it runs any, so a share that fails cannot cut it short.
    script += fmt::format("\n# gridgate {} {}\n{{\n{}", isArray ? "array" : "activity", launch.id, shell::kPreamble);
    const std::string self =
        isArray ? options.taskId : fmt::format("${{{}:-{}}}", options.idVariable, kUnnamedClaimant);
    script +=
        fmt::format("gg_work={}\ngg_control={}\ngg_self={}\ngg_rerunnable={}\n", quote(launch.paths.work().native()),
                    quote(launch.paths.control().native()), self, launch.request.rerunnable ? "yes" : "no");
    script += fmt::format("gg_unforwarded={}\n", quote(options.sentToAll));
    script += fmt::format("export HOME={0} USER={1} LOGNAME={1} PATH={2}\n", quote(launch.account.home),
                          quote(launch.account.name), quote(settings.jobPath));
    if (isArray) script += choiceOfMember(launch, settings, options);
    script.append(kClaim).append(isArray ? "exec >>\"$gg_control/log\" 2>&1\n" : "");
    const bool mayYield = launch.request.rerunnable;
    script.append(options.leavesSignsOfLife ? kSignsOfLife : "").append(mayYield ? kAwaitWarning : "");
    if (options.leavesSignsOfLife || mayYield) script += "trap 'kill $gg_helpers 2>/dev/null' EXIT\n";
    const ProgramLines lines = isArray ? ProgramLines{"    gg_enter\n", "    gg_choose\n", "    gg_start \"$@\"\n"}
                                       : programLines(launch, settings);
    script += runFunction(lines, limitLines(launch.request.program, options.mostCpuTime), settings);
    return script.append(mayYield ? "\nwhile :; do" : "")
        .append(kRun)
        .append(mayYield ? kAwaitRequeue : "")
        .append(kRecordEnd)
        .append("}\n");
}

}  // namespace gridgate
