// Accepts jobs. Threads may share it.
//
// It reads the JSDL, translates it on trial, and refuses whatever is known to fail, so that the caller hears of it at
// once. A job that passes is on disk before the call returns. No command of the scheduler's is run for a job, except a
// fresh poll before a queue or a reservation is refused as unknown, and those that book a job with a StartTime.
#pragma once

#include <atomic>

#include "jsdl/batch.h"
#include "service/delegation/delegations.h"
#include "service/jobs/job_documents.h"
#include "service/jobs/job_table.h"
#include "service/reservations/reservation_manager.h"
#include "xml/element.h"

namespace gridgate {

class Intake {
public:
    Intake(const Settings& settings, System& system, const Drains& drains, JobTable& jobs, JobDocuments& documents,
           Cluster& cluster, const ReservationRights& rights, ReservationManager& reservations,
           const Delegations& delegations);

    // Gives the new job or sweep of each document: all or none. If the caller has used the idempotency key for a batch
    // that means the same, it gives those jobs instead. A document may depend on an earlier one of the batch as
    // "#PLACE". Throws an Error that names each problem, and then has stored nothing. `programs` gets what the first
    // few new jobs run.
    std::vector<JobPtr> accept(const Caller& caller, const jsdl::Batch& batch, const std::string& key,
                               Strings& programs) {
        return accept(caller, batch, key, "", programs);
    }
    JobPtr accept(const Caller& caller, const xml::Element& definition, const std::string& key) {
        Strings programs;
        return accept(caller, jsdl::Batch::of(definition), key, programs).front();
    }

    // Gives an answer for each document, so a job that is refused spoils no other. At a limit it takes as many as fit,
    // but none unless `least` of them do. It throws if it takes no job from this caller just now.
    std::vector<JobAnswer> acceptEach(const Caller& caller, const jsdl::Batch& batch, int64_t least, Strings& programs);

    // Accepts the document of a job of the caller's that has ended once more, as a new job. `rerun.h` says how it is
    // changed.
    JobPtr acceptRerun(const Caller& caller, const Job& earlier, bool onlyFailed, const std::string& key,
                       Strings& programs);

    // Makes the same checks, stores nothing, and gives what would be submitted for the first job, or its first member.
    std::string preview(const Caller& caller, const jsdl::Batch& batch);

    // Makes the same checks of one document, stores nothing, and guesses when the job or its first member would start.
    StartEstimate estimate(const Caller& caller, const jsdl::Batch& batch, const std::string& key);

    // What an accepted job translates to under the present settings.
    std::string preview(const Job& job);

private:
    // What the checks of one request share.
    struct Admission {
        const Caller& caller;
        Account account;
        Time now;
        Moment began;
        std::string rerunOf;
        std::set<std::string> admitted{};  // the ids of the request's earlier jobs
        bool hasPolled = false;
        bool isAlone = false;  // the request has one document
        bool isEstimate = false;
        std::optional<Launch> first{};  // of its first job, for an estimate or a job with a StartTime
        Strings programs{};
        std::optional<JobRequest>
            checked{};     // the last whose demands were checked; others that ask the same need not be
        int64_t jobs = 0;  // that the documents so far stand for
    };

    std::string newId();
    int64_t mostJobsInRequest() const;
    std::vector<JobPtr> accept(const Caller& caller, const jsdl::Batch& batch, const std::string& key,
                               const std::string& rerunOf, Strings& programs);
    Admission admissionOf(const Caller& caller, const std::string& rerunOf = "") const;
    std::vector<Arrival> admit(Admission& admission, const jsdl::Batch& batch);
    void checkStartTime(const Admission& admission, const JobRequest& request, bool isSweep) const;
    Arrival admit(Admission& admission, const std::string& id, const jsdl::Sweep& sweep, bool isSweep);
    Arrival admit(Admission& admission, const std::string& id, const xml::Element& definition);
    void checkDelegation(const Caller& caller, const JobRequest& request) const;
    void checkDependencies(const Admission& admission, const JobRequest& request) const;
    void addOwnersAddress(JobRequest& request, const std::string& account) const;
    void checkAskedFor(Admission& admission, const Launch& launch) const;
    void checkFitsReservation(const Snapshot& snapshot, const Caller& caller, const JobRequest& request) const;
    std::string scriptFor(const std::string& account, const std::string& vo, JobRequest request) const;
    void checkUrls(const JobRequest& request) const;
    void confirmRepeat(const std::vector<JobPtr>& earlier, const jsdl::Batch& batch) const;

    template <class T>
    void checkAgainstFresh(Admission& admission, Reading<T> Snapshot::*part,
                           const std::function<void(const Snapshot&)>& check) const;

    const Settings& settings_;
    System& system_;
    const Drains& drains_;
    JobTable& jobs_;
    JobDocuments& documents_;
    Cluster& cluster_;
    const ReservationRights& rights_;
    ReservationManager& reservations_;
    const Delegations& delegations_;
    std::atomic<uint32_t> idPrefix_;
};

}  // namespace gridgate
