#include "backends/wrapper/script.h"

#include <fmt/core.h>

#include <map>

#include "backends/shell.h"
#include "backends/wrapper/dialects.h"
#include "backends/wrapper/program.h"
#include "model/architecture.h"
#include "model/sweep_id.h"

namespace gridgate {
namespace {

using shell::quote;

constexpr std::string_view kTemplate =
#include "wrapper.sh.inc"
    ;

static_assert(kRanNothing == 75, "wrapper.sh has this number");

// A run of the template's lines, without their comments. wrapper.sh explains the markers.
struct Section {
    std::string_view marker{};  // "if", "fill", or empty for lines that every job has
    std::string_view name{};
    std::string text{};
};

std::vector<Section> sectionsOfTemplate() {
    std::vector<Section> sections(1);
    for (const std::string_view line : split(kTemplate, "\n")) {
        if (line.starts_with("#: ")) {
            const std::vector<std::string_view> words = split(line, " ");
            sections.push_back(words.at(1) == "end" ? Section{} : Section{words.at(1), words.at(2)});
        } else if (!line.empty() && !trim(line).starts_with('#')) {
            sections.back().text.append(line).append("\n");
        }
    }
    return sections;
}

std::string variablesOf(const Launch& launch, const Settings& settings, const WrapperOptions& options) {
    const std::string self =
        launch.isArray() ? options.taskId : fmt::format("${{{}:-{}}}", options.idVariable, kUnnamedClaimant);
    return std::string(shell::kPreamble) +
           fmt::format("gg_work={}\ngg_control={}\ngg_self={}\ngg_rerunnable={}\ngg_unforwarded={}\n",
                       quote(launch.paths.work().native()), quote(launch.paths.control().native()), self,
                       launch.request.rerunnable ? "yes" : "no", quote(options.sentToAll)) +
           fmt::format("export HOME={0} USER={1} LOGNAME={1} PATH={2}\n", quote(launch.account.home),
                       quote(launch.account.name), quote(settings.jobPath));
}

std::string functionsFor(const ProgramLines& lines, const ProgramLines& defined) {
    std::string text;
    if (lines.enter != defined.enter) text += fmt::format("gg_enter() {{\n{}}}\n", lines.enter);
    if (lines.choose != defined.choose) text += fmt::format("gg_choose() {{\n{}}}\n", lines.choose);
    if (lines.start != defined.start) text += fmt::format("gg_start() {{\n{}}}\n", lines.start);
    return text;
}

// The scheduler's command ran in "/", and a script's customary `cd` to one of these would take it there.
std::string submitFolder(const WrapperOptions& options) {
    std::string text;
    for (const std::string& name : options.folderVariables) text += fmt::format("    export {}=\"$PWD\"\n", name);
    return text;
}

// All that is one job's own. `array` is null unless the job is a task.
ProgramLines linesOf(const Launch& job, const Launch* array, const Settings& settings, const WrapperOptions& options) {
    std::string start;
    if (array != nullptr && !options.nameVariable.empty()) {
        start = fmt::format("    export {}={}\n", options.nameVariable,
                            quote(job.request.name.empty() ? "gridgate" : job.request.name));
    }
    // Single jobs count on an id of their own, for the names of their files.
    const bool lacksOwnId = array != nullptr && options.tasksShareId && array->isMerged();
    if (needsJobIds(job.request.program)) start += jobIdLines(job, lacksOwnId ? "" : options.idVariable);
    ProgramLines lines = programLines(job, settings);
    lines.enter = start + lines.enter + submitFolder(options) + dialectLines(job, options.idVariable);
    return lines;
}

// Each task has the first task's functions, except where its own differ.
std::string choiceOfTask(const Launch& array, const Settings& settings, const WrapperOptions& options) {
    const ProgramLines first = linesOf(array.tasks.front(), &array, settings, options);
    std::string text = functionsFor(first, {}) + fmt::format("gg_task={}\ncase $gg_task in\n", options.taskNumber);
    int64_t number = 0;
    for (const Launch& task : array.tasks) {
        const std::optional<MemberId> member = MemberId::parse(task.id);
        text += fmt::format("    {}) gg_folder={}{}\n{};;\n", ++number, quote(task.paths.root.native()),
                            member ? fmt::format(" gg_member={}", member->number) : "",
                            functionsFor(linesOf(task, &array, settings, options), first));
    }
    return text;
}

// Empty for a job that is neither a member of a sweep nor a task.
std::string arrayVariablesOf(const Launch& launch, const WrapperOptions& options) {
    const std::optional<MemberId> member = MemberId::parse(launch.id);
    if (!member && !launch.isArray()) return "";
    Strings hidden = options.arrayVariables;
    if (launch.isMerged() && !options.indexVariable.empty()) hidden.push_back(options.indexVariable);
    std::string text = hidden.empty() ? "" : fmt::format("unset {}\n", join(hidden, " "));
    if (launch.isMerged()) return text;
    if (member) text += fmt::format("gg_member={}\n", member->number);
    text += "export GRIDGATE_MEMBER=\"$gg_member\"";
    return text + (options.indexVariable.empty() ? "\n" : fmt::format(" {}=\"$gg_member\"\n", options.indexVariable));
}

// The prologue may go to another folder.
std::string prologueOf(const Settings& settings, const WrapperOptions& options) {
    if (settings.jobPrologue.empty()) return "";
    return fmt::format("    eval {}\n{}", quote(settings.jobPrologue + "\n\ngg_last=$?"), submitFolder(options));
}

bool hasSetUpScripts(const Launch& launch) {
    const auto hasScript = [](const SetUp& each) { return !each.script.empty(); };
    return std::ranges::any_of(launch.request.program.setUps, hasScript) ||
           std::ranges::any_of(launch.tasks, hasSetUpScripts);
}

std::string architectureCheck(const std::string& architecture) {
    return fmt::format(
        "    case $(uname -m) in {}*) ;; *) gg_fail 126 \"its host is $(uname -m), and CPUArchitecture is \"{} ;; "
        "esac\n",
        join(machinePrefixesOf(architecture), "* | "), quote(architecture));
}

}  // namespace

std::string wrapperScript(const Launch& launch, const Settings& settings, const WrapperOptions& options) {
    const bool isArray = launch.isArray();
    const bool hasPrologue = !settings.jobPrologue.empty();
    const ProgramLines lines = isArray ? ProgramLines{"    gg_enter\n", "    gg_choose\n", "    gg_start \"$@\"\n"}
                                       : linesOf(launch, nullptr, settings, options);
    const std::map<std::string_view, bool> properties = {
        {"array", isArray},
        {"prologue", hasPrologue},
        {"bash", hasPrologue || hasSetUpScripts(launch)},
        {"signs_of_life", options.leavesSignsOfLife},
        {"may_yield", launch.request.rerunnable},
        {"helpers", options.leavesSignsOfLife || launch.request.rerunnable}};
    const std::map<std::string_view, std::string> fillings = {
        {"variables", variablesOf(launch, settings, options)},
        {"member", isArray ? choiceOfTask(launch, settings, options) : ""},
        {"number", arrayVariablesOf(launch, options)},
        {"enter", lines.enter},
        {"prologue", prologueOf(settings, options)},
        {"choose",
         (options.checksArchitecture ? architectureCheck(launch.request.resources.architecture) : "") + lines.choose},
        {"start", limitLines(launch.request.program, options.mostCpuTime) + lines.start}};

    static const std::vector<Section> sections = sectionsOfTemplate();
    std::string script =
        fmt::format("#!/bin/sh\n{}\n# gridgate {} {}\n", options.directives, isArray ? "array" : "activity", launch.id);
    for (const auto& [marker, name, text] : sections) {
        if (marker == "fill") {
            script += fillings.at(name);
        } else if (marker.empty() || properties.at(name)) {
            script += text;
        }
    }
    return script;
}

}  // namespace gridgate
