// One try at handing a job, or an array of jobs, to the scheduler.
#pragma once

#include "service/cluster/cluster.h"
#include "service/folders/merged_arrays.h"
#include "service/jobs/job_documents.h"
#include "system/mutex.h"

namespace gridgate {

struct Attempt {
    std::vector<JobPtr> jobs{};
    bool isProbe = false;
    std::optional<Submission> submission{};  // while it is ready to go
    std::vector<JobChange> changes{};        // what has come of it, and is yet to be stored
    std::optional<Status> failure{};         // a failure that may pass, and defers its scope
    std::vector<JobPtr> overdue{};           // the jobs that have waited for that fault until give_up_after

    void record(const JobEvent& event) {
        for (const JobPtr& job : jobs) changes.push_back({job->id, event});
    }
};

// A look for one account's jobs in the scheduler, by their tags. It is made when it is first needed, and shared by the
// attempts that began together. Threads may share it.
class TagSearch {
public:
    TagSearch(Backend& backend, std::string account) : backend_(backend), account_(std::move(account)) {}

    // The native id, or an empty one if the scheduler does not have the job.
    Result<std::string> find(const Job& job);

private:
    Backend& backend_;
    const std::string account_;
    Mutex mutex_;
    std::optional<Status> status_ GUARDED_BY(mutex_);
    std::unordered_map<std::string, std::string> nativeIds_ GUARDED_BY(mutex_);  // by tag
};

// The parts of an attempt that may wait for the scheduler or the share. They change no job: what comes of them is left
// in the attempt, for the dispatcher to store. Threads may share it.
class Preparer {
public:
    Preparer(const Settings& settings, const TimeSource& clock, JobDocuments& documents, const Cluster& cluster,
             JobFolders& folders, MergedArrays& arrays)
        : settings_(settings),
          clock_(clock),
          documents_(documents),
          cluster_(cluster),
          folders_(folders),
          arrays_(arrays) {}

    // Looks for what earlier attempts have left, translates the jobs, packs them into arrays of up to `largest`, and
    // writes the scripts. Each job of the pick is in exactly one of the attempts. Only some may have a submission.
    std::vector<Attempt> prepare(const Pick& pick, int64_t largest, TagSearch& search) const;

    // Decides whether the scheduler's refusal of a single job is final. It is only if the scheduler answers and does
    // not have the job, and the site is not at fault. `search` must have been made after the refusal.
    void confirmRefusal(Attempt& attempt, const std::string& refusal, TagSearch& search) const;

private:
    bool resolveWithoutSubmitting(Attempt& attempt, TagSearch& search) const;
    bool hasMissedItsReservation(const Job& job) const;
    Result<Launch> launchOf(const Job& job) const;
    void makeReady(Attempt& attempt, Launch launch) const;
    bool objectsToSettings(const Job& job, const Launch& launch, const std::string& refusal) const;
    void withFolders(Attempt& attempt, const std::function<void()>& work) const;
    void endJobs(Attempt& attempt, const event::Ended& end) const;

    const Settings& settings_;
    const TimeSource& clock_;
    JobDocuments& documents_;
    const Cluster& cluster_;
    JobFolders& folders_;
    MergedArrays& arrays_;
};

}  // namespace gridgate
