// What may be done about a stuck job, and doing it.
#pragma once

#include "service/control/yielder.h"
#include "service/health/rules.h"

namespace gridgate::health {

struct Plan {
    enum class Step { Repair, Wait, Tell };

    Step step;
    std::string text{};  // what gridgate does or would do, or why it cannot
};

// The remedy as words that can follow "to", such as "requeue it".
std::string_view wordsFor(Remedy remedy);

// Threads may share it.
class Repairer {
public:
    Repairer(const Settings& settings, const TimeSource& clock, JobDocuments& documents, Cluster& cluster,
             Yielder& yielder)
        : settings_(settings), clock_(clock), documents_(documents), cluster_(cluster), yielder_(yielder) {}

    // Whether to repair the job now, to wait, or to tell a person, given what has been tried. It changes nothing.
    Plan planFor(const JobFacts& facts, Remedy remedy, const Incident& history) const;

    // Gives a status for each job, in order.
    std::vector<Status> carryOut(Remedy remedy, const std::vector<Job>& jobs) const;

private:
    std::optional<std::string> obstacleTo(Remedy remedy, const JobFacts& facts) const;
    std::vector<Status> clear(const std::vector<Job>& jobs) const;

    const Settings& settings_;
    const TimeSource& clock_;
    JobDocuments& documents_;
    Cluster& cluster_;
    Yielder& yielder_;
};

}  // namespace gridgate::health
