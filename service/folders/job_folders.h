// The way to jobs' folders, and the judge of whose fault it is when one fails. Threads may share it.
//
// The folders lie in jobs_dir, usually on a network share that can hang, fill up or be unmounted. So a worker that
// serves many jobs never touches a folder itself, and hands the work to post(). A missing file proves nothing by itself
// either, since an unmounted share looks empty. The real share is known by a marker file; see backends/share_faults.h.
//
// Any call that touches the share may wait for it until a deadline, and then throws an Unavailable Error.
#pragma once

#include <atomic>

#include "backends/job_folder.h"
#include "backends/share_faults.h"
#include "service/jobs/job_table.h"
#include "service/records/service_status.h"
#include "system/periodic_task.h"
#include "system/task_pool.h"

namespace gridgate {

// For --check, which has no JobFolders. Throws Error if the store says that jobs_dir was marked, and the mark has gone.
void checkShareIsMounted(const Settings& settings, System& system, Database& store);

class JobFolders {
public:
    JobFolders(const Settings& settings, System& system, Store& store, const JobTable& jobs);

    // Runs a task that touches folders, in a pool where accounts take turns, and so do the groups within an account.
    void post(const std::string& account, const std::string& group, std::function<void()> task) {
        pool_.post(account, group, std::move(task));
    }
    void post(const Job& job, std::function<void()> task) { post(job.account, groupOf(job), std::move(task)); }

    // Acts with the account's rights. This, or the first use, throws Error if the service may not act for the account.
    UserAccess& as(const std::string& account) const { return system_.as(account); }
    JobFolder of(const Job& job) const { return {as(job.account), {job.folder}}; }

    // Throws Error unless the job's jobs_dir is the real one just now, and not an empty mount point. The first use of a
    // jobs_dir puts the marker in it.
    void confirm(const Job& job);

    // Does the same, and also throws unless the job's account can be looked up and can write in jobs_dir.
    void checkAccount(const Job& job);

    // Runs `write`, which makes files in the account's folder, and must be safe to repeat. Throws Error unless the
    // files are on the real share.
    void writeFor(const Job& job, const std::function<void()>& write);
    void makeFolderOf(const Job& job);

    // The same for files of the account's that belong to no job.
    void writeFor(const std::string& account, const std::function<void()>& write);

    // A write may have been under way while its job was deleted, and have made the folder again. That folder is stored
    // as a leftover, and `listener` is told. Only before any thread has been started.
    void whenRemade(std::function<void(const Leftover&)> listener) { onRemade_ = std::move(listener); }

    // Judges an error in the job's folder. The verdict is Refused if the job's owner has caused it. Otherwise it is
    // TryAgain, with the account or the job alone as its scope.
    Status blame(const Job& job, const Error& error);

    // Has the account's folder tried soon, so that /healthz can tell of a fault there.
    void suspect(const std::string& account);

    // As of the last look at the share, which is taken every two seconds. It never waits for the share.
    Troubles troubles() const;
    std::optional<Bytes> freeSpace() const;

    PeriodicTask& task() { return task_; }
    TaskPool& pool() { return pool_; }

private:
    struct Suspect {
        std::string fault;
        bool isBeingTried = false;
    };

    void watch();
    void confirm(const Path& jobsDir, const std::string& account);
    void markAnew(const Path& jobsDir, const std::string& account);
    bool mayBeMadeAgain(const Path& jobsDir) const;
    std::set<std::string> marksIn(const Path& jobsDir) const;
    void remember(const Path& jobsDir, const std::string& account);
    void checkAccount(const Path& jobsDir, const std::string& account);
    void lookAtShare();
    void noteIfDeleted(const Job& job);

    const Settings& settings_;
    System& system_;
    Store& store_;
    const JobTable& jobs_;
    const Path jobsDir_;
    std::function<void(const Leftover&)> onRemade_ = [](const Leftover&) {};

    // For each jobs_dir, the accounts whose jobs had folders there at the start. Their folders vouch for a jobs_dir
    // from a release that made no markers.
    std::map<Path, std::set<std::string>> witnesses_;

    // Set when root has been refused in jobs_dir. Root is then not asked again: it would succeed only if the share had
    // just been unmounted, and the bare mount point would then pass for the share.
    std::atomic<bool> isRootSquashed_ = false;

    mutable Mutex mutex_;
    // For each jobs_dir, where its markers are: "" for jobs_dir itself, or an account's name.
    std::map<std::string, std::set<std::string>> marks_ GUARDED_BY(mutex_);
    std::string shareFault_ GUARDED_BY(mutex_);
    std::optional<Bytes> freeSpace_ GUARDED_BY(mutex_);
    std::map<std::string, Suspect> suspects_ GUARDED_BY(mutex_);      // by account
    std::map<std::string, Moment> failedFolders_ GUARDED_BY(mutex_);  // by activity id

    TaskPool pool_{"working on job folders", {.widthPerAccount = 8, .width = 32}};
    PeriodicTask task_{"checking jobs_dir", {.interval = Seconds(2)}, [this] { watch(); }};
};

}  // namespace gridgate
