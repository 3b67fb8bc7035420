// Tells a fault of the share that holds jobs_dir, or of an account, from one of a single job's folder.
//
// An error alone does not tell: a missing file may have been removed by its owner, or the share may not be mounted. So
// the share carries a marker file, and after a failure the account's own folder is tried.
#pragma once

#include "backends/result.h"
#include "model/error.h"
#include "system/system.h"

namespace gridgate {

// Where root cannot write jobs_dir, each account's folder has a marker instead.
enum class ShareMark { None, InJobsDir, InAccountFolder };

// Throws Error if it cannot be told. With an empty account, only jobs_dir is looked at.
ShareMark findShareMark(System& system, const Path& jobsDir, const std::string& account);

// The Unavailable Error for a jobs_dir that has lost its marker. It says how an administrator can put that back.
Error shareIsMissing(const Path& jobsDir);

// Throws Error unless the account can be looked up, and can write its folder, which is made if it is missing.
void tryAccountFolder(System& system, const Path& jobsDir, const std::string& account);

// The same, and only on the real share.
void checkAccountFolder(System& system, const Path& jobsDir, const std::string& account);

// For an error in one job's folder, whose account's folder has passed that check: Refused if the job's owner has caused
// it, and otherwise TryAgain for that job alone.
Status blameJobFolder(const Error& error);

}  // namespace gridgate
