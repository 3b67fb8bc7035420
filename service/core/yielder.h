// Takes running jobs off their hosts and leaves them held: it warns each, waits out its grace, requeues it, and
// releases it again if it yielded for another. Every stage is stored. Threads may share it, but only one may step it.
#pragma once

#include "service/core/job_control.h"

namespace gridgate {

class Yielder {
public:
    Yielder(const Context& context, const JobControl& control);

    // Answers once for each id, when the request is stored. Throws Error if no job could yield on those terms.
    std::vector<JobAnswer> ask(const Caller& caller, const Strings& ids, const Yield& terms);

    void step();

private:
    struct Round;

    // What a job's folder last showed.
    struct Glance {
        bool isBusy = false;
        bool wasWarned = false;
        bool hasYielded = false;
    };

    void checkTerms(const Caller& caller, const Strings& ids, const Yield& terms) const;
    std::string obstacleFor(const Caller& caller, const Job& job, const Yield& terms) const;
    std::vector<JobPtr> underWay();
    void advance(const JobPtr& job, Round& round);
    void warn(const JobPtr& job, Round& round);
    Glance glanceAt(const JobPtr& job);
    void commit(Round& round) const;
    void send(JobAction action, const std::vector<JobPtr>& jobs, Round& round);

    const Context& context_;
    const JobControl& control_;
    std::map<std::string, Moment> restsUntil_;  // after a command that failed

    std::mutex mutex_;
    std::set<std::string> ids_;
    std::map<std::string, Glance> glances_;
};

bool isRerunnable(const Context& context, const Job& job);

}  // namespace gridgate
