// Starts, watches, limits and stops the processes of local jobs. Each change to a job is in the spool before it takes
// effect, so a restart finds every process. Failures are thrown as Error. Nothing here touches a job's folder.
// Only await() and wake() are safe without a lock.
#pragma once

#include "backends/local/spool.h"

namespace gridgate::local {

class Supervisor {
public:
    Supervisor(System& system, Spool& spool, Milliseconds killGrace);

    // After a restart: follows a job's processes, or marks the job as unsettled if they have gone.
    void recover(LocalJob& job);

    // Decides what became of an unsettled job, from its folder. Without a record, it has simply ended.
    void settle(LocalJob& job, const std::optional<WrapperRecord>& record);

    // Lets the processes go ahead, which are waiting at their gate.
    void start(LocalJob& job, ProcessFamily family);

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
    void signal(const LocalJob& job, int number);
    void measure(LocalJob& job, Moment now);

    System& system_;
    Spool& spool_;
    Milliseconds killGrace_;
    Descriptor events_;
    Descriptor alarm_;
    std::map<int64_t, ProcessFamily> families_;
    std::map<int64_t, Usage> usage_;
    Moment measuredAt_;
};

}  // namespace gridgate::local
