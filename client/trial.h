// The jobs and reservations that a self-test makes, and the waits for them. Failures are thrown as Error.
#pragma once

#include "client/commands.h"

namespace gridgate::client {

class Trial {
public:
    // From here on, Ctrl-C only makes waits fail, so that there is time to clean up.
    Trial(Service& service, const SelftestOptions& options);

    static bool wasInterrupted();

    // A shell script, and its arguments.
    std::string submit(const std::string& name, Strings script, JobFlags flags = {});
    std::string reserve();

    // Fails at the time limit, or if the job ends without getting there.
    JobInfo await(const std::string& id, const std::function<bool(const JobInfo&)>& reached);
    JobInfo awaitState(const std::string& id, SubState state);
    JobInfo awaitOutcome(const std::string& id, Outcome outcome);

    // For anything else. `look` gives what is still awaited, or nothing.
    void awaitThat(const std::function<std::string()>& look) const;

    void control(JobAction action, const std::string& id);
    std::string output(const std::string& id, bool standardError = false);

    // Cancels what is left, and says how much that was.
    std::string cleanUp();

private:
    Service& service_;
    const SelftestOptions& options_;
    Strings jobs_;
    Strings reservations_;
};

}  // namespace gridgate::client
