// SlurmBackend::checkRight().
#include "backends/slurm/backend.h"
#include "backends/slurm/job_parser.h"

namespace gridgate::slurm {
namespace {

// Each level may do all that those before it may.
enum class Level { User, Operator, Administrator, SlurmUser };

// Both listings name an account as "ann(1000)".
Level levelOf(const std::string& account, std::string_view config, std::string_view records) {
    if (account == "root" || configured(config, "SlurmUser").starts_with(account + "(")) return Level::SlurmUser;
    for (const std::string_view line : split(records, "\n")) {
        if (!line.starts_with(fmt::format("UserName={}(", account))) continue;
        if (valueIn(line, "AdminLevel") == "Operator") return Level::Operator;
        if (valueIn(line, "AdminLevel") == "Administrator") return Level::Administrator;
    }
    return Level::User;
}

}  // namespace

std::optional<Status> SlurmBackend::checkRight(OperatorRight right) {
    const std::string account = operatorName();
    const Reply config = run({{"scontrol", "show", "config"}});
    if (!config.done()) return Status{Verdict::TryAgain, config.reason};
    const Level level =
        levelOf(account, config.out, run({{"scontrol", "show", "assoc_mgr", "flags=users", "users=" + account}}).out);

    const std::string hidden = configured(config.out, "PrivateData");
    const auto need = [&](Level least, const std::string& preface = "") -> Status {
        if (level >= least) return {};
        if (least == Level::SlurmUser) return {Verdict::Refused, "Slurm tells them only to SlurmUser"};
        const char* name = least == Level::Operator ? "operator" : "administrator";
        return {Verdict::Refused,
                fmt::format("{}it must be SlurmUser or a Slurm {}: sacctmgr add user {} account=ACCOUNT "
                            "adminlevel={}",
                            preface, name, account, name)};
    };
    const auto needIfHidden = [&](bool isHidden) {
        return isHidden ? need(Level::Operator, fmt::format("PrivateData is {}, so ", hidden)) : Status{};
    };
    switch (right) {
    case OperatorRight::SeeAllJobs: return needIfHidden(contains(hidden, "jobs"));
    case OperatorRight::SeeCluster: return needIfHidden(contains(hidden, "nodes") || contains(hidden, "partitions"));
    case OperatorRight::Reserve:
    case OperatorRight::Suspend: return need(Level::Operator);
    case OperatorRight::CloseHosts: return need(Level::Administrator);
    case OperatorRight::ReadCpuTimes: return need(Level::SlurmUser);
    case OperatorRight::ClearHolds: break;  // the job's owner does that
    }
    return Status{};
}

}  // namespace gridgate::slurm
