#include "config/schedulers.h"

#include <unistd.h>

namespace gridgate {
namespace {

bool matchesAny(std::string_view name, const Strings& patterns) {
    return std::ranges::any_of(patterns, [&](std::string_view pattern) { return matchesPattern(name, pattern); });
}

}  // namespace

SchedulerPrograms programsOf(std::string_view backend) {
    static const std::pair<std::string_view, SchedulerPrograms> table[] = {
        {"loadleveler",
         {.forUsers = words("llsubmit llcancel llhold llq"),
          .forOperator = words("llq llcancel llhold llpreempt llstatus llclass llmkres llqres llrmres llchres llctl"),
          .forRepairs = {"llctl"},
          .forChanges = {"llchres"},
          .locatedBy = {"LOADL_CONFIG"},
          .settable = {"LOADL_STATUS_LEVEL", "LL_RES_ID"}}},
        {"slurm",
         {.forUsers = words("sbatch scancel scontrol squeue sacct"),
          .forOperator = words("squeue sinfo scontrol sacct sstat"),
          .forRepairs = {"sstat"},
          .locatedBy = {"SLURM_CONF", "SLURM_CONF_SERVER"},
          .settable = {"SLURM_TIME_FORMAT"}}},
        {"gridengine",
         {.forUsers = words("qsub qdel qhold qrls qmod qstat qacct"),
          .forOperator = words("qstat qacct qhost qconf qquota qrsub qrstat qrdel qmod"),
          .locatedBy = {"SGE_*"}}},
        {"htcondor",
         {.forUsers = words("condor_submit condor_rm condor_hold condor_release condor_suspend condor_continue "
                            "condor_q condor_history"),
          .forOperator = words("condor_q condor_history condor_status"),
          .locatedBy = {"CONDOR_CONFIG"}}},
        {"lsf",
         {.forUsers = words("bsub bkill bstop bresume brequeue bjobs"),
          .forOperator = words("bjobs bhosts lshosts lsload bqueues brsvadd brsvs brsvdel brsvmod badmin"),
          .forRepairs = {"brequeue", "badmin"},
          .forChanges = {"brsvmod"},
          .locatedBy = {"LSF_ENVDIR", "LSF_BINDIR", "LSF_LIBDIR", "LSF_SERVERDIR"},
          .settable = {"LSB_NTRIES"}}},
        {"pbs",
         {.forUsers = words("qsub qdel qhold qrls qstat"),
          .forOperator = words("qstat qsig qhold qrls qrerun pbsnodes pbs_rsub pbs_rstat pbs_rdel pbs_ralter"),
          .forRepairs = {"qrerun"},
          .forChanges = {"pbs_ralter"},
          .locatedBy = {"PBS_CONF_FILE", "PBS_SERVER", "PBS_DEFAULT"}}},
    };
    return lookUp(table, backend).value_or(SchedulerPrograms{});
}

Strings commandVariableNames(const Settings& settings) {
    Strings names;
    for (const std::string& each : settings.commandVariables) names.emplace_back(split(each, "=").front());
    return names;
}

Strings variablesKeptFromJobs(const Settings& settings) {
    Strings names = commandVariableNames(settings);
    std::erase_if(names,
                  [&](const std::string& name) { return matchesAny(name, programsOf(settings.backend).locatedBy); });
    return names;
}

std::map<std::string, std::string> schedulerEnvironment(const Settings& settings) {
    const Strings patterns = programsOf(settings.backend).locatedBy;
    std::map<std::string, std::string> environment = {{"LC_ALL", "C"}};
    for (const std::string& each : settings.commandVariables) {
        if (const size_t equals = each.find('='); equals != std::string::npos)
            environment.emplace(each.substr(0, equals), each.substr(equals + 1));
    }
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view name = split(*entry, "=").front();
        if (name == "PATH" || matchesAny(name, patterns) || isAmong(name, settings.commandVariables))
            environment.emplace(name, *entry + name.size() + 1);
    }
    environment.try_emplace("PATH", settings.jobPath);
    if (!settings.binDir.empty()) environment["PATH"].insert(0, settings.binDir.native() + ":");
    return environment;
}

}  // namespace gridgate
