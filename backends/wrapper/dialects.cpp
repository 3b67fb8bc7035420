#include "backends/wrapper/dialects.h"

#include <fmt/core.h>

#include "backends/shell.h"
#include "model/sweep_id.h"

namespace gridgate {
namespace {

constexpr ScriptDialect kSlurm = ScriptDialect::slurm;
constexpr ScriptDialect kPbs = ScriptDialect::pbs;
constexpr ScriptDialect kLsf = ScriptDialect::lsf;
constexpr ScriptDialect kGridEngine = ScriptDialect::gridengine;
constexpr ScriptDialect kLoadLeveler = ScriptDialect::loadleveler;

// clang-format off
enum class Fact {
    Id, ArrayId, Name, Queue, Project, Folder, Home,
    Index, IndexOrZero, IndexOrUndefined, FirstIndex, LastIndex, Step, Members,
    Cpus, Tasks, CpusPerTask, Hosts, CpusPerHost, TasksPerHost, MegabytesPerHost, MegabytesPerCpu, Gpus, GpusPerHost,
    HostFile, HostList,
};
// clang-format on

// A scheduler's own variables are left as it has set them, unless only gridgate knows the true value: it adapts the
// job's name, and splits arrays.
enum class When { Always, Elsewhere };

struct Variable {
    ScriptDialect dialect;
    std::string_view name;
    Fact fact;
    When when;
};

// clang-format off
constexpr Variable kVariables[] = {
    {kSlurm,       "SLURM_JOB_ID",            Fact::Id,               When::Elsewhere},
    {kSlurm,       "SLURM_JOBID",             Fact::Id,               When::Elsewhere},
    {kSlurm,       "SLURM_JOB_NAME",          Fact::Name,             When::Always},
    {kSlurm,       "SLURM_JOB_PARTITION",     Fact::Queue,            When::Elsewhere},
    {kSlurm,       "SLURM_JOB_ACCOUNT",       Fact::Project,          When::Elsewhere},
    {kSlurm,       "SLURM_SUBMIT_DIR",        Fact::Folder,           When::Always},
    {kSlurm,       "SLURM_ARRAY_JOB_ID",      Fact::ArrayId,          When::Always},
    {kSlurm,       "SLURM_ARRAY_TASK_ID",     Fact::Index,            When::Always},
    {kSlurm,       "SLURM_ARRAY_TASK_MIN",    Fact::FirstIndex,       When::Always},
    {kSlurm,       "SLURM_ARRAY_TASK_MAX",    Fact::LastIndex,        When::Always},
    {kSlurm,       "SLURM_ARRAY_TASK_STEP",   Fact::Step,             When::Always},
    {kSlurm,       "SLURM_ARRAY_TASK_COUNT",  Fact::Members,          When::Always},
    {kSlurm,       "SLURM_NTASKS",            Fact::Tasks,            When::Elsewhere},
    {kSlurm,       "SLURM_NPROCS",            Fact::Tasks,            When::Elsewhere},
    {kSlurm,       "SLURM_CPUS_PER_TASK",     Fact::CpusPerTask,      When::Elsewhere},
    {kSlurm,       "SLURM_JOB_NUM_NODES",     Fact::Hosts,            When::Elsewhere},
    {kSlurm,       "SLURM_NNODES",            Fact::Hosts,            When::Elsewhere},
    {kSlurm,       "SLURM_CPUS_ON_NODE",      Fact::CpusPerHost,      When::Elsewhere},
    {kSlurm,       "SLURM_JOB_CPUS_PER_NODE", Fact::CpusPerHost,      When::Elsewhere},
    {kSlurm,       "SLURM_NTASKS_PER_NODE",   Fact::TasksPerHost,     When::Elsewhere},
    {kSlurm,       "SLURM_MEM_PER_NODE",      Fact::MegabytesPerHost, When::Elsewhere},
    {kSlurm,       "SLURM_MEM_PER_CPU",       Fact::MegabytesPerCpu,  When::Elsewhere},
    {kSlurm,       "SLURM_GPUS",              Fact::Gpus,             When::Elsewhere},
    {kSlurm,       "SLURM_GPUS_ON_NODE",      Fact::GpusPerHost,      When::Elsewhere},

    {kPbs,         "PBS_JOBID",               Fact::Id,               When::Elsewhere},
    {kPbs,         "PBS_JOBNAME",             Fact::Name,             When::Always},
    {kPbs,         "PBS_QUEUE",               Fact::Queue,            When::Elsewhere},
    {kPbs,         "PBS_O_WORKDIR",           Fact::Folder,           When::Always},
    {kPbs,         "PBS_O_HOME",              Fact::Home,             When::Always},
    {kPbs,         "PBS_ARRAY_ID",            Fact::ArrayId,          When::Always},
    {kPbs,         "PBS_ARRAY_INDEX",         Fact::Index,            When::Always},
    {kPbs,         "NCPUS",                   Fact::CpusPerTask,      When::Elsewhere},
    {kPbs,         "PBS_NODEFILE",            Fact::HostFile,         When::Elsewhere},
    {kPbs,         "PBS_ARRAYID",             Fact::Index,            When::Always},  // these four are Torque's
    {kPbs,         "PBS_NP",                  Fact::Cpus,             When::Always},
    {kPbs,         "PBS_NUM_NODES",           Fact::Hosts,            When::Always},
    {kPbs,         "PBS_NUM_PPN",             Fact::CpusPerHost,      When::Always},

    {kLsf,         "LSB_JOBID",               Fact::Id,               When::Elsewhere},
    {kLsf,         "LSB_JOBNAME",             Fact::Name,             When::Always},
    {kLsf,         "LSB_QUEUE",               Fact::Queue,            When::Elsewhere},
    {kLsf,         "LS_SUBCWD",               Fact::Folder,           When::Always},
    {kLsf,         "LSB_JOBINDEX",            Fact::IndexOrZero,      When::Always},
    {kLsf,         "LSB_JOBINDEX_END",        Fact::LastIndex,        When::Always},
    {kLsf,         "LSB_JOBINDEX_STEP",       Fact::Step,             When::Always},
    {kLsf,         "LSB_DJOB_NUMPROC",        Fact::Tasks,            When::Elsewhere},
    {kLsf,         "LSB_MAX_NUM_PROCESSORS",  Fact::Tasks,            When::Elsewhere},
    {kLsf,         "LSB_DJOB_HOSTFILE",       Fact::HostFile,         When::Elsewhere},
    {kLsf,         "LSB_HOSTS",               Fact::HostList,         When::Elsewhere},

    {kGridEngine,  "JOB_ID",                  Fact::Id,               When::Elsewhere},
    {kGridEngine,  "JOB_NAME",                Fact::Name,             When::Always},
    {kGridEngine,  "QUEUE",                   Fact::Queue,            When::Elsewhere},
    {kGridEngine,  "SGE_O_WORKDIR",           Fact::Folder,           When::Always},
    {kGridEngine,  "SGE_CWD_PATH",            Fact::Folder,           When::Always},
    {kGridEngine,  "SGE_TASK_ID",             Fact::IndexOrUndefined, When::Always},
    {kGridEngine,  "SGE_TASK_FIRST",          Fact::FirstIndex,       When::Always},
    {kGridEngine,  "SGE_TASK_LAST",           Fact::LastIndex,        When::Always},
    {kGridEngine,  "SGE_TASK_STEPSIZE",       Fact::Step,             When::Always},
    {kGridEngine,  "NSLOTS",                  Fact::Cpus,             When::Elsewhere},
    {kGridEngine,  "NHOSTS",                  Fact::Hosts,            When::Elsewhere},

    {kLoadLeveler, "LOADL_STEP_ID",           Fact::Id,               When::Elsewhere},
    {kLoadLeveler, "LOADL_JOB_NAME",          Fact::Name,             When::Elsewhere},
    {kLoadLeveler, "LOADL_STEP_CLASS",        Fact::Queue,            When::Elsewhere},
    {kLoadLeveler, "LOADL_STEP_INITDIR",      Fact::Folder,           When::Always},
    {kLoadLeveler, "LOADL_TOTAL_TASKS",       Fact::Tasks,            When::Always},
    {kLoadLeveler, "LOADL_HOSTFILE",          Fact::HostFile,         When::Elsewhere},
    {kLoadLeveler, "LOADL_PROCESSOR_LIST",    Fact::HostList,         When::Elsewhere},
};

// By the variable with the job's id: a command that prints the job's hosts, each on one or more lines.
constexpr std::pair<std::string_view, std::string_view> kHostCommands[] = {
    {"SLURM_JOB_ID",  "scontrol show hostnames"},
    {"PBS_JOBID",     R"(cat "$PBS_NODEFILE")"},
    {"LSB_JOBID",     R"(printf '%s %s\n' $LSB_MCPU_HOSTS)"},
    {"JOB_ID",        R"(cat "$PE_HOSTFILE")"},
    {"LOADL_STEP_ID", R"(cat "$LOADL_HOSTFILE")"},
};
// clang-format on

bool isAtHome(const Program& program, std::string_view idVariable) {
    return std::ranges::any_of(
        kVariables, [&](const Variable& each) { return each.dialect == program.dialect && each.name == idVariable; });
}

// What is certain of a job before it starts.
class Facts {
public:
    Facts(const Launch& launch, std::string_view idVariable)
        : launch_(launch),
          request_(launch.request),
          hostCommand_(lookUp(kHostCommands, idVariable)),
          isMember_(!sweepOf(launch.id).empty()) {
        const Resources& resources = request_.resources;
        hosts_ = !hostCommand_ || tasks() == 1 ? 1 : resources.hostCount();
        cpusPerHost_ = hosts_ == 1 ? resources.totalCpus() : resources.cpusPerHost;
    }

    // The shell's word for it. Empty if the job has no such fact, or if the scheduler is yet to decide it.
    std::string wordFor(Fact fact) const {
        const Resources& resources = request_.resources;
        const std::optional<ArrayShape>& array = request_.array;
        const auto text = [](const std::string& value) { return value.empty() ? "" : shell::quote(value); };
        const auto number = [](std::optional<int64_t> value) { return value ? std::to_string(*value) : ""; };
        const auto ofArray = [&](int64_t ArrayShape::*part) { return array ? number((*array).*part) : ""; };
        const auto indexOr = [&](const char* other) { return isMember_ ? "\"$gg_member\"" : other; };
        switch (fact) {
        case Fact::Id: return "\"$gg_job\"";
        case Fact::ArrayId: return isMember_ ? "\"$gg_array\"" : "";
        case Fact::Name: return text(request_.name);
        case Fact::Queue: return contains(request_.queue, ",") ? "" : text(launch_.firstQueue());
        case Fact::Project: return text(request_.project);
        case Fact::Folder: return "\"$PWD\"";
        case Fact::Home: return "\"$HOME\"";
        case Fact::Index: return indexOr("");
        case Fact::IndexOrZero: return indexOr("0");
        case Fact::IndexOrUndefined: return indexOr("undefined");
        case Fact::FirstIndex: return ofArray(&ArrayShape::first);
        case Fact::LastIndex: return ofArray(&ArrayShape::last);
        case Fact::Step: return ofArray(&ArrayShape::step);
        case Fact::Members: return ofArray(&ArrayShape::count);
        case Fact::Cpus: return number(resources.totalCpus());
        case Fact::Tasks: return number(tasks());
        case Fact::CpusPerTask: return number(request_.cpusEach());
        case Fact::Hosts: return number(hosts_);
        case Fact::CpusPerHost: return number(cpusPerHost_);
        case Fact::TasksPerHost: return number(tasksPerHost());
        case Fact::MegabytesPerHost:
            return resources.memoryPerHost ? number(resources.memoryPerHost->least().in(kMiB)) : "";
        case Fact::MegabytesPerCpu: return resources.memoryPerCpu ? number(resources.memoryPerCpu->in(kMiB)) : "";
        case Fact::Gpus: return number(resources.gpus);
        case Fact::GpusPerHost: return number(hosts_ == 1 && resources.gpus ? resources.gpus : resources.gpusPerHost);
        case Fact::HostFile: return tasksPerHost() ? "\"$gg_control/hosts\"" : "";
        case Fact::HostList: break;
        }
        return tasksPerHost() ? R"sh("$(paste -s -d ' ' "$gg_control/hosts")")sh" : "";
    }

    // Writes a line for each task.
    std::string hostFileLine() const {
        return fmt::format(
            "    {} | awk '!seen[$1]++ {{ for (i = 0; i < {}; i++) print $1 }}' >\"$gg_control/hosts\"\n",
            hosts_ == 1 ? "uname -n" : hostCommand_.value(), tasksPerHost().value());
    }

private:
    int64_t tasks() const { return request_.resources.totalCpus() / request_.cpusEach(); }

    std::optional<int64_t> tasksPerHost() const {
        return cpusPerHost_ ? std::optional(*cpusPerHost_ / request_.cpusEach()) : std::nullopt;
    }

    const Launch& launch_;
    const JobRequest& request_;
    const std::optional<std::string_view> hostCommand_;  // a scheduler without one gives a job one host
    const bool isMember_;
    std::optional<int64_t> hosts_;
    std::optional<int64_t> cpusPerHost_;
};

}  // namespace

bool needsJobIds(const Program& program) {
    return program.dialect || program.output.isPattern || program.error.isPattern;
}

std::string jobIdLines(const Launch& launch, std::string_view idVariable) {
    const std::string sweep = sweepOf(launch.id);
    return fmt::format("    gg_job=${} gg_array={}\n",
                       isAtHome(launch.request.program, idVariable) ? idVariable : "gg_self",
                       sweep.empty() ? "$gg_job" : shell::quote(sweep));
}

std::string dialectLines(const Launch& launch, std::string_view idVariable) {
    const Program& program = launch.request.program;
    if (!program.dialect) return "";
    const bool isElsewhere = !isAtHome(program, idVariable);
    const Facts facts(launch, idVariable);
    std::string text;
    for (const auto& [dialect, name, fact, when] : kVariables) {
        if (dialect != program.dialect || (when == When::Elsewhere && !isElsewhere)) continue;
        const std::string word = facts.wordFor(fact);
        if (word.empty()) continue;
        if (fact == Fact::HostFile) text += facts.hostFileLine();
        text += fmt::format("    export {}={}\n", name, word);
    }
    // Open MPI takes SLURM_JOBID for a sign that Slurm will start its processes.
    if (program.dialect == kSlurm && isElsewhere)
        text += "    export OMPI_MCA_ras=^slurm OMPI_MCA_plm=^slurm PRTE_MCA_ras=^slurm PRTE_MCA_plm=^slurm\n";
    return text;
}

}  // namespace gridgate
