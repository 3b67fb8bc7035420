// The local scheduler's own state on disk: a file for each job and reservation. Failures are thrown as Error.
#pragma once

#include "backends/local/local_job.h"

namespace gridgate::local {

// For one thread at a time.
class Spool {
public:
    Spool(UserAccess& owner, Path folder);

    LocalJobs loadJobs();
    LocalReservations loadReservations();

    // Never the same twice, across restarts too. Call loadJobs() first.
    int64_t newJobId() { return ++lastId_; }

    void save(const LocalJob& job);
    void save(const LocalReservation& reservation);
    void remove(const LocalJob& job);
    void remove(const LocalReservation& reservation);

private:
    template <class Stored>
    std::map<decltype(Stored::id), Stored> load(const Path& folder);

    UserAccess& owner_;
    Path folder_;
    int64_t lastId_ = 0;
    int64_t lastIdSaved_ = 0;
};

}  // namespace gridgate::local
