// Starts, watches, limits and stops the processes of local jobs. Each change to a job is in the spool before it takes
// effect, so a restart finds every process. Failures are thrown as Error. Only await() is safe without a lock.
#pragma once

#include "backends/local/spool.h"

namespace gridgate::local {

class Supervisor {
public:
    Supervisor(System& system, Spool& spool, Milliseconds killGrace);

    // After a restart: follows a job's processes, or settles the job if they have gone.
    void recover(LocalJob& job);

    void start(LocalJob& job);

    // Ends a job with this verdict: at once if it is waiting, and otherwise by SIGTERM and later SIGKILL.
    void stop(LocalJob& job, Outcome verdict, const std::string& reason);

    // Stops a running job in the same way, and then holds it.
    void requeue(LocalJob& job);

    // Holds, releases, suspends or resumes.
    void move(LocalJob& job, LocalState state);

    // Notices a job's end and enforces its limits. True if the job changed.
    bool check(LocalJob& job);

    // Returns when a job ends, wake() is called, or the time is up.
    void await(Milliseconds longest) const;
    void wake() const;

private:
    void commit(LocalJob& job, const std::function<void(LocalJob&)>& change);
    void follow(const LocalJob& job, ProcessFamily family);
    void terminate(const LocalJob& job);
    bool holdIfRequeuing(LocalJob& job);
    void settleUnwatched(LocalJob& job, bool seenToEnd);
    void measure(LocalJob& job, Instant now);

    System& system_;
    Spool& spool_;
    Milliseconds killGrace_;
    Descriptor events_;
    Descriptor alarm_;
    std::map<int64_t, ProcessFamily> families_;
    std::map<int64_t, Usage> usage_;
    Instant measuredAt_;
};

}  // namespace gridgate::local
