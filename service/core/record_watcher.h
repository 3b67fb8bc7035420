// Brings the next poll forward when a wrapper starts or ends. It looks at a few folders at a time, because
// notification does not cross a shared file system. For one thread.
#pragma once

#include "service/core/context.h"

namespace gridgate {

class RecordWatcher {
public:
    explicit RecordWatcher(const Context& context) : context_(context) {}

    void step();

private:
    enum class Progress { None, Claimed, Ended };

    Progress progressOf(const Job& job) const;

    const Context& context_;
    std::vector<JobPtr> toVisit_;
    std::map<std::string, Progress> thisSweep_;
    std::map<std::string, Progress> lastSweep_;
};

}  // namespace gridgate
