// Gives each job that has files to move a thread for its errand, within the site's limits and fairly between owners.
// For one thread, apart from busySince().
#pragma once

#include <future>

#include "service/staging/errand.h"

namespace gridgate {

class Stager {
public:
    explicit Stager(const Context& context);

    // Interrupts the errands, and waits for them.
    ~Stager();

    void step();

    // Nothing for a job that is waiting its turn.
    std::optional<Time> busySince(const std::string& id) const;

private:
    struct Running {
        JobPtr job;
        Time began;
        Moment steadyBegan;
        std::promise<std::optional<Setback>> promise{};
        std::future<std::optional<Setback>> result = promise.get_future();
        std::jthread thread{};
    };

    // A job that waits to try again keeps no place from others.
    struct Rest {
        JobPtr job;
        Setback setback;
        Moment until;
    };

    void collectFinished();
    bool isFree(const Job& job) const;
    void startSome(std::vector<JobPtr> jobs, bool movingFiles);
    void startBesideSlowServers();
    void start(const JobPtr& job);

    const Context& context_;
    const transfer::Policy policy_;
    std::unordered_map<std::string, Rest> rests_;
    mutable std::mutex mutex_;  // for adding to running_, and taking from it
    std::unordered_map<std::string, Running> running_;
};

}  // namespace gridgate
