// Reads what condor_submit, condor_q and condor_history print.
#pragma once

#include "backends/backend.h"
#include "backends/command/parsed.h"

namespace gridgate::htcondor {

// What to ask for with -attributes.
constexpr const char* kJobAttributes =
    "ClusterId,ProcId,Owner,Iwd,JobStatus,JobBatchName,JobDescription,Cmd,QDate,JobCurrentStartDate,DeferralTime,"
    "RequestCpus,RequestMemory,"
    "EnteredCurrentStatus,AllowedJobDuration,AllowedExecuteDuration,RemoteHost,RemoteHosts,LastRemoteHost,"
    "ResidentSetSize,RemoteUserCpu,"
    "RemoteSysCpu,NumJobStarts,HoldReason,HoldReasonCode,HoldReasonSubCode,RemoveReason,ExitBySignal,ExitSignal,"
    "ExitCode,GridgateId,GridgateQueue,GridgateRerunnable";

// `condor_submit -terse`
std::optional<std::string> parseSubmission(std::string_view text);

// `condor_q -json` or `condor_history -json`. A job with no label is in `usualQueue`.
Parsed<SchedulerJob> parseJobs(std::string_view text, const std::string& usualQueue);

}  // namespace gridgate::htcondor
