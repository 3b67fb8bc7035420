// The operations on jobs. See api.h.
#pragma once

#include "config/settings.h"
#include "jsdl/batch.h"
#include "model/availability.h"
#include "service/api/call.h"

namespace gridgate {
class Cluster;
class Intake;
class JobControl;
class JobDocuments;
class JobLister;
class JobTable;
class JobWaits;
class Yielder;
struct JobAnswer;
}  // namespace gridgate

namespace gridgate::api {

// More is refused as Invalid. A front end may check this sooner, to say where in the request the number is.
constexpr Seconds kLongestGrace(86400);

// What an operation on a list of ids says of one of them. A job that the caller may not see is answered exactly as an
// unknown id is: with no job, and an UnknownActivity error.
struct ActivityAnswer {
    std::optional<JobInfo> job{};  // as it is afterwards
    std::optional<Error> error{};
};

using ActivityAnswers = std::vector<ActivityAnswer>;  // one for each id, in order

// A wait for jobs to end, which holds no thread. It lasts as long as this object.
struct ActivityWait {
    Seconds longest;
    std::function<bool()> isOver;
    std::function<ActivityAnswers()> answers;  // call it once, when the wait is over or has been long enough
};

struct YieldTerms {
    std::optional<Seconds> grace{};  // health.yield_grace if absent
    std::string forJob{};            // if given, the jobs are released again once this activity has started
};

// What a job or a reservation would become.
struct Translation {
    std::string backend;
    std::string text;

    static void members(auto& self, auto&& visit) {
        visit("Backend", self.backend);
        visit("Text", self.text);
    }
};

class Activities {
public:
    Activities(const Settings& settings, const JobTable& jobs, JobDocuments& documents, JobWaits& waits,
               const Cluster& cluster, const JobLister& lister, Intake& intake, const JobControl& control,
               Yielder& yielder);

    // Gives the new jobs in order, once all are on disk. If the caller has used the idempotency key for the same batch
    // before, it gives those jobs. `key` may be empty.
    std::vector<JobInfo> create(Call& call, const jsdl::Batch& batch, const std::string& key) const;

    // The same, except that each job is taken or refused by itself. At a limit it takes none unless `least` fit.
    ActivityAnswers createEach(Call& call, const jsdl::Batch& batch, int64_t least) const;

    // Makes a new job of one of the caller's own that has ended, and gives it once it is on disk. With `onlyFailed`, a
    // sweep's members that have succeeded are left out.
    JobInfo rerun(Call& call, const std::string& id, bool onlyFailed, const std::string& key) const;

    // Makes the checks of create(), and stores nothing. The text is the first job's.
    Translation translate(Call& call, const jsdl::Batch& batch) const;

    // Makes the checks of create() for one job, stores nothing, and guesses when it would start. If the caller has used
    // the idempotency key before, it names that job instead.
    StartEstimate estimate(Call& call, const jsdl::Batch& batch, const std::string& key) const;

    ActivityAnswers statuses(Call& call, const Strings& ids) const;

    // Calls `visit` for each id in order, with the job's JSDL less its credentials, or with null if there is an error.
    void documents(Call& call, const Strings& ids,
                   const std::function<void(const ActivityAnswer&, const xml::Element*)>& visit) const;

    // `onOver` is called, on any thread, when all the jobs have ended or the service is stopping. It must be quick.
    // The Call must outlive the wait. It is the front end that stops waiting after `longest`.
    ActivityWait wait(Call& call, const Strings& ids, Seconds longest, std::function<void()> onOver) const;

    // Returns once the request is stored. It is then repeated until each job has gone.
    ActivityAnswers cancel(Call& call, const Strings& ids) const;

    // Removes the jobs with their files, and keeps their usage. One that has not ended is cancelled first. Returns once
    // the request is stored, and after a moment's wait for those that have ended to be gone.
    ActivityAnswers remove(Call& call, const Strings& ids) const;

    // Holds, releases, suspends or resumes, and returns when the scheduler has answered. Where the scheduler keeps the
    // action for its operators, the caller also needs the right to suspend.
    ActivityAnswers move(Call& call, JobAction action, const Strings& ids) const;

    // Returns once the request is stored. The same further right may be needed.
    ActivityAnswers yield(Call& call, const Strings& ids, const YieldTerms& terms) const;

private:
    using Action = std::function<std::vector<JobAnswer>(const Strings& ids)>;

    std::vector<JobAnswer> onVisibleJobs(const Caller& caller, const Strings& ids, const Action& action) const;
    std::vector<JobAnswer> look(const Caller& caller, const Strings& ids) const;
    ActivityAnswer report(Call& call, const std::string& id, const JobAnswer& answer) const;
    ActivityAnswers report(Call& call, const Strings& ids, const std::vector<JobAnswer>& answers) const;
    JobInfo infoFor(const Caller& caller, const Job& job) const;
    void checkAllowed(const Caller& caller, Operation operation, JobAction action) const;

    const Settings& settings_;
    const JobTable& jobs_;
    JobDocuments& documents_;
    JobWaits& waits_;
    const Cluster& cluster_;
    const JobLister& lister_;
    Intake& intake_;
    const JobControl& control_;
    Yielder& yielder_;
};

}  // namespace gridgate::api
