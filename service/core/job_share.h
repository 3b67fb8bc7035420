// The share that holds jobs_dir: whether it is the real one, and whose fault it is when a job's folder fails.
// Threads may share it. Each call may wait for the share, until a deadline. See also backends/share_faults.h.
#pragma once

#include "backends/job_folder.h"
#include "backends/share_faults.h"
#include "service/core/job_table.h"
#include "service/core/trouble.h"
#include "system/task_pool.h"

namespace gridgate {

class JobShare {
public:
    JobShare(const Settings& settings, System& system, Store& store, const JobTable& jobs, TaskPool& folderWork);

    // Throws Error unless the job's jobs_dir is the real one just now, and not an empty mount point.
    // The first use of a jobs_dir puts the marker in it.
    void confirm(const Job& job);

    // The same, and that the job's account can be looked up and can write there.
    void checkAccount(const Job& job);

    // Runs `write`, which makes files in the account's folder. Throws Error unless they are on the real share.
    void writeFor(const Job& job, const std::function<void()>& write);
    void makeFolderOf(const Job& job);

    // For an error in the job's folder. It is Refused if the job's owner has caused it, and else TryAgain, for the
    // account or for the job alone.
    Status blame(const Job& job, const Error& error);

    // Has the next watch() try this account's folder.
    void suspect(const std::string& account);

    // Looks at the share, and tries the accounts that have failed, so that troubles() is up to date.
    void watch();
    Troubles troubles() const;

private:
    struct Suspect {
        std::string fault;
        bool isBeingTried = false;
    };

    void confirm(const Path& jobsDir, const std::string& account);
    void markAnew(const Path& jobsDir, const std::string& account);
    bool showsAnAccountFolder(const Path& jobsDir, const std::set<std::string>& accounts) const;
    bool mayBeMadeAgain(const Path& jobsDir) const;
    std::set<std::string> marksIn(const Path& jobsDir) const;
    void remember(const Path& jobsDir, const std::string& account);
    void checkAccount(const Path& jobsDir, const std::string& account);
    void lookAtShare();

    const Settings& settings_;
    System& system_;
    Store& store_;
    const JobTable& jobs_;
    TaskPool& folderWork_;
    const Path jobsDir_;
    // By jobs_dir, the accounts whose jobs had folders at the start. They vouch for one from before there were markers.
    std::map<Path, std::set<std::string>> witnesses_;

    mutable std::mutex mutex_;
    std::map<std::string, std::set<std::string>> marks_;  // by jobs_dir: "" for its own marker, or an account's name
    std::string shareFault_;
    std::map<std::string, Suspect> suspects_;      // by account
    std::map<std::string, Moment> failedFolders_;  // by activity id
};

}  // namespace gridgate
