// Tells a host on which job after job fails at once from jobs that would fail anywhere. For one thread.
#pragma once

#include <deque>

#include "config/settings.h"
#include "service/records/job.h"

namespace gridgate::health {

class FailureStreaks {
public:
    explicit FailureStreaks(const Settings& settings) : settings_(settings) {}

    void noteEnding(const Job& job, Time now);

    // The evidence against each such host, by its short name.
    std::map<std::string, std::string> failingHosts(Time now);

private:
    struct Failure {
        Time time;
        std::string account;
        uint32_t program;
        bool isOfLaunch;
    };

    const Settings& settings_;
    std::map<std::string, std::deque<Failure>> streaks_;
    std::map<std::pair<std::string, uint32_t>, std::map<std::string, Time>>
        successes_;  // by account and program, then host
};

}  // namespace gridgate::health
