// Reads what sbatch, squeue and sacct print.
#pragma once

#include "backends/backend.h"
#include "backends/command/parsed.h"
#include "backends/slurm/listing.h"

namespace gridgate::slurm {

// `sbatch --parsable`
std::optional<std::string> parseSubmission(std::string_view text);

// `squeue --array`
Table jobTable(const std::string& secret);
Parsed<SchedulerJob> parseJobs(std::string_view text, const Table& table);

// `sacct --parsable2`, with its heading. Only jobs that have ended are given, since accounting lags.
constexpr std::string_view kAccountingFormat = "JobID,User,State,ExitCode,Submit,Start,End,NodeList,Partition,TotalCPU";
Parsed<SchedulerJob> parseAccounting(std::string_view text);

// `scontrol show config`. A parameter that it lacks is empty.
std::string configured(std::string_view text, std::string_view name);
std::optional<int64_t> parseMaxJobCount(std::string_view text);

// From sstat, with the columns JobID and AveCPU: the sum over each job's steps.
std::map<std::string, CpuUse> parseCpuTimes(std::string_view text);

}  // namespace gridgate::slurm
