// The local scheduler's dealings with job folders. These may hang, so they are made without its lock.
#pragma once

#include "backends/local/local_job.h"

namespace gridgate::local {

// Checks the job's folder, and starts its script behind a gate. It is Refused only if the job's owner has spoilt the
// folder. Any other failure is TryAgain, for the job or for its whole account.
Result<std::optional<ProcessFamily>> startBehindGate(System& system, const Path& jobsDir, const LocalJob& job);

// The wrapper's record. An empty one is given only if jobs_dir is known to be the real one.
Result<WrapperRecord> readRecord(System& system, const LocalJob& job);

}  // namespace gridgate::local
