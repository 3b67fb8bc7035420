// Brings the next poll forward when a wrapper starts or ends. It lists folders in turn, because notification does not
// cross a shared file system. A job is looked at less often the longer it has been as it is. One thread steps it.
#pragma once

#include "service/core/context.h"

namespace gridgate {

class RecordWatcher {
public:
    explicit RecordWatcher(const Context& context) : context_(context) {}

    void step();

private:
    struct Watch {
        JobFolder::Progress progress = JobFolder::Progress::None;
        Moment changed{};
        Moment due{};
        Moment lastStep{};  // in which the job was still followed
    };

    using Group = std::pair<std::string, std::string>;  // an account, and its name for some of its jobs

    void look(const std::vector<JobPtr>& jobs);

    const Context& context_;
    std::mutex mutex_;
    std::unordered_map<std::string, Watch> watches_;
    std::set<Group> busy_;
};

}  // namespace gridgate
